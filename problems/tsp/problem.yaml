name: tsp
description: |
  Write a heuristic for the travelling salesman problem in the plane.

  tour(points) is given the cities as [x, y] pairs and returns the order in which to visit them: every index from 0 to
  points.length - 1, once. The tour closes by itself, from the last city back to the first. An edge costs its Euclidean
  length, rounded to an integer. The score is the mean, over several instances, of how much longer the tour is than a
  yardstick, in percent. The yardstick is the optimum where that is known, and otherwise the Held-Karp lower bound, which
  even an optimal tour usually exceeds a little.

  Good solvers build a tour (nearest neighbour, greedy edges, insertion), improve it by local moves (2-opt, moving short
  segments, deeper chains of exchanges), and leave a local optimum by a small kick or by annealing. Lists of near
  neighbours, and pricing a move by the few edges that it changes, let far more moves fit in the time.

  The time limit covers all the instances together, and the evaluator's own work on the bounds. Unless the feedback says
  otherwise there are six: 50, 100 and 200 cities, each evenly spread and in clusters. The best program is also scored
  on instances that the search never sees, so only a general method pays.
unit: '% excess length'
direction: minimize
limits: { seconds: 20, memoryMb: 256 }
# Each size gives one evenly spread instance and one of clusters. TSPLIB files in data/ replace them.
params: { sizes: [50, 100, 200] }
noisy: false
