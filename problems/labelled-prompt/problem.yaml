name: labelled-prompt
description: |
  Write a prompt that makes a language model give the right label for each example in a table. The prompt is sent once
  for each example, with {input} replaced by the example and {labels} by the labels to choose from. An answer is right
  if it names the example's label before any other. The score is the share of right answers. What each label means has
  to be worked out from the examples that went wrong.
unit: share right

# Put your own CSV in data/, and it is used in place of the sample. Nothing else needs to change.
params:
  target: null # the column of labels; the last one unless named
  examples: 40 # the most in each split. To use more, raise ask.calls too
ask: { calls: 40, maxTokens: 1024 }
search: { strategy: gepa, candidates: 30 }
