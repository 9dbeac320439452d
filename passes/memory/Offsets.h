// The byte offsets at which a pointer may point into an object.

#ifndef TAFFO_MEMORY_OFFSETS_H
#define TAFFO_MEMORY_OFFSETS_H

#include <compare>
#include <cstdint>

namespace taffo {

/// Beyond the end of any object.
inline constexpr int64_t Endless = int64_t{1} << 48;

/// First, or every Stride bytes from First within the window [Begin, End) of an
/// array inside a struct; and all of that again every Period bytes, both ways.
struct [[nodiscard]] Offsets {
  int64_t First = 0;
  int64_t Begin = 0;
  int64_t End = 0;
  int64_t Stride = 0;
  int64_t Period = 0;

  static Offsets at(int64_t Offset) { return {Offset, 0, 0, 0, 0}; }

  bool isSingle() const { return Stride == 0 && Period == 0; }
  bool hasWindow() const { return Stride != 0; }

  /// A pointer into a window stays inside it.
  Offsets shifted(int64_t Bytes) const;
  Offsets repeatedEvery(int64_t Bytes) const;
  /// After any number of steps that stay between \p From and \p To.
  Offsets steppedWithin(int64_t From, int64_t To, int64_t Step) const;
  /// Offsets that include both these and \p Other.
  Offsets join(const Offsets &Other) const;

  auto operator<=>(const Offsets &) const = default;
};

/// Some bytes from each of some offsets.
struct Region {
  Offsets At;
  int64_t Bytes = 0;

  bool mayOverlap(const Region &Other) const;
  /// Whether two accesses that overlap at all touch the very same bytes.
  bool linesUpWith(const Region &Other) const;
};

/// The remainder that is never negative.
int64_t wrap(int64_t Offset, int64_t Period);

} // namespace taffo

#endif // TAFFO_MEMORY_OFFSETS_H
