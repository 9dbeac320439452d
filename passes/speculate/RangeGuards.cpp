// The ranges are proven on the assumption that every check holds. Once the
// program carries on after a failed one, whatever follows from it may stray. So
// such a value is tested wherever it enters fixed point, and wherever a proof
// rests on more than the operands at hand: on a comparison with another stray,
// or on the number of iterations so far.

#include "graph/Dataflow.h"
#include "speculate/Speculate.h"

#include <cfloat>

using namespace llvm;

namespace taffo {
namespace {

/// Whether the cycles through \p Head run from start to end in one region, so
/// that no float copy can hand it a value halfway.
bool isConfinedToRegion(const Graph &Flow, NodeId Head) {
  if (Flow.Cut && (*Flow.Cut)[Head].IsHead) {
    const Component &Cycle =
        Flow.Cut->Components[(*Flow.Cut)[Head].InComponent];
    return all_of(Cycle.Members,
                  [&](NodeId Id) { return Flow[Id].InEnclosedLoop; });
  }
  return all_of(Flow.Components[Flow[Head].InComponent].Members,
                [&](NodeId Id) { return Flow[Id].InEnclosedLoop; });
}

class RangeGuarder {
public:
  explicit RangeGuarder(const Draft &Plan)
      : Plan(Plan), Flow(Plan.Flow), Proven(Plan.Proven) {}
  std::vector<NodeId> run();

private:
  void require(NodeId Id, unsigned Index, Interval Range) {
    std::optional<Interval> &Within = Plan.guardsAt(Id, Index).Within;
    Within = Within.value_or(Range).meet(Range).withNaN(false);
  }
  bool restsOnStray(const Input &In) const;
  void guardInput(NodeId Id, unsigned Index);
  void guardCycle(NodeId Head);
  void guardResult(NodeId Id);

  const Draft &Plan;
  const Graph &Flow;
  const Ranges &Proven;
  std::vector<bool> Strays;
  std::vector<NodeId> Hopeless;
};

bool RangeGuarder::restsOnStray(const Input &In) const {
  return Proven.refined(In) != Proven.of(In.From) &&
         any_of(In.Conditions, [&](const Condition &Test) {
           // In one region, the bound has passed its own guard.
           return Strays[Test.Bound] &&
                  !(Plan.Steps[Test.Bound].isConverted() &&
                    Flow[Test.Bound].InRegion == In.InRegion);
         });
}

void RangeGuarder::guardInput(NodeId Id, unsigned Index) {
  const Node &Each = Flow[Id];
  const Input &In = Each.Inputs[Index];
  bool Takes = Plan.Steps[Id].isConverted(),
       Gives = Plan.Steps[In.From].isConverted();
  if (!In.Operand || (!Takes && !Gives))
    return;
  // A check that falls back is this very guard.
  bool IsChecked =
      Takes && Each.Assumed && Proven.isChecked(Id) && checkFallsBack(Flow, Id);
  bool LeavesWindow = Takes && !In.Window.contains(Proven.refined(In)) &&
                      (Strays[In.From] || !Proven.isClamped(Id)) &&
                      checkFallsBack(Flow, Id);
  if (LeavesWindow || restsOnStray(In) ||
      (Strays[In.From] && !Gives && !IsChecked))
    require(Id, Index, Takes ? Proven.at(In) : Proven.refined(In));
}

/// A sum that is bounded by its number of terms stays in range only from its
/// start, and a float copy may come back with any value that is in range now.
void RangeGuarder::guardCycle(NodeId Head) {
  Interval Range = Proven.of(Head);
  Format Form = Plan.Steps[Head].Form;
  Interval Roomy = Range.widenedBy(Form.isFixed() ? Form.step() : 0);
  for (auto [Index, In] : enumerate(Flow[Head].Inputs)) {
    if (!Strays[In.From] || Roomy.contains(Proven.at(In)) ||
        isConfinedToRegion(Flow, Head))
      continue;
    if (In.Operand)
      require(Head, Index, Range);
    else if (Flow[In.From].Is == Op::Store &&
             Flow[In.From].Inputs.front().Operand)
      require(In.From, 0, Range);
    else
      Hopeless.push_back(Head);
  }
}

void RangeGuarder::guardResult(NodeId Id) {
  const Node &Each = Flow[Id];
  Interval Range = Proven.of(Id);
  std::optional<Interval> &Within = Plan.Steps[Id].Guarded.ResultWithin;
  if (Each.Is == Op::FromInteger && Strays[Id])
    Within = Range.meet(Each.Given);
  else if (Each.Is == Op::Divide && Proven.isChecked(Id) && Flow.May.Guess &&
           Range.magnitude() >= LargestQuotient)
    Within = Range;
  else if (Each.Ty->isFloatTy() && Range.magnitude() > FLT_MAX &&
           Plan.Profile.fallsBack() && Each.InRegion != NoRegion &&
           Each.Is != Op::Store)
    Within = Interval::between(-FLT_MAX, FLT_MAX);
}

std::vector<NodeId> RangeGuarder::run() {
  Strays = findStrays(Flow, Proven, [&](NodeId Id) {
    Format Form = Plan.Steps[Id].Form;
    return Flow[Id].Is == Op::Slot && Form.isFixed() && Form.Bits <= 16;
  });
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    Plan.Steps[Id].Guarded.MayStray = Strays[Id];
    for (unsigned Index = 0; Index < Flow[Id].Inputs.size(); ++Index)
      guardInput(Id, Index);
    if (!Plan.Steps[Id].isConverted() || !givesReal(Flow[Id].Is))
      continue;
    if (Flow[Id].IsHead)
      guardCycle(Id);
    guardResult(Id);
  }
  return std::move(Hopeless);
}

} // namespace

bool checkFallsBack(const Graph &Flow, NodeId Id) {
  const Node &Each = Flow[Id];
  const Part *Of = Each.Assumed ? Each.Assumed->Of : Each.LeadsToCheck;
  return Flow.May.Stray || !Of || Of->Origin->Is == Seed::Guess;
}

std::vector<bool> findStrays(const Graph &Flow, const Ranges &Proven,
                             function_ref<bool(NodeId)> Confines) {
  std::vector<bool> Strays(Flow.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    Strays[Id] = Proven.isChecked(Id) && checkFallsBack(Flow, Id);
  auto Passes = [&](NodeId Id, unsigned) { return !Confines(Id); };
  // A condition carries a range from one value to another without an edge.
  for (bool Grew = true; std::exchange(Grew, false);) {
    spread(Flow, Direction::Forward, Strays, Passes);
    for (NodeId Id = 0; Id < Flow.size(); ++Id)
      for (const Input &In : Flow[Id].Inputs)
        if (!Strays[Id] && Passes(Id, 0) &&
            any_of(In.Conditions,
                   [&](const Condition &Test) { return Strays[Test.Bound]; }))
          Strays[Id] = Grew = true;
  }
  return Strays;
}

std::vector<NodeId> guardRanges(const Draft &Plan) {
  return RangeGuarder(Plan).run();
}

} // namespace taffo
