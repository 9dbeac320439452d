// Functions written with exp, log and sqrt, for ranges that no curve covers.
// They compute with Scaled numbers, and leave to a curve the arguments near
// zero, where their formulas cancel.

#include "recipes/Elementary.h"

#include <cmath>
#include <numbers>

namespace taffo::recipes {
namespace {

using enum MathFunction;

/// Beyond it, erfc is below every normal double.
constexpr double LargestErfcArgument = 26.5;

Real plus(const Real &A, const Real &B) { return add(A, B, Format::scaled()); }
Real minus(const Real &A, const Real &B) {
  return subtract(A, B, Format::scaled());
}
Real product(const Real &A, const Real &B) {
  return multiply(A, B, Format::scaled());
}
Real over(const Real &A, const Real &B) {
  return divide(A, B, Format::scaled());
}

/// \p Far, except within a half of zero.
Real exceptNearZero(MathFunction Function, const Real &X, const Real &Far,
                    const Goal &Aim) {
  Interval Near = Interval::between(-0.5, 0.5);
  RealFunction At = unaryOf(Function);
  Real Large = withRelativeError(Far, std::min(At(0.5), -At(-0.5)));
  if (!X.Range.meet(Near).hasNumbers())
    return Large;
  return select(isWithin(X, Near),
                throughRatio(Function, assume(X, Near), Aim.scaledPart(0.5)),
                Large);
}

Real naturalPower(const Real &X, int Factor, const Goal &Aim) {
  return exponential(X, Factor * std::numbers::log2e, Aim.scaledPart(0.125),
                     false);
}

Real naturalLog(const Real &X, const Goal &Aim) {
  return logarithm(Log, X, {Format::scaled(), Aim.Relative / 8, 0, false});
}

Real logOfOneMore(const Real &X, const Goal &Aim) {
  Real Sum = clamp(plus(X, whole(X, 1)), Interval::between(0, Infinity));
  return exceptNearZero(Log1p, X, naturalLog(Sum, Aim), Aim);
}

Real complementaryError(const Real &X, const Goal &Aim) {
  Real Size = saturate(absolute(X), Interval::between(0, LargestErfcArgument));
  Size = Size.Form.isScaled() ? convert(Size, formatFor(Size.Range, 64)) : Size;
  auto Slow = [](double Z) { return std::erfc(Z) * std::exp(Z * Z); };
  // It is at most one in the right half of the plane.
  auto Growth = [](double Centre, double Radius) {
    return Centre >= Radius ? 1
                            : 1 + 2 * std::exp(std::pow(Radius - Centre, 2));
  };
  double Least = Slow(Size.Range.hi());
  Real Factor = withRelativeError(
      follow({"erfc", Slow, Growth, 0}, toWord(Size), Aim.Relative * Least / 2),
      Least);
  Real Square = multiply(Size, Size, formatFor(Size.Range.squared(), 64));
  Real Tail = product(naturalPower(Square, -1, Aim), Factor);
  Tail.Error.Absolute += std::erfc(LargestErfcArgument);
  return select(isNegative(X.Bits),
                withRelativeError(minus(whole(X, 2), Tail), 1), Tail);
}

/// An odd function of an argument that is not negative.
Real oddComposite(MathFunction Function, const Real &X, const Goal &Aim) {
  Real One = whole(X, 1);
  if (Function == Atanh)
    return timesPowerOfTwo(
        logOfOneMore(over(timesPowerOfTwo(X, 1), minus(One, X)), Aim), -1);
  Real Far;
  if (Function == Sinh) {
    Real Rising = naturalPower(X, 1, Aim);
    Far = timesPowerOfTwo(minus(Rising, over(One, Rising)), -1);
  } else if (Function == Tanh) {
    Real Falling = naturalPower(X, -2, Aim);
    Far = over(minus(One, Falling), plus(One, Falling));
  } else {
    Real Root = squareRoot(plus(product(X, X), One), Aim.scaledPart(0.125));
    Far = naturalLog(plus(X, Root), Aim);
  }
  return exceptNearZero(Function, X, Far, Aim);
}

} // namespace

std::optional<Real> composite(MathFunction Function, const Real &X,
                              const Goal &Aim) {
  Real One = whole(X, 1);
  switch (Function) {
  case Expm1:
    return exceptNearZero(Expm1, X, minus(naturalPower(X, 1, Aim), One), Aim);
  case Log1p:
    return logOfOneMore(X, Aim);
  case Cosh: {
    Real Rising = naturalPower(absolute(X), 1, Aim);
    return timesPowerOfTwo(plus(Rising, over(One, Rising)), -1);
  }
  case Acosh: {
    Real Excess = minus(X, One);
    Real Root =
        squareRoot(product(Excess, plus(X, One)), Aim.scaledPart(0.125));
    return logOfOneMore(plus(Excess, Root), Aim);
  }
  case Erfc:
    return complementaryError(X, Aim);
  case Sinh:
  case Tanh:
  case Asinh:
  case Atanh:
    return withSign(oddComposite(Function, absolute(X), Aim), signOf(X.Bits));
  default:
    return std::nullopt;
  }
}

} // namespace taffo::recipes
