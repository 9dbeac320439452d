#include "Fallback.h"

#include "Escape.h"

#include <taffo.h>

using namespace taffo;

namespace {

/// Not every core can add atomically. Threads may lose a count, and nothing else.
unsigned long increment(volatile unsigned long &Count) {
  unsigned long Next = Count + 1;
  Count = Next;
  return Next;
}

volatile unsigned long Fallbacks;

} // namespace

void __taffo_fall_back() { increment(Fallbacks); }

unsigned long taffo_fallbacks() {
  return Fallbacks;
}

int __taffo_force_fallback(unsigned Period) {
  static unsigned long Calls;
  return increment(Calls) % Period == 0;
}

uint32_t __taffo_spend_credit(uint32_t Credit, int32_t Share) {
  constexpr uint32_t Due = 2 * 256;
  // The share was rounded down.
  uint32_t Size = Share < 0 ? ~Share : Share;
  Credit = Credit < MostCredit ? Credit : MostCredit;
  return Credit * Size > Due ? Credit - Due / Size : 0;
}

uint32_t __taffo_escape32(uint32_t Ieee) { return FloatEscape::encode(Ieee); }
uint64_t __taffo_escape64(uint64_t Ieee) { return DoubleEscape::encode(Ieee); }

uint32_t __taffo_unescape32(uint32_t Stored) {
  return FloatEscape::decode(Stored);
}

uint64_t __taffo_unescape64(uint64_t Stored) {
  return DoubleEscape::decode(Stored);
}
