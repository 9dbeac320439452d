// Copies of data that other code sees as floating point.
//
// Such data stays float, and would be converted and checked at every load. A
// shadow separates what that code sees from what the program computes on, by a
// copy in plain floating-point code, which the tuner then treats like any
// other. One that the plan leaves float only costs time, and is taken out
// again.

#ifndef TAFFO_REWRITE_SHADOWS_H
#define TAFFO_REWRITE_SHADOWS_H

#include "plan/Plan.h"

#include <functional>

namespace taffo {

struct Shadow {
  /// It is worth keeping if any of these loads and stores is converted.
  llvm::SmallVector<llvm::Instruction *, 1> Accesses;
  std::function<void()> Remove;
};

class Shadows {
public:
  Shadows(Program &Whole, const Seeds &Annotations, const Board &Profile,
          bool IsProfiled);

  /// Returns whether any was removed, which calls for a new plan.
  bool removeUseless(const Graph &Flow, const Plan &Chosen);

private:
  Program &Whole;
  std::vector<Shadow> All;
  unsigned Rounds = 0;
};

/// What the two kinds of shadow are found from.
struct Survey {
  const Program &Whole;
  const Cells &Memory;
  llvm::ArrayRef<PartList> SlotParts;
  /// Whether a profile may give a range to what a load reads.
  bool IsProfiled;

  bool hasRange(SlotId Id) const;
};

/// Whether \p Site is one of the library's functions for input and output that
/// can be given a buffer in place of the program's array.
bool isBufferable(const llvm::CallBase &Site);
std::vector<Shadow> bufferCalls(const Survey &From, const Board &Profile);

/// Makes objects of the buffers that are cut from one of HERO's allocations.
void cutPools(Program &Whole, const Seeds &Annotations);

/// The bytes that each kind of copy may take in one function.
uint64_t stackBudget(const Program &Whole);
/// Whether \p I always comes back, and changes none of the program's numbers.
bool isQuiet(const llvm::Instruction &I);
/// Whether \p F runs where floating point is slow, and has stack to spare.
bool mayShadowNests(const Program &Whole, llvm::Function &F);
std::vector<Shadow> shadowNests(const Survey &From);

} // namespace taffo

#endif // TAFFO_REWRITE_SHADOWS_H
