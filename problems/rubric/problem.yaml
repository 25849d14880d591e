name: rubric
description: |
  Write the notice that a town library pins to its door, to say that it is closed for roof repairs from 3 to 14 March.
  Books can be returned through the slot by the side door, nothing falls due while it is closed, and the Mill Street
  branch stays open. A model marks the text from 0 to 10 on each point of a rubric that you cannot see, and the score
  is the mean mark. Its reasons for the low marks are shown to you.
unit: out of 10

# For a text of your own, change the description, seed.md and data/rubric.txt, which has one point on each line.
params: { characters: 1500 } # judges favour long texts
ask: { calls: 20 }
heldOut: false
search: { candidates: 20 }
