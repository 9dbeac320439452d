// Exponentials, logarithms, roots and powers. Each splits its argument or its
// result into a power of two and a short range that a curve covers.

#include "recipes/Elementary.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace taffo::recipes {
namespace {

/// Beyond any double, but within a Scaled number.
constexpr double LargestPower = 1100;
/// Up to here, a whole exponent is done by repeated products.
constexpr double LargestWholeExponent = 1024;

/// The error allowed in a mantissa, at least \p Least, that 2^Power scales.
struct Allowance {
  double Error;
  /// Whether that is more than the goal's relative error.
  bool IsAbsolute;

  Allowance(const Goal &Aim, double Least, Word Power) {
    double ForLargest = std::ldexp(
        Aim.Absolute,
        -static_cast<int>(std::clamp<int64_t>(Power.hi(), -2000, 2000)));
    IsAbsolute = Aim.To.isFixed() && !Aim.KeepsSmall &&
                 ForLargest > Aim.Relative * Least;
    Error = IsAbsolute ? std::min(ForLargest, 2 * Aim.Relative)
                       : Aim.Relative * Least;
  }
};

/// \p Mantissa, which is positive, times 2^Power; zero if \p IsZero.
Real scaleUp(const Real &Mantissa, Word Power, Word IsZero, Interval Range,
             Format To, bool IsAbsolute) {
  ErrorBound Error = withRelativeError(Mantissa, Mantissa.Range.lo() -
                                                     Mantissa.absoluteError())
                         .Error;
  Range = widened(Range, {0, std::min(2 * Error.Relative, 0.5)});
  if (IsAbsolute)
    Error = {std::ldexp(Mantissa.absoluteError(), static_cast<int>(Power.hi())),
             0};
  Real Result = assemble({IsZero.like(0), Power.like(0), Mantissa.Bits,
                          Power - Mantissa.Form.Fraction},
                         Range, Error, To, Rounding::Down);
  return select(IsZero, constant(Power.recipe(), 0, To), Result, Odds::Rare);
}

/// The powers of two that can show in \p To.
Interval visiblePowers(Format To) {
  return To.isScaled()
             ? Interval::between(-LargestPower, LargestPower)
             : Interval::between(-To.Fraction - 2.0,
                                 static_cast<int>(To.Bits) - To.Fraction);
}

/// 2^Y for a fixed-point \p Y.
Real powerOfTwo(const Real &Y, const Goal &Aim, bool Snaps) {
  int Fraction = Y.Form.Fraction;
  Word Power = rescale(Y.Bits, -Fraction, 32, Rounding::Nearest);
  Interval Rest = Interval::between(-0.5, 0.5);
  if (Power.isConstant())
    Rest =
        Rest.meet(Y.Range - Interval::point(static_cast<double>(Power.lo())));
  double Cut = Fraction > 32 ? 0x1p-32 : 0;
  Real Small = fixed(rescale(Y.Bits, 32 - Fraction, 32), 32,
                     Rest.widenedBy(Cut), {Y.absoluteError() + Cut, 0});
  Allowance Allowed(Aim, std::sqrt(0.5), Power);
  Curve Shape{"exp2", ::exp2, envelopeOf(MathFunction::Exp2), 0};
  Real Mantissa =
      Snaps ? followSnapped(Shape, Small, Allowed.Error)
            : follow(Shape, Small,
                     std::max(Allowed.Error - 1.1 * Small.Error.Absolute,
                              Allowed.Error / 4));
  return scaleUp(Mantissa, Power, Y.recipe().constant(1, 0),
                 rangeOf(MathFunction::Exp2, {&Y.Range, 1}), Aim.To,
                 Allowed.IsAbsolute);
}

/// A positive number as Bits * 2^(Power - 31), with the top bit of Bits set.
struct Binade {
  Word IsZero;
  Word Bits;
  Word Power;
  /// The relative error of the number, and of cutting it to a word.
  double Error;
};

Binade binadeOf(const Real &X) {
  Floating Parts = shorten(takeApart(X));
  // Setting the bit again, for any input, saves a check on a table's index.
  Word Top = Parts.Magnitude;
  if (!Top.isConstant())
    Top = assume(Top | INT32_MIN, Top.lo(), Top.hi());
  return {Parts.IsZero, Top, Parts.Exponent + 31,
          X.Error.Relative + (X.Bits.signedBits() > 32 ? 0x1p-30 : 0)};
}

template <MathFunction Function> double logRatio(double Z) {
  double Natural = Z == 0 ? 1 : std::log1p(Z) / Z;
  return Natural * unaryOf(Function)(2) / std::numbers::ln2;
}

/// The logarithm of a mantissa, and the power of two that is left.
struct LogParts {
  Real Mantissa;
  Word Power;
};

LogParts logOfMantissa(MathFunction Function, const Binade &X, const Goal &Aim,
                       double Tolerance) {
  Curve Plain{nameOf(Function), unaryOf(Function), envelopeOf(Function), 1};
  const Recipe &Code = X.Bits.recipe();
  if (!Aim.KeepsSmall && Code.maxTableRows() > 16 &&
      Code.core().Cycles.TableLoad == 0)
    return {follow(Plain,
                   fixed(lshr(X.Bits, 1), 30, Interval::between(1, 2),
                         {0x1p-30, 0}),
                   Tolerance),
            X.Power};
  // From 3/4 to 3/2, so that nothing cancels near one.
  Word IsUpper = lshr(X.Bits, 30) & 1;
  Real Z = fixed(lshr(X.Bits, IsUpper) + INT32_MIN, 31,
                 Interval::between(-0.25, 0.5));
  Curve Ratio{nameOf(Function),
              Function == MathFunction::Log    ? logRatio<MathFunction::Log>
              : Function == MathFunction::Log2 ? logRatio<MathFunction::Log2>
                                               : logRatio<MathFunction::Log10>,
              overArgument([&](double Centre, double Radius) {
                return Plain.Growth(Centre + 1, Radius);
              })};
  if (!Aim.KeepsSmall)
    return {
        multiply(Z, follow(Ratio, Z, Tolerance * 1.75), Format::fixed(32, 29)),
        X.Power + IsUpper};
  double Least = Ratio.At(0.5);
  Real Factor = follow(Ratio, Z, Aim.Relative * Least / 2);
  return {multiply(Z, withRelativeError(Factor, Least), Format::fixed(64, 60)),
          X.Power + IsUpper};
}

Real wholePower(const Real &X, unsigned Exponent, const Goal &Aim) {
  if (Exponent < 2)
    return Exponent == 1 ? X : whole(X, 1);
  Real A = X;
  Real B = X;
  if (Exponent > 2) {
    unsigned Inner = Exponent % 2 == 0 ? Exponent / 2 : Exponent - 1;
    Interval Range =
        rangeOf(MathFunction::Pow, std::array{X.Range, Interval::point(Inner)});
    bool StaysFixed =
        Aim.To.isFixed() && !Aim.KeepsSmall && Range.magnitude() < 0x1p900;
    A = wholePower(X, Inner,
                   Aim.part(1, StaysFixed ? formatFor(Range, Aim.To.Bits)
                                          : Format::scaled()));
    B = Exponent % 2 == 0 ? A : X;
  }
  return multiply(A, B, Aim.To);
}

/// \p X to the power of \p Y, for an \p X that is not negative.
Real generalPower(const Real &X, const Real &Y, const Goal &Aim) {
  double Tolerance = beforeSnap(Aim.Relative * std::sqrt(0.5));
  double Reach = std::max(Y.Range.magnitude(), 0x1p-8);
  Real Log = logarithm(MathFunction::Log2, X,
                       {Format::ieee(), Tolerance / (3 * Reach), 0, false});
  Interval Visible = visiblePowers(Aim.To);
  Real Exponent = multiply(
      Y, Log,
      formatWithin((Y.Range * Log.Range).join(Visible), Tolerance / 16));
  if (X.Range.contains(0)) {
    auto Limit = [&](double Value) {
      return constant(X.recipe(), Value, Exponent.Form);
    };
    Exponent =
        select(isZero(X.Bits),
               select(less(0.0, Y), Limit(Visible.lo()),
                      select(less(Y, 0.0), Limit(Visible.hi()), Limit(0))),
               Exponent, Odds::Rare);
  }
  Real Result = powerOfTwo(clamp(Exponent, Visible), Aim, true);
  if (!X.Range.contains(0) || Aim.To.isFixed())
    return Result;
  return select(isZero(X.Bits) & less(0.0, Y), constant(X.recipe(), 0, Aim.To),
                Result, Odds::Rare);
}

} // namespace

Real exponential(const Real &X, double Factor, const Goal &Aim, bool Snaps) {
  Interval Visible = visiblePowers(Aim.To) / Interval::point(Factor);
  Real Near = saturate(X, Visible);
  double Share = Snaps ? beforeSnap(Aim.Relative / 2) : Aim.Relative;
  return powerOfTwo(timesConstant(Near, Factor, Share / 2), Aim, Snaps);
}

Real logarithm(MathFunction Function, const Real &X, const Goal &Aim) {
  Binade Parts = binadeOf(X);
  bool Snaps = Function == MathFunction::Log10 && !Aim.KeepsSmall;
  double Tolerance = Snaps ? beforeSnap(Aim.Absolute) : Aim.Absolute;
  // An unbounded range allows any absolute error, which is of no use.
  Tolerance = std::min(Tolerance, 0x1p-10);
  auto [Mantissa, Power] = logOfMantissa(Function, Parts, Aim, Tolerance * 0.7);

  double OfTwo = unaryOf(Function)(2);
  Real Count = fixed(Power, 0);
  Interval Range = (Count.Range * Interval::point(OfTwo)).widenedBy(1);
  Format Sum = formatWithin(Range, Aim.KeepsSmall ? 0 : Tolerance / 16);
  if (Aim.To.isFixed() && Aim.To.Bits == Sum.Bits && !Snaps &&
      Aim.To.Fraction < Sum.Fraction && Aim.To.step() <= Tolerance / 16)
    Sum = Aim.To;
  if (!Sum.span().contains(Range))
    Sum = formatFor(Range, Sum.Bits);
  Real Multiplier =
      constant(X.recipe(), OfTwo, formatFor(Interval::point(OfTwo), Sum.Bits));
  Real Coarse = multiply(Count, Multiplier, Sum, Rounding::Down,
                         Aim.KeepsSmall ? 0 : Tolerance / 6);
  // The two terms cancel by at most a factor of 3/2.
  double Relative = 1.5 * Mantissa.Error.Relative + 0x1p-50;
  Mantissa.Error.Relative = 0;
  Real Result = add(Coarse, Mantissa, Sum);
  Result.Error.Relative = Relative;
  Result.Error.Absolute +=
      OfTwo / std::numbers::ln2 *
      (Parts.Error + (X.Error.Absolute > 0
                          ? X.Error.Absolute / X.Range.leastMagnitude()
                          : 0));
  if (int Grid = snappedFraction(Result.absoluteError());
      Snaps && Grid < Sum.Fraction)
    Result = convert(Result, Format::fixed(Sum.Bits, Grid), Rounding::Nearest);
  if (!Aim.To.isScaled())
    return Result;
  return select(Parts.IsZero, constant(X.recipe(), -Infinity, Aim.To),
                convert(Result, Aim.To), Odds::Rare);
}

Real squareRoot(const Real &X, const Goal &Aim, bool Inverted) {
  Binade Parts = binadeOf(X);
  Real Mantissa = fixed(lshr(Parts.Bits, 2 - (Parts.Power & 1)), 29,
                        Interval::between(1, 4), {0x1p-29, 0});
  Word Half = ashr(Parts.Power, 1);
  Word Power = Inverted ? ~Half : Half;
  Allowance Allowed(Aim, 1, Power);
  Curve Root =
      Inverted ? Curve{"rsqrt", [](double M) { return 2 / std::sqrt(M); },
                       [](double Centre, double Radius) {
                         return 2 / std::sqrt(std::max(Centre - Radius, 0.0));
                       }}
               : Curve{"sqrt", ::sqrt, envelopeOf(MathFunction::Sqrt)};
  // Snapped, the root of a number from 1 to 4 cannot leave 1 to 2.
  Real Result = assume(followSnapped(Root, Mantissa, Allowed.Error),
                       Interval::between(1, 2));
  Result.Error.Relative = Parts.Error / 2;

  Interval Range = rangeOf(MathFunction::Sqrt, {&X.Range, 1}).withNaN(false);
  double Moved = X.Error.Absolute;
  if (!Inverted) {
    Result =
        scaleUp(Result, Power, Parts.IsZero, Range, Aim.To, Allowed.IsAbsolute);
    if (Moved > 0)
      Result.Error.Absolute += std::min(std::sqrt(Moved), Moved / Range.lo());
    return Result;
  }
  Result.Error.Relative += Moved > 0 ? Moved / X.Range.lo() : 0;
  return scaleUp(Result,
                 Aim.To.isScaled()
                     ? select(Parts.IsZero, Power.like(ScaledBias), Power)
                     : Power,
                 Parts.IsZero.like(0), (Interval::point(1) / Range).absolute(),
                 Aim.To, Allowed.IsAbsolute);
}

Real cubeRoot(const Real &X, const Goal &Aim) {
  Real Third = constant(X.recipe(), 1.0 / 3, Format::fixed(64, 60));
  Third.Error.Relative = 0x1p-53;
  return withSign(generalPower(absolute(X), Third, Aim), signOf(X.Bits));
}

Real hypotenuse(const Real &A, const Real &B, const Goal &Aim) {
  Format Squares = Format::scaled();
  if (A.Form.isFixed() && B.Form.isFixed() &&
      (!Aim.KeepsSmall || (A.Form == B.Form && A.Form.Bits == 32))) {
    Squares = formatFor(A.Range.squared() + B.Range.squared(), 64);
    Squares.Fraction = std::min(Squares.Fraction,
                                2 * std::max(A.Form.Fraction, B.Form.Fraction));
  }
  Real Sum = add(multiply(A, A, Squares), multiply(B, B, Squares), Squares);
  return squareRoot(clamp(Sum, Interval::between(0, Infinity)),
                    Aim.part(0.75, Aim.To));
}

std::optional<Real> power(const Real &X, const Real &Y, const Goal &Aim) {
  double Exponent = Y.Range.lo();
  bool MayBeWhole = std::ceil(Exponent) <= Y.Range.hi();
  if (Y.Range.isPoint() && MayBeWhole &&
      std::abs(Exponent) <= LargestWholeExponent) {
    auto Count = static_cast<unsigned>(std::abs(Exponent));
    if (Exponent >= 0)
      return wholePower(X, Count, Aim);
    return divide(whole(X, 1), wholePower(X, Count, Aim.scaledPart(1)), Aim.To);
  }
  // A truly negative base has a result wherever the exponent is whole.
  if (MayBeWhole && X.Range.lo() < -0x1p-16 * std::min(X.Range.hi(), 1.0))
    return std::nullopt;
  Real Base = clamp(X, Interval::between(0, Infinity));
  if (Y.Range.isPoint() && std::abs(Exponent) == 0.5)
    return squareRoot(Base, Aim, Exponent < 0);
  if (Base.Range.isPoint() && Base.Range.lo() > 0)
    return Base.Range.lo() == 1
               ? whole(X, 1)
               : exponential(Y, std::log2(Base.Range.lo()), Aim, true);
  if (!(Y.Range.magnitude() < 0x1p24))
    return std::nullopt;
  return generalPower(Base,
                      Y.Form.isFixed() || Y.Range.isPoint()
                          ? Y
                          : convert(Y, formatFor(Y.Range, 64)),
                      Aim);
}

} // namespace taffo::recipes
