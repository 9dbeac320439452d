// Intervals are evaluated component by component. A cycle is iterated to a
// fixpoint, with widening. It is then bounded a second way: if each edge that
// closes it turns a magnitude M into at most G * M + C, and is passed at most K
// times, the result follows in closed form. So a sum of a million terms costs
// no more than one of ten.

#include "ranges/Ranges.h"

#include "ranges/Ratios.h"

#include "llvm/IR/Instructions.h"

#include <cfloat>
#include <cmath>
#include <set>

using namespace llvm;

namespace taffo {
namespace {

/// A cycle with fewer passes than this is simply run.
constexpr double MostExactPasses = 48;
constexpr unsigned ChangesBeforeWidening = 4;
constexpr unsigned NarrowingRounds = 3;
constexpr size_t MostThresholds = 24;
constexpr double CheckSlack = 0x1p-6;
/// Covers the rounding of the doubles in which a bound is worked out.
constexpr double Safety = 1 + 0x1p-40;

Interval within(double Magnitude) {
  return Interval::between(-Magnitude, Magnitude);
}

Interval roundedToFloat(Interval Exact) {
  if (!Exact.hasNumbers())
    return Exact;
  auto Down = [](double X) -> double {
    auto Near = static_cast<float>(X);
    return Near > X ? std::nextafter(Near, -HUGE_VALF) : Near;
  };
  return Interval::between(Down(Exact.lo()), -Down(-Exact.hi()))
      .withNaN(Exact.mayBeNaN());
}

Interval withSlack(const Assumption &Assumed, double Slack) {
  Interval Range = Assumed.Declared;
  return Interval::between(Range.lo() - Slack * std::abs(Range.lo()),
                           Range.hi() + Slack * std::abs(Range.hi()))
      .meet(Assumed.Limit);
}

/// What needs no check. It is wider than what passes one, so that a value which
/// is checked and then rounded is not checked again.
Interval provenBounds(const Assumption &Assumed) {
  Interval Bounds = withSlack(Assumed, 2 * CheckSlack);
  double Stray = Bounds.magnitude() * 0x1p-22;
  return Interval::between(Bounds.lo() == 0 ? -Stray : Bounds.lo(),
                           Bounds.hi() == 0 ? Stray : Bounds.hi())
      .meet(Assumed.Limit);
}

/// \p Thresholds are sorted.
Interval widened(Interval Old, Interval New, ArrayRef<double> Thresholds) {
  auto Above = [&](double X) { return *lower_bound(Thresholds, X); };
  if (!Old.hasNumbers())
    return New;
  return Interval::between(New.lo() < Old.lo() ? -Above(-New.lo()) : Old.lo(),
                           New.hi() > Old.hi() ? Above(New.hi()) : Old.hi())
      .withNaN(New.mayBeNaN());
}

/// fmin, which gives the other operand for a NaN.
Interval smaller(Interval A, Interval B) {
  Interval Result = A.hasNumbers() && B.hasNumbers()
                        ? Interval::between(std::min(A.lo(), B.lo()),
                                            std::min(A.hi(), B.hi()))
                        : Interval::empty();
  Result = A.mayBeNaN() ? Result.join(B) : Result;
  Result = B.mayBeNaN() ? Result.join(A) : Result;
  return Result.withNaN(A.mayBeNaN() && B.mayBeNaN());
}

/// A magnitude of at most Gain * M + Rest, or else Floor, where M bounds a
/// cycle's heads.
struct Linear {
  double Gain = 0;
  double Rest = 0;
  double Floor = 0;

  Linear operator+(Linear Other) const {
    // Adding a constant keeps the two alternatives apart.
    if (Gain == 0 || Other.Gain == 0) {
      const Linear &Own = Gain == 0 ? Other : *this;
      const Linear &Added = Gain == 0 ? *this : Other;
      double Most = std::max(Added.Rest, Added.Floor);
      return {Own.Gain, Own.Rest + Most, Own.Floor == 0 ? 0 : Own.Floor + Most};
    }
    return {Gain + Other.Gain,
            std::max(Rest, Floor) + std::max(Other.Rest, Other.Floor)};
  }
  Linear operator*(double Factor) const {
    auto Scale = [&](double X) {
      return X == 0 || Factor == 0 ? 0 : X * Factor;
    };
    return {Scale(Gain), Scale(Rest), Scale(Floor)};
  }
  Linear join(Linear Other) const {
    Linear Result{std::max(Gain, Other.Gain), 0, std::max(Floor, Other.Floor)};
    for (const Linear &Each : {*this, Other}) {
      double &Into = Each.Gain == 0 ? Result.Floor : Result.Rest;
      Into = std::max(Into, Each.Rest);
    }
    return Result;
  }
};

} // namespace

class RangeSolver {
public:
  RangeSolver(Ranges &Result, const Ranges *Exact)
      : Result(Result), Flow(*Result.Flow), Exact(Exact), Forms(Flow.size()) {}
  void solve();

private:
  /// The error that node \p Id adds to a value of about \p Size.
  double errorOf(NodeId Id, double Size) const;
  /// The error with which \p In arrives in the format of the move \p Id.
  double moveError(NodeId Id, const Input &In, double Size) const;
  double termsError(const Node &Sum) const;
  Interval rounded(NodeId Id, Interval Value, bool KeepsSign) const;

  Interval evaluateSum(NodeId Id) const;
  Interval evaluateProduct(NodeId Id) const;
  Interval evaluateQuotient(NodeId Id);
  Interval evaluateMath(NodeId Id);
  Interval moved(NodeId Id, const Input &In) const;
  Interval evaluateMove(NodeId Id) const;
  Interval evaluate(NodeId Id);
  Interval refineAsRatio(NodeId Id, Interval Value);
  Interval transfer(NodeId Id, bool IsNarrowing = false);

  Linear formAt(NodeId User, const Input &In) const;
  Linear formOf(NodeId Id) const;
  double boundInClosedForm(const Component &Cycle);
  SmallVector<double> thresholdsOf(const Component &Cycle) const;
  void iterate(const Component &Cycle, double Cap);

  Ranges &Result;
  const Graph &Flow;
  const Ranges *Exact;
  std::vector<Linear> Forms;
};

double RangeSolver::errorOf(NodeId Id, double Size) const {
  if (!Exact)
    return 0;
  const Inexactness &Own = Result.Roundings[Id];
  return Own.Absolute + (Own.Relative != 0 ? Own.Relative * Size : 0);
}

double RangeSolver::moveError(NodeId Id, const Input &In, double Size) const {
  if (!Exact)
    return 0;
  const Inexactness &To = Result.Roundings[Id],
                    &From = Result.Roundings[In.From];
  if (Size == 0)
    return 0;
  if (To.Grid != 0) {
    Interval Value = Result.Values[In.From];
    bool Fits = From.Grid >= To.Grid ||
                (Value.isPoint() && std::fmod(Value.lo(), To.Grid) == 0);
    return Fits ? 0 : To.Grid;
  }
  bool IsSame = From.Grid == 0 && From.IsIeee == To.IsIeee &&
                (Flow[Id].Ty == Flow[In.From].Ty || Flow[Id].Ty->isDoubleTy());
  return IsSame ? 0 : errorOf(Id, Size);
}

double RangeSolver::termsError(const Node &Sum) const {
  double Error = 0;
  for (Term Each : Sum.Through) {
    double Size = Result.Values[Each.Of].magnitude();
    // The factors themselves are rounded doubles.
    Error += std::abs(Each.Factor) *
             (errorOf(Each.Of, Size) + (Exact ? Size * (Safety - 1) : 0));
  }
  return Error;
}

Interval RangeSolver::rounded(NodeId Id, Interval Value, bool KeepsSign) const {
  if (!Exact || !Value.hasNumbers())
    return Value;
  const Node &Each = Flow[Id];
  // IEEE's rounding is monotonic, so the ends bound it exactly.
  if (Result.Roundings[Id].IsIeee && Each.Is != Op::Math &&
      all_of(Each.Inputs,
             [&](const Input &In) { return Result.Roundings[In.From].IsIeee; }))
    return Each.Ty->isFloatTy() ? roundedToFloat(Value) : Value;
  Interval Wider =
      Interval::between(Value.lo() - errorOf(Id, std::abs(Value.lo())),
                        Value.hi() + errorOf(Id, std::abs(Value.hi())))
          .join(Value);
  if (KeepsSign && Value.lo() >= 0)
    Wider = Wider.meet(Interval::between(0, Infinity));
  if (KeepsSign && Value.hi() <= 0)
    Wider = Wider.meet(Interval::between(-Infinity, 0));
  return Wider.withNaN(Value.mayBeNaN());
}

Interval RangeSolver::evaluateSum(NodeId Id) const {
  const Node &Sum = Flow[Id];
  Interval A = Result.at(Sum.Inputs[0]), B = Result.at(Sum.Inputs[1]);
  B = Sum.Is == Op::Add ? B : -B;
  Interval Plain = rounded(Id, A + B, A.lo() >= 0 && B.lo() >= 0);
  if (Sum.Step && Plain.isFinite()) {
    double Error = errorOf(Id, Plain.magnitude());
    for (NodeId Each : Sum.Step->Through)
      Error += errorOf(Each, Result.Values[Each].magnitude());
    Plain = Plain.meet(Sum.Step->Range.widenedBy(Error));
  }
  if (Sum.Terms.empty() || !Plain.isFinite())
    return Plain;
  Interval Affine = Interval::point(0);
  for (Term Each : Sum.Terms)
    Affine = Affine + Result.Values[Each.Of] * Interval::point(Each.Factor);
  Affine = Affine.widenedBy(termsError(Sum) + errorOf(Id, Plain.magnitude()));
  return Affine.isFinite() && !Affine.isEmpty() ? Plain.meet(Affine) : Plain;
}

Interval RangeSolver::evaluateProduct(NodeId Id) const {
  const Node &Each = Flow[Id];
  Interval A = Result.at(Each.Inputs[0]), B = Result.at(Each.Inputs[1]);
  if (Each.Inputs[0].From == Each.Inputs[1].From)
    return rounded(Id, A.squared(), true);
  Interval Plain = rounded(Id, A * B, true);
  // C reads k * x * x as (k * x) * x, which hides a square.
  for (unsigned Side : {0U, 1U}) {
    NodeId Inner = Each.Inputs[Side].From;
    const Input &X = Each.Inputs[1 - Side];
    const Node &Scaling = Flow[Inner];
    const auto *Same = find_if(
        Scaling.Inputs, [&](const Input &In) { return In.From == X.From; });
    if ((Scaling.Is != Op::Multiply && Scaling.Is != Op::Negate) ||
        Same == Scaling.Inputs.end() || !Plain.isFinite() ||
        !Plain.hasNumbers())
      continue;
    Interval Factor =
        Scaling.Is == Op::Negate
            ? Interval::point(-1)
            : Result.at(Scaling.Inputs[Same == Scaling.Inputs.begin()]);
    Interval Range = Result.at(X);
    double Carried =
        errorOf(Inner, Result.Values[Inner].magnitude()) * Range.magnitude();
    if (Interval Square = (Factor * Range.squared()).widenedBy(Carried);
        Square.isFinite() && Square.hasNumbers())
      Plain = Plain.meet(rounded(Id, Square, false));
  }
  return Plain;
}

Interval RangeSolver::evaluateQuotient(NodeId Id) {
  const Node &Each = Flow[Id];
  Interval A = Result.at(Each.Inputs[0]), B = Result.at(Each.Inputs[1]);
  Interval Quotient = A / B;
  if (double Gap = Result.gapAt(Each.Inputs[1]); Gap > 0 && B.contains(0))
    Quotient =
        (A / B.meet(Interval::between(Gap, Infinity)))
            .join(A / B.meet(Interval::between(-Infinity, -Gap)))
            .join(B.mayBeNaN() ? Interval::point(NAN) : Interval::empty());
  Result.Checked[Id] = (Each.LeadsToCheck || Flow.May.Guess) &&
                       !Quotient.isFinite() && A.isFinite() && B.isFinite();
  // Testing its operands against a power of two spares a quotient its exponent.
  if (const Node &Next =
          Flow[Flow.Users[Id].size() == 1 ? Flow.Users[Id].front().Of : Id];
      Each.LeadsToCheck && Next.Assumed && A.isFinite() && B.isFinite() &&
      !B.isPoint()) {
    double Most = provenBounds(*Next.Assumed).magnitude();
    double Limit = std::ldexp(2.0, Most > 0 ? std::ilogb(Most) : 0);
    if (Limit < LargestQuotient / 2 && Quotient.magnitude() > 64 * Limit) {
      Result.Checked[Id] = true;
      return within(Limit);
    }
  }
  return Result.Checked[Id] ? within(LargestQuotient) : Quotient;
}

Interval RangeSolver::evaluateMath(NodeId Id) {
  const Node &Each = Flow[Id];
  SmallVector<Interval, 2> Arguments;
  for (const Input &In : Each.Inputs)
    Arguments.push_back(Result.at(In));
  Interval &First = Arguments.front();
  First = Result.refined(Each.Inputs.front());
  if (any_of(Arguments, [](Interval A) { return A.isEmpty(); }))
    return Interval::empty();

  Interval Domain =
      Arguments.size() == 1 ? domainOf(Each.Function) : Interval::unbounded();
  if (!Exact)
    Result.StaysInDomain[Id] =
        Domain.widenedBy(First.isFinite() ? First.magnitude() * 0x1p-40 : 0)
            .contains(First);
  bool Strays = First.isFinite() && !Domain.contains(First) &&
                Domain.meet(First).hasNumbers();
  Result.Clamped[Id] = Strays && Result.StaysInDomain[Id];
  Result.Checked[Id] = Strays && !Result.Clamped[Id] && Each.LeadsToCheck;
  if (Result.Clamped[Id] || Result.Checked[Id])
    First = First.meet(Domain);
  if (Interval Window = Each.Inputs.front().Window; !Window.contains(First)) {
    Result.Checked[Id] = true;
    First = First.meet(Window);
  }
  if (double Gap = Result.gapAt(Each.Inputs.front());
      Gap > 0 && First.lo() >= 0)
    First = First.meet(Interval::between(Gap, Infinity).withNaN(true));
  return rangeOf(Each.Function, {Arguments.data(), Arguments.size()});
}

Interval RangeSolver::evaluateMove(NodeId Id) const {
  const Node &Each = Flow[Id];
  Interval All = Each.Given;
  if (Exact && !All.isEmpty() && All != Interval::point(0) &&
      !Result.Roundings[Id].IsIeee)
    All = rounded(Id, All, true);
  for (const Input &In : Each.Inputs)
    All = All.join(moved(Id, In));
  return All;
}

/// \p In, as it is once it has the format of \p Id.
Interval RangeSolver::moved(NodeId Id, const Input &In) const {
  Interval Value = Result.at(In);
  if (isa_and_nonnull<FPTruncInst>(Flow[Id].Origin) && Value.isPoint())
    Value = Interval::point(static_cast<float>(Value.lo()));
  return moveError(Id, In, Value.magnitude()) == 0 ? Value
                                                   : rounded(Id, Value, true);
}

Interval RangeSolver::evaluate(NodeId Id) {
  const Node &Each = Flow[Id];
  auto Operand = [&](unsigned Index) { return Result.at(Each.Inputs[Index]); };
  switch (Each.Is) {
  case Op::Constant:
    return Each.Given;
  case Op::Unknown:
    return Interval::unknown();
  case Op::FromInteger:
    if (Interval Real = Each.Inputs.empty() ? Interval::unknown() : Operand(0);
        Real.isFinite())
      // The cast may take a real just short of a whole number for that number.
      return rounded(Id,
                     Real.hasNumbers()
                         ? Each.Given.meet(Interval::between(
                               std::floor(Real.lo()), std::ceil(Real.hi())))
                         : Real,
                     true);
    return rounded(Id, Each.Given, true);
  case Op::Add:
  case Op::Subtract:
    return evaluateSum(Id);
  case Op::Multiply:
    return evaluateProduct(Id);
  case Op::Divide:
    return rounded(Id, evaluateQuotient(Id), true);
  case Op::Negate:
    return -moved(Id, Each.Inputs[0]);
  case Op::Absolute:
    return moved(Id, Each.Inputs[0]).absolute();
  case Op::Minimum:
    return smaller(moved(Id, Each.Inputs[0]), moved(Id, Each.Inputs[1]));
  case Op::Maximum:
    return -smaller(-moved(Id, Each.Inputs[0]), -moved(Id, Each.Inputs[1]));
  case Op::Math:
    return rounded(Id, evaluateMath(Id), true);
  default:
    return givesReal(Each.Is) ? evaluateMove(Id) : Interval::empty();
  }
}

Interval RangeSolver::refineAsRatio(NodeId Id, Interval Value) {
  double Most = boundAsRatio(Flow, Result, Id);
  // The whole may have other parts, and one that has strayed breaks the bound.
  // A quotient is tested against a power of two.
  if ((Flow.May.Stray || Result.Checked[Id]) && Most > 0 &&
      Most < LargestQuotient / 4)
    Most = std::ldexp(2.0, std::ilogb(Most * (1 + CheckSlack)));
  if (!(Most < Value.magnitude()))
    return Value;
  Result.Checked[Id] = Result.Checked[Id] || Flow.May.Stray;
  return Value.meet(rounded(Id, within(Most), true));
}

Interval RangeSolver::transfer(NodeId Id, bool IsNarrowing) {
  const std::optional<Assumption> &Assumed = Flow[Id].Assumed;
  if (Assumed && Flow[Id].IsCut)
    return Exact ? rounded(Id, provenBounds(*Assumed), true)
                 : Assumed->Declared;
  if (Flow[Id].Is == Op::Multiply)
    Result.Checked[Id] = false;
  Interval Value = evaluate(Id);
  if ((Flow[Id].Is == Op::Multiply || Flow[Id].Is == Op::Divide) &&
      Value.isFinite())
    Value = refineAsRatio(Id, Value);
  if (double Most = Flow[Id].Ceiling; std::isfinite(Most)) {
    Result.Checked[Id] = Value.isFinite();
    if (Result.Checked[Id])
      Value = Value.meet(rounded(Id, within(Most), true));
  }
  // What goes back to a float is rounded on the way.
  auto StaysFloat = [&](Graph::User Use) {
    return Result.Roundings[Use.Of].IsIeee;
  };
  if (Exact && !Result.Roundings[Id].IsIeee && Flow[Id].Ty->isFloatTy() &&
      !Value.isPoint() && Value.magnitude() < FLT_MAX &&
      any_of(Flow.Users[Id], StaysFloat))
    Value = roundedToFloat(Value);
  Result.Arriving[Id] = Value;
  if (Flow[Id].Is == Op::FromInteger)
    Result.Checked[Id] = Flow[Id].IsClaimed;
  if (!Assumed)
    return Value;
  Interval Kept = Exact ? keptBounds(*Assumed) : Assumed->Declared;
  // The rest of a cycle may be bounded only by this check. It stays unless
  // nothing grows without it, however small the step beyond.
  Result.Checked[Id] =
      !provenBounds(*Assumed).contains(Value) ||
      (IsNarrowing && Result.Checked[Id] && !Result.Values[Id].contains(Value));
  if (!Result.Checked[Id])
    return Value;
  // Saturation takes a value to the nearer end, and a NaN to any.
  Interval Inside = Value.meet(Kept);
  Inside = Inside.hasNumbers() && !Value.mayBeNaN() ? Inside : Kept;
  return Exact && Result.Roundings[Id].Grid != 0
             ? rounded(Id, Inside, true).meet(Assumed->Limit)
             : Inside;
}

Linear RangeSolver::formAt(NodeId User, const Input &In) const {
  Interval Value = Result.at(In);
  // A condition that bounds both sides cuts the cycle.
  if (Flow[In.From].InComponent != Flow[User].InComponent ||
      (Value.magnitude() < Result.Values[In.From].magnitude()))
    return {0, Value.magnitude()};
  return Flow[In.From].IsHead ? Linear{1, 0} : Forms[In.From];
}

Linear RangeSolver::formOf(NodeId Id) const {
  const Node &Each = Flow[Id];
  // Errors are taken at the size that exact arithmetic reaches.
  double Size = Exact ? Exact->Values[Id].magnitude() : 0;
  Linear Error{0, errorOf(Id, 2 * Size)};
  auto Operand = [&](unsigned Index) { return formAt(Id, Each.Inputs[Index]); };
  auto Range = [&](unsigned Index) { return Result.at(Each.Inputs[Index]); };
  Linear Form;
  if (!Each.Terms.empty()) {
    for (Term Part : Each.Terms)
      Form = Form + formAt(Id, {Part.Of}) * std::abs(Part.Factor);
    for (Term Part : Each.Through)
      Form.Rest +=
          Exact ? std::abs(Part.Factor) *
                      errorOf(Part.Of, 2 * Exact->Values[Part.Of].magnitude())
                : 0;
    return Form;
  }
  if (isSum(Each.Is))
    return Operand(0) + Operand(1) + Error;
  if (Each.Is == Op::Multiply) {
    unsigned Side = Operand(0).Gain != 0 ? 0 : 1;
    return Operand(Side) * Range(1 - Side).magnitude() + Error;
  }
  if (Each.Is == Op::Divide && Range(1).leastMagnitude() > 0)
    return Operand(0) * (1 / Range(1).leastMagnitude()) + Error;
  if (Each.Is < Op::Negate || Each.Is == Op::Math)
    if (Each.Is != Op::Unpacked)
      return {0, Result.Values[Id].magnitude()};
  for (const Input &In : Each.Inputs)
    Form = Form.join(formAt(Id, In) + Linear{0, moveError(Id, In, 2 * Size)});
  return Form;
}

double RangeSolver::boundInClosedForm(const Component &Cycle) {
  for (NodeId Id : Cycle.Members)
    if (!Flow[Id].IsHead)
      Forms[Id] = formOf(Id);

  double Start = 0, Added = 0, Growth = 1;
  for (NodeId Id : Cycle.Members) {
    if (!Flow[Id].IsHead)
      continue;
    Start = std::max(Start, Flow[Id].Given.magnitude());
    for (const Input &In : Flow[Id].Inputs) {
      double Size = Exact ? Exact->Values[Id].magnitude() : 0;
      auto [Gain, Rest, Floor] =
          formAt(Id, In) + Linear{0, moveError(Id, In, 2 * Size)};
      Start = std::max(Start, Floor);
      Result.Gains[Id] = std::max(Result.Gains[Id], Gain);
      if (Gain == 0 || (Gain < 1 && 1 / (1 - Gain) < In.Iterations.Bound)) {
        Start = std::max(Start, Rest / (1 - Gain));
        continue;
      }
      Added += In.Iterations.Bound * Rest;
      Growth *= std::pow(std::max(Gain, 1.0), In.Iterations.Bound);
    }
  }
  double Bound = (Start + Added) * Growth;
  return std::isnan(Bound) ? Infinity : Bound * Safety;
}

/// The magnitudes at which the values in \p Cycle may well stop growing. What
/// is widened too far can't be narrowed again if it is copied back to itself.
SmallVector<double> RangeSolver::thresholdsOf(const Component &Cycle) const {
  std::set<double> Found = {0, 1, 0x1p60, Infinity};
  auto Add = [&](Interval Range) {
    for (double End : {Range.lo(), Range.hi()})
      if (Found.size() < MostThresholds && Range.isFinite() &&
          Range.hasNumbers())
        Found.insert({End, -End});
  };
  for (NodeId Id : Cycle.Members) {
    if (const std::optional<Assumption> &Assumed = Flow[Id].Assumed)
      Add(Exact ? withSlack(*Assumed, 1.5 * CheckSlack) : Assumed->Declared);
    for (const Input &In : Flow[Id].Inputs)
      for (const Condition &Test : In.Conditions)
        Add(Result.Values[Test.Bound] *
            Interval::point(Exact ? 1 + CheckSlack : 1));
  }
  return {Found.begin(), Found.end()};
}

void RangeSolver::iterate(const Component &Cycle, double Cap) {
  double Passes = 0;
  for (NodeId Id : Cycle.Members) {
    Result.Values[Id] = Interval::empty();
    for (const Input &In : Flow[Id].Inputs) {
      Passes += In.Iterations.Bound;
      // A bound that is itself on the way holds only at the fixpoint.
      for (const Condition &Test : In.Conditions)
        if (Flow[Test.Bound].InComponent >= Flow[Id].InComponent)
          Passes = Infinity;
    }
  }
  bool IsShort = Passes <= MostExactPasses;
  auto AllowedAt = [&](NodeId Id) {
    Interval Allowed = within(Cap).withNaN(true);
    return Result.Cut ? Allowed.meet(Result.Cut->of(Id)) : Allowed;
  };
  SmallVector<double> Thresholds = thresholdsOf(Cycle);
  DenseMap<NodeId, unsigned> Changes;
  bool Changed = true;
  for (unsigned Round = 0; Changed && (!IsShort || Round <= Passes + 1);
       ++Round) {
    Changed = false;
    for (NodeId Id : Cycle.Members) {
      Interval Old = Result.Values[Id], New = transfer(Id);
      if (Flow[Id].IsHead) {
        Interval Allowed = AllowedAt(Id);
        New = Old.join(New.meet(Allowed));
        if (New != Old && !IsShort && ++Changes[Id] > ChangesBeforeWidening)
          New = widened(Old, New, Thresholds).meet(Allowed);
      }
      Changed |= New != Old;
      Result.Values[Id] = New;
    }
  }
  for (unsigned Round = 0; !IsShort && Round < NarrowingRounds; ++Round)
    for (NodeId Id : Cycle.Members)
      Result.Values[Id] = Flow[Id].IsHead
                              ? Result.Values[Id].meet(transfer(Id, true))
                              : transfer(Id, true);
}

void RangeSolver::solve() {
  Result.Values.assign(Flow.size(), Interval::empty());
  Result.Arriving = Result.Values;
  Result.Gains.assign(Flow.size(), 0);
  Result.Checked.assign(Flow.size(), false);
  Result.Clamped = Result.Checked;
  Result.StaysInDomain = Exact ? Exact->StaysInDomain : Result.Checked;
  for (const Component &Each : Flow.Components) {
    if (!Each.IsCycle) {
      Result.Values[Each.Members.front()] = transfer(Each.Members.front());
      continue;
    }
    iterate(Each, Infinity);
    double Cap = boundInClosedForm(Each);
    if (any_of(Each.Members, [&](NodeId Id) {
          return Flow[Id].IsHead && Result.Values[Id].magnitude() > Cap;
        }))
      iterate(Each, Cap);
  }
}

Interval keptBounds(const Assumption &Assumed) {
  return withSlack(Assumed, CheckSlack);
}

Interval checkedBounds(const Assumption &Assumed) {
  Interval Kept = keptBounds(Assumed);
  double Stray = Kept.magnitude() * 0x1p-14;
  return Interval::between(Kept.lo() == 0 ? -Stray : Kept.lo(),
                           Kept.hi() == 0 ? Stray : Kept.hi());
}

Ranges::Ranges(const Graph &Flow) : Flow(&Flow) {
  if (Flow.Cut)
    Cut = std::make_shared<Ranges>(*Flow.Cut);
  RangeSolver(*this, nullptr).solve();
}

Ranges::Ranges(const Graph &Flow, const Ranges &Exact,
               std::vector<Inexactness> Roundings)
    : Flow(&Flow), Roundings(std::move(Roundings)) {
  if (Flow.Cut)
    Cut = std::make_shared<Ranges>(*Flow.Cut, *Exact.Cut, this->Roundings);
  RangeSolver(*this, &Exact).solve();
}

Interval Ranges::boundOf(const Condition &Test, NodeId Of) const {
  // A load that is only compared is solved after the cycle that it bounds.
  const Node &Limit = (*Flow)[Test.Bound];
  bool IsPlainLoad =
      Limit.Is == Op::Load && Limit.Inputs.size() == 1 && !Limit.Assumed;
  Interval Bound = Values[IsPlainLoad ? Limit.Inputs.front().From : Test.Bound];
  if (Roundings.empty() || !Bound.isFinite() ||
      (Roundings[Of].IsIeee && Roundings[Test.Tested].IsIeee &&
       Roundings[Test.Bound].IsIeee))
    return Bound;
  // Short exact numbers compare alike in any type, so a running minimum stays
  // put.
  auto IsExact = [&](NodeId Id) {
    const Inexactness &Own = Roundings[Id];
    return Own.Absolute == 0 && Own.Relative == 0 &&
           (Own.Grid == 0 || Bound.magnitude() < Own.Grid * 0x1p23);
  };
  if (Of == Test.Tested && !Bound.isPoint() && IsExact(Of) &&
      IsExact(Test.Bound))
    return Bound;
  // The comparison may round a constant, or test a rounded copy of the value.
  double Grid = Roundings[Test.Tested].Grid;
  bool IsMoved = Bound.isPoint() && Bound.lo() != 0;
  return Bound.widenedBy((IsMoved ? 8 * Grid : 0) +
                         (Grid != Roundings[Of].Grid ? Grid : 0) +
                         Bound.magnitude() * 0x1p-21);
}

Interval Ranges::refined(const Input &In) const {
  Interval Value = Values[In.From];
  for (const Condition &Test : In.Conditions) {
    Interval Bound = boundOf(Test, In.From);
    bool AllowsNaN = (Test.Holds & CmpInst::FCMP_UNO) != 0;
    if (!Bound.hasNumbers() || (AllowsNaN && Bound.mayBeNaN()))
      continue;
    double Lo = (Test.Holds & CmpInst::FCMP_OLT) ? -Infinity : Bound.lo();
    double Hi = (Test.Holds & CmpInst::FCMP_OGT) ? Infinity : Bound.hi();
    if (Test.OnMagnitude)
      Lo = Value.lo() >= 0 ? Lo : -Hi;
    Value = Value.meet(Interval::between(Lo, Hi).withNaN(AllowsNaN));
  }
  return Value;
}

double Ranges::gapAt(const Input &In) const {
  const Node &Source = (*Flow)[In.From];
  if (Source.SkipsZero && (Roundings.empty() || Roundings[In.From].Grid <= 1))
    return std::max(1.0, gapOfConditions(In));
  double Least =
      Source.Is == Op::Select && !Source.Inputs.empty() ? Infinity : 0;
  for (const Input &Option : Source.Inputs)
    if (Least > 0)
      Least = std::min(Least, std::max(gapOfConditions(Option),
                                       at(Option).leastMagnitude()));
  // A coarser format may round an option toward zero.
  if (Least > 0 && !Roundings.empty() &&
      any_of(Source.Inputs, [&](const Input &Option) {
        double Grid = Roundings[In.From].Grid;
        return at(Option).isPoint()
                   ? Grid != 0 && std::fmod(at(Option).lo(), Grid) != 0
                   : Roundings[Option.From].Grid != Grid;
      }))
    Least = Least * (1 - 0x1p-20) - Roundings[In.From].Grid;
  return std::max(std::isfinite(Least) ? Least : 0, gapOfConditions(In));
}

double Ranges::gapOfConditions(const Input &In) const {
  double Smallest = (*Flow)[In.From].Ty->isFloatTy() ? 0x1p-150 : 0x1p-400;
  double Gap = 0;
  for (const Condition &Test : In.Conditions) {
    Interval Bound = Values[Test.Bound];
    if (!Bound.isFinite() || !Bound.hasNumbers())
      continue;
    bool Below = (Test.Holds & CmpInst::FCMP_OLT) != 0;
    bool Above = (Test.Holds & CmpInst::FCMP_OGT) != 0;
    bool Equal = (Test.Holds & CmpInst::FCMP_OEQ) != 0;
    bool ZeroPasses = (Below && Bound.hi() > 0) || (Above && Bound.lo() < 0) ||
                      (Equal && Bound.contains(0));
    if (!ZeroPasses)
      Gap = std::max(Gap, Smallest);
    if (!ZeroPasses && !Below)
      Gap = std::max(Gap, boundOf(Test, In.From).lo());
  }
  return Gap;
}

} // namespace taffo
