// Floats and doubles as bits.

#include "recipes/Real.h"

#include <bit>
#include <cmath>

namespace taffo::recipes {
namespace {

struct Layout {
  int Width;
  int FractionBits;
  int Bias;

  int exponentBits() const { return Width - 1 - FractionBits; }
  int64_t infinity() const { return int64_t{2 * Bias + 1} << FractionBits; }
  double leastNormal() const { return std::ldexp(1.0, 1 - Bias); }
  double largest() const {
    return std::ldexp(2 - std::ldexp(1.0, -FractionBits), Bias);
  }
  /// The exponent field of a number of this size.
  int64_t fieldOf(double Size) const {
    return Size < leastNormal() ? 0
                                : std::ilogb(std::min(Size, largest())) + Bias;
  }
};

Layout layoutOf(unsigned Width) {
  return Width == 32 ? Layout{32, 23, 127} : Layout{64, 52, 1023};
}

/// The bits of the nearest number to \p Size that is not above it, or not below
/// it if \p Up.
int64_t bitsOfSize(double Size, unsigned Width, bool Up) {
  Size = std::abs(Size);
  if (Width == 64)
    return std::bit_cast<int64_t>(Size);
  auto Near = static_cast<float>(
      std::isinf(Size) ? Size : std::min(Size, layoutOf(32).largest()));
  return std::bit_cast<int32_t>(Near) + (Up && Near < Size) -
         (!Up && Near > Size);
}

/// Whether a number below the least normal one can show in \p To.
bool showsSubnormals(Layout Type, Interval Range, Format To) {
  return Range.leastMagnitude() < Type.leastNormal() &&
         (To.isScaled() || To.step() <= 4 * Type.leastNormal());
}

} // namespace

Real fromIeee(Word X, Interval Range, Format To) {
  Range = Range.hasNumbers() ? Range.withNaN(false) : Interval::unbounded();
  Layout Type = layoutOf(X.width());
  Range = Range.meet(Interval::between(-Type.largest(), Type.largest()));
  // The source's own rounding may have carried it just past its range.
  Interval Loose = widened(Range, {0, 0x1p-20});
  Word Top = X.width() == 64 ? highHalf(X) : X;
  Word Field = assume(lshr(shl(Top, 1), 32 - Type.exponentBits()),
                      Type.fieldOf(Loose.leastMagnitude()),
                      Type.fieldOf(Loose.magnitude()));
  Word Sign = Range.lo() >= 0   ? Top.like(0)
              : Range.hi() <= 0 ? Top.like(-1)
                                : signOf(Top);
  int Offset = Type.Bias + Type.Width - 1;
  Word Shifted = shl(X, Type.exponentBits());
  // Read as a normal number, zero is too small to show.
  Floating Parts{X.recipe().constant(1, 0), Sign,
                 Shifted | llvm::minIntN(Type.Width), Field - Offset};
  auto Finish = [&](Floating Number) {
    // This shows that a float fits a mantissa exactly.
    if (To.isScaled() && Type.FractionBits < ScaledBits) {
      Number.Magnitude = lshr(Number.Magnitude, Type.exponentBits());
      Number.Exponent = Number.Exponent + Type.exponentBits();
    }
    return assemble(Number, Range, {}, To, Rounding::Nearest);
  };
  if (!showsSubnormals(Type, Loose, To))
    return Finish(Parts);
  Real Subnormal =
      Finish({isZero(Shifted), Sign, Shifted, Field.like(1 - Offset)});
  return select(isZero(Field), Subnormal, Finish(Parts), Odds::Rare);
}

Word toIeee(const Real &X, unsigned Width) {
  Layout Type = layoutOf(Width);
  Floating Parts =
      Width == 32 ? shorten(takeApart(X)) : normalize(takeApart(X));
  Word Top = Parts.Magnitude;
  // One less than the exponent field: the leading bit adds the one.
  Word Field = Parts.Exponent + (Type.Bias + Top.width() - 2);
  bool IsExact = Top.width() < Width;
  if (IsExact)
    Top = joinHalves(Top, Top.like(0));

  Recipe &Code = X.recipe();
  if (Field.lo() < 0 && X.Range.leastMagnitude() < 2 * Type.leastNormal()) {
    Word Subnormal = lshr(Top, atMost(-Field, Type.Width - 1));
    auto Words = Code.branch(isNegative(Field), Odds::Rare,
                             {Subnormal, Field.like(0)}, {Top, Field});
    Top = Words[0];
    Field = Words[1];
    IsExact = false;
  }
  Word Significand = IsExact ? lshr(Top, Type.exponentBits())
                             : lshr(lshr(Top, Type.exponentBits() - 1) + 1, 1);
  Word Bits =
      shl(resizeUnsigned(Field, Width), Type.FractionBits) + Significand;
  if (X.Range.magnitude() >= Type.largest())
    Bits = Code.branch(less(Field.like(2 * Type.Bias - 1), Field), Odds::Rare,
                       Bits.like(Type.infinity()), Bits)[0];
  Bits = Bits | shl(resize(Parts.Sign, Width), Type.Width - 1);
  return select(Parts.IsZero, Bits.like(0), Bits);
}

Word ieeeIsWithin(Word X, Interval Bounds) {
  if (!Bounds.hasNumbers())
    return X.recipe().constant(1, 0);
  unsigned Width = X.width();
  int64_t SignBit = llvm::minIntN(Width);
  if (!Bounds.contains(0)) {
    int64_t Least = bitsOfSize(Bounds.leastMagnitude(), Width, true);
    int64_t Most = bitsOfSize(Bounds.magnitude(), Width, false);
    return below(X - (Least | (Bounds.hi() < 0 ? SignBit : 0)),
                 X.like(Most - Least + 1));
  }
  int64_t Lowest = bitsOfSize(Bounds.lo(), Width, false);
  int64_t Highest = bitsOfSize(Bounds.hi(), Width, false);
  if (Lowest == Highest)
    return below(X & ~SignBit, X.like(Highest + 1));
  // The signed test passes all negative numbers, the unsigned one all others.
  return less(X, X.like(Highest + 1)) &
         below(X, X.like((Lowest + 1) | SignBit));
}

bool convertsInHardware(const Core &Processor, Format Form, unsigned Width) {
  return (Width == 32 ? Processor.HasFloatUnit : Processor.HasDoubleUnit) &&
         Form.isFixed() && Form.Bits <= Processor.RegisterBits &&
         std::abs(Form.Fraction) < layoutOf(Width).Bias - 1;
}

} // namespace taffo::recipes
