# To get a function of your own: put its examples in data/examples.json, and rewrite seed.ts and the description.
# The examples here are synthetic.
name: from-examples
description: |
  Write the function solve(text), which reads a length of time as a person might type it and returns it in seconds, or
  null if the text is not a length of time. For instance, "90s" gives 90 and "2 hours" gives 7200.

  There is no full specification: work out the rules from the examples in the feedback, which shows calls that went wrong
  with the answers that were wanted. Look for the general rule behind each one, and think of the cases like it that you
  have not been shown.

  Half of the examples are never shown. The score is the share of right answers among the examples that may be shown or
  among the others, whichever is lower, so a table of the answers that you have seen gains nothing. 1 is perfect.
unit: share right
direction: maximize
limits: { seconds: 5, memoryMb: 128 }
hiddenMetrics: [unseen]
