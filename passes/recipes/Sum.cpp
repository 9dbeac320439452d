// Sums and comparisons.

#include "recipes/Real.h"

#include <algorithm>
#include <cmath>

namespace taffo::recipes {
namespace {

bool fits(Interval Range, Format Form) {
  return Form.span().contains(Range.widenedBy(Form.step()));
}

bool haveOneSign(Interval A, Interval B) {
  return (A.lo() >= 0 && B.lo() >= 0) || (A.hi() <= 0 && B.hi() <= 0);
}

/// What the errors of two terms do to their sum.
ErrorBound inherited(const Real &A, const Real &B, bool MayCancel) {
  if (MayCancel && A.Range.magnitude() < B.Range.magnitude())
    return inherited(B, A, true);
  // The larger term is at most the sum plus the smaller one.
  if (MayCancel)
    return {A.Error.Absolute + B.absoluteError() +
                times(A.Error.Relative, B.Range.magnitude()),
            A.Error.Relative};
  return {A.Error.Absolute + B.Error.Absolute,
          std::max(A.Error.Relative, B.Error.Relative)};
}

/// A sum or a difference, whose terms are added as they stand.
struct Terms {
  Real A;
  Real B;
  bool Subtracts;

  Interval second() const { return Subtracts ? -B.Range : B.Range; }
  Interval range() const { return (A.Range + second()).withNaN(false); }
  bool mayCancel() const { return !haveOneSign(A.Range, second()); }
  ErrorBound error() const { return inherited(A, B, mayCancel()); }
};

/// Moves each term to \p To. They may wrap, as the sum wraps back.
Real addAligned(const Terms &Sum, Format To, Rounding Mode) {
  int LeftA = To.Fraction - Sum.A.Form.Fraction;
  int LeftB = To.Fraction - Sum.B.Form.Fraction;
  // The biases of two floors cancel in a difference, and so do those of a floor
  // and a ceiling in a sum.
  bool Balances = LeftA == LeftB && (Sum.Subtracts || LeftA == -1);
  ErrorBound Rounded;
  auto Align = [&](const Real &X, int Left, Rounding How) {
    if (Left >= 0)
      return rescale(X.Bits, Left, To.Bits);
    Real Plain = X;
    Plain.Error = {};
    Real Moved = convert(Plain, Format::fixed(X.Form.Bits, To.Fraction), How);
    Rounded = Rounded + Moved.Error;
    return resize(Balances ? rescale(X.Bits, Left, X.Form.Bits, How)
                           : Moved.Bits,
                  To.Bits);
  };
  Word A = Align(Sum.A, LeftA, Balances ? Rounding::Down : Mode);
  Word B =
      Align(Sum.B, LeftB, Balances && Sum.Subtracts ? Rounding::Down : Mode);
  Interval Range = Sum.mayCancel() ? Sum.range().widenedBy(Rounded.Absolute)
                                   : widened(Sum.range(), Rounded);
  return fixed(Sum.Subtracts ? A - B : A + B, To.Fraction, Range,
               Sum.error() + Rounded);
}

Real addFixed(const Terms &Sum, Format To, Rounding Mode) {
  int FractionA = Sum.A.Form.Fraction;
  int FractionB = Sum.B.Form.Fraction;
  int Finest = std::max(FractionA, FractionB);
  if (To.isScaled()) {
    Format Exact = Format::fixed(32, Finest);
    if (!fits(Sum.range(), Exact))
      Exact = Format::fixed(
          64, std::min(Finest, formatFor(Sum.range(), 64).Fraction));
    return convert(addAligned(Sum, Exact, Mode), To, Mode);
  }
  // If both terms would be rounded, round their sum if it fits a word.
  Format Common = Format::fixed(std::max(Sum.A.Form.Bits, Sum.B.Form.Bits),
                                std::min(FractionA, FractionB));
  if (Common.Fraction > To.Fraction && fits(Sum.range(), Common))
    return convert(addAligned(Sum, Common, Mode), To, Mode);
  return addAligned(Sum, To, Mode);
}

Real addScaled(const Terms &Sum, Format To, Rounding Mode) {
  const Real &A = Sum.A;
  Real B = Sum.Subtracts ? negate(Sum.B) : Sum.B;
  // With a guard bit, terms that are close enough to cancel lose nothing.
  auto Aligned = [](const Real &Larger, const Real &Smaller) {
    Word Gap = assume(Larger.Exponent - Smaller.Exponent, 0, MaxScaledExponent);
    return shl(Larger.Bits, 1) + ashr(shl(Smaller.Bits, 1), atMost(Gap, 31));
  };
  Word Swap = less(A.Exponent, B.Exponent);
  auto Words = A.recipe().branch(Swap, Odds::Even, {Aligned(B, A), B.Exponent},
                                 {Aligned(A, B), A.Exponent});
  Word Total = Words[0];
  Word Exponent = Words[1];
  Interval Range = Sum.range();
  if (Range.lo() >= 0 || Range.hi() <= 0)
    Total = assume(Total, Range.lo() >= 0 ? 0 : -INT32_MAX,
                   Range.hi() <= 0 ? 0 : INT32_MAX);
  Word Magnitude = magnitudeOf(Total);
  if (!Sum.mayCancel())
    Magnitude = assume(Magnitude, int64_t{1} << ScaledBits, INT32_MAX);
  ErrorBound Cut{0, std::ldexp(1.0, (Sum.mayCancel() ? 1 : 0) - ScaledBits)};
  return assemble({Range.contains(0) ? isZero(Total) : Swap.like(0),
                   signOf(Total), Magnitude, Exponent - (ScaledBias + 1)},
                  widened(Range, Cut), Sum.error() + Cut, To, Mode);
}

Real addTerms(Terms Sum, Format To, Rounding Mode) {
  if (Sum.B.Bits.is(0) && Sum.B.Error.Absolute == 0)
    return convert(Sum.A, To, Mode);
  // A Scaled term joins a fixed sum if a word holds it at that precision.
  for (Real *Term : {&Sum.A, &Sum.B})
    for (unsigned Bits : {To.Bits, 64U})
      if (To.isFixed() && Term->Form.isScaled() &&
          fits(Term->Range, Format::fixed(Bits, To.Fraction)))
        *Term = convert(*Term, Format::fixed(Bits, To.Fraction), Mode);
  if (Sum.A.Form.isFixed() && Sum.B.Form.isFixed())
    return addFixed(Sum, To, Mode);
  for (Real *Term : {&Sum.A, &Sum.B})
    *Term = convert(*Term, Format::scaled(),
                    Term->Bits.isConstant() ? Rounding::Nearest : Mode);
  return addScaled(Sum, To, Mode);
}

/// A number in steps of a coarser format.
struct Quantized {
  Word Floor;
  Word IsInexact;

  Word ceiling() const {
    return Floor + resizeUnsigned(IsInexact, Floor.width());
  }
};

Quantized quantize(Word X, int Right) {
  int Kept = std::max(static_cast<int>(X.width()) - Right, 0);
  return {ashr(X, Right), ~isZero(shl(X, Kept))};
}

/// Two fixed-point numbers in one width, at one fraction. At most one of them
/// is inexact.
std::pair<Quantized, Quantized> align(const Real &A, const Real &B) {
  int Gap = B.Form.Fraction - A.Form.Fraction;
  if (Gap < 0) {
    auto [Second, First] = align(B, A);
    return {First, Second};
  }
  Quantized Coarse{A.Bits, A.recipe().constant(1, 0)};
  Quantized Fine{B.Bits, Coarse.IsInexact};
  unsigned Width =
      std::max(A.Bits.signedBits(), B.Bits.signedBits()) > 32 ? 64 : 32;
  if (A.Bits.is(0) ||
      (!B.Bits.isConstant() && A.Bits.signedBits() + Gap <= Width))
    Coarse.Floor = shl(resize(A.Bits, Width), Gap);
  else
    Fine = quantize(B.Bits, Gap);
  // The ceiling needs room too.
  Width = std::max(Coarse.Floor.signedBits(), Fine.Floor.signedBits()) > 32 ||
                  (Fine.Floor.hi() == INT32_MAX && !Fine.IsInexact.is(0))
              ? 64
              : 32;
  Coarse.Floor = resize(Coarse.Floor, Width);
  Fine.Floor = resize(Fine.Floor, Width);
  return {Coarse, Fine};
}

/// An integer that orders numbers as Scaled ones do, with a last bit for what
/// a fixed-point number has below a mantissa.
Word orderOf(const Real &X) {
  Real Near = convert(X, Format::scaled());
  Word Sign = signOf(Near.Bits);
  Word Low = shl(Near.Bits, 1);
  if (X.Form.isFixed()) {
    Word Rest = shl(normalize(takeApart(X)).Magnitude, ScaledBits);
    Word IsInexact = ~isZero(Rest) & ~isZero(X.Bits);
    Low = Low + withSign(resizeUnsigned(IsInexact, 32), Sign);
  }
  return joinHalves(withSign(Near.Exponent, Sign), Low);
}

/// Whether the mantissas, or the integers, compare as the numbers do.
bool bitsSuffice(const Real &A, const Real &B) {
  return A.Bits.is(0) || B.Bits.is(0);
}

Real exactly(Recipe &Code, double X) {
  Format Form = Format::scaled();
  if (std::isfinite(X))
    Form = Format::fixed(64, X == 0 ? 0 : 52 - std::ilogb(X));
  return constant(Code, X, Form);
}

} // namespace

Real add(const Real &A, const Real &B, Format To, Rounding Mode) {
  return A.Bits.is(0) ? addTerms({B, A, false}, To, Mode)
                      : addTerms({A, B, false}, To, Mode);
}

Real subtract(const Real &A, const Real &B, Format To, Rounding Mode) {
  return addTerms({A, B, true}, To, Mode);
}

Word less(const Real &A, const Real &B) {
  if (bitsSuffice(A, B))
    return A.Bits.is(0) ? less(B.Bits.like(0), B.Bits) : isNegative(A.Bits);
  if (A.Form.isScaled() || B.Form.isScaled())
    return less(orderOf(A), orderOf(B));
  auto [First, Second] = align(A, B);
  return less(First.Floor, Second.ceiling());
}

Word equal(const Real &A, const Real &B) {
  if (bitsSuffice(A, B))
    return isZero(A.Bits) & isZero(B.Bits);
  if (A.Form.isScaled() || B.Form.isScaled())
    return equal(orderOf(A), orderOf(B));
  auto [First, Second] = align(A, B);
  return equal(First.Floor, Second.Floor) & ~First.IsInexact &
         ~Second.IsInexact;
}

Word less(const Real &A, double B) { return less(A, exactly(A.recipe(), B)); }
Word less(double A, const Real &B) { return less(exactly(B.recipe(), A), B); }

Word isWithin(const Real &X, Interval Bounds) {
  Word Never = X.recipe().constant(1, 0);
  if (!Bounds.hasNumbers())
    return Never;
  if (X.Form.isScaled()) {
    if (Bounds.lo() == -Bounds.hi() && Bounds.isFinite())
      return ~less(Bounds.hi(), absolute(X));
    return ~((std::isinf(Bounds.lo()) ? Never : less(X, Bounds.lo())) |
             (std::isinf(Bounds.hi()) ? Never : less(Bounds.hi(), X)));
  }
  double Lo = std::ceil(std::ldexp(Bounds.lo(), X.Form.Fraction));
  double Hi = std::floor(std::ldexp(Bounds.hi(), X.Form.Fraction));
  double Limit = std::ldexp(1.0, static_cast<int>(X.Form.Bits) - 1);
  if (Lo > Hi || Lo >= Limit || Hi < -Limit)
    return Never;
  Format Whole = Format::fixed(X.Form.Bits, 0);
  Word First = constant(X.recipe(), Lo, Whole).Bits;
  Word Last = constant(X.recipe(), Hi, Whole).Bits;
  return ~below(Last - First, X.Bits - First);
}

} // namespace taffo::recipes
