name: heilbronn-11
description: |
  Place 11 points in an equilateral triangle so that the smallest triangle that any three of them form is as large as
  possible. This is Heilbronn's problem.

  construct() returns 11 pairs [x, y], in or on the triangle with corners (0, 0), (1, 0) and (1/2, sqrt(3)/2). That is,
  y >= 0, y <= sqrt(3) * x and sqrt(3) * x <= sqrt(3) - y, in double precision and with no tolerance, so end by moving
  each point about 1e-12 of the way to the centre. The score is the smallest of the 165 areas over the area of the
  container, sqrt(3)/4. Three points on a line score 0, so no side can hold more than two.

  A point cannot cross the line through two others without an area passing through 0, so the space falls into very many
  cells, each with its own optimum. Annealing, many starts, or an imposed symmetry can find a good cell. Within it, linear
  programs or a softened minimum raise the smallest areas together until many are tied. Barycentric coordinates make the
  container easy to respect.

  construct() may search for as long as the time limit allows. The global warmStart holds the parent's points, to
  improve on; it is undefined or null when there are none.
direction: maximize
limits: { seconds: 20, memoryMb: 256 }
params: { count: 11 }
heldOut: false
noisy: false
features:
  onBoundary: { min: 0, max: 10, bins: 10 }
records:
  - { score: 0.03652988988003, by: AlphaEvolve, source: https://github.com/google-deepmind/alphaevolve_results }
