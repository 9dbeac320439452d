// A converted value may escape if it has a guard, or comes from one that may. A
// region needs a float copy if it has a guard, or takes such a value.

#include "graph/Dataflow.h"
#include "speculate/Speculate.h"

using namespace llvm;

namespace taffo {

std::vector<bool> findSpeculativeSet(const Draft &Plan) {
  const Graph &Flow = Plan.Flow;
  std::vector<bool> Escapes(Flow.size()), FallsBack(Flow.Regions.size());
  auto HasRoom = [&](NodeId Id) {
    const Step &Own = Plan.Steps[Id];
    return Own.isConverted() && (Flow[Id].Is != Op::Slot || Own.Form.Bits > 16);
  };
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const Step &Own = Plan.Steps[Id];
    bool IsChecked = Own.isConverted() && Plan.Proven.isChecked(Id) &&
                     checkFallsBack(Flow, Id);
    Escapes[Id] = HasRoom(Id) && (IsChecked || Own.Guarded.MayEscape ||
                                  Own.Guarded.count() != 0);
    for (auto [Index, In] : enumerate(Flow[Id].Inputs))
      if (const InputGuards &Tests = Own.Guarded.at(Index);
          IsChecked || Tests.Within || Tests.Size)
        FallsBack[In.InRegion] = true;
  }
  spread(Flow, Direction::Forward, Escapes,
         [&](NodeId Id, unsigned) { return HasRoom(Id); });

  DenseSet<unsigned> TaggedCells;
  auto CellOf = [&](NodeId Place) {
    return Plan.From.Memory.slot(Flow[Place].InSlot).Cell;
  };
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    Plan.Steps[Id].Guarded.MayEscape = Escapes[Id];
    if (Escapes[Id] && Flow[Id].Is == Op::Slot)
      TaggedCells.insert(CellOf(Id));
    if (Escapes[Id])
      FallsBack[Flow[Id].InRegion] = true;
    for (const Input &In : Flow[Id].Inputs)
      if (Escapes[In.From])
        FallsBack[In.InRegion] = true;
  }
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    if (Flow[Id].Is != Op::Slot || !TaggedCells.contains(CellOf(Id)))
      continue;
    Plan.Steps[Id].Guarded.IsTagged = true;
    for (const Input &In : Flow[Id].Inputs)
      Plan.Steps[In.From].Guarded.IsTagged = true;
    for (Graph::User Use : Flow.Users[Id])
      Plan.Steps[Use.Of].Guarded.IsTagged = true;
  }
  FallsBack[NoRegion] = false;
  return FallsBack;
}

} // namespace taffo
