// How a word of fixed-point memory holds a float that its format can't.
//
// A word whose top two bits are equal is fixed point. Any other is an escape:
// its top bit is the sign, and the bits below the top two hold the magnitude.
// That is one bit less than the IEEE type has, so only a span of exponents
// keeps every bit of the fraction. The others lose the last four, which come
// back as copies of the bit above them, so infinities and the largest number
// are exact. So are zeros and subnormals. A NaN stays a NaN.
//
// The compiler uses this for initial values, and tuned programs at run time.

#ifndef TAFFO_RUNTIME_TUNED_ESCAPE_H
#define TAFFO_RUNTIME_TUNED_ESCAPE_H

#include <stdint.h>

namespace taffo {

template <typename Word, int FractionBits> class EscapeCode {
  static constexpr int Width = 8 * sizeof(Word);
  static constexpr Word One = 1;
  static constexpr Word Sign = One << (Width - 1);
  static constexpr Word Tag = One << (Width - 2);
  static constexpr Word Unit = One << FractionBits;
  static constexpr Word Infinite = Sign - Unit;
  static constexpr int DroppedBits = 4;
  static constexpr Word Dropped = (One << DroppedBits) - 1;

  // The magnitudes of an escape: the span, the subnormals, and then the rest.
  static constexpr Word SpanEnd = Tag / 128 * 118;
  static constexpr Word TaperStart = SpanEnd + Unit;
  /// The IEEE magnitude at which the span starts, with 1 a little past its
  /// middle.
  static constexpr Word SpanStart = Tag / 128 * 62;
  static_assert(TaperStart + ((Sign - SpanEnd) >> DroppedBits) <= Tag);

public:
  static constexpr bool isEscape(Word Stored) {
    return ((Stored + Tag) & Sign) != 0;
  }

  /// The escape for the IEEE number with the bits \p Ieee.
  static constexpr Word encode(Word Ieee) {
    Word Magnitude = Ieee & ~Sign;
    Word Code = Magnitude - SpanStart;
    if (Code >= SpanEnd) {
      if (Magnitude > Infinite)
        Code = Infinite + Unit / 2 - SpanStart;
      Code = Magnitude < Unit
                 ? SpanEnd + Magnitude
                 : TaperStart + (((Code & ~Sign) - SpanEnd) >> DroppedBits);
    }
    return Code | (Ieee & Sign ? Sign : Tag);
  }

  static constexpr Word decode(Word Stored) {
    Word Code = Stored & (Tag - 1);
    Word Magnitude = Code + SpanStart;
    if (Code >= TaperStart)
      Magnitude =
          ((((Code - TaperStart) << DroppedBits) + SpanEnd + SpanStart) &
           ~Sign) |
          (Code & 1 ? Dropped : 0);
    else if (Code >= SpanEnd)
      Magnitude = Code - SpanEnd;
    return Magnitude | (Stored & Sign);
  }
};

using FloatEscape = EscapeCode<uint32_t, 23>;
using DoubleEscape = EscapeCode<uint64_t, 52>;

} // namespace taffo

#endif // TAFFO_RUNTIME_TUNED_ESCAPE_H
