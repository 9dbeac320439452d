// A float copy has to decode what it loads, and comes after a vain attempt in
// fixed point. It wins that time back with a sum and a product that are quicker
// than the toolchain's: they handle zeros and ordinary numbers, and leave it
// whatever is near the ends of the type. The results are IEEE's, bit for bit.

#include "Fallback.h"

namespace {

constexpr uint32_t Sign = 1U << 31;
constexpr int FractionBits = 23, Bias = 127;
/// No sum of numbers with exponent fields in this span leaves the normal ones.
constexpr uint32_t LeastField = 32, MostField = 253;

uint32_t fieldOf(uint32_t X) { return X << 1 >> (FractionBits + 1); }
/// With the leading bit at the top of the word.
uint32_t significandOf(uint32_t X) { return X << 8 | Sign; }

[[gnu::noinline, gnu::cold]] uint32_t addAny(uint32_t A, uint32_t B) {
  return __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, A) +
                                          __builtin_bit_cast(float, B));
}

[[gnu::noinline, gnu::cold]] uint32_t multiplyAny(uint32_t A, uint32_t B) {
  return __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, A) *
                                          __builtin_bit_cast(float, B));
}

/// \p Significand has its leading bit next to the top, and its last bit set if
/// any below it were. The leading bit adds one to the exponent field in \p
/// Head.
uint32_t roundToEven(uint32_t Head, uint32_t Significand) {
  return Head + ((Significand + 63 + (Significand << 24 >> 31)) >> 7);
}

/// The upper word of the product of two significands, with the
/// last bit set if the lower word is not zero.
uint32_t stickyProduct(uint32_t A, uint32_t B) {
#if defined(__ARM_ARCH_6M__)
  uint32_t AHigh = A >> 16, BHigh = B >> 16;
  uint32_t ALow = A << 16 >> 24, BLow = B << 16 >> 24, Last = ALow * BLow;
  uint32_t Middle = AHigh * BLow + ALow * BHigh + (Last >> 8);
  return (AHigh * BHigh + (Middle >> 8)) | ((Middle | Last) << 24 != 0);
#else
  uint64_t Product = uint64_t{A} * B;
  return static_cast<uint32_t>(Product >> 32) |
         (static_cast<uint32_t>(Product) != 0);
#endif
}

/// The leading zeros of five bits.
constexpr uint8_t LeadingZeros[32] = {5, 4, 3, 3, 2, 2, 2, 2,
                                      1, 1, 1, 1, 1, 1, 1, 1};

} // namespace

uint32_t __taffo_to_float(int32_t Word, int32_t Fraction) {
  if (Word == 0)
    return 0;
  uint32_t Size = Word < 0 ? -static_cast<uint32_t>(Word) : Word;
  uint32_t Field = Bias + 30 - Fraction;
  // A word that has passed its guard is seldom short.
  for (; Size >> 27 == 0; Field -= 5)
    Size <<= 5;
  uint32_t Zeros = LeadingZeros[Size >> 27];
  return (Word & Sign) + ((Field - Zeros) << FractionBits) +
         (((Size << Zeros >> 7) + 1) >> 1);
}

uint32_t __taffo_add32(uint32_t A, uint32_t B) {
  if (A << 1 < B << 1) {
    uint32_t Larger = B;
    B = A;
    A = Larger;
  }
  uint32_t Field = fieldOf(A);
  if (__builtin_expect(Field - LeastField > MostField - LeastField, 0))
    return A << 1 == 0 ? A & B : addAny(A, B);
  uint32_t Distance = Field - fieldOf(B);
  if (Distance > FractionBits + 2)
    return A;

  uint32_t Sum = significandOf(A) >> 1, Other = significandOf(B) >> 1;
  uint32_t Aligned = Other >> Distance;
  Aligned |= Aligned << Distance != Other;
  uint32_t Head = (A >> FractionBits) - 1;
  if (!((A ^ B) & Sign)) {
    Sum += Aligned;
    if (Sum & Sign) {
      Sum = Sum >> 1 | (Sum & 1);
      ++Head;
    }
  } else {
    Sum -= Aligned;
    if (Sum == 0)
      return 0;
    // Most differences lose few bits, and not every core counts them itself.
    for (; !(Sum << 1 & Sign); --Head) {
      Sum <<= 1;
      __asm__("" : "+r"(Sum));
    }
  }
  return roundToEven(Head << FractionBits, Sum);
}

uint32_t __taffo_multiply32(uint32_t A, uint32_t B) {
  constexpr uint32_t MostFinite = 254;
  uint32_t FieldA = fieldOf(A), FieldB = fieldOf(B);
  uint32_t Field = FieldA + FieldB - Bias - 1;
  if (__builtin_expect(FieldA - 1 >= MostFinite || FieldB - 1 >= MostFinite ||
                           Field >= MostFinite - 1,
                       0)) {
    bool IsZero = (A << 1 == 0 && FieldB <= MostFinite) ||
                  (B << 1 == 0 && FieldA <= MostFinite);
    return IsZero ? (A ^ B) & Sign : multiplyAny(A, B);
  }
  uint32_t Product = stickyProduct(significandOf(A), significandOf(B));
  if (Product & Sign) {
    Product = Product >> 1 | (Product & 1);
    ++Field;
  }
  return roundToEven(((A ^ B) & Sign) | Field << FractionBits, Product);
}
