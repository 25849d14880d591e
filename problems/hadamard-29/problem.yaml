name: hadamard-29
description: |
  Find a 29 by 29 matrix of +1 and -1 whose determinant is as large as possible in absolute value. This is Hadamard's
  maximum determinant problem, at an order where the maximum is not known.

  construct() returns the 29 rows. The determinant is computed exactly, and the score is its absolute value divided by
  342 * 7^12 * 2^28, the unit in which published results are given.

  The determinant is the volume that the rows span, so they should be as near to orthogonal as possible. At an odd order
  every inner product of two rows is odd, and at best 1 or -1. Negating or permuting rows or columns changes nothing.
  Flipping entry (i, j) multiplies the determinant by 1 - 2 * A[i][j] * inverse[j][i], and the inverse follows by a
  rank-one update, so local search is cheap; but from a random start it stalls early. Structure shrinks the space: circulant
  blocks, borders, difference sets, or a good matrix of a neighbouring order.

  construct() may search for most of the time limit. The global warmStart holds an earlier result, as an array of rows,
  or is undefined or null. A good program is also run again on its own result. So return nothing worse than warmStart,
  and divide the time between going on from it and looking elsewhere: it may be a poor local optimum.
unit: scaled determinant
direction: maximize
limits: { seconds: 20, memoryMb: 256 }
params: { order: 29, divisor: 1.270698346568170340352e21 } # 342 * 7^12 * 2^28
heldOut: false
noisy: false
features:
  tightShare: { min: 0, max: 1, bins: 10 }
records:
  - { score: 0.93567251462, by: SimpleTES, source: https://github.com/wq-will/SimpleTES }
