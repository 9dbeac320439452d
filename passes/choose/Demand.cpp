// A value that leaves the graph or is stored may be off by a fixed share of its
// typical size. That allowance is divided by each operation's slope on the way
// back, and by the number of passes on the way into a cycle.

#include "choose/Demand.h"

#include "choose/Squares.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

/// Four roundings of this share still keep the promise of 2^-16.
constexpr int PrecisionBits = 18;
/// Beyond this a range counts as reaching zero.
constexpr double WidestSpan = 0x1p10;
constexpr double MostNeglect = 16;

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

bool nearsZero(Interval Range) {
  return Range.leastMagnitude() * WidestSpan < Range.magnitude();
}

/// Whether no profiled value was far below the typical one.
bool keptClearOfZero(const Node &Each) {
  constexpr double Span = 32;
  return Each.Seen && Each.Seen->Size != 0 &&
         Each.Seen->LeastMagnitude * Span >= Each.Seen->Size;
}

/// Whether f(x) is about x, or a power of it, near zero.
bool vanishesAtZero(const Node &Each) {
  double Zero[] = {0, 1};
  return Each.Is == Op::Math && !isStepFunction(Each) &&
         evaluate(Each.Function, {Zero, Each.Inputs.size()}) == 0;
}

class DemandFinder {
public:
  DemandFinder(const Graph &Flow, const Subject &From, const Ranges &Proven,
               ArrayRef<Typical> Sizes, const Board &Profile)
      : Needs(Flow.size()), Flow(Flow), From(From), Proven(Proven),
        Sizes(Sizes),
        Share(std::ldexp(1.0,
                         -std::min<int>(PrecisionBits, Profile.MaxBits - 2))) {}

  void findGrains();
  void findAbsolute();
  void findLoose();
  void findRelative();
  void findTinyRoots();
  void findIeee();
  void findDeciding();

  std::vector<Demand> Needs;

private:
  int grainAt(NodeId Id) const;
  double size(NodeId Id) const { return Sizes[Id].size(); }
  void demand(NodeId Id, double Noise, double Bias);
  void demandForComparison(NodeId Id);
  bool isKeptFromZero(const Input &In) const;
  void demandOwn(NodeId Id);
  double slope(NodeId Id, unsigned Index) const;
  void passBack(NodeId Id);
  Relative relativeFor(NodeId Id, unsigned Index) const;
  std::vector<bool> findMagnified() const;
  bool countsInSteps(const Component &Cycle) const;

  const Graph &Flow;
  const Subject &From;
  const Ranges &Proven;
  ArrayRef<Typical> Sizes;
  double Share;
};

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

void DemandFinder::demand(NodeId Id, double Noise, double Bias) {
  // The source's own rounding need not be beaten.
  double Least = Flow[Id].Ty->isFloatTy() ? size(Id) * 0x1p-25 : 0;
  // Zero and NaN come from values that are always zero, and need nothing.
  if (Noise > 0)
    Needs[Id].Noise = std::min(Needs[Id].Noise, std::max(Noise, Least));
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
    double Usual = Share * size(Own);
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

/// Whether a comparison keeps \p In so far from zero that a small absolute
/// error leaves it its leading bits.
bool DemandFinder::isKeptFromZero(const Input &In) const {
  return nearsZero(Proven.at(In)) && Proven.gapAt(In) * 128 >= size(In.From);
}

void DemandFinder::demandOwn(NodeId Id) {
  const Node &Each = Flow[Id];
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
      double Noise = Share * size(In.From);
      // Near a step, an error shows whole.
      if (Each.Is != Op::Sink && Each.Is != Op::Unpacked)
        Noise = std::min(Noise / 4, std::max(0x1p-12, Noise / 32));
      demand(In.From, Noise, Noise);
    }
  if (Each.Is == Op::Slot || Each.IsHead || IsTarget)
    demand(Id, Share * size(Id), Share * size(Id));
  // Rounding must not take a value across the slack of its check.
  if (double Least = Each.Assumed ? Each.Assumed->Declared.leastMagnitude() : 0)
    demand(Id, Least * 0x1p-9, Least * 0x1p-9);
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

void DemandFinder::passBack(NodeId Id) {
  for (auto [Index, In] : enumerate(Flow[Id].Inputs)) {
    // Going round a cycle more than once would count its passes again.
    if (Flow[In.From].IsHead &&
        Flow[In.From].InComponent == Flow[Id].InComponent)
      continue;
    double Slope = slope(Id, Index);
    demand(In.From, Needs[Id].Noise / Slope, Needs[Id].Bias / Slope);
  }
}

void DemandFinder::findAbsolute() {
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    demandOwn(Id);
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
          demand(In.From, Needs[Id].Noise / slope(Id, Index),
                 Needs[Id].Bias / slope(Id, Index));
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
      if (Proven.gainOf(Id) < 1 && Repeats.Likely >= 8)
        Drift *= 256;
      Head.Bias = std::min(Head.Bias,
                           std::max(Head.Bias, Share * size(Id) / 4) / Drift);
      passBack(Id);
    }
    for (NodeId Id : reverse(Each.Members))
      if (!Flow[Id].IsHead)
        passBack(Id);
  }
}

/// What node \p Id asks of its input \p Index.
Relative DemandFinder::relativeFor(NodeId Id, unsigned Index) const {
  const Node &Each = Flow[Id];
  Relative Own = Needs[Id].Leading;
  Relative Weak = std::min(Own, Relative::InRegisters);
  Relative AsTerm = std::min(Own, Relative::InTerm);
  auto Range = [&](unsigned Side) { return Proven.at(Each.Inputs[Side]); };
  // The terms of a difference decide its leading bits, however large they are.
  bool IsLinear =
      isSum(Each.Is) || (isMove(Each.Is) && Each.Is != Op::Slot) ||
      ((Each.Is == Op::Multiply || Each.Is == Op::Divide) &&
       Range(1 - Index).isPoint() && (Each.Is == Op::Multiply || Index == 0));
  if (Own == AsTerm) {
    const Node &Source = Flow[Each.Inputs[Index].From];
    bool IsLimited = Each.Is == Op::Minimum || Each.Is == Op::Maximum ||
                     (isMove(Each.Is) && !Each.Inputs[Index].Guards.empty());
    if (IsLimited || Source.Assumed ||
        (Source.Is == Op::Math && !vanishesAtZero(Source)))
      Own = Relative::No;
    else if (!IsLinear && Each.Is != Op::Negate && Each.Is != Op::Absolute)
      Own = Own == Relative::InTerm ? Relative::InLastTerm : Relative::No;
    Weak = AsTerm = Own;
  }
  // A later input may come closer to zero than any in a profile. A quotient's
  // check shows that, and the root of a stored value loses little by it.
  const Node &Operand = Flow[Each.Inputs[Index].From];
  bool TrustsProfile =
      Each.Is == Op::Divide ||
      (Each.Is == Op::Math && Each.Function == MathFunction::Sqrt &&
       Operand.Is == Op::Load);
  if (!nearsZero(Range(Index)) || (TrustsProfile && keptClearOfZero(Operand)))
    return !IsLinear || Range(Index).isPoint() ? Relative::No
           : isSum(Each.Is)                    ? AsTerm
                                               : Weak;
  if ((Each.Is == Op::Math ? Index == 0
                           : Each.Is == Op::Divide && Index == 1) &&
      isKeptFromZero(Each.Inputs[Index]))
    return Relative::No;
  switch (Each.Is) {
  case Op::Divide:
    if (!nearsZero(Range(1)) || isKeptFromZero(Each.Inputs[1]) ||
        keptClearOfZero(Flow[Each.Inputs[1].From]))
      return Own;
    return std::max(Own,
                    Index == 1 ? Relative::ForQuotient : Relative::InRegisters);
  case Op::Multiply:
    return (Own == Relative::ForRoot || Own == Relative::ForLogarithm) &&
                   Each.Inputs[0].From == Each.Inputs[1].From
               ? Weak
               : Own;
  case Op::Add:
  case Op::Subtract:
    return Range(0).lo() >= 0 && Range(1).lo() >= 0 && Each.Is == Op::Add
               ? Own
               : AsTerm;
  case Op::Slot:
    return Own > Relative::InRegisters &&
                   none_of(Each.Parts,
                           [](const Part *Of) {
                             return Of->Says.Range && !Of->Origin->IsProfiled;
                           })
               ? Own
               : Relative::No;
  case Op::Math:
    switch (Each.Function) {
    case MathFunction::Log:
    case MathFunction::Log2:
    case MathFunction::Log10:
      return Relative::ForLogarithm;
    case MathFunction::Sqrt:
    case MathFunction::Cbrt:
      return std::max(Own, Relative::ForRoot);
    case MathFunction::Pow:
      return Index == 0 ? std::max(Own, Relative::ForRoot) : Relative::No;
    case MathFunction::Atan2:
      return Relative::InRegisters;
    default:
      return vanishesAtZero(Each) ? Own : Relative::No;
    }
  case Op::FromInteger:
    return Relative::No;
  default:
    return Own;
  }
}

/// Of data that we can't see made, only the annotated range is known, and
/// people annotate generously: 0.1 * 7 may be a product of two ranges of 3000.
/// Where such a product goes straight back to float, keeping its bits costs
/// little. With three such factors, no estimate of its size can be trusted.
void DemandFinder::findLoose() {
  // The fewest such factors in any of a node's terms.
  std::vector<unsigned> Factors(Flow.size());
  for (const Component &Each : Flow.Components)
    for (NodeId Id : Each.Members) {
      const Node &Own = Flow[Id];
      std::optional<unsigned> Count;
      for (const Input &In : drop_end(Own.Inputs, Own.Is == Op::Divide)) {
        bool IsRunningSum =
            Flow[In.From].InComponent == Own.InComponent &&
            (Own.IsHead || (isSum(Own.Is) && Flow[In.From].IsHead));
        if (Own.Is == Op::Multiply)
          Count = std::min(Count.value_or(0) + Factors[In.From], 8U);
        else if (Proven.of(In.From).magnitude() != 0 && !IsRunningSum)
          Count = std::min(Count.value_or(8), Factors[In.From]);
      }
      Factors[Id] = Own.Is == Op::Math ? 0 : Count.value_or(0);
      if (Own.IsHead || Own.Is == Op::Slot)
        Factors[Id] = std::min(Factors[Id], 1U);
      if (Own.Assumed && !Proven.arriving(Id).isFinite())
        Factors[Id] = !Own.Seen && nearsZero(Own.Assumed->Declared);
    }
  auto StaysFloat = [&](Graph::User Use) {
    const Node &User = Flow[Use.Of];
    return User.Is == Op::Sink ||
           (User.Is == Op::Store &&
            any_of(Flow.Users[Use.Of], [&](Graph::User Place) {
              return !Proven.of(Place.Of).isFinite();
            }));
  };
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Factors[Id] >= 3 ||
        (Factors[Id] == 2 && any_of(Flow.Users[Id], StaysFloat)))
      Needs[Id].Leading =
          std::max(Needs[Id].Leading, Factors[Id] == 2 ? Relative::InLastTerm
                                                       : Relative::InRegisters);
}

void DemandFinder::findRelative() {
  // Memory that was promoted to registers needs no more bits than it had.
  auto IsStored = [&](NodeId Id) {
    std::optional<Mark> Found = Flow[Id].Is == Op::Mark
                                    ? From.Annotations.markOf(*Flow[Id].Origin)
                                    : std::nullopt;
    return Found && Found->Is == Mark::Stored && Flow[Id].Assumed;
  };
  auto Pending = to_vector<0>(seq(Flow.size()));
  while (!Pending.empty()) {
    NodeId Id = Pending.pop_back_val();
    for (auto [Index, In] : enumerate(Flow[Id].Inputs))
      if (Relative Asked = relativeFor(Id, Index);
          Asked > Needs[In.From].Leading &&
          (Asked > Relative::InRegisters || !IsStored(In.From))) {
        Needs[In.From].Leading = Asked;
        Pending.push_back(In.From);
      }
  }
}

/// The values whose smallest digits may come to show: all but those that are
/// only compared, added up, or stored where the format is fixed anyway.
std::vector<bool> DemandFinder::findMagnified() const {
  std::vector<bool> IsMagnified(Flow.size());
  std::vector<NodeId> Pending;
  auto Reach = [&](NodeId User) {
    for (const Input &In : Flow[User].Inputs)
      if (!IsMagnified[In.From]) {
        IsMagnified[In.From] = true;
        Pending.push_back(In.From);
      }
  };
  auto Passes = [](Op Is) {
    return (isMove(Is) && Is < Op::Load) ||
           (Is >= Op::Negate && Is <= Op::Maximum);
  };
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    Op Is = Flow[Id].Is;
    bool IsStoredAsFloat =
        Is == Op::Store && any_of(Flow.Users[Id], [&](Graph::User Place) {
          return From.Memory.slot(Flow[Place.Of].InSlot).Exposed ||
                 !Proven.of(Place.Of).isFinite();
        });
    if (IsStoredAsFloat ||
        (!Passes(Is) && !isSum(Is) && !isMove(Is) && Is != Op::Compare))
      Reach(Id);
  }
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    if (Passes(Flow[Id].Is))
      Reach(Id);
  }
  return IsMagnified;
}

/// The root of a tiny number may be scaled up again, as an angle is to a
/// distance, so what is made from it keeps its leading bits too.
void DemandFinder::findTinyRoots() {
  std::vector<bool> IsTiny(Flow.size()), IsMagnified = findMagnified();
  for (const Component &Each : Flow.Components)
    for (NodeId Id : Each.Members) {
      const Node &Own = Flow[Id];
      bool Carries = Own.Is == Op::Multiply || Own.Is == Op::Divide ||
                     Own.Is == Op::Negate || vanishesAtZero(Own) ||
                     (isMove(Own.Is) && Own.Is < Op::Load && !Own.IsHead);
      IsTiny[Id] = Own.Is == Op::Math && Own.Function == MathFunction::Sqrt &&
                   !isKeptFromZero(Own.Inputs.front());
      IsTiny[Id] =
          nearsZero(Proven.of(Id)) && IsMagnified[Id] &&
          (IsTiny[Id] || (Carries && any_of(Own.Inputs, [&](const Input &In) {
                            return IsTiny[In.From];
                          })));
      if (IsTiny[Id])
        Needs[Id].Leading = std::max(Needs[Id].Leading, Relative::InRegisters);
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

void DemandFinder::findDeciding() {
  std::vector<NodeId> Pending;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (const Node &Each = Flow[Id];
        Each.Is == Op::Compare || Each.Is == Op::ToInteger ||
        isStepFunction(Each) ||
        (Each.Is == Op::Math &&
         domainOf(Each.Function) != Interval::unbounded() &&
         !domainOf(Each.Function)
              .contains(
                  Proven.at(Each.Inputs.front())
                      .widenedBy(0x1p-12 * size(Each.Inputs.front().From)))))
      Pending.push_back(Id);
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    for (const Input &In : Flow[Id].Inputs)
      if (!std::exchange(Needs[In.From].Decides, true))
        Pending.push_back(In.From);
  }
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
    // Two copies of one number stay equal only if neither is rounded.
    bool Equates =
        Each.Is == Op::Compare && cast<FCmpInst>(Each.Origin)->isEquality() &&
        none_of(Each.Inputs,
                [&](const Input &In) { return Proven.of(In.From).isPoint(); });
    if (Inspects || Equates)
      Require(Id);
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

} // namespace

bool isShort(const Graph &Flow, const Ranges &Proven, const Demand &Needs,
             NodeId Id) {
  return Needs.Grain != Demand::NoGrain &&
         std::ldexp(Proven.of(Id).magnitude(), Needs.Grain) <=
             (Flow[Id].Ty->isFloatTy() ? 0x1p24 : 0x1p30);
}

bool isStepFunction(const Node &Each) {
  return Each.Is == Op::Math && Each.Function >= MathFunction::Floor &&
         Each.Function <= MathFunction::Fmod;
}

std::vector<Demand> findDemands(const Graph &Flow, const Subject &From,
                                const Ranges &Proven, ArrayRef<Typical> Sizes,
                                const Board &Profile) {
  DemandFinder Finder(Flow, From, Proven, Sizes, Profile);
  Finder.findGrains();
  Finder.findAbsolute();
  if (Profile.MaxBits >= 32) {
    Finder.findLoose();
    Finder.findRelative();
    Finder.findTinyRoots();
  }
  Finder.findIeee();
  Finder.findDeciding();
  return std::move(Finder.Needs);
}

} // namespace taffo
