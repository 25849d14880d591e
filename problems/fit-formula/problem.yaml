# To fit data of your own: put one CSV file in data/, set the params below, and rewrite the description's first paragraph.
# The runs in data/ are synthetic: a made-up law with noise. They measure no real model.
name: fit-formula
description: |
  Find a scaling law: a formula for the final loss of a language model. Each row is one training run, with the model's
  size (parameters), the tokens that it was trained on (tokens), and how many of those were distinct (unique_tokens; a
  run with fewer repeats its data). Such laws are often a floor plus terms that fall as powers of each resource, and a
  resource may count for less when it is used again. The formula is fitted to smaller models and scored on larger ones,
  so it must extrapolate.

  Write formula(x, c), where x holds a row's columns by name and c the constants, and guess(columns), which gives the
  constants' starting values and so their number. The frozen code fits the constants by least squares, from that start.
  It finds only a nearby optimum: start from plausible values, and scale the inputs so that the constants are near 1.

  The score is the root mean square error on rows that the fit did not see. Only the constants pass from the fit to the
  predictions. Of two formulas that do equally well, the one with fewer constants is better. The feedback shows where the
  fit is too high or too low, which hints at the term that is missing.
direction: minimize
limits: { seconds: 10, memoryMb: 256 }
params:
  target: loss # the column to predict
  extrapolate: parameters # hold out the rows where this column is largest; null holds out rows from all over
  maxConstants: 32
objectives: { constants: minimize }
features:
  constants: { min: 1, max: 13, bins: 6 }
