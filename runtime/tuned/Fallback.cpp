#include "Fallback.h"

#include "Escape.h"

#include <taffo.h>

using namespace taffo;

namespace {

/// Not every core can add atomically. Threads may lose a count, and nothing
/// else.
unsigned long increment(volatile unsigned long &Count) {
  unsigned long Next = Count + 1;
  Count = Next;
  return Next;
}

volatile unsigned long Fallbacks;

} // namespace

void __taffo_fall_back() { increment(Fallbacks); }

unsigned long taffo_fallbacks() { return Fallbacks; }

int __taffo_force_fallback(unsigned Period) {
  static unsigned long Calls;
  return increment(Calls) % Period == 0;
}

uint32_t __taffo_admit_sample(uint32_t Signal, int32_t Share) {
  constexpr uint32_t Due = 2 << ShareBits;
  uint32_t Run = Signal & LongestQuietRun, Credit = Signal / OneCredit;
  // The share was rounded down.
  uint32_t Size = Share < 0 ? ~Share : Share;
  if (Run == 0)
    return 0;
  if (Size >> ShareBits != 0)
    return Signal + OneCredit - 1;
  Credit = Credit < MostCredit ? Credit : MostCredit;
  return Credit * Size > Due ? (Credit - Due / Size) * OneCredit + Run - 1 : 0;
}

uint32_t __taffo_escape32(uint32_t Ieee) { return FloatEscape::encode(Ieee); }
uint64_t __taffo_escape64(uint64_t Ieee) { return DoubleEscape::encode(Ieee); }

uint32_t __taffo_unescape32(uint32_t Stored) {
  return FloatEscape::decode(Stored);
}

int32_t __taffo_round_escape(uint32_t Stored, int32_t Fraction) {
  uint32_t Ieee = FloatEscape::decode(Stored);
  int Field = static_cast<int>(Ieee << 1 >> 24);
  uint32_t Significand = Field == 0 ? Ieee << 9 : Ieee << 8 | 1U << 31;
  // This leaves one bit below the format's step.
  int Right = 127 + 30 - Fraction - Field;
  if (Right < 1 || Field == 0xff)
    return INT32_MIN;
  auto Size =
      static_cast<int32_t>(Right > 31 ? 0 : ((Significand >> Right) + 1) >> 1);
  return Ieee >> 31 ? -Size : Size;
}

uint64_t __taffo_unescape64(uint64_t Stored) {
  return DoubleEscape::decode(Stored);
}
