#include <cstdio>
#include <vector>

using Graph = std::vector<std::vector<int>>;

// EVOLVE-BLOCK-START
// Gives each vertex in turn the lowest color that none of its neighbours has.
std::vector<int> color(const Graph& neighbours) {
  const int count = neighbours.size();
  std::vector<int> colors(count, -1);
  for (int vertex = 0; vertex < count; vertex++) {
    std::vector<bool> taken(count, false);
    for (int other : neighbours[vertex])
      if (colors[other] >= 0) taken[colors[other]] = true;
    int lowest = 0;
    while (taken[lowest]) lowest++;
    colors[vertex] = lowest;
  }
  return colors;
}
// EVOLVE-BLOCK-END

int main() {
  int vertices, edges, a, b;
  if (std::scanf("%d %d", &vertices, &edges) != 2) return 1;
  Graph neighbours(vertices);
  while (edges-- > 0 && std::scanf("%d %d", &a, &b) == 2) {
    neighbours[a].push_back(b);
    neighbours[b].push_back(a);
  }
  for (int value : color(neighbours)) std::printf("%d\n", value);
}
