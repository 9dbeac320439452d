// The part of a kernel for which something has to stay in L1.

#ifndef TAFFO_TABLES_STAY_H
#define TAFFO_TABLES_STAY_H

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
} // namespace llvm

namespace taffo {

using InstructionSet = llvm::SmallSetVector<llvm::Instruction *, 8>;

/// Where some instructions are reached from, up the call graph.
struct Reach {
  explicit Reach(llvm::ArrayRef<llvm::Instruction *> Uses);

  /// Each kernel's own instructions that lead to one of them.
  llvm::MapVector<llvm::Function *, InstructionSet> Kernels;
  llvm::SmallSetVector<llvm::Function *, 8> Functions;
  /// Whether one may also be reached in some other way.
  bool IsOpen = false;
};

/// From before the first of some instructions of a function to after the last,
/// once: it neither begins nor ends inside a loop that has one.
struct Stay {
  explicit Stay(const InstructionSet &Uses);

  /// It begins before this one.
  llvm::Instruction *Begin = nullptr;
  std::vector<llvm::Instruction *> Inside;
  /// It ends before each of these, and on each of these edges.
  llvm::SmallVector<llvm::Instruction *> Ends;
  llvm::SmallSetVector<std::pair<llvm::BasicBlock *, llvm::BasicBlock *>, 4>
      Exits;
};

} // namespace taffo

#endif // TAFFO_TABLES_STAY_H
