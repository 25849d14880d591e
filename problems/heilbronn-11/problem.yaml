name: heilbronn-11
description: |
  Place 11 points in an equilateral triangle so that the smallest triangle that any three of them form is as large as
  possible. This is Heilbronn's problem.

  construct() returns 11 pairs [x, y], in or on the triangle with corners (0, 0), (1, 0) and (1/2, sqrt(3)/2). The
  score is the smallest of the 165 areas over the area of the container, sqrt(3)/4. Three points on a line score 0, so
  no side can hold more than two. With R = Math.sqrt(3), the evaluator accepts exactly this, in double precision:

      y >= 0 && R * x - y >= 0 && R - y - R * x >= 0

  Every digit counts, so leave no safety margin: run this same test, and move in only the points that fail it.

  A point cannot cross the line through two others without an area passing through 0, so the space falls into very many
  cells, each with its own optimum. Annealing, many starts, or an imposed symmetry can find a good cell. Within it, linear
  programs or a softened minimum raise the smallest areas together until many are tied. Barycentric coordinates make the
  container easy to respect.

  construct() may search for most of the time limit. The global warmStart holds an earlier result, as an array of
  points, or is undefined or null. A good program is also run again on its own result. So return nothing worse than
  warmStart, and divide the time between going on from it and looking elsewhere: it may be a poor local optimum.
unit: share of the area
direction: maximize
limits: { seconds: 20, memoryMb: 256 }
params: { count: 11 }
heldOut: false
noisy: false
features:
  onBoundary: { min: 0, max: 10, bins: 10 }
records:
  - { score: 0.03652988988003, by: AlphaEvolve, source: https://github.com/google-deepmind/alphaevolve_results }
