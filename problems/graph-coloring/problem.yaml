name: graph-coloring
description: |
  Color the vertices of a graph with as few colors as you can, so that no edge joins two of the same color. Write C++17.

  The program reads the numbers of vertices and of edges, and then each edge as two vertices, counted from 0. It prints
  one color for each vertex, as whole numbers from 0. color(neighbours) does the work; the code round it reads and
  prints. The score is the mean number of colors over six random graphs, of 125 to 500 vertices, in which a tenth, a
  half or nine tenths of all pairs are joined.

  Giving each vertex in turn the lowest free color is quick, and the order matters a great deal: take vertices of high
  degree first, or always the one whose neighbours already have the most colors. Stronger methods fix a number of colors,
  allow conflicts, and move one vertex at a time to remove them, with a list of forbidden moves to escape local optima.
  A table of how many neighbours of each vertex have each color makes the price of a move a single look-up.

  The program runs once for each graph, and the time limit covers all the runs; the feedback says how long each took.
  Limit a search by its number of steps, not by the clock, so that the score does not depend on the machine's load.
  The best program is also scored on graphs that the search never sees.
unit: colors
direction: minimize
limits: { seconds: 20, memoryMb: 256 }
build: { command: g++ -std=c++17 -O2 -o main seed.cpp }
# The number of vertices of each graph, and the chance that any two are joined.
params: { graphs: [[125, 0.5], [250, 0.1], [250, 0.5], [250, 0.9], [500, 0.1], [500, 0.5]] }
noisy: false
