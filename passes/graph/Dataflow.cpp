#include "graph/Dataflow.h"

#include <deque>

using namespace llvm;

namespace taffo {

void solveDataflow(const Graph &Flow, Direction Way,
                   function_ref<bool(NodeId, unsigned)> Transfer) {
  // In this order, what lies on no cycle is visited once.
  std::deque<NodeId> Worklist;
  for (const Component &Each : Flow.Components)
    append_range(Worklist, Each.Members);
  assert(Worklist.size() == Flow.size() && "the graph is not scheduled");
  if (Way == Direction::Backward)
    std::ranges::reverse(Worklist);
  std::vector<bool> IsListed(Flow.size(), true);
  auto Revisit = [&](NodeId Id) {
    if (!IsListed[Id])
      Worklist.push_back(Id);
    IsListed[Id] = true;
  };
  while (!Worklist.empty()) {
    NodeId Id = Worklist.front();
    Worklist.pop_front();
    IsListed[Id] = false;
    if (Way == Direction::Forward) {
      for (Graph::User Use : Flow.Users[Id])
        if (Transfer(Use.Of, Use.Index))
          Revisit(Use.Of);
      continue;
    }
    for (auto [Index, In] : enumerate(Flow[Id].Inputs))
      if (Transfer(Id, Index))
        Revisit(In.From);
  }
}

void spread(const Graph &Flow, Direction Way, std::vector<bool> &Reached,
            function_ref<bool(NodeId, unsigned)> Passes) {
  solveDataflow(Flow, Way, [&](NodeId User, unsigned Index) {
    NodeId Start = Flow[User].Inputs[Index].From, End = User;
    if (Way == Direction::Backward)
      std::swap(Start, End);
    if (!Reached[Start] || Reached[End] || (Passes && !Passes(User, Index)))
      return false;
    Reached[End] = true;
    return true;
  });
}

} // namespace taffo
