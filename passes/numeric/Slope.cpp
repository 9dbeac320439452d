// By the mean value theorem, the range of the derivative holds every chord.

#include "numeric/Slope.h"

#include <cmath>
#include <numbers>

namespace taffo {
namespace {

using enum MathFunction;

/// Holds the number that \p X is the nearest double to.
Interval about(double X) { return Interval::point(X).widenedBy(X * 0x1p-52); }

Interval apply(MathFunction Function, Interval X) {
  return rangeOf(Function, {&X, 1}).withNaN(false);
}

Interval derivativeOf(MathFunction Function, Interval X) {
  Interval One = Interval::point(1), Square = X.squared();
  Interval Ln2 = about(std::numbers::ln2), Ln10 = about(std::numbers::ln10);
  switch (Function) {
  case Sqrt:
    return Interval::point(0.5) / apply(Sqrt, X);
  case Cbrt:
    return One / (Interval::point(3) * apply(Cbrt, X).squared());
  case Exp:
  case Expm1:
    return apply(Exp, X);
  case Exp2:
  case Exp10:
    return apply(Function, X) * (Function == Exp2 ? Ln2 : Ln10);
  case Log:
    return One / X;
  case Log2:
  case Log10:
    return One / (X * (Function == Log2 ? Ln2 : Ln10));
  case Log1p:
    return One / (One + X);
  case Sin:
    return apply(Cos, X);
  case Cos:
    return -apply(Sin, X);
  case Tan:
    return One / apply(Cos, X).squared();
  case Asin:
  case Acos:
    return (Function == Asin ? One : -One) / apply(Sqrt, One - Square);
  case Atan:
    return One / (One + Square);
  case Sinh:
  case Cosh:
    return apply(Function == Sinh ? Cosh : Sinh, X);
  case Tanh:
    return One / apply(Cosh, X).squared();
  case Asinh:
  case Acosh:
    return One / apply(Sqrt, Function == Asinh ? Square + One : Square - One);
  case Atanh:
    return One / (One - Square);
  case Erf:
  case Erfc:
    return apply(Exp, -Square) * about(std::numbers::inv_sqrtpi) *
           Interval::point(Function == Erf ? 2 : -2);
  default:
    return apply(Function, X).isPoint() ? Interval::point(0)
                                        : Interval::unbounded();
  }
}

Interval partialOf(MathFunction Function, Interval A, Interval B,
                   unsigned Index) {
  auto Call = [](MathFunction Of, Interval X, Interval Y) {
    Interval Arguments[] = {X, Y};
    return rangeOf(Of, Arguments);
  };
  Interval Unit = Interval::between(-1, 1);
  switch (Function) {
  case Hypot:
    return ((Index == 0 ? A : B) / Call(Hypot, A, B)).meet(Unit);
  case Pow:
    if (Index == 0)
      return B * Call(Pow, A, B - Interval::point(1));
    return A.lo() > 0 ? Call(Pow, A, B) * apply(Log, A) : Interval::unbounded();
  case Atan2: {
    if (A.contains(0) && B.lo() <= 0)
      return Interval::unbounded();
    Interval Radius = Call(Hypot, A, B);
    return ((Index == 0 ? B : -A) / Radius.squared()).meet(Unit / Radius);
  }
  case Fmod:
    return A.magnitude() < B.leastMagnitude() ? Interval::point(Index == 0)
                                              : Interval::unbounded();
  default:
    if (Index == 0)
      return Unit;
    return B.contains(0) ? Interval::unbounded() : Interval::point(0);
  }
}

} // namespace

Interval slopesOf(MathFunction Function, std::span<const Interval> Arguments,
                  unsigned Index) {
  Interval Slopes =
      Arguments.size() == 1
          ? derivativeOf(Function, Arguments[0].meet(domainOf(Function)))
          : partialOf(Function, Arguments[0], Arguments[1], Index);
  return Slopes.isFinite() && Slopes.hasNumbers() ? Slopes
                                                  : Interval::unbounded();
}

double changeAtTangent(MathFunction Function,
                       std::span<const Interval> Arguments, double Change) {
  constexpr double Safety = 1 + 0x1p-40;
  switch (Function) {
  case Sqrt:
    return Safety * std::sqrt(Change);
  case Cbrt:
    return Safety * std::cbrt(4 * Change);
  case Asin:
  case Acos:
    return Safety * std::numbers::pi * std::sqrt(Change / 2);
  case Acosh:
    return Safety * std::sqrt(2 * Change);
  case Pow:
    if (Arguments[0].lo() < 0 || Arguments[1].lo() <= 0 ||
        Arguments[1].hi() > 1)
      return Infinity;
    return Safety *
           std::pow(Change, Change < 1 ? Arguments[1].lo() : Arguments[1].hi());
  default:
    return Infinity;
  }
}

} // namespace taffo
