name: cap-set-8
description: |
  Find a large cap set in 8 dimensions: vectors with entries 0, 1 and 2, no three of which lie on a line. Three distinct
  vectors lie on a line when they sum to 0 modulo 3 in every coordinate.

  construct() returns the vectors, all distinct, and the score is their number. The frozen construct() goes through all
  6561 vectors from the highest priority to the lowest, ties in lexicographic order, and takes each one that completes no
  line. Write priority(vector). A constant priority takes the 256 vectors without a 2.

  Two vectors of the set rule out exactly one other, so a large set is one whose pairs rule out the same few vectors over
  and over. That calls for algebraic structure, and random orders do badly. Invertible affine maps keep a set a cap, and a
  product of caps in fewer dimensions is a cap. A priority can express symmetry through weights, patterns among the
  coordinates, or polynomials modulo 3. The evolve block may also run a search of its own, within the time limit, and
  give its result the highest priority.

  The global warmStart holds an earlier result, as an array of vectors, or is undefined or null. A good program is also
  run again on its own result.
unit: vectors
direction: maximize
limits: { seconds: 20, memoryMb: 256 }
params: { dimension: 8 }
heldOut: false
noisy: false
features:
  meanWeight: { min: 3, max: 8, bins: 10 }
records:
  - { score: 512, by: FunSearch, source: https://github.com/google-deepmind/funsearch }
