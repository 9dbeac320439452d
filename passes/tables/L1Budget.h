// How much of an accelerator's L1 the program itself can never need.

#ifndef TAFFO_TABLES_L1BUDGET_H
#define TAFFO_TABLES_L1BUDGET_H

#include "board/Board.h"
#include "tables/Usage.h"

namespace llvm {
class Module;
} // namespace llvm

namespace taffo {

/// Where the linker script puts data that is loaded into L1 with the image.
inline constexpr const char *L1Section = ".data_l1";

/// Bounds the bytes that hero_l1malloc needs at any time. None if a size or the
/// number of blocks has no bound, a block may outlive its kernel, or the
/// allocator is reached through a pointer.
std::optional<uint64_t> boundL1Heap(llvm::Module &Device, unsigned Cores);

/// What takes up L1, and last what is left of it.
std::vector<MemoryUse> usesOfL1(llvm::Module &Device, const Core &Accelerator);

/// L1, less stacks, runtime, static data and that bound.
uint64_t spareL1Bytes(llvm::Module &Device, const Core &Accelerator);

} // namespace taffo

#endif // TAFFO_TABLES_L1BUDGET_H
