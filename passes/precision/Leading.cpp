// Which values must keep their leading bits however small they get: those that
// near zero and feed a root, a logarithm or a divisor, and what forms them.

#include "precision/DemandFinder.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace taffo {
namespace {

/// Beyond this a range counts as reaching zero.
constexpr double WidestSpan = 0x1p10;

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

} // namespace

/// Whether a comparison keeps \p In so far from zero that a small absolute
/// error leaves it its leading bits.
bool DemandFinder::isKeptFromZero(const Input &In) const {
  return nearsZero(Proven.at(In)) && Proven.gapAt(In) * 128 >= size(In.From);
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
    bool IsLimited =
        Each.Is == Op::Minimum || Each.Is == Op::Maximum ||
        (isMove(Each.Is) && !Each.Inputs[Index].Conditions.empty());
    if (IsLimited ||
        (Source.Assumed && Source.Is != Op::Store && Each.Is != Op::Store) ||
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
    // Neither positive terms nor multiples of one number can cancel.
    return (Range(0).lo() >= 0 && Range(1).lo() >= 0 && Each.Is == Op::Add) ||
                   Each.Terms.size() == 1
               ? Own
               : AsTerm;
  case Op::Slot:
    if (Own <= Relative::InRegisters)
      return Relative::No;
    if (none_of(Each.Parts, [](const Part *Of) {
          return Of->Says.Range && Of->Origin->Is == Seed::Annotation;
        }))
      return Own;
    if (Own == Relative::ForLogarithm)
      return Own;
    // An energy spans twice the decades of its signal, and gets all that it can
    // hold.
    return all_of(Each.Parts,
                  [](const Part *Of) {
                    return Of->Says.Range && Of->Says.Range->lo() == 0;
                  })
               ? Relative::InLastTerm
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
          (Asked > Relative::InRegisters || Flow[Id].Is == Op::Store ||
           !IsStored(In.From))) {
        Needs[In.From].Leading = Asked;
        Pending.push_back(In.From);
      }
  }
}

/// A divisor such as 1 - exp(x) gets its leading bits from the last ones of the
/// function, which therefore has to be about as exact as float's.
void DemandFinder::demandForCancellation(NodeId Id) {
  const Node &Each = Flow[Id];
  if (Needs[Id].Leading < Relative::ForQuotient || !Proven.of(Id).contains(0))
    return;
  for (unsigned Side : {0U, 1U}) {
    NodeId Term = Each.Inputs[Side].From;
    while (Flow[Term].Is == Op::Cast || Flow[Term].Is == Op::Mark)
      Term = Flow[Term].Inputs.front().From;
    if (double Noise = size(Each.Inputs[1 - Side].From) * 0x1p-23;
        Flow[Term].Is == Op::Math && !vanishesAtZero(Flow[Term]))
      demand(Id, Noise, Noise);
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

} // namespace taffo
