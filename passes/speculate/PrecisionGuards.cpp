// Follows the errors of converted code through each region, from none at its
// start. Where a value leaves the region, or goes back to float, a guard
// settles its error: the value must be large beside it. This is the
// floating-point filter of computational geometry.
//
// An error is passed through an operation by its steepest slope. Where that is
// unbounded, or far above the usual one, the operand is settled first.
// Estimates make that choice, and either way is sound.

#include "numeric/Slope.h"
#include "precision/Constants.h"
#include "speculate/SizeGuards.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace taffo {
namespace {

/// A loop that carries more values is settled in each iteration.
constexpr size_t MostCarried = 8;
/// So is one whose errors, after that many iterations, still gain speed at a
/// rate that would come to this factor.
constexpr double LongestSettling = 40, MostGrowth = 1.5;

class ErrorTracker {
public:
  explicit ErrorTracker(const Draft &Plan)
      : Plan(Plan), Flow(Plan.Flow), Proven(Plan.Proven), Errors(Flow.size()) {}
  std::vector<NodeId> run();

private:
  bool isConverted(NodeId Id) const { return Plan.Steps[Id].isConverted(); }
  double magnitudeAt(NodeId Id, unsigned Index) const {
    return Proven.at(Flow[Id].Inputs[Index]).magnitude();
  }
  Deviation share(NodeId Id, double Relative) const;
  Deviation roundingAt(NodeId Id, unsigned Index) const;
  Deviation arriving(NodeId Id, unsigned Index) const;
  Deviation settle(NodeId Id, unsigned Index);
  Deviation pass(NodeId Id, unsigned Index, double Slope);
  Deviation ownError(NodeId Id) const;

  Deviation ofLoad(NodeId Id);
  Deviation ofQuotient(NodeId Id);
  Deviation ofMath(NodeId Id);
  Deviation ofMerge(NodeId Id);
  Deviation decide(NodeId Id);
  Deviation evaluate(NodeId Id);
  void visit(NodeId Id);
  void visitLoop(const Loop &L, ArrayRef<NodeId> Nodes);

  const Draft &Plan;
  const Graph &Flow;
  const Ranges &Proven;
  std::vector<Deviation> Errors;
};

/// A relative error counts only where it is beyond what the source may have.
Deviation ErrorTracker::share(NodeId Id, double Relative) const {
  int Bits = Plan.Required.sourceBits({.IsDouble = Plan.Required.isDouble(Id)});
  return {.Relative = Relative > std::ldexp(0.5, -Bits) ? Relative : 0};
}

/// The error of bringing an operand to the format in which it is taken.
Deviation ErrorTracker::roundingAt(NodeId Id, unsigned Index) const {
  const Input &In = Flow[Id].Inputs[Index];
  const Step &Own = Plan.Steps[Id];
  Format From = Plan.Steps[In.From].Form.inRegister();
  Interval Range = Proven.at(In);
  if (!Own.isConverted() || From == Own.Operands[Index] || Range.isEmpty() ||
      Own.thresholdAt(Index))
    return {};
  Format To = Own.Operands[Index];
  int Grain = Plan.Needs[In.From].Grain;
  if (To.isScaled())
    return Grain != Demand::NoGrain &&
                   std::ldexp(Range.magnitude(), Grain) < 0x1p28
               ? Deviation()
               : share(In.From, 0x1p-28);
  if (Range.isPoint())
    return Deviation::rounding(std::abs(std::remainder(Range.lo(), To.step())),
                               false);
  if (From.isFixed() ? From.Fraction <= To.Fraction ||
                           (Grain <= To.Fraction && Plan.Steps[In.From].IsExact)
                     : Grain <= To.Fraction)
    return {};
  bool Truncates =
      isMove(Flow[Id].Is) && Own.Mode == Rounding::Down && !From.isIeee();
  return Deviation::rounding(To.step() * (Truncates ? 1 : 0.5), Truncates);
}

Deviation ErrorTracker::arriving(NodeId Id, unsigned Index) const {
  const Input &In = Flow[Id].Inputs[Index];
  bool IsOwed =
      Flow[In.From].InRegion == In.InRegion && !Proven.at(In).isPoint();
  return (IsOwed ? Errors[In.From] : Deviation()) + roundingAt(Id, Index);
}

Deviation ErrorTracker::settle(NodeId Id, unsigned Index) {
  guardSize(Plan, Id, Index, arriving(Id, Index));
  return {};
}

/// The error that operand \p Index causes in \p Id.
Deviation ErrorTracker::pass(NodeId Id, unsigned Index, double Slope) {
  NodeId Source = Flow[Id].Inputs[Index].From;
  Deviation Error = arriving(Id, Index);
  if (Error.Worst == 0)
    return Error;
  if (!std::isfinite(Slope))
    return settle(Id, Index);
  const Demand &Aim = Plan.Needs[Id];
  bool IsTolerable = Aim.Leading == Relative::No &&
                     Error.Worst * Slope <= LoosestFactor * Aim.Noise;
  if (IsTolerable || Flow[Id].InEnclosedLoop || Flow.constantOf(Source))
    return Error * Slope;
  // Whichever guard is likely to fail less often.
  Format Form = Plan.Steps[Id].Operands[Index];
  double Early = shareBelow(
      Plan.Sizes[Source],
      leastMagnitude(Plan, Plan.Required.at(Id, Index), Source, Error, Form));
  double Late =
      shareBelow(Plan.Sizes[Id], leastMagnitude(Plan, Plan.Required.of(Id), Id,
                                                Error * Slope, Format()));
  bool KeepsLeading =
      Aim.Leading != Relative::No && !Plan.Steps[Id].Form.isFixed();
  return (KeepsLeading ? Early < HopelessShare : 2 * Early < Late) &&
                 (KeepsLeading || Late > NegligibleShare)
             ? settle(Id, Index)
             : Error * Slope;
}

Deviation ErrorTracker::ownError(NodeId Id) const {
  const Step &Own = Plan.Steps[Id];
  if (Own.IsExact)
    return {};
  Price Cost = Plan.Own[Id];
  bool IsBiased = Own.Mode == Rounding::Down && Flow[Id].Is != Op::Math;
  // These have no recipe of their own, and only change the format.
  if (Own.Form.isFixed() &&
      (Flow[Id].Is == Op::FromInteger
           ? Own.Form.Fraction < 0
           : is_contained({Op::Negate, Op::Absolute, Op::Minimum, Op::Maximum},
                          Flow[Id].Is) &&
                 any_of(
                     Own.Operands,
                     [&](Format Form) {
                       return !Form.isFixed() ||
                              Form.Fraction > Own.Form.Fraction;
                     })))
    Cost.AbsoluteError = Own.Form.step();
  if (Own.Form.isScaled())
    Cost.RelativeError = std::max(Cost.RelativeError, 0x1p-28);
  return Deviation::rounding(Cost.AbsoluteError, IsBiased) +
         share(Id, Cost.RelativeError);
}

/// One small factor that has escaped would send a whole sum to its float copy.
/// Rounded, it is just one more error of that sum.
Deviation ErrorTracker::ofLoad(NodeId Id) {
  Step &Own = Plan.Steps[Id];
  auto IsLostInProduct = [&](Graph::User Use) {
    if (Flow[Use.Of].Is != Op::Multiply ||
        Flow[Use.Of].InRegion != Flow[Id].InRegion)
      return false;
    double Error = Own.Form.step() / 2 * magnitudeAt(Use.Of, 1 - Use.Index);
    return Error <= std::max(2 * Plan.Own[Use.Of].AbsoluteError,
                             Plan.Needs[Use.Of].Aim) &&
           all_of(Flow.Users[Use.Of], [&](Graph::User Next) {
             return isSum(Flow[Next.Of].Is) || Flow[Next.Of].Is == Op::Negate;
           });
  };
  // State that has escaped is small for a reason.
  auto IsInput = [&](const Input &In) {
    return !Flow[In.From].Inputs.empty() &&
           (Flow[Id].InEnclosedLoop ||
            Flow[In.From].InComponent != Flow[Id].InComponent);
  };
  Own.Guarded.RoundsEscapes = Flow[Id].Ty->isFloatTy() &&
                              Plan.Needs[Id].Grain > Own.Form.Fraction &&
                              any_of(Flow[Id].Inputs, IsInput) &&
                              all_of(Flow.Users[Id], IsLostInProduct);
  return Deviation::rounding(
      Own.Guarded.RoundsEscapes ? Own.Form.step() / 2 : 0, false);
}

Deviation ErrorTracker::ofQuotient(NodeId Id) {
  const Input &Divisor = Flow[Id].Inputs[1];
  double Least =
      std::max(Proven.at(Divisor).leastMagnitude(), Proven.gapAt(Divisor));
  // The computed divisor is in its range, and the true one may be nearer to
  // zero.
  Least -= arriving(Id, 1).Worst;
  double Inverse = Least > 0 ? 1 / Least : Infinity;
  return pass(Id, 0, Inverse) +
         pass(Id, 1, Proven.of(Id).magnitude() * Inverse);
}

Deviation ErrorTracker::ofMath(NodeId Id) {
  using enum MathFunction;
  const Node &Each = Flow[Id];
  if (Each.Function == Copysign)
    return arriving(Id, 0) + settle(Id, 1);
  SmallVector<Interval, 2> Arguments;
  for (auto [Index, In] : enumerate(Each.Inputs))
    Arguments.push_back(Proven.at(In).widenedBy(arriving(Id, Index).Worst));
  Deviation Sum;
  for (unsigned Index = 0; Index < Arguments.size(); ++Index) {
    Deviation Error = arriving(Id, Index);
    // An exponential turns an absolute error into a relative one.
    if (is_contained({Exp, Exp2}, Each.Function)) {
      double Change = Error.absolute(magnitudeAt(Id, Index)).Worst;
      if (Change <=
          std::ldexp(1.0, -Plan.Required.bitsFor(Plan.Required.of(Id), Id)))
        return share(Id, Change / 2);
    }
    double Slope =
        slopesOf(Each.Function, {Arguments.data(), Arguments.size()}, Index)
            .magnitude();
    if (!std::isfinite(Slope)) {
      (void)settle(Id, Index);
      continue;
    }
    Sum = Sum + (pass(Id, Index, Slope).absolute(0) +
                 Deviation::rounding(Error.Relative == 0
                                         ? 0
                                         : Error.Relative *
                                               magnitudeAt(Id, Index) * Slope,
                                     false));
  }
  return Sum;
}

/// A choice of zero must not fail for the error of what was not chosen, so the
/// other choices are kept from being zero by mistake.
Deviation ErrorTracker::ofMerge(NodeId Id) {
  const Node &Each = Flow[Id];
  bool MayChooseZero =
      !Each.InEnclosedLoop && any_of(Each.Inputs, [&](const Input &In) {
        return Proven.at(In) == Interval::point(0);
      });
  Deviation Most;
  for (auto [Index, In] : enumerate(Each.Inputs)) {
    Deviation Error = arriving(Id, Index);
    // A limit that a value is clamped to may be compared with later.
    if (Flow[In.From].Is == Op::Constant && Plan.Required.of(Id).Decides)
      Error = settle(Id, Index);
    Most = Most.join(Error);
    double Least = 2 * (Error + ownError(Id)).Worst;
    if (MayChooseZero && Error.Worst > 0 &&
        Proven.at(In).leastMagnitude() < Least &&
        Plan.Required.of(Id).For != Purpose::None)
      Plan.guardsAt(Id, Index).Size = SizeGuard{Least, true};
  }
  Plan.Steps[Id].Guarded.HasExactZero = MayChooseZero;
  return Most;
}

/// A decision must lie beyond its operands' errors. So that 0.7f * 10 is 7, one
/// within float's own rounding is also left to the source.
Deviation ErrorTracker::decide(NodeId Id) {
  const Node &Each = Flow[Id];
  Guards &Own = Plan.Steps[Id].Guarded;
  bool IsComparison = Each.Is == Op::Compare;
  if (IsComparison && onlyPicks(Each) &&
      none_of(Each.Inputs, [&](const Input &In) {
        return Proven.at(In) == Interval::point(0);
      }))
    return {};
  Typical Size = Plan.Sizes[Each.Inputs.front().From];
  double Near = std::min(4 * Size.size(), magnitudeAt(Id, 0));
  for (const Input &In : Each.Inputs)
    if (IsComparison && Proven.at(In).isPoint())
      Near = Proven.at(In).magnitude();
    else
      Size = Plan.Sizes[In.From];
  bool IsRemainder = Each.Is == Op::Math && Each.Function == MathFunction::Fmod;
  for (auto [Index, In] : enumerate(Each.Inputs)) {
    double Error = arriving(Id, Index).absolute(magnitudeAt(Id, Index)).Worst;
    Own.Margin +=
        IsRemainder && Index == 1 && Error > 0
            ? Error * magnitudeAt(Id, 0) / Proven.at(In).leastMagnitude()
            : Error;
  }
  if (Own.Margin == 0)
    return {};
  Deviation Error = Deviation::rounding(IsRemainder ? Own.Margin : 0, false);
  Own.Margin += Near * (Each.Ty->isFloatTy() ? 0x1p-23 : 0);
  double Spacing = IsComparison  ? Size.size()
                   : IsRemainder ? Proven.at(Each.Inputs[1]).leastMagnitude()
                                 : 1;
  Own.Failures = std::max(Own.Failures, 2 * Own.Margin / Spacing);
  if ((IsRemainder && !Proven.at(Each.Inputs[1]).isPoint()) ||
      !std::isfinite(Own.Margin))
    Own.Failures = 1;
  return Error;
}

Deviation ErrorTracker::evaluate(NodeId Id) {
  const Node &Each = Flow[Id];
  if (!givesReal(Each.Is) || isStepFunction(Each))
    return decide(Id);
  switch (Each.Is) {
  case Op::FromInteger:
    return {};
  case Op::Load:
    return ofLoad(Id);
  case Op::Add:
  case Op::Subtract:
    return arriving(Id, 0).absolute(magnitudeAt(Id, 0)) +
           arriving(Id, 1).absolute(magnitudeAt(Id, 1));
  case Op::Multiply: {
    double Second = arriving(Id, 1).Worst;
    return pass(Id, 0, magnitudeAt(Id, 1) + Second) +
           pass(Id, 1, magnitudeAt(Id, 0));
  }
  case Op::Divide:
    return ofQuotient(Id);
  case Op::Math:
    return ofMath(Id);
  default:
    return ofMerge(Id);
  }
}

void ErrorTracker::visit(NodeId Id) {
  const Node &Each = Flow[Id];
  bool IsCrossing =
      !isConverted(Id) || Each.InRegion == NoRegion || Each.Is == Op::Store;
  if (!IsCrossing) {
    Guards &Own = Plan.Steps[Id].Guarded;
    Own.Margin = Own.Failures = 0;
    Own.HasExactZero = false;
    Deviation Error = evaluate(Id) + ownError(Id);
    // A float has no more bits than that, whatever it was computed in.
    Error = Error.absolute(0) + share(Id, Error.Relative);
    Errors[Id] = Plan.Required.isConsented(Id) ? Deviation() : Error;
    Own.HasExactZero |= Errors[Id].Worst == 0;
    return;
  }
  for (auto [Index, In] : enumerate(Each.Inputs)) {
    if (!In.Operand || (!isConverted(Id) && !isConverted(In.From)))
      continue;
    (void)settle(Id, Index);
    Format Form = Plan.Steps[Id].Form;
    Requirement Asked = Plan.Required.at(Id, Index);
    InputGuards &Tests = Plan.guardsAt(Id, Index);
    Tests.KeepsSignOfZero = Asked.KeepsSignOfZero;
    if (Form.isFixed())
      Tests.LeastToReturn =
          leastMagnitude(Plan, Asked, In.From,
                         Deviation::rounding(Form.step() / 2, false), Form);
  }
}

/// Runs a few iterations, and carries on at their rate. Errors that grow faster
/// than that are settled in every iteration.
void ErrorTracker::visitLoop(const Loop &L, ArrayRef<NodeId> Nodes) {
  SmallVector<NodeId> Carried, Body;
  for (NodeId Id : Nodes)
    (Flow[Id].Is == Op::Phi && isConverted(Id) &&
             Flow.placeOf(Id)->getParent() == L.getHeader()
         ? Carried
         : Body)
        .push_back(Id);
  auto Iterate = [&] {
    SmallVector<Deviation> Next;
    for (NodeId Id : Carried)
      Next.push_back(arriving(Id, 0).join(arriving(Id, 1)));
    for (auto [Id, Error] : zip(Carried, Next))
      Errors[Id] = Error.absolute(Proven.of(Id).magnitude());
    for (NodeId Id : Body)
      visit(Id);
  };
  auto Snapshot = [&] {
    return to_vector(map_range(Carried, [&](NodeId Id) { return Errors[Id]; }));
  };
  double Trips = Plan.From.Integers.trips(L).Bound;
  SmallVector<Deviation> Before = Snapshot(), Earlier = Before;
  double Rounds = 0;
  auto RunUpTo = [&](double Limit) {
    while (Rounds < std::min(Trips, Limit)) {
      ++Rounds;
      Earlier = std::exchange(Before, Snapshot());
      Iterate();
    }
  };
  auto Extrapolate = [&] {
    SmallVector<Deviation> Final = Snapshot();
    for (auto [Now, Last, First] : zip(Final, Before, Earlier))
      for (double Deviation::*Field :
           {&Deviation::Worst, &Deviation::Squares, &Deviation::Bias}) {
        double Step = Now.*Field - Last.*Field;
        if (!(Step > 0))
          continue;
        double Ratio = Step / (Last.*Field - First.*Field);
        double Growth = std::max(std::pow(Ratio, Trips), 1.0);
        if (!(Growth < MostGrowth))
          return false;
        Now.*Field +=
            Step * Growth *
            std::min(Trips - Rounds, Ratio < 1 ? 1 / (1 - Ratio) : Infinity);
      }
    for (auto [Id, Error] : zip(Carried, Final))
      Errors[Id] = Error;
    return true;
  };
  RunUpTo(static_cast<double>(std::min(Carried.size(), MostCarried) + 3));
  if (Rounds == Trips)
    return;
  bool Grows = Carried.size() > MostCarried;
  // A sum of a filter's outputs gains speed until the filter's error has
  // settled.
  if (!Grows && !Extrapolate()) {
    RunUpTo(LongestSettling);
    Grows = !Extrapolate();
  }
  if (Grows)
    for (NodeId Id : Carried)
      Errors[Id] = {};
  for (NodeId Id : Body)
    visit(Id);
  if (Grows)
    for (NodeId Id : Carried)
      Errors[Id] = settle(Id, 0) + settle(Id, 1);
}

std::vector<NodeId> ErrorTracker::run() {
  // The nodes of instructions are numbered in the order in which they run, and
  // those that nothing in a region depends on come last.
  auto IsComputed = [&](NodeId Id) {
    return Flow[Id].InRegion != NoRegion && givesReal(Flow[Id].Is) &&
           Flow[Id].Is != Op::Store;
  };
  DenseMap<const Loop *, SmallVector<NodeId>> Loops;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (IsComputed(Id) && Flow[Id].InEnclosedLoop)
      Loops[Flow[Id].InEnclosedLoop].push_back(Id);
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const Loop *Around = Flow[Id].InEnclosedLoop;
    if (IsComputed(Id) && !Around)
      visit(Id);
    else if (IsComputed(Id) && Loops[Around].front() == Id)
      visitLoop(*Around, Loops[Around]);
  }
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (IsComputed(Id) && isConverted(Id) && leavesRegion(Flow, Id))
      guardSize(Plan, Id, std::nullopt, std::exchange(Errors[Id], {}));
  std::vector<NodeId> Hopeless;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    if (!IsComputed(Id))
      visit(Id);
    if (Flow[Id].Is == Op::Slot && isConverted(Id) &&
        !guardInitialValues(Plan, Id))
      Hopeless.push_back(Id);
  }
  return Hopeless;
}

} // namespace

std::vector<NodeId> guardPrecision(const Draft &Plan) {
  return Plan.Profile.GuardsUnderflow ? ErrorTracker(Plan).run()
                                      : std::vector<NodeId>();
}

} // namespace taffo
