name: autocorrelation-1
description: |
  Find a non-negative function on [-1/4, 1/4] whose convolution with itself has the lowest peak for its mass. It bounds
  from above the constant of the first autocorrelation inequality, which governs the size of generalised Sidon sets.

  construct() returns the heights a[0..n-1] of n equal steps, for any n up to about a million. None is negative, and not
  all are 0. With b[k] the sum of a[i] * a[k - i], for k from 0 to 2n - 2, the score is 2n * max(b) / sum(a)^2. Scale
  does not matter, and a flat function scores 2.

  The entries of b add up to sum(a)^2, so the aim is to spread them as evenly as possible. The landscape is rugged, and
  a good function need be neither smooth nor symmetric. Useful tools are gradient steps on a softened maximum that is
  sharpened over time, linear programs for a direction that lowers all the tied entries at once, and an FFT when n is
  large. Splitting every step in two keeps the score and adds freedom.

  construct() may search for most of the time limit. The global warmStart holds an earlier result, as an array of
  heights of any length, or is undefined or null. A good program is also run again on its own result. So return nothing
  worse than warmStart, and divide the time between going on from it and looking elsewhere: it may be a poor local
  optimum.
unit: upper bound
direction: minimize
limits: { seconds: 20, memoryMb: 512 }
params: { bound: first, maxSteps: 1048576 }
heldOut: false
noisy: false
features:
  log2Steps: { min: 4, max: 16, bins: 6 }
  emptyShare: { min: 0, max: 1, bins: 8 }
records:
  - { score: 1.502664829, by: intervalplace, source: https://github.com/intervalplace/frontier }
  - { score: 1.502850302071, by: Hyra, source: https://github.com/Tencent-Hunyuan/Hyra-results }
  - { score: 1.502862898256, by: TTT-Discover, source: https://github.com/test-time-training/discover }
  - {
      score: 1.503163554682,
      by: AlphaEvolve v2,
      source: https://github.com/google-deepmind/alphaevolve_repository_of_problems,
    }
  - { score: 1.505293968440, by: AlphaEvolve, source: https://github.com/google-deepmind/alphaevolve_results }
  - { score: 1.509720150746, by: Matolcsi and Vinuesa, source: https://github.com/test-time-training/discover }
