// How much of an accelerator's L1 the program itself can never need.

#ifndef TAFFO_TABLES_L1BUDGET_H
#define TAFFO_TABLES_L1BUDGET_H

#include "board/Board.h"
#include "tables/Usage.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"

namespace llvm {
class Instruction;
class Module;
} // namespace llvm

namespace taffo {

/// The device runtime's function that copies tables from the host into L1.
inline constexpr const char *LoadTablesName = "__hero_load_tables";

/// Bounds the bytes that hero_l1malloc needs at any time. None if a size or the
/// number of blocks has no bound, a block may outlive its kernel, or the
/// allocator is reached through a pointer.
std::optional<uint64_t> boundL1Heap(llvm::Module &Device, unsigned Cores);

/// What takes up L1, and last what is left of it.
std::vector<MemoryUse> usesOfL1(llvm::Module &Device, const Core &Accelerator);

/// L1, less stacks, runtime, static data and the heap, at each point of a
/// kernel.
class L1Room {
public:
  L1Room(llvm::Module &Device, const Core &Accelerator);
  /// \p Steps are a kernel's own instructions; what they call counts too.
  uint64_t spareDuring(llvm::ArrayRef<llvm::Instruction *> Steps) const;

private:
  uint64_t Bytes = 0;
  llvm::DenseMap<const llvm::Instruction *, uint64_t> InUse;
};

} // namespace taffo

#endif // TAFFO_TABLES_L1BUDGET_H
