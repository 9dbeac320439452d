#include "ranges/Ratios.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

constexpr unsigned MostVisits = 64;
/// What a float may lose when it underflows.
constexpr double Underflow = 0x1p-148;
/// Of an operand's magnitude, when it is brought to another format.
constexpr double OperandError = 0x1p-28;

class RatioFinder {
public:
  RatioFinder(const Graph &Flow, const Ranges &SoFar, NodeId Part)
      : Flow(Flow), SoFar(SoFar), Part(Part) {}
  /// The most that the part can be, over \p Divisor.
  double over(const Input &Divisor);
  /// The same over the root of \p Square.
  double overRootOf(const Input &Square);

private:
  double over(NodeId Whole, double Least, bool IsSquared);

  const Graph &Flow;
  const Ranges &SoFar;
  NodeId Part;
  unsigned Visits = 0;
};

/// The same for the part or its square, over something that is no less than
/// \p Whole and no less than \p Least.
double RatioFinder::over(NodeId Whole, double Least, bool IsSquared) {
  const Node &Each = Flow[Whole];
  if (Whole == Part)
    return !IsSquared && SoFar.of(Part).lo() >= 0 ? 1 : Infinity;
  Inexactness Own = SoFar.roundingOf(Whole);
  double Error =
      2 * Own.Relative +
      (Own.Absolute + (Own.IsIeee && !SoFar.isExact() ? Underflow : 0)) / Least;
  if (++Visits > MostVisits || !(Error < 0.25))
    return Infinity;
  auto Operand = [&](unsigned Index) { return Each.Inputs[Index].From; };
  double Ratio = Infinity;
  switch (Each.Is) {
  case Op::Add:
  case Op::Maximum:
    for (unsigned Side : {0U, 1U})
      if (Each.Is == Op::Maximum || SoFar.at(Each.Inputs[1 - Side]).lo() >= 0)
        Ratio = std::min(Ratio, over(Operand(Side), Least, IsSquared));
    break;
  case Op::Multiply:
    Ratio = IsSquared && Operand(0) == Part && Operand(1) == Part ? 1 : Ratio;
    break;
  case Op::Absolute:
    Ratio = !IsSquared && Operand(0) == Part ? 1 : Ratio;
    break;
  case Op::Cast:
  case Op::Mark:
    Ratio = Each.Assumed ? Ratio : over(Operand(0), Least, IsSquared);
    break;
  case Op::Math:
    if (!IsSquared && Each.Function == MathFunction::Sqrt)
      Ratio = std::sqrt(over(Operand(0), Least * Least / 4, true));
    else if (!IsSquared && Each.Function == MathFunction::Hypot &&
             (Operand(0) == Part || Operand(1) == Part))
      Ratio = 1;
    break;
  default:
    break;
  }
  return Ratio * (1 + Error);
}

double RatioFinder::over(const Input &Divisor) {
  Interval Range = SoFar.at(Divisor);
  // A quotient that is finite all the same has been checked for a zero.
  double Least = std::max({Range.lo(), SoFar.gapAt(Divisor), 0x1p-400});
  if (!(Range.lo() >= 0 && Range.isFinite()))
    return Infinity;
  double Rounded = 0;
  for (NodeId Operand : {Part, Divisor.From})
    if (!SoFar.isExact() && SoFar.roundingOf(Operand).IsIeee)
      Rounded += OperandError * SoFar.of(Operand).magnitude();
  return over(Divisor.From, Least, false) * (1 + Rounded / Least);
}

double RatioFinder::overRootOf(const Input &Square) {
  Interval Range = SoFar.at(Square);
  return Range.lo() > 0 && Range.isFinite()
             ? std::sqrt(over(Square.From, Range.lo(), true))
             : Infinity;
}

} // namespace

double boundAsRatio(const Graph &Flow, const Ranges &SoFar, NodeId Id) {
  const Node &Each = Flow[Id];
  if (Each.Is == Op::Divide)
    return RatioFinder(Flow, SoFar, Each.Inputs[0].From).over(Each.Inputs[1]);
  for (unsigned Side : {0U, 1U}) {
    NodeId Part = Each.Inputs[Side].From, Other = Each.Inputs[1 - Side].From;
    const Node &Inverse = Flow[Other];
    RatioFinder Finder(Flow, SoFar, Part);
    double Ratio = Infinity;
    if (Inverse.Is == Op::Divide)
      Ratio = Finder.over(Inverse.Inputs[1]) *
              SoFar.at(Inverse.Inputs[0]).magnitude();
    else if (Inverse.Is == Op::Math && Inverse.Function == MathFunction::Pow &&
             Flow.constantOf(Inverse.Inputs[1].From) == -0.5)
      Ratio = Finder.overRootOf(Inverse.Inputs[0]);
    Inexactness Own = SoFar.roundingOf(Other);
    double Bound =
        Ratio * (1 + Own.Relative) + Own.Absolute * SoFar.of(Part).magnitude();
    if (std::isfinite(Bound))
      return Bound;
  }
  return Infinity;
}

} // namespace taffo
