name: circle-packing-32
description: |
  Place 32 circles in the unit square so that the sum of their radii is as large as possible.

  construct() returns 32 triples [x, y, r]. Circles may touch, and may differ in size. The evaluator accepts exactly
  this, computed in double precision with no tolerance, for every circle and every other circle [u, v, s]:

      r >= 0 && x - r >= 0 && y - r >= 0 && x + r <= 1 && y + r <= 1
      Math.sqrt((x - u) * (x - u) + (y - v) * (y - v)) >= r + s

  Every digit of the sum counts, so leave no safety margin. End by running this same test (Math.hypot rounds
  differently), and shrink only the circles that fail it, by as little as it takes.

  Once the centres are fixed, the best radii solve a linear program. Moving the centres is the hard part: there are very
  many local optima, each a rigid pattern of contacts among circles and walls. Finding a good pattern (varied starts,
  moving a small circle to a hole, shaking and settling again) and polishing it to full precision (penalty methods,
  sequential linear programs, Newton steps on the contacts) are separate tasks, and both count.

  construct() may search for most of the time limit. The global warmStart holds an earlier result, as an array of
  triples, or is undefined or null. A good program is also run again on its own result. So return nothing worse than
  warmStart, and divide the time between going on from it and looking elsewhere: it may be a poor local optimum.
unit: sum of radii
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
