// A nest is first tried on copies of its arrays, with guessed ranges. The
// arrays change only when that has gone well, so a check that fails can fall
// back on the nest as it was written.

#ifndef TAFFO_SHADOWS_ATTEMPTS_H
#define TAFFO_SHADOWS_ATTEMPTS_H

#include "shadows/Guesses.h"

namespace taffo {

/// The second version of one nest.
struct Attempt {
  /// Leads first to the attempt and second to the nest as it was. Its condition
  /// is unknown to the analyses, so that they see both.
  llvm::BranchInst *Choice;
  /// Where it starts to write its results back.
  llvm::BasicBlock *Commit;
  /// It is worth keeping if all of these are converted.
  llvm::SmallVector<llvm::StoreInst *> Guessed;

  void remove() const;
  /// After conversion: makes its failed checks lead to the nest as it was.
  void complete() const;
};

/// Leaves the analyses of \p Whole stale.
std::vector<Attempt> makeAttempts(llvm::ArrayRef<Guess> Guesses,
                                  const Program &Whole, Seeds &Annotations);

} // namespace taffo

#endif // TAFFO_SHADOWS_ATTEMPTS_H
