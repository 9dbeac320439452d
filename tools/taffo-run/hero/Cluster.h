// HERO's accelerator.
//
// Each core has its own clock. The earliest one runs until it is a slice ahead
// of the next, or until it would synchronise while ahead. So runs repeat
// exactly, and a core that spins on a flag lets the others move.

#ifndef TAFFO_RUN_HERO_CLUSTER_H
#define TAFFO_RUN_HERO_CLUSTER_H

#include "hero/RegisterFile.h"
#include "machine/Run.h"

namespace taffo::run {

/// The cluster's connections to the rest of the run.
struct ClusterPorts {
  Meter &Counter;
  Console Print;
  /// The file that backs L3, or -1 if there is no host to share it with.
  int L3File = -1;
  /// Asked now and then; true abandons the run.
  std::function<bool()> IsHostGone = [] { return false; };
};

class Cluster {
public:
  /// Loads the image, without running it.
  static llvm::Expected<std::unique_ptr<Cluster>>
  create(Program Image, const RunOptions &Options, ClusterPorts Ports);

  /// In both, an error is a fault, after which nothing more can run.
  llvm::Error boot();
  llvm::Error launch(uint32_t Kernel, uint32_t Arguments, bool IsMeasured);
  /// Set once the device has called exit.
  std::optional<int> exitStatus() const { return Registers.exitStatus(); }

  const Program &image() const { return Image; }
  const Hardware &hardware() const { return Board; }
  L3Heap &l3() { return Memory.l3(); }
  char *memory(uint64_t Address, uint64_t Bytes) const {
    return Engine.memory(Address, Bytes);
  }
  llvm::Error writeTrace(const std::string &Path) const {
    return Timeline.write(Path, Board);
  }

private:
  Cluster(Program Parsed, Hardware Described, const RunOptions &Options,
          ClusterPorts Connected);
  llvm::Error addMemories();
  llvm::Error runUntilIdle();
  llvm::Error runSlice(Core &Which, uint64_t OthersAt);
  llvm::Error deadlock() const;
  uint64_t changes() const { return Memory.changes() + Registers.accesses(); }

  Program Image;
  Hardware Board;
  ClusterPorts Ports;
  std::vector<Core> Cores;
  Emulator Engine;
  Processor Cpu;
  Trace Timeline;
  DmaEngine Dma;
  ClusterMemory Memory;
  EventUnit Events;
  RegisterFile Registers;

  /// Each core's registers, but for the one whose registers the emulator holds.
  std::vector<Emulator::Context> Contexts;
  Core *Loaded = nullptr;
  std::vector<uint32_t> StackLimits;
  std::vector<SpinDetector> Spins;
};

} // namespace taffo::run

#endif // TAFFO_RUN_HERO_CLUSTER_H
