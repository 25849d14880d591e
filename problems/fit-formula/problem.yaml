# To fit data of your own: put one CSV file in data/, set the params below, and rewrite the description's first paragraph.
# The runs in data/ are synthetic: a made-up law with noise. They measure no real model.
name: fit-formula
description: |
  Find a scaling law: a formula for the final loss of a language model. Each row is one training run, with the model's
  size (parameters), the tokens that it was trained on (tokens), and how many of those were distinct (unique_tokens; a
  run with fewer repeats its data). Such laws are often a floor plus terms that fall as powers of each resource, and a
  resource may count for less when it is used again. The formula is fitted to smaller models and scored on larger ones,
  so it must extrapolate.

  Write formula(x, c), where x holds a row's columns by name, and c[0], c[1] and so on are constants that the evaluator
  fits by least squares. They start at 1, unless you also export guess(), which returns their starting values. The fit
  finds only a nearby optimum: start from plausible values, and scale the inputs so that the constants are near 1.
  Prefer plain arithmetic in a single expression, which can be shown as an equation.

  The score is the root mean square error, weighted as if it were relative where the noise grows with the target. It
  includes rows that the fit did not see, and each operation and constant adds a small share to it. The feedback shows
  where the fit is too high or too low, which hints at the term that is missing.
direction: minimize
limits: { seconds: 10, memoryMb: 256 }
params:
  target: loss # the column to predict
  extrapolate: parameters # score on the rows where this column is largest; null scores on rows from all over
  maxConstants: 32
regress: formula
search: { candidates: 100 }
objectives: { size: minimize }
features:
  constants: { min: 1, max: 13, bins: 6 }
