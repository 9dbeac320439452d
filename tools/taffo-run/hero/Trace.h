// A timeline of the cores and the DMA engine, in Chrome's trace format.

#ifndef TAFFO_RUN_HERO_TRACE_H
#define TAFFO_RUN_HERO_TRACE_H

#include "program/Hardware.h"
#include <vector>

namespace taffo::run {

class Trace {
public:
  /// Tracks below this are cores.
  static constexpr unsigned DmaTrack = 16;

  explicit Trace(bool IsEnabled) : IsEnabled(IsEnabled) {}

  /// Name must outlive the trace.
  void add(unsigned Track, llvm::StringRef Name, uint64_t Begin, uint64_t End,
           uint32_t Bytes = 0);
  llvm::Error write(const std::string &Path, const Hardware &Board) const;

private:
  struct Span {
    llvm::StringRef Name;
    uint64_t Begin, End;
    unsigned Track;
    uint32_t Bytes;
  };

  bool IsEnabled;
  std::vector<Span> Spans;
};

} // namespace taffo::run

#endif // TAFFO_RUN_HERO_TRACE_H
