// What the float copies in tuned code call. Numbers travel as their bits, so the
// calls are the same with and without an FPU.

#ifndef TAFFO_RUNTIME_TUNED_FALLBACK_H
#define TAFFO_RUNTIME_TUNED_FALLBACK_H

#include <stdint.h>

namespace taffo {

/// Every sample of a signal earns one credit, and one that is too small for its
/// format spends twice the factor by which it is. That bounds the signal's mean
/// relative error, and that of its worst sample.
inline constexpr uint32_t FirstCredit = 32, MostCredit = 256;

/// The arguments of taffo_range_notice and taffo_range_failure.
struct RangeMessage {
  const char *File;
  unsigned Line;
  const char *Variable;
  const char *Range;
};

} // namespace taffo

extern "C" {

/// Reports a false annotation, unless \p IsReported says that this was done.
void __taffo_false_annotation(const taffo::RangeMessage *Message, volatile char *IsReported);

/// What is left after a sample of \p Share 256ths of the least magnitude; zero if
/// it can't be paid for.
uint32_t __taffo_spend_credit(uint32_t Credit, int32_t Share);

/// Counts one run of a float copy. taffo-run knows it by its name.
void __taffo_fall_back();
/// For tests of the tuner: true at every \p Period-th call.
int __taffo_force_fallback(unsigned Period);

uint32_t __taffo_escape32(uint32_t Ieee);
uint32_t __taffo_unescape32(uint32_t Stored);
uint64_t __taffo_escape64(uint64_t Ieee);
uint64_t __taffo_unescape64(uint64_t Stored);

/// IEEE's sum and product of floats, to nearest.
uint32_t __taffo_add32(uint32_t A, uint32_t B);
uint32_t __taffo_multiply32(uint32_t A, uint32_t B);
}

#endif // TAFFO_RUNTIME_TUNED_FALLBACK_H
