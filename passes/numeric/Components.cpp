// Tarjan's algorithm with an explicit stack, since programs nest deeply.

#include "numeric/Components.h"

#include <algorithm>
#include <limits>

namespace taffo {

std::vector<std::vector<unsigned>> findComponents(const Adjacency &Edges) {
  constexpr unsigned Done = std::numeric_limits<unsigned>::max();
  struct Frame {
    unsigned Vertex;
    unsigned Number;
    unsigned NextEdge;
    size_t FinishedBefore;
  };
  std::vector<std::vector<unsigned>> Components;
  std::vector<unsigned> Lowest(Edges.size(), 0);
  std::vector<unsigned> Finished;
  std::vector<Frame> Path;
  unsigned Visited = 0;
  auto Enter = [&](unsigned Vertex) {
    Lowest[Vertex] = ++Visited;
    Path.push_back({Vertex, Visited, 0, Finished.size()});
  };

  for (unsigned Root = 0; Root < Edges.size(); ++Root) {
    if (Lowest[Root] == 0)
      Enter(Root);
    while (!Path.empty()) {
      Frame &Top = Path.back();
      if (Top.NextEdge < Edges[Top.Vertex].size()) {
        unsigned Target = Edges[Top.Vertex][Top.NextEdge];
        if (Lowest[Target] == 0) {
          Enter(Target);
          continue;
        }
        Lowest[Top.Vertex] = std::min(Lowest[Top.Vertex], Lowest[Target]);
        ++Top.NextEdge;
        continue;
      }
      Finished.push_back(Top.Vertex);
      if (Lowest[Top.Vertex] == Top.Number) {
        auto First = Finished.begin() + static_cast<long>(Top.FinishedBefore);
        for (unsigned Member : Components.emplace_back(First, Finished.end()))
          Lowest[Member] = Done;
        Finished.resize(Top.FinishedBefore);
      }
      Path.pop_back();
    }
  }
  return Components;
}

} // namespace taffo
