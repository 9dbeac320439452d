// A function has up to two methods: a curve over the argument's own range,
// which serves any smooth function, and one that reduces the argument first.
// Both are built, and the cheaper one that is accurate enough is kept.

#include "recipes/Functions.h"

#include "recipes/Elementary.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace taffo::recipes {
namespace {

using enum MathFunction;

/// Words of 32 bits can do little better.
constexpr double FinestRelative = 0x1p-28;
constexpr double CoarsestRelative = 0x1p-8;
/// The coarsest at which a small result is still said to keep its bits.
constexpr double CoarsestForSmall = 0x1p-18;

/// Larger results may hide a pole between the samples of a curve.
constexpr double LargestCurve = 0x1p60;

template <MathFunction Function> double ratioOf(double X) {
  double Near = X == 0 ? 0x1p-300 : X;
  return unaryOf(Function)(Near) / Near;
}

enum class Symmetry : uint8_t { None, Odd, Even };

struct Smooth {
  MathFunction Function;
  Symmetry Mirror = Symmetry::None;
  /// For a function that is zero at zero: its ratio to its argument.
  RealFunction Ratio = nullptr;
  /// Where it must be exact.
  double Anchor = 0;
  /// Whether programs expect whole results elsewhere too.
  bool Snaps = false;
};

constexpr Smooth SmoothFunctions[] = {
    {Sqrt, Symmetry::None, nullptr, 0, true},
    {Cbrt, Symmetry::Odd, nullptr, 0, true},
    {Exp},
    {Exp2, Symmetry::None, nullptr, 0, true},
    {Exp10, Symmetry::None, nullptr, 0, true},
    {Expm1, Symmetry::None, ratioOf<Expm1>},
    {Log, Symmetry::None, nullptr, 1},
    {Log2, Symmetry::None, nullptr, 1, true},
    {Log10, Symmetry::None, nullptr, 1, true},
    {Log1p, Symmetry::None, ratioOf<Log1p>},
    {Sin, Symmetry::Odd, ratioOf<Sin>},
    {Cos, Symmetry::Even},
    {Tan, Symmetry::Odd, ratioOf<Tan>},
    {Asin, Symmetry::Odd, ratioOf<Asin>},
    {Acos, Symmetry::None, nullptr, 1},
    {Atan, Symmetry::Odd, ratioOf<Atan>},
    {Sinh, Symmetry::Odd, ratioOf<Sinh>},
    {Cosh, Symmetry::Even},
    {Tanh, Symmetry::Odd, ratioOf<Tanh>},
    {Asinh, Symmetry::Odd, ratioOf<Asinh>},
    {Acosh, Symmetry::None, nullptr, 1},
    {Atanh, Symmetry::Odd, ratioOf<Atanh>},
    {Erf, Symmetry::Odd, ratioOf<Erf>},
    {Erfc},
};

const Smooth *smoothEntryOf(MathFunction Function) {
  const Smooth *Entry =
      std::ranges::find(SmoothFunctions, Function, &Smooth::Function);
  return Entry == std::end(SmoothFunctions) ? nullptr : Entry;
}

Interval exactRangeOf(MathFunction Function, llvm::ArrayRef<Real> Arguments) {
  llvm::SmallVector<Interval, 2> Ranges;
  for (const Real &Argument : Arguments) {

    Interval Range = Argument.Range;
    if (Argument.Error.Absolute > 0 || Argument.Error.Relative > 0)
      Range = widened(Range, Argument.Error + ErrorBound{0, 0x1p-20});
    Ranges.push_back(Range);
  }
  Interval Result = rangeOf(Function, Ranges).withNaN(false);
  return Result.hasNumbers() ? Result : imageOf(Function);
}

/// The arguments beyond which \p At is within \p Tolerance of its limit.
Interval unsaturated(RealFunction At, double Tolerance) {
  auto End = [&](double Direction) {
    for (int Halves = 1; Halves <= 64; ++Halves)
      if (double X = Direction * Halves / 2;
          std::abs(At(X) - At(Direction * Infinity)) <= Tolerance)
        return X;
    return Direction * Infinity;
  };
  return Interval::between(End(-1), End(1));
}

/// The general method: a curve over the argument's range.
std::optional<Real> byCurve(const Smooth &Entry, const Real &X,
                            const Goal &Aim) {
  RealFunction At = unaryOf(Entry.Function);
  if (Aim.KeepsSmall && !Entry.Ratio)
    return std::nullopt;
  bool Folds = Entry.Mirror != Symmetry::None && X.Range.lo() < 0;
  Real Argument = Folds ? absolute(X) : X;
  double Flat = (Aim.KeepsSmall ? Aim.Relative : Aim.Absolute) / 8;
  Interval Steep = unsaturated(At, Flat);
  bool Saturates = !Steep.contains(Argument.Range);
  Argument = saturate(Argument, Steep);
  // Over more than a quarter wave, sine and cosine share their table instead.
  double Longest =
      Entry.Function == Sin || Entry.Function == Cos ? 1.6 : 0x1p200;
  if (!(Argument.Range.hi() - Argument.Range.lo() <= Longest) ||
      !(rangeOf(Entry.Function, {&Argument.Range, 1}).magnitude() <
        LargestCurve))
    return std::nullopt;

  Real Result;
  if (Aim.KeepsSmall) {
    Result = throughRatio(Entry.Function, Argument, Aim.part(0.875, Aim.To));
    Result.Error.Relative += Saturates ? 1.01 * Flat : 0;
  } else {
    double Tolerance = Aim.Absolute - (Saturates ? Flat : 0);
    Result = (Entry.Snaps ? followSnapped : follow)(
        {nameOf(Entry.Function), At, envelopeOf(Entry.Function), Entry.Anchor},
        toWord(Argument), Tolerance);
    Result.Error.Absolute += Saturates ? Flat : 0;
  }
  if (!Folds || Entry.Mirror == Symmetry::Even)
    return Result;
  // One clamp before the sign saves two after it.
  return withSign(
      clamp(Result, Interval::between(-Infinity, imageOf(Entry.Function).hi())),
      signOf(X.Bits));
}

std::optional<Real> byReduction(MathFunction Function,
                                llvm::ArrayRef<Real> Arguments,
                                const Goal &Aim) {
  const Real &X = Arguments.front();
  const Real &Y = Arguments.back();
  switch (Function) {
  case Sqrt:
    return squareRoot(X, Aim);
  case Cbrt:
    return cubeRoot(X, Aim);
  case Hypot:
    return hypotenuse(X, Y, Aim);
  case Pow:
    return power(X, Y, Aim);
  case Exp:
    return exponential(X, std::numbers::log2e, Aim, false);
  case Exp2:
    return exponential(X, 1, Aim, false);
  case Exp10:
    return exponential(X, std::log2(10.0), Aim, true);
  case Log:
  case Log2:
  case Log10:
    return logarithm(Function, X, Aim);
  case Sin:
  case Cos:
    return sine(X, Aim, Function == Cos);
  case Tan:
    return tangent(X, Aim);
  case Asin:
  case Acos:
    return arcSine(X, Aim, Function == Acos);
  case Atan:
    return arcTangent(X, whole(X, 1), Aim);
  case Atan2:
    return arcTangent(X, Y, Aim);
  case Floor:
  case Ceil:
  case Trunc:
  case Round:
  case Rint:
    return roundToWhole(Function, X, Aim.To);
  case Fmod:
    return remainder(X, Y);
  case Copysign:
    return withSign(convert(absolute(X), Aim.To), signOf(Y.Bits));
  default:
    return composite(Function, X, Aim);
  }
}

/// Brings a method's result into the function's image and into \p To.
Real finish(MathFunction Function, Real Result, Interval Exact, Format To) {
  ErrorBound Error = Result.Error + ErrorBound{0, 0x1p-20};
  Result = assume(Result, widened(Exact, {0, std::min(Error.Relative, 0.5)})
                              .widenedBy(Error.Absolute));
  Interval Allowed = imageOf(Function);
  if (To.isFixed() && Result.Form.isFixed() && To.span().contains(Exact))
    Allowed = Allowed.meet(To.span());
  return convert(clamp(Result, Allowed), To);
}

/// How many times too large the error of \p Result is, and at least one.
double missOf(const Real &Result, const Goal &Aim) {
  double Rounding = Aim.To.isFixed() ? Aim.To.step() : 0;
  double Miss = Result.Error.Absolute / (Aim.Absolute + Rounding);
  Miss += Result.Error.Relative / Aim.Relative;
  return std::isnan(Miss) ? Infinity : std::max(Miss, 1.0);
}

} // namespace

Real whole(const Real &Beside, int Value) {
  return constant(Beside.recipe(), Value, Format::fixed(32, 0));
}

Real toWord(const Real &X) {
  return X.Form.isFixed() && X.Form.Bits == 32 ? X
                                               : convert(X, formatFor(X.Range));
}

Real saturate(const Real &X, Interval Bounds) {
  if (X.Form.isScaled() || X.Form.Fraction >= 4 || Bounds.contains(X.Range))
    return clamp(X, Bounds);
  return clamp(
      convert(clamp(X, Bounds.widenedBy(X.Form.step())), Format::scaled()),
      Bounds);
}

Format formatWithin(Interval Range, double Step) {
  Format Word = formatFor(Range);
  return Word.step() <= Step ? Word : formatFor(Range, 64);
}

Real timesConstant(const Real &X, double Factor, double Tolerance) {
  Interval Range = X.Range * Interval::point(Factor);
  Format To = formatWithin(Range, Tolerance / 8);
  if (Factor == 1)
    return X.Form.isFixed() ? X : convert(X, To);
  Real Multiplier =
      constant(X.recipe(), Factor, formatFor(Interval::point(Factor)));
  if (Multiplier.Error.Absolute * X.Range.magnitude() > Tolerance * 0.75)
    Multiplier =
        constant(X.recipe(), Factor, formatFor(Interval::point(Factor), 64));
  Multiplier.Error.Relative = 0x1p-52;
  // A Scaled number takes a short factor as it is, and then moves once.
  Real Plain = X;
  if (X.Form.isScaled()
          ? To.Bits == 32 || Multiplier.Form.Bits == 64 || To.Fraction < 33
          : X.Form.Bits > To.Bits)
    Plain = convert(X, formatFor(X.Range, To.Bits));
  // The high word of the product, if that is fine enough, needs no shift.
  Format High = Format::fixed(
      To.Bits,
      To.Bits == 64 ? 32 : Plain.Form.Fraction + Multiplier.Form.Fraction - 32);
  if (High.Fraction < To.Fraction &&
      (High.step() <= Tolerance / 4 || Plain.Form.isScaled()))
    To = High;
  return multiply(Plain, Multiplier, To, Rounding::Down, Tolerance / 2);
}

Real withRelativeError(Real X, double Least) {
  if (X.Error.Absolute > 0)
    X.Error = {0, Least > 0 ? X.Error.Relative + X.Error.Absolute / Least
                            : Infinity};
  return X;
}

Real throughRatio(MathFunction Function, const Real &X, const Goal &Aim) {
  RealFunction Ratio = smoothEntryOf(Function)->Ratio;
  // Each of these ratios is least at an end of its range, or at zero.
  double Least = std::min({Ratio(X.Range.lo()), Ratio(X.Range.hi()),
                           X.Range.contains(0) ? Ratio(0) : Infinity});
  Real Factor =
      follow({nameOf(Function), Ratio, overArgument(envelopeOf(Function)), 0},
             toWord(X), Aim.Relative * Least * 0.75);
  return multiply(X, withRelativeError(Factor, Least), Aim.To);
}

std::optional<Real> evaluate(MathFunction Function,
                             llvm::ArrayRef<Real> Arguments, const Goal &Aim) {
  llvm::SmallVector<Real, 2> Inside(Arguments);
  Inside.front() = clamp(Inside.front(), domainOf(Function));
  // The most negative integer has no absolute value.
  for (Real &X : Inside)
    if (X.Form.isFixed() && X.Bits.lo() == llvm::minIntN(X.Form.Bits) &&
        X.Form.Bits == 32)
      X = convert(X, Format::fixed(64, X.Form.Fraction));
  Interval Exact = exactRangeOf(Function, Inside);
  std::optional<Real> Best;
  auto Consider = [&](const std::optional<Real> &Method) {
    if (!Method || !std::isfinite(missOf(*Method, Aim)))
      return;
    Real Result = finish(Function, *Method, Exact, Aim.To);
    auto Rank = [&](const Real &X) {
      return std::pair(std::ceil(2 * std::log2(missOf(X, Aim))), X.cost());
    };
    if (!Best || Rank(Result) < Rank(*Best))
      Best = Result;
  };
  Consider(byReduction(Function, Inside, Aim));
  if (const Smooth *Entry = smoothEntryOf(Function))
    Consider(byCurve(*Entry, Inside.front(), Aim));
  return Best;
}

std::optional<Real> call(MathFunction Function, llvm::ArrayRef<Real> Arguments,
                         Format To, Accuracy Wanted) {
  Interval Exact = exactRangeOf(Function, Arguments);
  if (To.isFixed() && Exact.meet(To.span()).hasNumbers())
    Exact = Exact.meet(To.span());
  double Size = Exact.magnitude();
  Goal Aim{To, std::max(Wanted.Absolute, To.isFixed() ? To.step() / 2 : 0), 0,
           Wanted.Relative};
  if (Aim.Absolute == 0)
    Aim.Absolute = std::clamp(Size, 0x1p-900, 1.0) * FinestRelative;
  Aim.Relative =
      std::clamp(Size > 0 ? Aim.Absolute / Size : 1, FinestRelative,
                 Aim.KeepsSmall ? CoarsestForSmall : CoarsestRelative);
  // An absolute error says little about results of any size. Match a float.
  if (To.isScaled() && Aim.Absolute < Size * 0x1p-34)
    Aim.Relative = 0x1p-24;
  // Where no result is small, a tighter absolute error does as well.
  if (double Least = Exact.leastMagnitude();
      Aim.KeepsSmall && Least * 8 > Size) {
    Aim.Absolute = std::min(Aim.Absolute, Aim.Relative * Least);
    Aim.KeepsSmall = false;
  }
  return evaluate(Function, Arguments, Aim);
}

} // namespace taffo::recipes
