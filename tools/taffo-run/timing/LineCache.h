// A read-only cache of 16-byte lines, which keeps only their times.

#ifndef TAFFO_RUN_TIMING_LINECACHE_H
#define TAFFO_RUN_TIMING_LINECACHE_H

#include <algorithm>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

namespace taffo::run {

class LineCache {
public:
  static constexpr uint32_t LineBytes = 16;

  /// Remembers that a run of lines was all present, to save looking again.
  struct Residence {
    uint64_t Evictions = UINT64_MAX;
    uint64_t ReadyAt = 0;
  };

  LineCache(unsigned Sets, unsigned Ways)
      : Sets(Sets), Ways(Ways), Lines(size_t{Sets} * Ways) {}

  /// Returns the cycles spent waiting for the bytes [Begin, End). A miss on
  /// the first line costs FirstMiss, and on a later one NextMiss.
  unsigned read(uint32_t Begin, uint32_t End, uint64_t Now, unsigned FirstMiss,
                unsigned NextMiss, Residence &Known) {
    if (Known.Evictions == Evictions && Now >= Known.ReadyAt)
      return 0;
    Known = {Evictions, 0};
    unsigned Waited = 0, Miss = FirstMiss;
    for (uint32_t Tag = Begin / LineBytes; Tag <= (End - 1) / LineBytes;
         ++Tag, Miss = NextMiss) {
      uint64_t Time = Now + Waited, ReadyAt = fetch(Tag, Time + Miss);
      // Another core may have asked for the line, and be waiting too.
      if (ReadyAt > Time)
        Waited += std::min<uint64_t>(ReadyAt - Time, Miss);
      Known.ReadyAt = std::max(Known.ReadyAt, ReadyAt);
    }
    return Waited;
  }

private:
  struct Line {
    uint32_t Tag = UINT32_MAX;
    uint64_t ReadyAt = 0;
  };

  /// Returns when the line is there: at IfMissing, if it has to be loaded.
  uint64_t fetch(uint32_t Tag, uint64_t IfMissing) {
    std::span Set(Lines.data() + size_t{Tag % Sets} * Ways, Ways);
    for (Line &Way : Set) {
      if (Way.Tag == UINT32_MAX)
        Way = {Tag, IfMissing};
      if (Way.Tag == Tag)
        return Way.ReadyAt;
    }
    if (Ways) {
      ++Evictions;
      Set[Victims() % Ways] = {Tag, IfMissing};
    }
    return IfMissing;
  }

  unsigned Sets, Ways;
  std::vector<Line> Lines;
  uint64_t Evictions = 0;
  /// Replacement is random, from a fixed seed so that runs repeat.
  std::minstd_rand Victims;
};

} // namespace taffo::run

#endif // TAFFO_RUN_TIMING_LINECACHE_H
