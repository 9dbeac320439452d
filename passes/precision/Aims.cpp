// The errors with which guards seldom fail: a few bits below what a guard
// demands of a typical value, passed back through the region by the slopes that
// the guard reckons with.

#include "precision/Constants.h"
#include "precision/DemandFinder.h"
#include "precision/Signals.h"

#include "llvm/IR/Constants.h"

using namespace llvm;

namespace taffo {

void DemandFinder::aimAtGuard(NodeId Id, unsigned Index) {
  const Node &Each = Flow[Id];
  const Input &In = Each.Inputs[Index];
  RegionId Home = Flow[In.From].InRegion;
  Requirement Asked = Required.at(Id, Index);
  bool Crosses =
      Each.InRegion == NoRegion || Each.Is == Op::Store || Each.Is == Op::Sink;
  bool IsSettled = (Each.Is == Op::Divide && Index == 1) ||
                   (Each.Is == Op::Math && Asked.IsJudgedAlone);
  if (!In.Operand || Asked.For == Purpose::None || !(size(In.From) > 0) ||
      !(Crosses || IsSettled || (Home != NoRegion && Home != In.InRegion)))
    return;
  double Aim =
      std::ldexp(size(In.From), -Required.bitsFor(Asked, In.From) - WindowBits);
  // A bias that repeats only a few times needs no more than the noise does.
  double Bias =
      Asked.Repeats > MostBiasedRepeats ? Aim / Asked.Repeats : Infinity;
  for (NodeId At : {In.From, Id})
    if (At == Id ? Crosses : Home != NoRegion && Flow[At].Is != Op::Load) {
      Needs[At].Aim = std::min(Needs[At].Aim, Aim);
      demand(At, Infinity, Bias);
    }
}

/// Nothing can give back the bits that a constant table has lost.
void DemandFinder::aimAtInitialValues(NodeId Id) {
  const Slot &Place = From.Memory.slot(Flow[Id].InSlot);
  const Requirement &Asked = Required.of(Id);
  if (Asked.For == Purpose::None || Flow[Id].Given.isEmpty())
    return;
  SmallVector<double> Entries;
  for (Constant *Each : make_second_range(Place.Initial))
    if (double X = cast<ConstantFP>(Each)->getValueAPF().convertToDouble();
        X != 0)
      Entries.push_back(std::abs(X));
  sort(Entries);
  size_t Spared = holdsSignal(Flow, Required, Id)
                      ? Place.Initial.size() / SamplesPerSmallOne
                      : 0;
  if (Spared < Entries.size())
    Needs[Id].Aim =
        std::min(Needs[Id].Aim,
                 std::ldexp(Entries[Spared], -Required.bitsFor(Asked, Id)));
}

void DemandFinder::passAimBack(NodeId Id, unsigned Index) {
  const Node &Each = Flow[Id];
  const Input &In = Each.Inputs[Index];
  const Node &Source = Flow[In.From];
  if (Each.InRegion == NoRegion || Each.Is == Op::Store ||
      Source.InRegion != Each.InRegion || Source.Is == Op::Load)
    return;
  double Slope = slope(Id, Index);
  if (Each.Is == Op::Multiply)
    Slope = std::min(Proven.at(Each.Inputs[1 - Index]).magnitude(),
                     LoosestFactor * Slope);
  if (double Aim = Needs[Id].Aim / Slope; Aim > 0)
    Needs[In.From].Aim = std::min(Needs[In.From].Aim, Aim);
  demand(In.From, Infinity, Needs[Id].Bias / Slope);
}

void DemandFinder::findAims() {
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    for (unsigned Index = 0; Index < Flow[Id].Inputs.size(); ++Index)
      aimAtGuard(Id, Index);
    if (Flow[Id].Is == Op::Slot)
      aimAtInitialValues(Id);
    // Rounding the state that is scaled costs little.
    if (const Node &Each = Flow[Id];
        Required.of(Id).Repeats > FewRepeats && !Each.InEnclosedLoop &&
        (Each.Is == Op::Multiply || Each.Is == Op::Divide) &&
        any_of(Each.Inputs, [&](const Input &In) {
          return Flow[In.From].InComponent == Each.InComponent;
        }))
      demand(Id, Infinity, size(Id) * 0x1p-40);
  }
  // The second round passes what a loop carries back into its body.
  for (int Round = 0; Round < 2; ++Round)
    for (NodeId Id = Flow.size(); Id-- > 0;)
      for (unsigned Index = 0; Index < Flow[Id].Inputs.size(); ++Index)
        passAimBack(Id, Index);
}

} // namespace taffo
