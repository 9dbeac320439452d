// Rounding to whole numbers, and remainders. All are exact.

#include "recipes/Elementary.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace taffo::recipes {
namespace {

/// Below this, a quotient's error is less than one.
constexpr double LargestQuotient = 0x1p27;

Word roundFixed(MathFunction Function, const Real &X) {
  int Fraction = X.Form.Fraction;
  int Width = static_cast<int>(X.Form.Bits);
  Word Rest = shl(X.Bits, std::max(Width - Fraction, 0));
  switch (Function) {
  case MathFunction::Floor:
    return ashr(X.Bits, Fraction);
  case MathFunction::Ceil:
    return ashr(X.Bits, Fraction) + resizeUnsigned(~isZero(Rest), Width);
  case MathFunction::Trunc:
    return toInteger(X, Width);
  case MathFunction::Round:
    return withSign(lshr(lshr(magnitudeOf(X.Bits), Fraction - 1) + 1, 1),
                    signOf(X.Bits));
  default:
    // A tie goes up, and back down if that made it odd.
    return rescale(X.Bits, -Fraction, Width, Rounding::Nearest) &
           ~resizeUnsigned(equal(Rest, Rest.like(llvm::minIntN(Width))), Width);
  }
}

/// The fraction bits that hold every value of \p X, if there is such a number.
std::optional<int> exactFractionOf(const Real &X) {
  if (X.Form.isFixed())
    return X.Form.Fraction -
           (X.Bits.isConstant() ? std::countr_zero(X.Bits.unsignedLo()) : 0);
  double Least = X.Range.leastMagnitude();
  if (Least == 0)
    return std::nullopt;
  return ScaledBits - std::ilogb(Least);
}

} // namespace

Real roundToWhole(MathFunction Function, const Real &X, Format To) {
  if (X.Form.isFixed())
    return X.Form.Fraction <= 0 ? X
                                : fixed(roundFixed(Function, X), 0,
                                        rangeOf(Function, {&X.Range, 1}));
  // Larger numbers are whole. Of smaller ones only the tiny lose bits in fixed
  // point, and of those only the sign matters.
  double Limit = std::ldexp(1.0, ScaledBits);
  Interval Fractional = Interval::between(-Limit, Limit);
  Real Plain = convert(assume(X, Fractional), Format::fixed(64, 32));
  Word Least = resize(atMost(atLeast(X.Bits, -1), 1), 64);
  Plain = fixed(select(isZero(Plain.Bits), Least, Plain.Bits), 32,
                Plain.Range.widenedBy(Plain.Form.step()));
  Real Rounded = roundToWhole(Function, Plain, To);
  Rounded = convert(convert(Rounded, Format::fixed(32, 0)), To);
  Rounded.Error.Relative = 0;
  if (Fractional.contains(X.Range))
    return Rounded;
  Real Large = convert(X, To);
  Large.Error = Rounded.Error;
  return select(isWithin(X, Fractional), Rounded, Large);
}

std::optional<Real> remainder(const Real &A, const Real &B) {
  std::optional<int> Needed = exactFractionOf(B);
  if (!Needed || !A.Range.isFinite() || !B.Range.isFinite())
    return std::nullopt;
  double Least = std::max(B.Range.leastMagnitude(), std::ldexp(1.0, -*Needed));
  // The sum of two divisors must fit; the dividend may wrap.
  Interval Span = B.Range * Interval::point(2);
  int Finest =
      formatFor(A.Form.isFixed() ? Span : Span.join(A.Range), 64).Fraction;
  int Fraction = A.Form.isFixed()
                     ? std::min(Finest, std::max(*Needed, A.Form.Fraction))
                     : Finest;
  if (A.Range.magnitude() > Least * LargestQuotient || Fraction < *Needed)
    return std::nullopt;
  Format Form =
      Format::fixed(Fraction <= formatFor(Span).Fraction ? 32 : 64, Fraction);

  Real Dividend = absolute(A);
  Real Divisor = assume(absolute(B), Interval::between(Least, Infinity));
  Word Count = divide(Dividend, Divisor, Format::fixed(32, 0)).Bits;
  // Bits below all of the divisor's cannot change the count.
  if (A.Form.isScaled() || A.Form.Fraction > Fraction)
    Dividend = convert(Dividend, Format::fixed(64, Fraction));
  Word Size = convert(Divisor, Form).Bits;
  Word Rest =
      rescale(Dividend.Bits, Fraction - Dividend.Form.Fraction, Form.Bits) -
      resize(Count, Form.Bits) * Size;
  Rest = select(isNegative(Rest), Rest + Size,
                select(less(Rest, Size), Rest, Rest - Size));
  Interval Range =
      Interval::between(0, std::min(A.Range.magnitude(), B.Range.magnitude()));
  return withSign(fixed(Rest, Fraction, Range, Dividend.Error), signOf(A.Bits));
}

} // namespace taffo::recipes
