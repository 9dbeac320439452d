// The cluster's peripheral registers, as hero-sysroot/Peripherals.h lists them.

#ifndef TAFFO_RUN_HERO_REGISTERFILE_H
#define TAFFO_RUN_HERO_REGISTERFILE_H

#include "hero/ClusterMemory.h"
#include "hero/EventUnit.h"
#include <functional>

namespace taffo::run {

/// Takes the device's text for a stream: 1 for stdout, 2 for stderr.
using Console = std::function<void(int Stream, llvm::StringRef Text)>;

/// The parts of the cluster that the registers act on.
struct ClusterParts {
  const Hardware &Board;
  const Program &Image;
  Emulator &Engine;
  Processor &Cpu;
  Meter &Counter;
  Trace &Timeline;
  ClusterMemory &Memory;
  DmaEngine &Dma;
  EventUnit &Events;
};

class RegisterFile {
public:
  RegisterFile(const ClusterParts &Parts, Console Print);

  uint32_t read(Core &Which, uint32_t Offset);
  void write(Core &Which, uint32_t Offset, uint32_t Value);

  void postKernel(uint32_t Entry, uint32_t Arguments, uint64_t Now);
  /// Prints the lines that the cores haven't finished.
  void flushOutput();
  std::optional<int> exitStatus() const { return ExitStatus; }
  /// Counts the accesses, any of which may end a core's wait.
  uint64_t accesses() const { return Accesses; }

private:
  using EventCounts = std::array<uint64_t, hero::CounterEvents>;

  struct PerCore {
    uint32_t DmaSource = 0, DmaDestination = 0, DmaJob = 0;
    uint32_t NoticeValue = 0, NoticeCaller = 0;
    /// Whole lines are printed, so that the cores' output doesn't mix.
    std::array<std::string, 2> Lines;
    uint32_t CountersRunning = 0;
    EventCounts Counters = {}, EventsSeen = {};
  };

  uint32_t caller() const;
  void refuse(uint32_t Offset);
  bool writeEvent(Core &Which, hero::Register Target, uint32_t Value);
  void startDma(Core &Which, uint32_t Bytes);
  void waitForDma(Core &Which, uint32_t Id);
  void print(Core &Which, int Stream, char Letter);
  void notify(Core &Which, hero::Notice What);
  void updateCounters(Core &Which);

  ClusterParts Parts;
  Console Print;
  std::vector<PerCore> Own;
  uint32_t Kernel = 0, KernelArguments = 0;
  uint64_t OffloadStart = 0, Accesses = 0;
  uint32_t L1Static = 0, L1HeapBytes = 0, L1Allocated = 0;
  llvm::DenseSet<uint32_t> WarnedCallers;
  std::optional<int> ExitStatus;
};

} // namespace taffo::run

#endif // TAFFO_RUN_HERO_REGISTERFILE_H
