// The float copy of each region that has a guard.
//
// A region is set apart in blocks of its own, with its stores moved behind it,
// and cloned. Both versions leave their results in temporaries and meet again
// before the first effect. So nothing is done twice, no other thread or
// interrupt sees a half-done state, and the next region tries fixed point
// again.

#ifndef TAFFO_CONVERT_FLOATCOPIES_H
#define TAFFO_CONVERT_FLOATCOPIES_H

#include "plan/Plan.h"

#include "llvm/ADT/MapVector.h"

namespace taffo {

struct FloatCopy {
  /// The first block of the region.
  llvm::BasicBlock *Original = nullptr;
  /// Where a failed guard goes.
  llvm::BasicBlock *Entry = nullptr;
  /// The blocks in which it meets the region again.
  llvm::SmallVector<llvm::BasicBlock *, 1> Exits;
  /// Each instruction of the region, and its clone.
  std::vector<std::pair<llvm::Instruction *, llvm::Instruction *>> Clones;
};

class FloatCopies {
public:
  /// Makes the copies, which nothing leads to yet.
  FloatCopies(const Graph &Flow, const Plan &Chosen);

  /// Null if the region has none.
  const FloatCopy *of(RegionId Id) const;
  const auto &all() const { return Copies; }
  /// A port is a placeholder at the end of a region, in both versions. It makes
  /// a real ready for the use beyond, which this gives. Null for anything else.
  llvm::Use *useBehind(llvm::Instruction &Port) const {
    return Ports.lookup(&Port);
  }
  llvm::AllocaInst *addTemporary(llvm::Function &F, llvm::Type *Ty);

  /// After conversion: puts the temporaries in registers.
  void promoteTemporaries();
  /// Last: makes each copy a cold function that is built for size.
  void outline();

private:
  friend class Isolator;

  llvm::MapVector<RegionId, FloatCopy> Copies;
  llvm::MapVector<llvm::Instruction *, llvm::Use *> Ports;
  std::vector<llvm::AllocaInst *> Temporaries;
};

} // namespace taffo

#endif // TAFFO_CONVERT_FLOATCOPIES_H
