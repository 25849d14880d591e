name: erdos-overlap
description: |
  Lower the upper bound on the constant of Erdős's minimum overlap problem. Split the integers from 1 to 2N into two
  halves of equal size: how rare can the commonest difference between a member of one half and a member of the other be?
  In the limit a split becomes a density h on [0, 2], and every step function gives a bound.

  construct() returns the heights h[0..n-1] of n equal steps, for any n up to about a million. Each is in [0, 1], and
  they average 0.5 to within 1e-9. For each shift k from -(n - 1) to n - 1, the overlap M[k] is the sum of
  h[i] * (1 - h[i + k]) over the i for which both indices exist; nothing wraps round. The score is 2 * max(M) / n, and
  a flat function scores 0.5. The feedback calls M the convolution: its entry j is the shift j - (n - 1).

  The overlaps have a fixed total, so a low peak means many shifts tied near it. The objective is neither smooth nor
  convex. Gradient steps on a softened maximum, or linear programs over the shifts near the peak, make progress, if each
  step is projected back onto the constraints. Splitting every step in two keeps the score and adds freedom, but makes
  each iteration slower: a well converged coarse function beats a half converged fine one. Gains in the sixth decimal
  place and beyond count.

  construct() may search for most of the time limit. The global warmStart holds an earlier result, as an array of
  heights of any length, or is undefined or null. A good program is also run again on its own result. So return nothing
  worse than warmStart, and divide the time between going on from it and looking elsewhere: it may be a poor local
  optimum.
unit: upper bound
direction: minimize
limits: { seconds: 20, memoryMb: 512 }
params: { bound: overlap, maxSteps: 1048576 }
heldOut: false
noisy: false
features:
  log2Steps: { min: 4, max: 16, bins: 6 }
  emptyShare: { min: 0, max: 1, bins: 8 }
records:
  - { score: 0.38085643, by: intervalplace, source: https://github.com/intervalplace/frontier }
  - { score: 0.380859422365, by: Hyra, source: https://github.com/Tencent-Hunyuan/Hyra-results }
  - { score: 0.380867675827, by: SimpleTES, source: https://github.com/wq-will/SimpleTES }
  - { score: 0.380875323218, by: TTT-Discover, source: https://github.com/test-time-training/discover }
  - { score: 0.380923035108, by: AlphaEvolve, source: https://github.com/google-deepmind/alphaevolve_results }
  - { score: 0.380926853433, by: Haugland, source: https://github.com/test-time-training/discover }
