// Which values are exact multiples of a power of two, and which the program
// would notice any rounding of.

#include "precision/DemandFinder.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

/// Whether \p Id is a choice among values in registers, one of them \p Option.
bool mayBePickedAs(const Graph &Flow, NodeId Id, NodeId Option) {
  constexpr size_t MostChoices = 16;
  SmallVector<NodeId> Choices = {Id};
  for (size_t Next = 0; Next < std::min(Choices.size(), MostChoices); ++Next)
    if (const Node &Each = Flow[Choices[Next]];
        !Each.IsHead &&
        is_contained({Op::Phi, Op::Select, Op::Minimum, Op::Maximum}, Each.Is))
      for (const Input &In : Each.Inputs)
        Choices.push_back(In.From);
  return is_contained(drop_begin(Choices), Option);
}

int grainOf(double X) {
  if (X == 0)
    return INT_MIN / 4;
  if (!std::isfinite(X))
    return Demand::NoGrain;
  int Grain = -std::ilogb(X);
  while (std::ldexp(X, Grain) != std::trunc(std::ldexp(X, Grain)))
    ++Grain;
  return Grain;
}

/// In (x + big) - big, the first sum is there to be rounded. Gives that sum, if
/// \p Id is the second.
std::optional<NodeId> roundingSumOf(const Graph &Flow, const Ranges &Proven,
                                    NodeId Id) {
  auto Split = [&](NodeId Sum) -> std::pair<NodeId, double> {
    for (unsigned Side : {1U, 0U})
      if (isSum(Flow[Sum].Is))
        if (auto Known = Flow.constantOf(Flow[Sum].Inputs[Side].From))
          return {Flow[Sum].Inputs[1 - Side].From, std::abs(*Known)};
    return {Sum, 0};
  };
  auto [Inner, Big] = Split(Id);
  while (Flow[Inner].Is == Op::Mark)
    Inner = Flow[Inner].Inputs.front().From;
  auto [Small, Added] = Split(Inner);
  double Least = Flow[Id].Ty->isFloatTy() ? 0x1p10 : 0x1p32;
  return Added == Big && Big >= Least && Proven.of(Small).magnitude() < Big
             ? std::optional(Inner)
             : std::nullopt;
}

} // namespace

int DemandFinder::grainAt(NodeId Id) const {
  const Node &Each = Flow[Id];
  int Finest = grainOf(0);
  for (const Input &In : Each.Inputs)
    Finest = std::max(Finest, Needs[In.From].Grain);
  auto Of = [&](unsigned Index) {
    return Needs[Each.Inputs[Index].From].Grain;
  };
  switch (Each.Is) {
  case Op::Constant:
    return Each.Given.isEmpty() ? Finest : grainOf(Each.Given.lo());
  case Op::Unknown:
    return Demand::NoGrain;
  case Op::FromInteger:
    return 0;
  case Op::Multiply:
    return Finest == Demand::NoGrain ? Finest
                                     : std::max(Of(0) + Of(1), grainOf(0));
  case Op::Divide: {
    double Divisor = std::abs(Flow.constantOf(Each.Inputs[1].From).value_or(0));
    return Finest != Demand::NoGrain && Divisor == std::ldexp(1.0, -Of(1))
               ? Of(0) - Of(1)
               : Demand::NoGrain;
  }
  case Op::Math:
    if (Each.Function == MathFunction::Fmod ||
        Each.Function == MathFunction::Copysign)
      return Finest;
    return isStepFunction(Each) ? 0 : Demand::NoGrain;
  case Op::Slot:
    for (auto [Offset, Initial] : From.Memory.slot(Each.InSlot).Initial)
      Finest = std::max(
          Finest,
          grainOf(cast<ConstantFP>(Initial)->getValueAPF().convertToDouble()));
    return Finest;
  default:
    return Finest;
  }
}

void DemandFinder::findGrains() {
  constexpr unsigned RoundsBeforeGivingUp = 6;
  constexpr int Finest = 1 << 16;
  for (Demand &Each : Needs)
    Each.Grain = grainOf(0);
  for (const Component &Each : Flow.Components) {
    bool Changed = true;
    for (unsigned Round = 0; Changed; ++Round) {
      Changed = false;
      for (NodeId Id : Each.Members) {
        int Grain = grainAt(Id);
        if (Grain <= Needs[Id].Grain)
          continue;
        Needs[Id].Grain = Round < RoundsBeforeGivingUp && Grain < Finest
                              ? Grain
                              : Demand::NoGrain;
        Changed = Each.IsCycle;
      }
    }
  }
}

/// Whether \p Cycle is like t += 0.1, whose roundings decide when it gets to 1.
bool DemandFinder::countsInSteps(const Component &Cycle) const {
  auto IsTested = [&](NodeId Id) {
    auto Tests = [&](Graph::User Use) {
      return Flow[Use.Of].Is == Op::Compare || Flow[Use.Of].Is == Op::ToInteger;
    };
    return any_of(Flow.Users[Id], [&](Graph::User Use) {
      return Tests(Use) ||
             (isMove(Flow[Use.Of].Is) && any_of(Flow.Users[Use.Of], Tests));
    });
  };
  return all_of(Cycle.Members,
                [&](NodeId Id) {
                  return (isMove(Flow[Id].Is) || isSum(Flow[Id].Is)) &&
                         all_of(Flow[Id].Inputs, [&](const Input &In) {
                           return Flow[In.From].InComponent ==
                                      Flow[Id].InComponent ||
                                  Proven.of(In.From).isPoint();
                         });
                }) &&
         any_of(Cycle.Members,
                [&](NodeId Id) {
                  return isSum(Flow[Id].Is) && Needs[Id].Grain > 10;
                }) &&
         any_of(Cycle.Members, IsTested);
}

void DemandFinder::findIeee() {
  DenseSet<const Value *> Packers;
  for (const Node &Each : Flow.Nodes)
    if (Each.Is == Op::Unpacked)
      for (const Input &In : Each.Inputs)
        Packers.insert(Flow[In.From].Origin);

  std::vector<NodeId> Pending;
  auto Require = [&](NodeId Id) {
    if (!std::exchange(Needs[Id].NeedsIeee, true))
      Pending.push_back(Id);
  };
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const Node &Each = Flow[Id];
    bool Inspects = Each.Is == Op::Sink && isa<BitCastInst>(Each.Origin) &&
                    !Packers.contains(Flow[Each.Inputs.front().From].Origin);
    if (Inspects)
      Require(Id);
    if (std::optional<NodeId> Inner = roundingSumOf(Flow, Proven, Id)) {
      Require(Id);
      Require(*Inner);
    }
    if (Each.Is != Op::Compare)
      continue;
    NodeId Left = Each.Inputs[0].From, Right = Each.Inputs[1].From;
    // Two numbers stay equal only if neither is rounded, or one was picked as
    // the other.
    if (cast<FCmpInst>(Each.Origin)->isEquality() &&
        !Proven.of(Left).isPoint() && !Proven.of(Right).isPoint() &&
        !mayBePickedAs(Flow, Left, Right) && !mayBePickedAs(Flow, Right, Left))
      Require(Id);
    // To compare x + step with x asks for the type's own precision.
    for (auto [Sum, Start] : {std::pair(Left, Right), std::pair(Right, Left)})
      if (isSum(Flow[Sum].Is) && any_of(Flow[Sum].Inputs, [&](const Input &In) {
            return In.From == Start ||
                   (Proven.of(Start).isPoint() &&
                    Proven.of(In.From) == Proven.of(Start) &&
                    (cast<FCmpInst>(Each.Origin)->isEquality() ||
                     Proven.of(Start).lo() == 1));
          })) {
        Require(Id);
        Require(Sum);
      }
  }
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    for (const Input &In : Flow[Id].Inputs)
      if (Op Is = Flow[In.From].Is;
          (isMove(Is) || (Is >= Op::Negate && Is <= Op::Maximum)) &&
          !isShort(Flow, Proven, Needs[In.From], In.From))
        Require(In.From);
  }
  for (const Component &Each : Flow.Components)
    if (Each.IsCycle && countsInSteps(Each))
      for (NodeId Id : Each.Members)
        Needs[Id].NeedsIeee = true;
}

} // namespace taffo
