name: autocorrelation-2
description: |
  Find a non-negative function f whose convolution with itself, g, is as like a rectangle as possible: maximise the
  integral of g^2 over the product of the integral of g and the peak of g. That ratio cannot pass 1, and it bounds from
  below the constant of the second autocorrelation inequality.

  construct() returns the heights a[0..n-1] of n equal steps, for any n up to about a million. None is negative, and not
  all are 0. Let b[k] be the sum of a[i] * a[k - i], for k from 0 to 2n - 2, and 0 for any other k. Then g joins the
  points of b by straight lines, so the integral of g^2 is Q, the sum of (b[k]^2 + b[k] * b[k+1] + b[k+1]^2) / 3 over
  all k. The score is Q / (sum(b) * max(b)). Scale does not matter, and a flat function or a lone spike scores 2/3.

  The score is high when every entry of b is either near the peak or near 0. There are many local optima, and a good
  function need be neither smooth nor symmetric. Gradient ascent with a softened maximum, restarts with noise, and
  splitting the steps of a good coarse function all help. With an FFT a gradient costs n log n.

  construct() may search for most of the time limit. The global warmStart holds an earlier result, as an array of
  heights of any length, or is undefined or null. A good program is also run again on its own result. So return nothing
  worse than warmStart, and divide the time between going on from it and looking elsewhere: it may be a poor local
  optimum.
unit: lower bound
direction: maximize
limits: { seconds: 20, memoryMb: 512 }
params: { bound: second, maxSteps: 1048576 }
heldOut: false
noisy: false
features:
  log2Steps: { min: 4, max: 16, bins: 6 }
  emptyShare: { min: 0, max: 1, bins: 8 }
records:
  - { score: 0.963588111, by: EinsteinArena }
  - { score: 0.962901101096, by: Hyra, source: https://github.com/Tencent-Hunyuan/Hyra-results }
  - {
      score: 0.961021077784,
      by: AlphaEvolve v2,
      source: https://github.com/google-deepmind/alphaevolve_repository_of_problems,
    }
  - { score: 0.959179771148, by: TTT-Discover, source: https://github.com/test-time-training/discover }
  - { score: 0.896279944155, by: AlphaEvolve, source: https://github.com/google-deepmind/alphaevolve_results }
  - { score: 0.88922, by: Matolcsi and Vinuesa, source: https://github.com/google-deepmind/alphaevolve_results }
