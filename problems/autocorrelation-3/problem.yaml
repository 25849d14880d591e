name: autocorrelation-3
description: |
  Find a function on [-1/4, 1/4], of any sign, whose convolution with itself is smallest in absolute value for its
  integral. It bounds from above the constant of the third autocorrelation inequality, in its absolute form.

  construct() returns the heights a[0..n-1] of n equal steps, for any n up to about a million. They may be negative, but
  must not sum to 0. With b[k] the sum of a[i] * a[k - i], for k from 0 to 2n - 2, the score is
  2n * max(|b|) / sum(a)^2. Scale does not matter, and a flat function scores 2. A deep trough of b costs as much as a
  high peak.

  The entries of b add up to sum(a)^2, so the aim is to spread them evenly. Negative heights can cancel a peak, at the
  price of some mass. There are many local optima. Gradient steps on a p-norm of b with growing p, linear programs over
  the entries near the peak, and many starts are the usual tools. Splitting every step in two keeps the score and adds
  freedom.

  construct() may search for most of the time limit. The global warmStart holds an earlier result, as an array of
  heights of any length, or is undefined or null. A good program is also run again on its own result. So return nothing
  worse than warmStart, and divide the time between going on from it and looking elsewhere: it may be a poor local
  optimum.
unit: upper bound
direction: minimize
limits: { seconds: 20, memoryMb: 512 }
params: { bound: third, maxSteps: 1048576 }
heldOut: false
noisy: false
features:
  log2Steps: { min: 4, max: 16, bins: 6 }
  emptyShare: { min: 0, max: 1, bins: 8 }
records:
  - { score: 1.453675465595, by: SimpleTES, source: https://github.com/wq-will/SimpleTES }
  - { score: 1.468762069741, by: AlphaEvolve, source: https://github.com/google-deepmind/alphaevolve_results }
  - { score: 1.4993, by: Matolcsi and Vinuesa, source: https://github.com/google-deepmind/alphaevolve_results }
