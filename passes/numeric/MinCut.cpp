// Dinic's maximum flow. The chosen items are those on the source's side.

#include "numeric/MinCut.h"

#include <algorithm>

namespace taffo {

void MinCut::addPenalty(unsigned Chosen, unsigned Other, double Cost) {
  if (Chosen == Other || Cost <= 0)
    return;
  Edges[Chosen].push_back(
      {Other, static_cast<unsigned>(Edges[Other].size()), Cost});
  Edges[Other].push_back(
      {Chosen, static_cast<unsigned>(Edges[Chosen].size() - 1), 0});
}

std::vector<int> MinCut::levels() const {
  std::vector<int> Levels(Edges.size(), -1);
  std::vector<unsigned> Queue = {source()};
  Levels[source()] = 0;
  for (size_t Next = 0; Next < Queue.size(); ++Next)
    for (const Edge &Out : Edges[Queue[Next]])
      if (Out.Room > 0 && Levels[Out.To] < 0) {
        Levels[Out.To] = Levels[Queue[Next]] + 1;
        Queue.push_back(Out.To);
      }
  return Levels;
}

void MinCut::saturate(const std::vector<int> &Levels) {
  std::vector<unsigned> Tried(Edges.size());
  std::vector<unsigned> Path = {source()};
  auto EdgeFrom = [&](unsigned At) -> Edge & { return Edges[At][Tried[At]]; };
  while (!Path.empty()) {
    unsigned At = Path.back();
    if (At == sink()) {
      Path.pop_back();
      double Amount = EdgeFrom(source()).Room;
      for (unsigned Vertex : Path)
        Amount = std::min(Amount, EdgeFrom(Vertex).Room);
      for (unsigned Vertex : Path) {
        Edge &Used = EdgeFrom(Vertex);
        Used.Room -= Amount;
        Edges[Used.To][Used.Reverse].Room += Amount;
      }
      Path.resize(1);
    } else if (Tried[At] == Edges[At].size()) {
      Path.pop_back();
      if (!Path.empty())
        ++Tried[Path.back()];
    } else if (EdgeFrom(At).Room > 0 &&
               Levels[EdgeFrom(At).To] == Levels[At] + 1) {
      Path.push_back(EdgeFrom(At).To);
    } else {
      ++Tried[At];
    }
  }
}

std::vector<bool> MinCut::solve() {
  for (unsigned Item = 0; Item < Gains.size(); ++Item) {
    addPenalty(source(), Item, Gains[Item]);
    addPenalty(Item, sink(), -Gains[Item]);
  }
  std::vector<int> Levels = levels();
  for (; Levels[sink()] >= 0; Levels = levels())
    saturate(Levels);
  std::vector<bool> Chosen(Gains.size());
  for (unsigned Item = 0; Item < Gains.size(); ++Item)
    Chosen[Item] = Levels[Item] >= 0;
  return Chosen;
}

} // namespace taffo
