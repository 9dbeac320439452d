// Making numbers, and moving them between formats.

#include "recipes/Real.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace taffo::recipes {
namespace {

constexpr int64_t LeastMantissa = int64_t{1} << (ScaledBits - 1);
constexpr int64_t LargestMantissa = 2 * LeastMantissa - 1;

int64_t nearestHeld(double Whole, unsigned Width) {
  double Limit = std::ldexp(1.0, static_cast<int>(Width) - 1);
  if (Whole >= Limit)
    return llvm::maxIntN(Width);
  return Whole > -Limit ? static_cast<int64_t>(Whole) : llvm::minIntN(Width);
}

/// The numbers in \p Range; for code that never runs, any.
Interval numbersOf(Interval Range) {
  return Range.hasNumbers() ? Range.withNaN(false) : Interval::unbounded();
}

/// The part of \p Range in \p Limits, or all of these if that never occurs.
Interval confine(Interval Range, Interval Limits) {
  Interval Both = Range.withNaN(false).meet(Limits);
  return Both.hasNumbers() ? Both : Limits;
}

/// The biased exponent of a Scaled number of this size.
int64_t exponentOf(double Size) {
  if (std::isinf(Size))
    return MaxScaledExponent;
  return Size == 0 ? 0 : std::ilogb(Size) - (ScaledBits - 1) + ScaledBias;
}

Real scaled(Word Mantissa, Word Exponent, Interval Range, ErrorBound Error) {
  Range = numbersOf(Range);
  // The slack covers a range that was found without our roundings.
  double Least = std::min(Range.leastMagnitude(), 0x1p1023) * (1 - 0x1p-20);
  int64_t Smallest = Least > 0 ? LeastMantissa : 0;
  return {Format::scaled(),
          assume(Mantissa, Range.lo() < 0 ? -LargestMantissa : Smallest,
                 Range.hi() > 0 ? LargestMantissa : -Smallest),
          assume(Exponent, exponentOf(Least),
                 exponentOf(Range.magnitude() * (1 + 0x1p-20))),
          Range, Error};
}

Real scaledConstant(Recipe &Code, double X) {
  if (std::isinf(X))
    return {Format::scaled(),
            Code.constant(32, X < 0 ? -LargestMantissa : LargestMantissa),
            Code.constant(32, MaxScaledExponent), Interval::point(X),
            ErrorBound{}};
  int Power = 0;
  double Mantissa = std::round(std::ldexp(std::frexp(X, &Power), ScaledBits));
  Power -= ScaledBits;
  if (std::abs(Mantissa) > LargestMantissa) {
    Mantissa /= 2;
    ++Power;
  }
  double Value = std::ldexp(Mantissa, Power);
  return {Format::scaled(), Code.constant(32, static_cast<int64_t>(Mantissa)),
          Code.constant(32, X == 0 ? 0 : Power + ScaledBias),
          Interval::point(Value),
          ErrorBound{0, Value == X ? 0 : std::ldexp(1.0, -ScaledBits)}};
}

Real assembleScaled(const Floating &Parts, Interval Range, ErrorBound Error,
                    Rounding Mode) {
  Floating X = shorten(Parts);
  int Spare = 32 - ScaledBits;
  Word Mantissa = lshr(X.Magnitude, Spare);
  Word Exponent = X.Exponent + (Spare + ScaledBias);
  if (Mode == Rounding::Nearest) {
    Mantissa = lshr(lshr(X.Magnitude, Spare - 1) + 1, 1);
    Word Carry = lshr(Mantissa, ScaledBits);
    Mantissa = lshr(Mantissa, Carry);
    Exponent = Exponent + Carry;
  }
  return packScaled(X.IsZero, withSign(Mantissa, X.Sign), Exponent, Range,
                    Error);
}

/// The magnitude of \p Parts in \p To; only if \p MayFill can it need every bit
/// of the word.
Word placeMagnitude(const Floating &Parts, Format To, Rounding Mode,
                    bool MayFill) {
  Floating X = To.Bits == 32 ? shorten(Parts) : normalize(Parts);
  // A magnitude of at least 31 bits only ever moves right, normalized or not.
  if (To.Bits == 32 && Parts.Magnitude.width() == 32 &&
      Mode == Rounding::Down && !MayFill) {
    uint64_t Least = Parts.Magnitude.unsignedLo();
    int Left = std::max(31 - static_cast<int>(std::bit_width(Least)), 0);
    if (Least > 0 && Parts.Magnitude.unsignedHi() << Left <= UINT32_MAX)
      X = {Parts.IsZero, Parts.Sign, shl(Parts.Magnitude, Left),
           Parts.Exponent - Left};
  }
  Word Top = X.Magnitude;
  Word Right = -To.Fraction - X.Exponent;
  if (Top.width() < To.Bits) {
    Top = joinHalves(Top, Top.like(0));
    Right = Right + 32;
  }
  Word Zero = Top.like(0);
  if (Mode == Rounding::Down)
    return select(X.IsZero | less(Right.like(To.Bits - 1), Right), Zero,
                  lshr(Top, Right));
  Word Halves = select(X.IsZero | less(Right.like(To.Bits), Right), Zero,
                       lshr(Top, Right - 1));
  Word Rounded = lshr(Halves + 1, 1);
  if (!MayFill)
    return Rounded;
  Word IsLarge = less(Right, Right.like(2)) & ~X.IsZero;
  return select(IsLarge & isZero(Right), Top,
                select(IsLarge, lshr(Top, 1) + (Top & 1), Rounded));
}

/// Drops one or two bits, where rounding halves up would be a large bias.
Word roundToEven(Word X, int Right, unsigned Width) {
  Word Floor = ashr(X, Right);
  int64_t Half = int64_t{1} << (Right - 1);
  Word Carry =
      Right == 1 ? X & Floor & 1
                 : lshr((X & (2 * Half - 1)) + (Floor & 1) + (Half - 1), Right);
  return resize(Floor + Carry, Width);
}

Real convertFixed(const Real &X, Format To, Rounding Mode) {
  int Left = To.Fraction - X.Form.Fraction;
  if (Left >= 0)
    return fixed(rescale(X.Bits, Left, To.Bits), To.Fraction, X.Range, X.Error);
  Word Bits = Mode == Rounding::Nearest && Left >= -2
                  ? roundToEven(X.Bits, -Left, To.Bits)
                  : rescale(X.Bits, Left, To.Bits, Mode);
  ErrorBound Rounded = roundingTo(To, Mode);
  if (Bits.isConstant() && X.Range.isPoint() && X.Bits.signedBits() <= 53)
    Rounded.Absolute =
        std::abs(std::ldexp(static_cast<double>(Bits.lo()), -To.Fraction) -
                 X.Range.lo());
  return fixed(Bits, To.Fraction, widened(X.Range, Rounded), X.Error + Rounded);
}

/// The larger or the smaller of \p X and \p Bound, as \p Does says.
Real limit(const Real &X, double Bound, Op Does) {
  bool IsFloor = Does == Op::SMax;
  int Fraction = X.Form.isFixed() || Bound == 0
                     ? X.Form.Fraction
                     : ScaledBits - 1 - std::ilogb(Bound);
  double Steps = std::ldexp(Bound, Fraction);
  Real End = constant(
      X.recipe(),
      std::ldexp(IsFloor ? std::ceil(Steps) : std::floor(Steps), -Fraction),
      X.Form);
  Real Result =
      select(IsFloor ? less(X, End) : less(End, X), End, X, Odds::Rare);
  if (X.Form.isFixed())
    Result.Bits = binary(Does, X.Bits, End.Bits);
  // A smaller exponent rules out a bound that lies away from zero.
  else if (IsFloor ? Bound < 0 : Bound > 0)
    Result = select(~less(X.Exponent, End.Exponent), Result, X, Odds::Rare);
  Result.Error = X.Error;
  return assume(Result, IsFloor ? Interval::between(End.Range.lo(), Infinity)
                                : Interval::between(-Infinity, End.Range.hi()));
}

} // namespace

Real input(Recipe &Code, Format Form, Interval Range) {
  Word Bits = Code.input(Form.Bits);
  Word Exponent = Form.isScaled() ? Code.input(32) : Word();
  Real Result = Range.isPoint()   ? constant(Code, Range.lo(), Form)
                : Form.isScaled() ? scaled(Bits, Exponent, Range, {})
                                  : fixed(Bits, Form.Fraction, Range);
  Result.Error = {};
  return Result;
}

Real constant(Recipe &Code, double X, Format To) {
  if (std::isnan(X))
    X = 0;
  if (To.isScaled())
    return scaledConstant(Code, X);
  int64_t Bits = nearestHeld(std::round(std::ldexp(X, To.Fraction)), To.Bits);
  double Value = std::ldexp(static_cast<double>(Bits), -To.Fraction);
  return {To, Code.constant(To.Bits, Bits), Word(), Interval::point(Value),
          ErrorBound{std::abs(Value - X), 0}};
}

Real fixed(Word Bits, int Fraction, Interval Range, ErrorBound Error) {
  Range = numbersOf(Range);
  unsigned Width = Bits.width();
  Bits = assume(
      Bits, nearestHeld(std::floor(std::ldexp(Range.lo(), Fraction)), Width),
      nearestHeld(std::ceil(std::ldexp(Range.hi(), Fraction)), Width));
  Interval Whole = Interval::between(static_cast<double>(Bits.lo()),
                                     static_cast<double>(Bits.hi()));
  if (Bits.signedBits() > 53)
    Whole = widened(Whole, {0, 0x1p-52});
  Interval Held = Interval::between(std::ldexp(Whole.lo(), -Fraction),
                                    std::ldexp(Whole.hi(), -Fraction));
  return {Format::fixed(Width, Fraction), Bits, Word(),
          Held.isPoint() ? Held : confine(Range, Held), Error};
}

Real assume(const Real &X, Interval Range) {
  Range = confine(X.Range, numbersOf(Range));
  return X.Form.isScaled() ? scaled(X.Bits, X.Exponent, Range, X.Error)
                           : fixed(X.Bits, X.Form.Fraction, Range, X.Error);
}

Real select(Word Test, const Real &Then, const Real &Else, Odds Holds) {
  if (Test.isConstant())
    return Test.is(0) ? Else : Then;
  auto Words = Test.recipe().branch(Test, Holds, {Then.Bits, Then.Exponent},
                                    {Else.Bits, Else.Exponent});
  return {Then.Form, Words[0], Words[1], Then.Range.join(Else.Range),
          ErrorBound{std::max(Then.Error.Absolute, Else.Error.Absolute),
                     std::max(Then.Error.Relative, Else.Error.Relative)}};
}

Format formatFor(Interval Range, unsigned Bits) {
  double Size = std::min(Range.magnitude(), 0x1p1000) * (1 + 0x1p-12);
  return Format::fixed(Bits, static_cast<int>(Bits) - 2 -
                                 (Size == 0 ? 0 : std::ilogb(Size)));
}

Interval widened(Interval Exact, ErrorBound By) {
  Exact = numbersOf(Exact);
  Interval Result = Exact;
  if (By.Relative > 0) {
    double Share = std::max(By.Relative, 0x1p-52);
    Result = Result * Interval::between(1 - Share, 1 + Share);
  }
  return confine(Result.widenedBy(By.Absolute),
                 Interval::between(Exact.lo() >= 0 ? 0 : -Infinity,
                                   Exact.hi() <= 0 ? 0 : Infinity));
}

ErrorBound roundingTo(Format To, Rounding Mode) {
  double Share = Mode == Rounding::Nearest ? 0.5 : 1;
  return To.isScaled() ? ErrorBound{0, std::ldexp(Share, 1 - ScaledBits)}
                       : ErrorBound{Share * To.step(), 0};
}

Floating takeApart(const Real &X) {
  Word Magnitude = magnitudeOf(X.Bits);
  Word Sign = X.Bits.hi() <= 0 ? X.recipe().constant(32, -1) : signOf(X.Bits);
  if (X.Form.isFixed())
    return {isZero(X.Bits), Sign, Magnitude, Sign.like(-X.Form.Fraction)};
  return {isZero(X.Bits), Sign,
          assume(Magnitude, LeastMantissa, LargestMantissa),
          X.Exponent - ScaledBias};
}

Floating normalize(const Floating &X) {
  Word Magnitude = X.Magnitude;
  if (Magnitude.unsignedHi() <= UINT32_MAX)
    Magnitude = resize(Magnitude, 32);
  Normalized Top = normalize(Magnitude);
  return {X.IsZero, X.Sign, Top.Bits, X.Exponent - Top.Shift};
}

Floating shorten(const Floating &X) {
  Floating Result = normalize(X);
  if (Result.Magnitude.width() == 64) {
    Result.Magnitude = highHalf(Result.Magnitude);
    Result.Exponent = Result.Exponent + 32;
  }
  return Result;
}

Real packScaled(Word IsZero, Word Mantissa, Word Exponent, Interval Range,
                ErrorBound Error) {
  Recipe &Code = Mantissa.recipe();
  Word Zero = Mantissa.like(0);
  Word IsTiny =
      Range.contains(0) ? less(Exponent, Zero.like(1)) : IsZero.like(0);
  llvm::SmallVector<Word, 2> Words =
      Code.branch(IsTiny, Odds::Rare, {Zero, Zero}, {Mantissa, Exponent});
  if (!Range.isFinite() && Exponent.hi() > MaxScaledExponent) {
    // One test finds both ends.
    Word IsOutside = below(Zero.like(MaxScaledExponent - 1), Exponent - 1);
    Words = Code.branch(IsOutside, Odds::Rare,
                        {Words[0], atMost(Words[1], MaxScaledExponent)},
                        {Mantissa, Exponent});
  }
  Words = Code.branch(IsZero, Odds::Rare, {Zero, Zero}, Words);
  return scaled(Words[0], Words[1], Range, Error);
}

Real assemble(const Floating &X, Interval Range, ErrorBound Error, Format To,
              Rounding Mode) {
  bool IsExact = To.isScaled() ? X.Magnitude.unsignedHi() <= LargestMantissa
                               : X.Exponent.lo() >= -To.Fraction;
  if (IsExact)
    Mode = Rounding::Down;
  ErrorBound Rounded = IsExact ? ErrorBound{} : roundingTo(To, Mode);
  Range = widened(Range, Rounded);
  if (To.isScaled())
    return assembleScaled(X, Range, Error + Rounded, Mode);
  bool MayFill = Range.lo() <= To.span().lo() && !X.Sign.is(0);
  return fixed(withSign(placeMagnitude(X, To, Mode, MayFill), X.Sign),
               To.Fraction, Range, Error + Rounded);
}

Real convert(const Real &X, Format To, Rounding Mode) {
  if (X.Form == To)
    return X;
  if (X.Form.isFixed() && To.isFixed())
    return convertFixed(X, To, Mode);
  if (X.Form.isScaled() && To.Bits == 32 && Mode == Rounding::Down &&
      X.Range.lo() > To.span().lo()) {
    // The floor needs no magnitude and sign.
    int Spare = 31 - ScaledBits;
    Word Right = atMost((ScaledBias + Spare - To.Fraction) - X.Exponent, 31);
    ErrorBound Rounded = roundingTo(To, Mode);
    return fixed(ashr(shl(X.Bits, Spare), Right), To.Fraction,
                 widened(X.Range, Rounded), X.Error + Rounded);
  }
  return assemble(takeApart(X), X.Range, X.Error, To, Mode);
}

Word toInteger(const Real &X, unsigned Width) {
  int Fraction = X.Form.Fraction;
  if (X.Form.isScaled()) {
    Floating Parts = takeApart(X);
    return withSign(
        placeMagnitude(Parts, Format::fixed(Width, 0), Rounding::Down, true),
        Parts.Sign);
  }
  if (Fraction <= 0 || X.Bits.lo() >= 0)
    return rescale(X.Bits, -Fraction, Width);
  int Bits = static_cast<int>(X.Form.Bits);
  if (Fraction >= Bits)
    return X.recipe().constant(Width, 0);
  return rescale(X.Bits + lshr(ashr(X.Bits, Bits), Bits - Fraction), -Fraction,
                 Width);
}

Real fromInteger(Word X, bool Signed, Interval Range, Format To) {
  double Count = std::ldexp(1.0, static_cast<int>(X.width()));
  if (!Signed)
    Range = confine(Range, Interval::between(0, Count));
  if (Signed || X.lo() >= 0 || Range.hi() < Count / 2)
    return convert(fixed(X, 0, Range), To, Rounding::Nearest);
  if (X.width() == 32)
    return convert(fixed(resizeUnsigned(X, 64), 0, Range), To,
                   Rounding::Nearest);
  if (To.isFixed() && To.Fraction >= 0)
    return fixed(rescale(X, To.Fraction, To.Bits), To.Fraction, Range);
  Word Zero = X.recipe().constant(32, 0);
  return assemble({isZero(X), Zero, X, Zero}, Range, {}, To, Rounding::Nearest);
}

Real negate(const Real &X) {
  return {X.Form, -X.Bits, X.Exponent, -X.Range, X.Error};
}

Real absolute(const Real &X) {
  Real Result = X;
  Result.Bits = magnitudeOf(X.Bits);
  Result.Range = X.Range.absolute();
  return assume(Result, Result.Range);
}

Real withSign(const Real &X, Word Sign) {
  if (Sign.isConstant())
    return Sign.is(0) ? X : negate(X);
  return {X.Form, withSign(X.Bits, Sign), X.Exponent, X.Range.join(-X.Range),
          X.Error};
}

Real timesPowerOfTwo(const Real &X, int Power) {
  Real Result = X;
  Result.Range = X.Range * Interval::point(std::ldexp(1.0, Power));
  Result.Error.Absolute = std::ldexp(X.Error.Absolute, Power);
  if (X.Form.isFixed()) {
    Result.Form.Fraction -= Power;
    return Result;
  }
  Floating Parts = takeApart(X);
  Parts.Exponent = Parts.Exponent + Power;
  return assemble(Parts, Result.Range, Result.Error, X.Form, Rounding::Down);
}

Real clamp(const Real &X, Interval Bounds) {
  Real Result = X;
  if (X.Range.lo() < Bounds.lo())
    Result = limit(Result, Bounds.lo(), Op::SMax);
  if (X.Range.hi() > Bounds.hi())
    Result = limit(Result, Bounds.hi(), Op::SMin);
  return Result;
}

} // namespace taffo::recipes
