#include "estimate/FloatTime.h"

#include "estimate/Frequency.h"
#include "estimate/Steps.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace llvm;

namespace taffo {

std::vector<double> floatCyclesAround(const Graph &Flow, const Subject &From,
                                      const Plan &Chosen,
                                      const Board &Profile) {
  auto Stays = [&](NodeId Id) {
    return !Chosen[Id].isConverted() && Flow[Id].Is != Op::Constant;
  };
  IntEqClasses Groups(Flow.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    for (const Input &In : Flow[Id].Inputs)
      if (Stays(Id) && Stays(In.From) && Flow[Id].Is != Op::Sink)
        Groups.join(Id, In.From);
  Groups.compress();

  StepPrices Prices(Flow, From.Whole, Profile);
  Frequencies Runs(From);
  std::vector<double> Totals(Groups.getNumClasses()), Cycles(Flow.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Stays(Id))
      Totals[Groups[Id]] += Runs.of(Flow.placeOf(Id)) * Prices.floatCycles(Id);
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    Cycles[Id] = Totals[Groups[Id]];
  return Cycles;
}

} // namespace taffo
