name: circle-packing-32
description: |
  Place 32 circles in the unit square so that the sum of their radii is as large as possible.

  construct() returns 32 triples [x, y, r]. Each circle lies within the square, r <= x <= 1 - r and r <= y <= 1 - r,
  and each two centres are at least the sum of the two radii apart. Circles may touch, and may differ in size. The check
  is made in double precision with no tolerance, so end by cutting the radii to what fits, less about 1e-12.

  Once the centres are fixed, the best radii solve a linear program. Moving the centres is the hard part: there are very
  many local optima, each a rigid pattern of contacts among circles and walls. Finding a good pattern (varied starts,
  moving a small circle to a hole, shaking and settling again) and polishing it to full precision (penalty methods,
  sequential linear programs, Newton steps on the contacts) are separate tasks, and both count.

  construct() may search for as long as the time limit allows. The global warmStart holds the parent's circles, to
  improve on; it is undefined or null when there are none.
direction: maximize
limits: { seconds: 20, memoryMb: 256 }
params: { count: 32 }
heldOut: false
noisy: false
features:
  radiusSpread: { min: 0, max: 0.2, bins: 8 }
  wallContacts: { min: 0, max: 24, bins: 8 }
records:
  - {
      score: 2.9395727712063,
      by: AlphaEvolve v2,
      source: https://github.com/google-deepmind/alphaevolve_repository_of_problems,
    }
  - { score: 2.9379445262055, by: AlphaEvolve, source: https://github.com/google-deepmind/alphaevolve_results }
