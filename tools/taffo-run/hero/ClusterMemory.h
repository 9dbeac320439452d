// What the cluster's accesses cost, and which of them are mistakes.

#ifndef TAFFO_RUN_HERO_CLUSTERMEMORY_H
#define TAFFO_RUN_HERO_CLUSTERMEMORY_H

#include "Peripherals.h"
#include "hero/DmaEngine.h"
#include "hero/L3Heap.h"
#include "machine/Processor.h"

namespace taffo::run {

constexpr uint32_t PeripheralBytes = 4096;

/// How much of L1 is also seen at its second address.
inline uint32_t aliasedBytes(const Hardware &Board) {
  return std::min(Board.L1.Bytes, hero::PeripheralBase - hero::L1AliasBase);
}

/// What one core has done since reset.
struct AccessCounts {
  uint64_t Loads = 0, Stores = 0, ExternalLoads = 0, ExternalStores = 0,
           LoadStalls = 0;
};

class ClusterMemory final : public MemoryTiming {
public:
  ClusterMemory(const Hardware &Board, const Program &Image, Emulator &Engine,
                Processor &Cpu, const DmaEngine &Dma);

  unsigned fetch(Core &Which, Block &Code, bool Branched) override;
  void access(Core &Which, uint32_t Address, unsigned Bytes,
              std::optional<uint32_t> Stored) override;
  void reserve(uint32_t Instruction, uint32_t Address) override;

  /// L1 has a second address; this gives the first.
  uint32_t canonical(uint32_t Address) const;
  /// Why a core or the DMA engine may not use these bytes, or null.
  const char *refusal(uint32_t Address, uint32_t Bytes, bool IsWrite);

  L3Heap &l3() { return Mapped; }
  const AccessCounts &counts(const Core &Which) const {
    return Counts[Which.Id];
  }
  /// Counts the stores that have changed memory.
  uint64_t changes() const { return Changes; }

private:
  bool accessExternal(Core &Which, uint32_t Address, unsigned Bytes,
                      bool IsWrite);

  const Hardware &Board;
  const Program &Image;
  Emulator &Engine;
  Processor &Cpu;
  const DmaEngine &Dma;
  LineCache Instructions;
  L3Heap Mapped;
  /// Code and constants lie in L2 below this.
  uint32_t FirstWritable = 0;
  std::vector<AccessCounts> Counts;
  uint64_t Changes = 0;
  uint32_t LastExternalLoad = 0;
};

} // namespace taffo::run

#endif // TAFFO_RUN_HERO_CLUSTERMEMORY_H
