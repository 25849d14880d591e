name: sum-difference
description: |
  Find a finite set A of integers that has many more sums than differences.

  construct() returns 2 to 512 distinct integers, each within 1,000,000 of 0; one that is repeated counts once. A+A is
  the set of all a + b, and A-A the set of all a - b, with a and b in A and possibly equal. The score is
  ln(|A+A| / |A|) / ln(|A-A| / |A|). Shifting or stretching A changes nothing.

  Addition commutes and subtraction does not, so nearly every set has more differences, and scores below 1. A set that is
  its own mirror image has as many of each, and scores exactly 1. Beating 1 takes structure: differences that coincide
  while sums do not. Near-symmetric sets, unions of arithmetic progressions, and sets that are periodic in the middle with
  irregular ends are worth exploring. Keeping a count for each sum and difference prices the addition or removal of one
  element in time proportional to |A|, which makes local search fast.

  construct() may search for most of the time limit. The global warmStart holds an earlier result, as a sorted array, or
  is undefined or null. A good program is also run again on its own result. So return nothing worse than warmStart, and
  divide the time between going on from it and looking elsewhere: it may be a poor local optimum.
unit: exponent
direction: maximize
limits: { seconds: 20, memoryMb: 256 }
params: { maxSize: 512, maxMagnitude: 1000000 }
heldOut: false
noisy: false
features:
  log2Size: { min: 3, max: 9, bins: 6 }
  density: { min: 0, max: 1, bins: 8 }
records:
  - { score: 1.144886859713, by: SimpleTES, source: https://github.com/wq-will/SimpleTES }
  - {
      score: 1.121935737486,
      by: AlphaEvolve v2,
      source: https://github.com/google-deepmind/alphaevolve_repository_of_problems,
    }
  - { score: 1.059793, by: Freiman and Pigarev, source: https://github.com/teorth/optimizationproblems }
