// Which objects could have smaller elements, and which must shrink together.
//
// Halving every offset and length that is applied to some objects keeps a
// program's meaning if they hold only elements of one size, and all of those
// offsets are whole elements. Objects form a group when one instruction
// measures any of them, or copies between them. A group is refused if any use
// of its addresses is not among those that we know how to scale.

#ifndef TAFFO_MEMORY_SCALING_H
#define TAFFO_MEMORY_SCALING_H

#include "memory/Cells.h"

namespace taffo {

/// One list item of an OpenMP construct.
struct MappedItem {
  /// The operand that is the construct's constant array of map types.
  llvm::Use *Types;
  unsigned Index;
};

struct ScalableGroup {
  /// The size of the float or double that all its slots hold.
  unsigned ElementBytes = 0;
  llvm::SmallVector<ObjectId, 2> Objects;
  llvm::SmallVector<SlotId, 2> Slots;
  llvm::SmallVector<MappedItem, 0> Maps;
  /// The values that may point into it.
  std::vector<llvm::Value *> Addresses;
};

/// Leaves out groups of single numbers, which have nothing to gain.
std::vector<ScalableGroup> findScalableGroups(const Program &Whole,
                                              const Cells &Memory);

/// The arguments of a copy or a fill that count bytes.
llvm::SmallVector<unsigned, 3> lengthArgumentsOf(const llvm::CallBase &Site);

} // namespace taffo

#endif // TAFFO_MEMORY_SCALING_H
