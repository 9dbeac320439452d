// Runs a core's code on the emulator, keeps its clock, and explains its faults.

#ifndef TAFFO_RUN_MACHINE_PROCESSOR_H
#define TAFFO_RUN_MACHINE_PROCESSOR_H

#include "machine/Emulator.h"
#include "machine/Meter.h"
#include "llvm/ADT/DenseSet.h"
#include <deque>

namespace taffo::run {

/// The memories around a core, where they aren't ideal.
class MemoryTiming {
public:
  virtual ~MemoryTiming() = default;
  /// Returns the cycles that fetching a block adds.
  virtual unsigned fetch(Core &Which, Block &Code, bool Branched) = 0;
  /// Called before each load and store that Processor::watch asked for.
  virtual void access(Core &Which, uint32_t Address, unsigned Bytes,
                      std::optional<uint32_t> Stored) = 0;
  /// Called before each load-reserved.
  virtual void reserve(uint32_t /*Instruction*/, uint32_t /*Address*/) {}
};

enum class Stop : uint8_t { Paused, Asleep, Breakpoint, Fault };

class Processor {
public:
  /// Entering one of Measured starts the meter, and leaving it stops it.
  Processor(Emulator &Engine, const Program &Image, CoreModel Model,
            Meter &Counter, const std::vector<Symbol> &Measured);

  /// Makes Timing responsible for fetches, and for accesses of the given
  /// Unicorn kinds in Range, or anywhere.
  void watch(MemoryTiming &Timing, int Kinds,
             std::optional<MemoryRange> Range = std::nullopt);

  void reset(Core &Which, uint32_t Entry) const;

  /// Runs the core, whose registers the emulator must hold, until its clock
  /// passes Deadline. Past OthersAt it stops before it would synchronise, so
  /// that cores meet in the order of their clocks.
  Stop run(Core &Which, uint64_t Deadline, uint64_t OthersAt = UINT64_MAX);
  /// From a hook: pauses before the next block.
  void pause() { Deadline = 0; }

  /// From a hook: ends the run with a fault at the instruction at Address, or
  /// at the one that is accessing Target.
  void faultAt(uint32_t Address, const std::string &What);
  void faultOnAccess(uint32_t Target, const std::string &What);
  const std::string &fault() const { return Fault; }

  /// As "core 2 in kernel (fir.c:12)".
  std::string describe(const Core &Which, uint32_t Address) const;
  /// Counts the blocks run that have a store.
  uint64_t storingBlocks() const { return StoringBlocks; }

private:
  void hookInstructions();
  llvm::StringRef codeAt(uint32_t Address, uint32_t Bytes) const;
  void enter(uint32_t Address, uint32_t Bytes);
  bool enterSpecial(Block &Next, unsigned LeavingCycles);
  Block *translate(uint32_t Address, uint32_t Bytes);
  bool leavesMeasuredCall(const Block &Next) const;
  bool checkStack();
  void onInstruction(uint32_t Address);
  void onInvalidAccess(uc_mem_type Kind, uint32_t Address);

  Emulator &Engine;
  const Program &Image;
  Meter &Counter;
  std::unique_ptr<Pipeline> Timing;
  MemoryTiming *Memories = nullptr;
  llvm::DenseSet<uint64_t> MeasuredEntries, SoftFloatEntries;

  /// The block at each halfword of code, from CodeBegin on.
  std::vector<Block *> BlockAt;
  uint32_t CodeBegin = 0;
  std::deque<Block> Blocks;
  /// What a core has run before its first block.
  Block Nothing;

  Core *Running = nullptr;
  uint64_t Deadline = 0, OthersAt = 0, StoringBlocks = 0;
  bool IsPaused = false;
  std::string Fault;
};

/// Proves that a core is in a loop that it can't leave by itself: it came back
/// to the same registers, and nothing outside it changed in between.
class SpinDetector {
public:
  /// Call after each pause. Changes counts whatever the core could observe.
  void observe(const Emulator &Engine, const Core &Which, uint64_t Changes);
  bool isSpinning(uint64_t Changes) const {
    return Repeated && Changes == LastChanges;
  }

private:
  uint64_t LastChanges = 0;
  uint64_t QuietPauses = 0;
  std::vector<uint64_t> Snapshot;
  bool Repeated = false;
};

} // namespace taffo::run

#endif // TAFFO_RUN_MACHINE_PROCESSOR_H
