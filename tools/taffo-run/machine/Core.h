// The state of one simulated core, beyond its registers.

#ifndef TAFFO_RUN_MACHINE_CORE_H
#define TAFFO_RUN_MACHINE_CORE_H

#include "program/Program.h"
#include "timing/LineCache.h"
#include "timing/Pipeline.h"

namespace taffo::run {

/// Straight-line code, as the emulator translated it.
struct Block {
  uint32_t Address = 0;
  uint32_t End = 0;
  /// The emulator's idea of its size, which tells two translations apart.
  uint32_t TranslatedBytes = 0;
  BlockCost Cost;
  /// Whether entering it needs more than adding its cost.
  bool IsSpecial = false;
  bool StartsMeasured = false;
  bool StartsSoftFloat = false;
  bool InSoftFloat = false;
  bool StartsFallback = false;
  const Symbol *Function = nullptr;
  LineCache::Residence Residence;

  uint32_t lastInstruction() const { return End - Cost.LastInstructionBytes; }
};

struct Counts {
  uint64_t Instructions = 0;
  uint64_t SoftFloatCalls = 0;
  uint64_t Fallbacks = 0;
  uint64_t DmaBytes = 0;
};

/// Where a measured function was called from.
struct CallSite {
  /// Odd, and so never a block's address, when there is no such call.
  uint32_t ReturnAddress = 1;
  uint32_t StackPointer = UINT32_MAX;
};

struct Core {
  unsigned Id = 0;
  uint64_t Clock = 0;
  /// Of Clock, the cycles spent asleep.
  uint64_t Slept = 0;
  Counts Done;
  /// The block that is running, or ran last.
  const Block *Current = nullptr;
  uint32_t ResumeAt = 0;
  /// The stack must stay at or above what this points to.
  const uint32_t *StackLimit = nullptr;

  bool IsMeasured = false;
  CallSite MeasuredCall;
  uint64_t MeasuredSince = 0;
  Counts DoneBefore;
  /// The waking cycles that the profile has already accounted for.
  uint64_t Profiled = 0;

  uint64_t wakingCycles() const { return Clock - Slept; }
};

} // namespace taffo::run

#endif // TAFFO_RUN_MACHINE_CORE_H
