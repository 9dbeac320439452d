// A value that leaves the graph or is stored may be off by a fixed share of its
// typical size. That allowance is divided by each operation's slope on the way
// back, and by the number of passes on the way into a cycle.

#include "precision/Constants.h"
#include "precision/DemandFinder.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr double MostNeglect = 16;
constexpr double FloatStep = 0x1p-25;

} // namespace

void DemandFinder::demand(NodeId Id, double Noise, double Bias) {

  // Zero and NaN come from values that are always zero, and need nothing.
  if (Noise > 0)
    Needs[Id].Noise = std::min(Needs[Id].Noise, Noise);
  if (Bias > 0)
    Needs[Id].Bias = std::min(Needs[Id].Bias, Bias);
}

void DemandFinder::demandForComparison(NodeId Id) {
  const Node &Each = Flow[Id];
  if (comparesSquares(Each))
    Needs[Id].Leading = Relative::ForRoot;
  auto *Test = cast<Instruction>(Each.Origin);
  const Loop *Around =
      From.Whole.loops(*Test->getFunction()).getLoopFor(Test->getParent());
  bool MayEndLoop = Around && Around->isLoopExiting(Test->getParent());
  for (unsigned Side : {0U, 1U}) {
    NodeId Own = Each.Inputs[Side].From, Other = Each.Inputs[1 - Side].From;
    double Usual = shareOf(Own) * size(Own);
    demand(Own, Usual, Usual);
    // A loop that waits for a tiny difference must be able to see one. Anywhere
    // else such a threshold only stands for zero.
    double Fine = size(Other) * 0x1p-10;
    if (MayEndLoop || Fine >= Usual / 4)
      demand(Own, Fine, Fine);
    else if (Fine > 0)
      Needs[Own].Leading = std::max(Needs[Own].Leading, Relative::InRegisters);
  }
}

double DemandFinder::shareOf(NodeId Id) const {
  int Bits = Required.resultBits({.IsDouble = Required.of(Id).LeadsToDouble}) +
             UnguardedSpareBits;
  return std::ldexp(
      1.0, -std::min<int>(Bits + Profile.ExtraBits, Profile.MaxBits - 2));
}

void DemandFinder::demandOwn(NodeId Id) {
  const Node &Each = Flow[Id];
  double Share = shareOf(Id);
  if (Each.Is == Op::Divide || Each.Is == Op::Math)
    if (const Input &In = Each.Inputs[Each.Is == Op::Divide];
        isKeptFromZero(In))
      demand(In.From, 8 * Share * Proven.gapAt(In),
             8 * Share * Proven.gapAt(In));
  bool IsTarget =
      any_of(Each.Parts, [](const Part *Of) { return Of->Origin->Target; });
  // Its views speak for it.
  if (Each.Is == Op::Slot && Flow.Users[Id].empty() && !IsTarget)
    return;
  // Slopes and neighbours are only estimates, so nothing may be swamped whole.
  demand(Id, MostNeglect * Share * size(Id), Infinity);
  if (Each.Is == Op::Compare)
    return demandForComparison(Id);
  if (Each.Is == Op::Sink || Each.Is == Op::Unpacked ||
      Each.Is == Op::ToInteger || isStepFunction(Each))
    for (const Input &In : Each.Inputs) {
      double Noise = shareOf(In.From) * size(In.From);
      // Near a step, an error shows whole.
      if (Each.Is != Op::Sink && Each.Is != Op::Unpacked)
        Noise = std::min(Noise / 4, std::max(0x1p-12, Noise / 32));
      demand(In.From, Noise, Noise);
    }
  if (Each.Is == Op::Slot && !Each.IsHead)
    demand(Id, Share * Largest[Each.InSlot], Share * Largest[Each.InSlot]);
  else if (Each.IsHead || IsTarget)
    demand(Id, Share * size(Id), Share * size(Id));
  // Rounding must not take a value across the slack of its check.
  if (double Least =
          Each.Assumed ? Each.Assumed->Declared.leastMagnitude() : 0) {
    // A profile's headroom may put that end decades below any real value.
    if (Each.Seen && Each.Assumed->Of->Origin->Is != Seed::Annotation)
      Least = std::max(Least, Each.Seen->Range.leastMagnitude() / 16);
    demand(Id, Least * 0x1p-9, Least * 0x1p-9);
  }
}

double DemandFinder::slope(NodeId Id, unsigned Index) const {
  const Node &Each = Flow[Id];
  switch (Each.Is) {
  case Op::Multiply:
    return size(Each.Inputs[1 - Index].From);
  case Op::Divide:
    return (Index == 0 ? 1 : size(Id)) / size(Each.Inputs[1].From);
  case Op::Math:
    return isStepFunction(Each) ? Each.Function == MathFunction::Fmod
                                : slopeOf(Flow, Proven, Sizes, Id, Index);
  case Op::FromInteger:
    return 0;
  default:
    return 1;
  }
}

void DemandFinder::passBack(NodeId Id, unsigned Index) {
  NodeId Source = Flow[Id].Inputs[Index].From;
  double Slope = slope(Id, Index), Noise = Needs[Id].Noise;
  // No slope makes it necessary to beat the source's own rounding.
  double Least = Flow[Source].Ty->isFloatTy() ? size(Source) * FloatStep : 0;
  demand(Source, std::max(Noise / Slope, std::min(Noise, Least)),
         Needs[Id].Bias / Slope);
}

void DemandFinder::passBack(NodeId Id) {
  for (auto [Index, In] : enumerate(Flow[Id].Inputs)) {
    // Going round a cycle more than once would count its passes again.
    if (Flow[In.From].IsHead &&
        Flow[In.From].InComponent == Flow[Id].InComponent)
      continue;
    passBack(Id, Index);
  }
}

void DemandFinder::findOwn() {
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Flow[Id].Is == Op::Slot)
      Largest[Flow[Id].InSlot] = std::max(Largest[Flow[Id].InSlot], size(Id));
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    demandOwn(Id);
}

void DemandFinder::findAbsolute() {
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (isSum(Flow[Id].Is))
      demandForCancellation(Id);
  for (const Component &Each : reverse(Flow.Components)) {
    if (!Each.IsCycle) {
      passBack(Each.Members.front());
      continue;
    }
    // First what is wanted of the cycle from outside reaches its heads.
    for (NodeId Id : reverse(Each.Members))
      for (auto [Index, In] : enumerate(Flow[Id].Inputs))
        if (!Flow[Id].IsHead &&
            Flow[In.From].InComponent == Flow[Id].InComponent)
          passBack(Id, Index);
    for (NodeId Id : Each.Members) {
      if (!Flow[Id].IsHead)
        continue;
      // Float's own noise adds up just the same, and need not be beaten.
      Count Repeats = repeatsAt(Flow, Proven, Id);
      Demand &Head = Needs[Id];
      Head.Noise = std::max(Head.Noise / std::sqrt(Repeats.Likely),
                            std::min(Head.Noise, size(Id) * 0x1p-23));
      // A loop of unknown length may run for ever, and must not drift. Cycles
      // in series amplify the signal as they do its bias, so that doesn't
      // compound.
      double Drift = Repeats.Bound >= 0x1p30 ? std::max(Repeats.Likely, 0x1p16)
                                             : Repeats.Likely;
      // A filter's state may be far smaller than its range suggests, and
      // rounding it costs little.
      if (double Gain = Proven.gainOf(Id);
          Gain < 1 && Repeats.Likely >= std::max(8.0, 0.5 / (1 - Gain)))
        Drift *= 256;
      Head.Bias = std::min(
          Head.Bias, std::max(Head.Bias, shareOf(Id) * size(Id) / 4) / Drift);
      passBack(Id);
    }
    for (NodeId Id : reverse(Each.Members))
      if (!Flow[Id].IsHead)
        passBack(Id);
  }
}

bool isShort(const Graph &Flow, const Ranges &Proven, const Demand &Needs,
             NodeId Id) {
  return Needs.Grain != Demand::NoGrain &&
         std::ldexp(Proven.of(Id).magnitude(), Needs.Grain) <=
             (Flow[Id].Ty->isFloatTy() ? 0x1p24 : 0x1p30);
}

bool comparesSquares(const Node &Comparison) {
  return cast<Instruction>(Comparison.Origin)->hasMetadata(SquaresKind);
}

std::vector<Demand> findDemands(const Graph &Flow, const Subject &From,
                                const Ranges &Proven, ArrayRef<Typical> Sizes,
                                const Requirements &Required,
                                const Board &Profile) {
  DemandFinder Finder(Flow, From, Proven, Sizes, Required, Profile);
  Finder.findGrains();
  Finder.findOwn();
  if (Profile.MaxBits >= 32) {
    Finder.findRelative();
    Finder.findTinyRoots();
  }
  Finder.findAbsolute();
  Finder.findIeee();
  if (Profile.GuardsUnderflow)
    Finder.findAims();
  return std::move(Finder.Needs);
}

} // namespace taffo
