// What the float copies in tuned code call. Numbers travel as their bits, so
// the calls are the same with and without an FPU.

#ifndef TAFFO_RUNTIME_TUNED_FALLBACK_H
#define TAFFO_RUNTIME_TUNED_FALLBACK_H

#include <stdint.h>

namespace taffo {

/// One word says how a signal has been of late. A sample has the size of its
/// neighbours, so a few in a row may be short of the source's bits; the lowest
/// bits count how many more.
inline constexpr uint32_t LongestQuietRun = 7;
/// The rest is credit. Every sample earns one, and one that is too small even
/// for a result spends twice the factor by which it is. That bounds the
/// signal's mean relative error, and that of its worst sample.
inline constexpr uint32_t OneCredit = LongestQuietRun + 1;
inline constexpr uint32_t FirstCredit = 32, MostCredit = 256;
/// A sample's size is given in this part of the least that costs nothing.
inline constexpr int ShareBits = 8;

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
void __taffo_false_annotation(const taffo::RangeMessage *Message,
                              volatile char *IsReported);

/// The word of a signal after a small sample of size \p Share; zero if it can't
/// let that through.
uint32_t __taffo_admit_sample(uint32_t Signal, int32_t Share);

/// Counts one run of a float copy. taffo-run knows it by its name.
void __taffo_fall_back();
/// For tests of the tuner: true at every \p Period-th call.
int __taffo_force_fallback(unsigned Period);

uint32_t __taffo_escape32(uint32_t Ieee);
uint32_t __taffo_unescape32(uint32_t Stored);
/// The nearest word with \p Fraction bits, or the least word if it is too
/// large.
int32_t __taffo_round_escape(uint32_t Stored, int32_t Fraction);
uint64_t __taffo_escape64(uint64_t Ieee);
uint64_t __taffo_unescape64(uint64_t Stored);

/// The nearest float to \p Word over 2^Fraction, which must be zero or normal.
/// A tie goes away from zero.
uint32_t __taffo_to_float(int32_t Word, int32_t Fraction);
/// IEEE's sum and product of floats, to nearest.
uint32_t __taffo_add32(uint32_t A, uint32_t B);
uint32_t __taffo_multiply32(uint32_t A, uint32_t B);
}

#endif // TAFFO_RUNTIME_TUNED_FALLBACK_H
