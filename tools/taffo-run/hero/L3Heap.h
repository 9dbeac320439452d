// The host's allocations in L3. The board keeps them, so that it can tell an
// access to mapped data from a stray one.

#ifndef TAFFO_RUN_HERO_L3HEAP_H
#define TAFFO_RUN_HERO_L3HEAP_H

#include "offload/Mailbox.h"
#include "program/Hardware.h"
#include "llvm/Support/MathExtras.h"
#include <array>
#include <map>

namespace taffo::run {

class L3Heap {
public:
  explicit L3Heap(const MemoryRange &L3) : L3(L3) {}

  /// Returns an address that is Offset modulo the alignment, or zero.
  uint32_t allocate(uint64_t Bytes, uint64_t Offset) {
    constexpr uint64_t Alignment = offload::L3Alignment;
    // The gap between blocks catches a run past the end of one.
    auto After = [&](const auto &Block) {
      return llvm::alignTo(uint64_t{Block.first} + Block.second + Alignment,
                           Alignment, Offset % Alignment);
    };
    uint64_t Lowest = L3.Origin + Offset % Alignment;
    uint64_t Address = Blocks.empty() ? Lowest : After(*Blocks.rbegin());
    if (Bytes <= L3.Bytes && !L3.contains(Address, Bytes)) {
      Address = Lowest;
      for (const auto &Block : Blocks) {
        if (Address + Bytes + Alignment <= Block.first)
          break;
        Address = After(Block);
      }
    }
    if (!L3.contains(Address, Bytes))
      return 0;
    Blocks[Address] = Bytes;
    return Address;
  }

  /// For a program without a host, which may use all of L3.
  void allocateAll() { Blocks[L3.Origin] = L3.Bytes; }

  bool free(uint32_t Address) {
    Recent = {};
    return Blocks.erase(Address);
  }

  bool contains(uint32_t Address, uint32_t Bytes) {
    MemoryRange &Block = Recent[(Address >> 12) % Recent.size()];
    if (Block.contains(Address, Bytes))
      return true;
    auto After = Blocks.upper_bound(Address);
    if (After == Blocks.begin())
      return false;
    Block = {std::prev(After)->first, std::prev(After)->second};
    return Block.contains(Address, Bytes);
  }

private:
  MemoryRange L3;
  /// Sizes by address.
  std::map<uint32_t, uint32_t> Blocks;
  /// Saves most searches.
  std::array<MemoryRange, 64> Recent;
};

} // namespace taffo::run

#endif // TAFFO_RUN_HERO_L3HEAP_H
