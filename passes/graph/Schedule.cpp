// Orders the graph for the analyses, and chooses where its cycles are cut.

#include "graph/Graph.h"
#include "numeric/Components.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace taffo {
namespace {

/// The components of \p Members, under the edges that \p Follow accepts.
std::vector<std::vector<NodeId>>
componentsAmong(const Graph &Flow, ArrayRef<NodeId> Members,
                function_ref<bool(const Node &)> Follow) {
  DenseMap<NodeId, unsigned> Local;
  for (auto [Index, Id] : enumerate(Members))
    Local[Id] = Index;
  Adjacency Edges(Members.size());
  for (auto [Index, Id] : enumerate(Members))
    for (const Input &In : Flow[Id].Inputs)
      if (auto Found = Local.find(In.From);
          Found != Local.end() && Follow(Flow[Id]))
        Edges[Index].push_back(Found->second);
  std::vector<std::vector<unsigned>> Components = findComponents(Edges);
  for (std::vector<unsigned> &Each : Components)
    for (unsigned &Member : Each)
      Member = Members[Member];
  return Components;
}

bool isNaturalHead(const Node &Each, const Program &Whole) {
  if (Each.Is == Op::Phi) {
    BasicBlock *Block = cast<Instruction>(Each.Origin)->getParent();
    return Whole.loops(*Block->getParent()).isLoopHeader(Block);
  }
  if (Each.Is == Op::Result)
    return Whole.isRecursive(*cast<Function>(Each.Origin));
  return Each.Is == Op::Slot ||
         (Each.Is == Op::Parameter && Each.Inputs.size() > 1);
}

void addComponent(Graph &Flow, ArrayRef<NodeId> Members, const Program &Whole) {
  Component New;
  New.IsCycle = Members.size() > 1 ||
                any_of(Flow[Members.front()].Inputs, [&](const Input &In) {
                  return In.From == Members.front();
                });
  for (NodeId Id : Members) {
    Flow.Nodes[Id].InComponent = Flow.Components.size();
    Flow.Nodes[Id].IsHead = New.IsCycle && isNaturalHead(Flow[Id], Whole);
  }
  auto IsNoHead = [](const Node &Each) { return !Each.IsHead; };
  if (New.IsCycle) {
    // What is still a cycle comes from a jump into the middle of a loop.
    for (const auto &Rest : componentsAmong(Flow, Members, IsNoHead))
      for (NodeId Id : Rest)
        Flow.Nodes[Id].IsHead |=
            (Rest.size() > 1 || Members.size() == 1) && isMove(Flow[Id].Is);
    for (const auto &Single : componentsAmong(Flow, Members, IsNoHead))
      append_range(New.Members, Single);
  } else {
    New.Members.push_back(Members.front());
  }
  Flow.Components.push_back(std::move(New));
}

} // namespace

bool cutAtAssumptions(Graph &Flow) {
  bool HasCut = false;
  // Loads go first, and what still lies on a cycle then is cut where it can be.
  for (bool OnlyLoads : {true, false}) {
    Adjacency Edges(Flow.size());
    for (NodeId Id = 0; Id < Flow.size(); ++Id)
      for (const Input &In : Flow[Id].Inputs)
        Edges[Id].push_back(In.From);
    for (const std::vector<unsigned> &Members : findComponents(Edges))
      for (NodeId Id : Members)
        if (Node &Each = Flow.Nodes[Id]; Members.size() > 1 && Each.Assumed &&
                                         (Each.Is == Op::Load || !OnlyLoads)) {
          Each.Inputs.clear();
          HasCut = Each.IsCut = true;
        }
  }
  findUsers(Flow);
  return HasCut;
}

void schedule(Graph &Flow, const Subject &From) {
  // A condition's bound is solved first where it can be, but makes no cycle.
  Adjacency Edges(Flow.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    for (const Input &In : Flow[Id].Inputs) {
      Edges[Id].push_back(In.From);
      for (const Condition &Test : In.Conditions)
        Edges[Id].push_back(Test.Bound);
    }
  for (const std::vector<unsigned> &Coarse : findComponents(Edges)) {
    if (Coarse.size() == 1)
      addComponent(Flow, Coarse, From.Whole);
    else
      for (const auto &Members :
           componentsAmong(Flow, Coarse, [](const Node &) { return true; }))
        addComponent(Flow, Members, From.Whole);
  }
  for (Node &Each : Flow.Nodes)
    for (Input &In : Each.Inputs)
      erase_if(In.Conditions, [&](const Condition &Test) {
        // But x = min(x, y) is bounded by what the cycle's memory holds so far.
        const Node &Bound = Flow[Test.Bound];
        bool IsOwnMemory =
            Bound.Is == Op::Load && Bound.Inputs.size() == 1 &&
            !Bound.Assumed && !Each.IsHead &&
            Flow[Bound.Inputs.front().From].IsHead &&
            Flow[Bound.Inputs.front().From].InComponent == Each.InComponent;
        return Bound.InComponent >= Each.InComponent && !IsOwnMemory;
      });
}

} // namespace taffo
