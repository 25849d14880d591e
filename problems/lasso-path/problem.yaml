name: lasso-path
description: |
  Make a LASSO path solver faster.

  solvePath(columns, y, penalties) is given the p columns of a matrix X, each a Float64Array of n rows, the response y,
  and a falling list of penalties. For each penalty L it returns an array of p coefficients b that minimise

      |y - X b|^2 / (2 n) + L * sum(|b_j|)

  Every column, and y, has mean 0 and mean square 1. Each column has a correlation of about 0.5 with the one before it,
  and about a dozen truly matter. The 20 penalties fall geometrically from the smallest one at which b is all zeros.
  There are two shapes: wide, with 80 rows and 300 columns, where the last penalty is 0.05 of the first; and tall, with
  400 rows and 80 columns, where it is 0.005 of the first.

  Each b may be a plain array, a Float64Array or a Float32Array. An answer is valid only if, at every penalty, its
  objective is at most 1e-6 above that of the original solver, which is accurate to well within that. Only the objective
  is checked, so any accuracy beyond that is wasted time.

  The score is the speed-up over the original, as a geometric mean over both shapes. Each shape is timed on a dozen new
  inputs, so nothing can be cached but buffers, and the compiler has few calls in which to warm up: small hot functions
  over typed arrays get optimised soonest.

  Known ways to save work: iterate only over the coefficients that are not zero, screen out columns that cannot enter
  (and check the optimality conditions afterwards), keep inner products between columns in place of the residual when
  rows are many, extrapolate from the last solutions, or follow the piecewise linear path exactly with an updated
  Cholesky factor. The code runs on V8, without WebAssembly or threads.
unit: × speed-up
direction: maximize
limits: { seconds: 30, memoryMb: 256 }
timed: true
params:
  rounds: 12
  penalties: 20
  shapes: # lowest is the last penalty, as a share of the first
    wide: { rows: 80, columns: 300, lowest: 0.05 }
    tall: { rows: 400, columns: 80, lowest: 0.005 }
