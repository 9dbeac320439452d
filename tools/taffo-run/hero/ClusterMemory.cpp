// The figures were measured on HERO's RTL; see docs/virtual-board.md.

#include "hero/ClusterMemory.h"
#include "program/Failure.h"

using namespace llvm;

namespace taffo::run {

/// 4 KiB, shared by all cores.
constexpr unsigned CacheSets = 64, CacheWays = 4, CacheMissCycles = 19;

ClusterMemory::ClusterMemory(const Hardware &Board, const Program &Image,
                             Emulator &Engine, Processor &Cpu,
                             const DmaEngine &Dma)
    : Board(Board), Image(Image), Engine(Engine), Cpu(Cpu), Dma(Dma),
      Instructions(CacheSets, CacheWays), Mapped(Board.L3),
      Counts(Board.Cores) {
  if (const Symbol *Writable = Image.symbol("__hero_writable"))
    FirstWritable = Writable->Address;
  Cpu.watch(*this, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE);
}

unsigned ClusterMemory::fetch(Core &Which, Block &Code, bool) {
  Counts[Which.Id].LoadStalls += Code.Cost.LoadStalls;
  return Instructions.read(Code.Address, Code.End, Which.Clock, CacheMissCycles,
                           CacheMissCycles, Code.Residence);
}

uint32_t ClusterMemory::canonical(uint32_t Address) const {
  uint32_t Offset = Address - hero::L1AliasBase;
  return Offset < aliasedBytes(Board) ? Board.L1.Origin + Offset : Address;
}

const char *ClusterMemory::refusal(uint32_t Address, uint32_t Bytes,
                                   bool IsWrite) {
  if (Board.L3.contains(Address))
    return Mapped.contains(Address, Bytes)
               ? nullptr
               : "outside mapped memory; check the sections in the map clauses";
  if (Board.L2.contains(Address, Bytes))
    return IsWrite && Address < FirstWritable ? "which is read-only" : nullptr;
  return Board.L1.contains(Address, Bytes) ? nullptr : "outside mapped memory";
}

/// Returns false if the access is a fault.
bool ClusterMemory::accessExternal(Core &Which, uint32_t Address,
                                   unsigned Bytes, bool IsWrite) {
  if (const char *Why = refusal(Address, Bytes, IsWrite)) {
    Cpu.faultOnAccess(Address,
                      text("{0} {1:x8}, {2}",
                           IsWrite ? "write to" : "read from", Address, Why));
    return false;
  }
  unsigned Wait = Board.L3.contains(Address) ? 15 + Board.L3.WaitStates : 16;
  AccessCounts &Count = Counts[Which.Id];
  if (IsWrite) {
    // The emulator shows an atomic operation as a load and then a store.
    bool IsAtomic =
        Which.Current->Cost.Synchronises && Address == LastExternalLoad;
    Wait = IsAtomic ? 3 : Wait + 1;
    ++Count.ExternalStores;
  } else {
    ++Count.ExternalLoads;
    Count.LoadStalls += Wait;
  }
  LastExternalLoad = IsWrite ? 0 : Address;
  Which.Clock += Wait;
  return true;
}

void ClusterMemory::access(Core &Which, uint32_t Given, unsigned Bytes,
                           std::optional<uint32_t> Stored) {
  uint32_t Address = canonical(Given);
  if (!Board.L1.contains(Address, Bytes) &&
      (Address - hero::PeripheralBase < PeripheralBytes ||
       !accessExternal(Which, Address, Bytes, Stored.has_value())))
    return;

  unsigned Words = Address % 4 + Bytes > 4 ? 2 : 1;
  Which.Clock += Words - 1;
  (Stored ? Counts[Which.Id].Stores : Counts[Which.Id].Loads) += Words;
  if (Stored)
    Changes += memcmp(Engine.memory(Address, Bytes), &*Stored,
                      std::min(Bytes, 4U)) != 0;
  if (const DmaJob *Job =
          Dma.conflict(Address, Bytes, Stored.has_value(), Which.Clock))
    Cpu.faultOnAccess(
        Given, text("{0} {1:x8} while its DMA transfer, started in {2}, is "
                    "still in flight; call hero_dma_wait first",
                    Stored ? "write to" : "read from", Given,
                    Image.describe(Job->Caller)));
}

void ClusterMemory::reserve(uint32_t Instruction, uint32_t Address) {
  if (Board.L1.contains(canonical(Address)))
    Cpu.faultAt(Instruction, text("load-reserved from {0:x8}; L1 has no LR/SC, "
                                  "so use hero_atomic_* or a lock",
                                  Address));
}

} // namespace taffo::run
