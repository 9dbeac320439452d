// The order in which instructions run, across calls. Cloning leaves most
// functions with one caller, so the program reads as if they were inlined.

#ifndef TAFFO_GRAPH_TIMELINE_H
#define TAFFO_GRAPH_TIMELINE_H

#include "program/Program.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace taffo {

/// The calls that lead to an instruction, from the outermost, and then itself.
using Moment = llvm::SmallVector<llvm::Instruction *, 4>;

class Timeline {
public:
  explicit Timeline(const Program &Whole) : Whole(Whole) {}

  /// Goes up through only callers, as far as \p Root if that is among them.
  Moment momentOf(llvm::Instruction &I, const llvm::Function *Root);
  /// Whether \p F may repeat code in ways that LLVM sees no loop in.
  bool hasUncountedLoops(llvm::Function &F);

  // These compare moments that start in the same function, within one call of
  // it.

  /// Whether the thread that gets to \p B has been through \p A.
  bool dominates(const Moment &A, const Moment &B) const;
  /// Whether \p A comes first in an order in which dominators do.
  bool isEarlier(const Moment &A, const Moment &B);
  /// Whether \p B may follow \p A without going round a loop that has both.
  bool mayLeadTo(const Moment &A, const Moment &B);
  /// The loops around both, from the innermost, up to the first that also holds
  /// \p Outside. A parallel region is listed as null.
  llvm::SmallVector<const llvm::Loop *, 2>
  loopsAround(const Moment &A, const Moment &B, const Moment &Outside) const;

private:
  bool isEarlier(llvm::Instruction &A, llvm::Instruction &B);
  bool startsThreads(llvm::Instruction &I) const;

  const Program &Whole;
  llvm::DenseMap<const llvm::Function *, bool> Uncounted;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Ranks;
};

} // namespace taffo

#endif // TAFFO_GRAPH_TIMELINE_H
