// Division, as a product with a 32-bit reciprocal that is rounded up exactly.
// The product is then never below the true quotient and less than one unit
// above it, so its floor is exact whenever the quotient is whole: 6 / 3 is 2.

#include "recipes/Curve.h"

#include <bit>
#include <cmath>

namespace taffo::recipes {
namespace {

/// 1 / B is Bits * 2^Exponent, with a sign.
struct Reciprocal {
  Word Sign;
  /// Has its top bit set.
  Word Bits;
  Word Exponent;
  /// The relative error, if the divisor was cut to fit a word or Bits is rough.
  double Cut;
  /// Whether Bits is only an estimate, which may be a little below its top bit.
  bool IsRough;
};

/// From here down, the exact reciprocal is as cheap as a rough one.
constexpr double FinestRoughShare = 0x1p-24;

Curve reciprocalCurve() {
  return {"reciprocal", [](double X) { return 1 / (1 + X); },
          [](double Centre, double Radius) {
            return 1 / std::max(1 + Centre - Radius, 0.0);
          }};
}

/// The argument of that curve for 2^30 / D.
Real excessOf(Word D) { return fixed((D - 1) & ((1 << 30) - 1), 30); }

/// The ceiling of 2^62 / D, for D above 2^30 and at most 2^31.
Word invert(Word D) {
  if (D.isConstant())
    return D.like(
        static_cast<int64_t>(((uint64_t{1} << 62) - 1) / D.unsignedLo() + 1));
  // A 16-bit estimate, off by under 0.65, whose residual therefore fits a word.
  Real Estimate =
      followRounded(reciprocalCurve(), excessOf(D), 0.14 * 0x1p-16, 16);
  Word Seed = assume(Estimate.Bits, 1 << 15, 1 << 16);
  // One Newton step falls short by under 1.85, so after adding one it is either
  // right or one too small.
  Word Residual = ~(D * Seed);
  Word Step = D.recipe().hasWideMultiply()
                  ? highProduct({Residual}, {shl(Seed, 2)})
                  : ashr(ashr(Residual, 16) * Seed +
                             lshr((Residual & 0xffff) * Seed, 16),
                         14);
  Word Near = shl(Seed, 16) + Step + 1;
  return assume(Near + lshr(D * Near, 31), INT32_MIN, -1);
}

Reciprocal reciprocalOf(const Real &B, Format To, double Share) {
  Floating Parts = takeApart(B);
  Word Size = Parts.Magnitude;
  Word Exponent = Parts.Exponent;
  double Cut = 0;
  if (Size.unsignedHi() > uint64_t{1} << 31) {
    Floating Short = shorten(Parts);
    Size = lshr(Short.Magnitude, 1);
    Exponent = Short.Exponent + 1;
    Cut = 0x1p-30;
  } else if (B.Form.isFixed()) {
    Size = resize(Size, 32);
    if (!Parts.IsZero.is(0))
      Size =
          assume(Size | resizeUnsigned(Parts.IsZero, 32), 1,
                 std::max<int64_t>(static_cast<int64_t>(Size.unsignedHi()), 1));
  }
  // Counting on 2 * Size - 1 takes a power of two to 2^31, not to 2^30.
  Word Shift = normalize(shl(Size, 1) - 1).Shift;
  Word D = assume(shl(Size, Shift), (1 << 30) + 1, int64_t{1} << 31);
  Word Bits = invert(D);
  bool IsRough = false;
  if (Share >= FinestRoughShare && !D.isConstant()) {
    Curve Shape = reciprocalCurve();
    // Exact at zero and falling from there, it never exceeds one.
    Shape.Anchor = 0;
    Real Estimate = follow(Shape, excessOf(D), std::min(Share, 0x1p-12) * 0.45);
    Word Rough =
        assume(rescale(Estimate.Bits, 32 - Estimate.Form.Fraction, 32) - 1,
               3 << 29, UINT32_MAX);
    double Error = 2 * Estimate.Error.Absolute + 0x1p-29;
    IsRough = Error <= Share &&
              D.recipe().cyclesFor(Rough) < D.recipe().cyclesFor(Bits);
    Bits = IsRough ? Rough : Bits;
    Cut += IsRough ? Error : 0;
  }
  Exponent = Shift - 62 - Exponent;
  if (To.isScaled())
    Exponent = select(Parts.IsZero, Exponent.like(ScaledBias), Exponent);
  return {Parts.Sign, Bits, Exponent, Cut, IsRough};
}

Word timesReciprocal(Word Size, const Reciprocal &Inverse) {
  return (Inverse.IsRough ? roughHighProduct
                          : highProduct)({Size, false}, {Inverse.Bits, false});
}

/// In units of that product.
double errorOfProduct(const Reciprocal &Inverse) {
  return Inverse.IsRough ? roughProductError(Inverse.Bits.recipe()) : 1;
}

/// Both operands as they stand, and what is known of their quotient.
struct Quotient {
  const Real &A;
  const Real &B;
  Interval Range;
  ErrorBound Error;
  Rounding Mode;
};

/// With bits to spare, rounding to nearest is exact too, and needs no signs.
std::optional<Real> divideByConstant(const Quotient &Q, Format To,
                                     double Share) {
  Recipe &Code = Q.A.recipe();
  double Inverse = 1 / Q.B.Range.lo();
  if (!std::isnormal(Inverse))
    return std::nullopt;
  Real Factor =
      constant(Code, Inverse,
               formatFor(Interval::point(Inverse), To.Bits == 64 ? 64 : 32));
  Factor.Error = {};
  Real Plain = Q.A;
  Plain.Error = {};
  std::optional<Real> Result;
  int Spare = formatFor(Q.Range).Fraction - To.Fraction;
  if (std::has_single_bit(magnitudeOf(Q.B.Bits).unsignedLo())) {
    Result = multiply(Plain, Factor, To, Q.Mode);
  } else if (Share >= FinestRoughShare) {
    Result = multiply(Plain, Factor, To);
    Result->Error.Relative += 0x1.01p-31;
  } else if (To.isFixed() && Q.A.Form.isFixed() && To.Bits == 64) {
    Result = multiply(Plain, Factor, To, Rounding::Nearest);
    Result->Error.Relative += 0x1p-52;
  } else if (To.isFixed() && Q.A.Form.isFixed() && Spare >= 3 &&
             Q.A.Form.Bits == 32 && Code.hasWideMultiply()) {
    Result = multiply(Plain, Factor, To, Rounding::Nearest);
    Result->Error.Relative += 0x1.01p-31;
  }
  if (Result)
    Result->Error = Result->Error + Q.Error;
  return Result;
}

/// A divisor that spans few octaves has a curve of its own, and then neither
/// operand is shifted by a variable amount.
std::optional<Real> divideByCurve(const Quotient &Q, Format To, double Share) {
  constexpr double WidestSpan = 32;
  Real Size = absolute(Q.B);
  Size.Error = {};
  double Least = Size.Range.lo(), Most = Size.Range.hi();
  if (Share < FinestRoughShare || Q.B.Form.Bits != 32 || !Q.B.Form.isFixed() ||
      Q.B.Range.isPoint() || !(Least * WidestSpan >= Most) ||
      Least < 0x1p8 * Size.Form.step() || Q.B.Bits.lo() == INT32_MIN)
    return std::nullopt;
  // Divisors of about one range share a table.
  double Grid = std::ldexp(0x1p-4, std::ilogb(Least));
  Size.Range = Interval::between(std::floor(Least / Grid) * Grid,
                                 std::ceil(Most / Grid) * Grid)
                   .meet(Size.Form.span());
  Real Inverse = follow({"reciprocal", [](double X) { return 1 / X; },
                         [](double Centre, double Radius) {
                           return 1 / std::max(Centre - Radius, 0.0);
                         }},
                        Size, std::min(Share, 0x1p-12) / Size.Range.hi());
  double Error = Inverse.Error.Absolute * Most;
  if (!(Error <= Share))
    return std::nullopt;
  Inverse.Error = {0, Error};
  Inverse = assume(Inverse,
                   widened(Interval::point(1) / Interval::between(Least, Most),
                           Inverse.Error));
  Q.A.recipe().endStage();
  Real Plain = Q.A;
  Plain.Error = {};
  Real Result =
      multiply(Plain, Q.B.Range.lo() < 0 ? negate(Inverse) : Inverse, To);
  if (Result.Error.Absolute >
      (roughProductError(Q.A.recipe()) + 0.5) * To.step())
    return std::nullopt;
  Result.Error = Result.Error + Q.Error;
  return Result;
}

/// The dividend moves by an amount that depends on the divisor alone. It ends
/// at most twice the quotient, so it needs no normalizing.
Real divideWord(const Quotient &Q, const Reciprocal &Inverse, Format To) {
  Word Left = Inverse.Exponent + (32 + To.Fraction - Q.A.Form.Fraction);
  Word Raise = atLeast(Left, 0);
  Word Lower = atMost(
      Left.lo() >= 0 ? Left.like(0) : assume(Raise - Left, 0, -Left.lo()), 31);
  Raise = atMost(Raise, 31);
  Word IsLost = less(Left, Left.like(-31));
  Q.A.recipe().endStage();
  if (Q.Mode == Rounding::Nearest) {
    Floating A = takeApart(Q.A);
    Word Product = wideProduct({shl(resize(A.Magnitude, 32), Raise), false},
                               {Inverse.Bits, false});
    Word Halves = lshr(resize(lshr(Product, 31), 32), Lower);
    Word Size = select(IsLost, Halves.like(0), lshr(Halves + 1, 1));
    ErrorBound Rounded{To.step() / 2, Inverse.Cut + 0x1.01p-31};
    return fixed(withSign(Size, A.Sign ^ Inverse.Sign), To.Fraction,
                 widened(Q.Range, Rounded), Q.Error + Rounded);
  }
  ErrorBound Rounded{errorOfProduct(Inverse) * To.step(), Inverse.Cut};
  Interval Range = widened(Q.Range, Rounded);
  Word Signed = resize(Q.A.Bits, 32);
  if (Inverse.Bits.isConstant() && !Inverse.Bits.is(INT32_MIN) &&
      Left.isConstant() && Signed.signedBits() + Raise.lo() <= 32) {
    // This reciprocal is too large, so a negative product is never whole.
    Word Floor =
        ashr(highProduct({shl(Signed, Raise)}, {Inverse.Bits, false}), Lower);
    return fixed(withSign(Floor + lshr(Signed, 31), Inverse.Sign), To.Fraction,
                 Range, Q.Error + Rounded);
  }
  Floating A = takeApart(Q.A);
  Word Size = lshr(
      timesReciprocal(shl(resize(A.Magnitude, 32), Raise), Inverse), Lower);
  return fixed(withSign(Size, A.Sign ^ Inverse.Sign), To.Fraction, Range,
               Q.Error + Rounded);
}

Real divideFloating(const Quotient &Q, const Reciprocal &Inverse, Format To) {
  Q.A.recipe().endStage();
  Floating A = shorten(takeApart(Q.A));
  Word Size = A.Magnitude.is(INT32_MIN) ? lshr(Inverse.Bits, 1)
                                        : timesReciprocal(A.Magnitude, Inverse);
  ErrorBound Cut{0, errorOfProduct(Inverse) * 0x1.01p-30 + Inverse.Cut +
                        (Q.A.Bits.signedBits() > 32 ? 0x1p-31 : 0)};
  return assemble({A.IsZero, A.Sign ^ Inverse.Sign,
                   assume(Size, 1 << (Inverse.IsRough ? 29 : 30), UINT32_MAX),
                   A.Exponent + Inverse.Exponent + 32},
                  widened(Q.Range, Cut), Q.Error + Cut, To, Q.Mode);
}

} // namespace

Real divide(const Real &A, const Real &B, Format To, double Share,
            Rounding Mode) {
  // What a mantissa drops is too little to drift.
  Mode = To.isFixed() ? Mode : Rounding::Down;
  Share = Mode == Rounding::Down ? Share : 0;
  double Least = B.Range.leastMagnitude();
  auto Over = [&](double Error) { return Error == 0 ? 0 : Error / Least; };
  Quotient Q{
      A, B, (A.Range / B.Range).withNaN(false),
      ErrorBound{Over(A.Error.Absolute),
                 A.Error.Relative + B.Error.Relative + Over(B.Error.Absolute)},
      Mode};
  // A zero here has no sign, so operands of known signs give one.
  if (A.Range.lo() >= 0 && B.Range.lo() >= 0 && B.Range.hi() > 0)
    Q.Range = Q.Range.meet(Interval::between(0, Infinity));
  if (B.Range.isPoint())
    if (std::optional<Real> Result = divideByConstant(Q, To, Share))
      return *Result;
  if (!To.isFixed() || To.Bits != 32 || !A.Form.isFixed() ||
      A.Bits.signedBits() > 32 || Q.Range.lo() == To.span().lo())
    return divideFloating(Q, reciprocalOf(B, To, Share), To);
  std::optional<Real> Direct = divideByCurve(Q, To, Share);
  Real General = divideWord(Q, reciprocalOf(B, To, Share), To);
  if (!Direct)
    return General;
  return Direct->cost() < General.cost() ? *Direct : General;
}

} // namespace taffo::recipes
