// Gives arrays of converted numbers elements of the size that they need.
//
// applyPlan leaves each integer in the bytes of its float. This rewrite follows
// it, and divides every offset and length on such arrays by one power of two.
// The program's own integers stay as they are, in the source's bytes: they are
// scaled where they meet an address, and a difference of addresses is scaled
// back.

#ifndef TAFFO_CONVERT_NARROW_H
#define TAFFO_CONVERT_NARROW_H

#include "convert/FloatCopies.h"
#include "memory/Scaling.h"

#include "llvm/IR/ValueHandle.h"

namespace taffo {

/// One group of objects that shrinks. It stays valid across applyPlan.
struct Narrowing {
  unsigned FromBytes = 0;
  unsigned ToBytes = 0;
  bool Signed = true;
  /// Its globals, on both processors, and its allocas and allocating calls.
  std::vector<llvm::Value *> Origins{};
  std::vector<llvm::WeakTrackingVH> Addresses{};
  llvm::SmallVector<MappedItem, 0> Maps{};
};

/// Also records the new sizes in the steps of \p Chosen.
std::vector<Narrowing> chooseNarrowings(const Graph &Flow, const Subject &From,
                                        Plan &Chosen);

void applyNarrowings(llvm::MutableArrayRef<Narrowing> All,
                     const FloatCopies &Copies);

} // namespace taffo

#endif // TAFFO_CONVERT_NARROW_H
