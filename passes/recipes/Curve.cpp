// The top bits of the argument pick a row, and the rest are the variable of
// Horner's rule. The higher powers are small, so they use 16-bit coefficients
// and one plain multiply each; only the last few may need a high word.

#include "recipes/Curve.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace taffo::recipes {
namespace {

constexpr unsigned MaxTableDegree = 6;
constexpr unsigned MaxPolynomialDegree = 14;
constexpr int64_t MostRowsWithoutBound = 16;
/// The fraction bits of the variable in a narrow product.
constexpr int NarrowBits = 17;

struct Scheme {
  Segments Where{Interval::empty()};
  std::shared_ptr<const Approximation> Fit;
  /// The largest magnitude of the variable.
  double Reach = 0.5;
  /// Powers above this one are narrow.
  unsigned WidePowers = 0;
  /// The format of each partial sum.
  std::vector<int> Fractions;
  double Error = Infinity;
  double Cost = Infinity;

  unsigned degree() const { return Fit->Peaks.size() - 1; }
};

/// Chooses the formats of \p Plan, and finds its error and its cost.
void complete(Scheme &Plan, const Recipe &Code) {
  const Costs &Cycles = Code.core().Cycles;
  const std::vector<double> &Peaks = Plan.Fit->Peaks;
  double WideCycles = !Code.hasWideMultiply() ? 3 * Cycles.Multiply + 7
                      : Cycles.MultiplyHigh > 0
                          ? Cycles.MultiplyHigh
                          : std::max(Cycles.MultiplyWide, Cycles.Multiply);
  auto Rows = static_cast<double>(Plan.Where.count());
  Plan.Fractions.clear();
  Plan.Error = Plan.Fit->Error;
  unsigned RowBytes =
      4 * (Plan.WidePowers + 1 + (Plan.degree() - Plan.WidePowers + 1) / 2);
  Plan.Cost =
      Rows == 1 ? 0 : (std::has_single_bit(RowBytes) ? 8 : 10) * Cycles.Alu;
  for (unsigned Power = 0; Power <= Plan.degree(); ++Power) {
    bool IsNarrow = Power > Plan.WidePowers;
    int Fraction = formatFor(Interval::point(std::max(
                                 Peaks[Power], Peaks[0] * 0x1p-60 + 0x1p-900)),
                             IsNarrow ? 16 : 32)
                       .Fraction;
    if (Power > 0 && !IsNarrow)
      Fraction = std::min(Fraction, Plan.Fractions.back());
    // A partial sum's error is scaled by the variable once for each lower
    // power.
    double Weight = std::pow(Plan.Reach, Power);
    Plan.Error += std::ldexp(Weight / 2, -Fraction);
    if (Power > 0) {
      // Except in the last sum, the table holds a half that centres the floor.
      double Floor = std::ldexp(Power > 1 ? 0.5 : 1, -Plan.Fractions.back());
      Plan.Error += Weight / Plan.Reach *
                    (IsNarrow ? std::ldexp(Peaks[Power], -NarrowBits) + Floor
                              : std::ldexp(roughProductError(Code), -Fraction));
      Plan.Cost += 2 * Cycles.Alu + (IsNarrow ? Cycles.Multiply : WideCycles);
    }
    Plan.Fractions.push_back(Fraction);
    // A lone polynomial builds its coefficients from immediates.
    Plan.Cost += (Rows > 1 ? Code.tableLoadCycles() : 2 * Cycles.Alu) +
                 Rows * (IsNarrow ? 2 : 4) * Code.cyclesPerByte();
  }
}

class Search {
public:
  Search(const Curve &Shape, const Real &X, double Tolerance)
      : Shape(Shape), X(X), Code(X.recipe()), Tolerance(Tolerance) {}

  Scheme run() {
    tryPolynomials();
    for (unsigned Degree = MaxTableDegree; Degree > 0; --Degree)
      tryTables(Degree);
    return Best;
  }

private:
  /// Returns the number of wide powers that \p Plan needs, if any is enough.
  std::optional<unsigned> consider(Scheme Plan) {
    if (!std::isfinite(Plan.Fit->Error))
      return std::nullopt;
    // Errors within a quarter of each other are not worth paying for.
    auto Rank = [&](const Scheme &S) {
      return std::pair(S.Error <= Tolerance ? -Infinity
                                            : std::ceil(3 * std::log2(S.Error)),
                       S.Cost);
    };
    if (Plan.Fit->Error > Tolerance && Plan.Fit->Error > 2 * Best.Error)
      return std::nullopt;
    for (; Plan.WidePowers <= Plan.degree(); ++Plan.WidePowers) {
      complete(Plan, Code);
      if (Rank(Plan) < Rank(Best))
        Best = Plan;
      if (Plan.Error <= Tolerance)
        return Plan.WidePowers;
    }
    return std::nullopt;
  }

  Scheme schemeFor(const Segments &Where, unsigned Degree) const {
    Scheme Plan;
    Plan.Where = Where;
    Plan.Fit = approximate(Shape.At, Shape.Growth, Where, Degree);
    return Plan;
  }

  /// Whether a closer fit would be lost in the rounding of 32-bit words.
  static bool isAtLimit(const Approximation &Fit) {
    return Fit.Error < Fit.Peaks[0] * 0x1p-34;
  }

  void tryPolynomials() {
    double Step = X.Form.step();
    double Origin = std::round((X.Range.lo() + X.Range.hi()) / 2 / Step) * Step;
    if (Shape.Anchor && X.Range.contains(*Shape.Anchor))
      Origin = *Shape.Anchor;
    double Reach = (X.Range - Interval::point(Origin)).magnitude();
    Segments Where{X.Range, Origin, std::ilogb(std::max(Reach, Step)) + 2};
    for (unsigned Degree = 1; Degree <= MaxPolynomialDegree; ++Degree) {
      Scheme Plan = schemeFor(Where, Degree);
      Plan.Reach =
          std::ldexp(std::max(Reach, Step), -Where.WidthExponent) + 0x1p-16;
      if (consider(Plan) || isAtLimit(*Plan.Fit))
        return;
    }
  }

  void tryTables(unsigned Degree) {
    double Length = std::max(X.Range.hi() - X.Range.lo(), X.Form.step());
    int Widest = std::min(std::ilogb(Length) - 1, 31 - X.Form.Fraction);
    if (Shape.Anchor && *Shape.Anchor != 0 && X.Range.contains(*Shape.Anchor))
      Widest = std::min(Widest, std::ilogb(*Shape.Anchor));
    for (Segments Where{X.Range, 0, Widest};
         Where.count() <= Code.maxTableRows() &&
         Where.WidthExponent + X.Form.Fraction >= 1;
         --Where.WidthExponent) {
      double Bytes = static_cast<double>(Where.count()) * (4 + 2 * Degree);
      double LeastCost = (8 + 4 * Degree) * Code.core().Cycles.Alu +
                         Bytes * Code.cyclesPerByte();
      if (Best.Error <= Tolerance && LeastCost > Best.Cost)
        return;
      Scheme Plan = schemeFor(Where, Degree);
      std::optional<unsigned> Wide = consider(Plan);
      if (Wide == 0U || (!Wide && isAtLimit(*Plan.Fit)))
        return;
      // Each halving gains Degree + 1 bits at best, once there is a bound.
      double Halvings = std::log2(Code.maxTableRows() /
                                  static_cast<double>(Where.count() - 1));
      if (std::isinf(Plan.Fit->Error)
              ? Where.count() > MostRowsWithoutBound
              : Plan.Fit->Error * std::exp2(-(Halvings + 1) * (Degree + 1)) >
                    std::max(Tolerance, Best.Error))
        return;
    }
  }

  const Curve &Shape;
  const Real &X;
  const Recipe &Code;
  double Tolerance;
  Scheme Best;
};

Table tableFor(const Curve &Shape, const Scheme &Plan) {
  Table Result{std::string(Shape.Name), Plan.Error, {}};
  for (unsigned Power = 0; Power <= Plan.degree(); ++Power) {
    Table::Column Column{Power > Plan.WidePowers ? 16U : 32U, {}};
    double Half = Power > 0 && Power >= Plan.WidePowers && Power < Plan.degree()
                      ? 0.5
                      : 0;
    for (double Coefficient : Plan.Fit->Coefficients[Power])
      Column.Values.push_back(static_cast<int32_t>(
          std::llround(std::ldexp(Coefficient, Plan.Fractions[Power]) + Half)));
    Result.Columns.push_back(std::move(Column));
  }
  return Result;
}

Word horner(const Scheme &Plan, llvm::ArrayRef<Word> Coefficients,
            Word Variable) {
  Word Sum = Coefficients.back();
  for (unsigned Power = Plan.degree(); Power > 0; --Power) {
    bool IsNarrow = Power > Plan.WidePowers;
    Word Product = IsNarrow ? Sum * ashr(Variable, 32 - NarrowBits)
                            : roughHighProduct({Sum}, {Variable});
    int Fraction = Plan.Fractions[Power] + (IsNarrow ? NarrowBits : 0);
    Sum = Coefficients[Power - 1] +
          rescale(Product, Plan.Fractions[Power - 1] - Fraction, 32);
  }
  return Sum;
}

/// \p X in a format that can be cut into segments.
Real prepared(const Curve &Shape, const Real &X) {
  // The distance from any point of the range must fit a word.
  if (X.Range.hi() - X.Range.lo() >= X.Form.span().hi() &&
      Shape.Anchor != 0.0 && X.Range.lo() < 0)
    return convert(X, Format::fixed(32, X.Form.Fraction - 1));
  if (X.Bits.signedBits() < 16)
    return convert(X, Format::fixed(32, X.Form.Fraction + 16));
  return X;
}

Word rowOf(const Segments &Where, Word Offset, int Bits) {
  if (Where.count() == 1)
    return Offset.like(0);
  if (Where.count() << Bits > UINT32_MAX)
    return ashr(ashr(Offset, Bits - 1) + (1 - 2 * Where.first()), 1);
  return lshr(Offset + (1 - 2 * Where.first()) * (int64_t{1} << (Bits - 1)),
              Bits);
}

/// \p FractionFor gives the fraction to round to, if any, for a given error.
Real evaluate(const Curve &Shape, const Real &Argument, double Tolerance,
              llvm::function_ref<std::optional<int>(double)> FractionFor) {
  Real X = prepared(Shape, Argument);
  Scheme Plan = Search(Shape, X, Tolerance).run();
  if (!Plan.Fit)
    return fixed(X.Bits, 0, Interval::unbounded(), {Infinity, 0});
  int Bits = Plan.Where.WidthExponent + X.Form.Fraction;
  double Moved = X.absoluteError() + (Bits > 32 ? 2 * X.Form.step() : 0);
  double Error = Plan.Error + times(Plan.Fit->Slope, Moved);

  int Fraction = Plan.Fractions[0];
  int Dropped =
      std::clamp(Fraction - FractionFor(Error).value_or(Fraction), 0, 30);
  int32_t Half = (1 << Dropped) / 2;
  Table Data = tableFor(Shape, Plan);
  for (int32_t &Constant : Data.Columns[0].Values)
    Constant = static_cast<int32_t>(int64_t{Constant} + Half);

  Word Offset = X.Bits - constant(X.recipe(), Plan.Where.Origin, X.Form).Bits;
  Word Sum = horner(
      Plan, X.recipe().load(std::move(Data), rowOf(Plan.Where, Offset, Bits)),
      rescale(Offset, 32 - Bits, 32));
  double Rounded = std::ldexp(Half, -Fraction);
  Interval Range = Plan.Fit->Values.widenedBy(Plan.Error);
  // With the half, a sum that is not negative may need the sign's bit.
  if (Range.lo() >= 0 && Dropped > 0)
    Sum = lshr(Sum, Dropped);
  else if (Format::fixed(32, Fraction)
               .span()
               .contains(Range.widenedBy(Rounded)) ||
           Dropped == 0)
    Sum = ashr(Sum, Dropped);
  else
    Sum = rescale(Sum - Half, -Dropped, 32, Rounding::Nearest);
  return fixed(Sum, Fraction - Dropped, Range.widenedBy(Rounded),
               {Error + Rounded, 0});
}

} // namespace

Real follow(const Curve &Shape, const Real &X, double Tolerance) {
  return evaluate(Shape, X, Tolerance, [](double) { return std::nullopt; });
}

Real followRounded(const Curve &Shape, const Real &X, double Tolerance,
                   int Fraction) {
  return evaluate(Shape, X, Tolerance, [&](double) { return Fraction; });
}

Real followSnapped(const Curve &Shape, const Real &X, double Tolerance) {
  double Own = beforeSnap(Tolerance);
  // The slopes of the curves that have an inexact argument are about one.
  return evaluate(Shape, X, std::max(Own - 1.1 * X.absoluteError(), Own / 4),
                  snappedFraction);
}

int snappedFraction(double Error) {
  return -std::ilogb(std::clamp(Error, 0x1p-1000, 0x1p1000)) - 2;
}

double beforeSnap(double Tolerance) {
  return std::ldexp(0.499,
                    std::ilogb(std::clamp(Tolerance, 0x1p-1000, 0x1p1000)));
}

} // namespace taffo::recipes
