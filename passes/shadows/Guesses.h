// Arrays that a nest of loops feeds back into often have no bound that can be
// proven, and yet stay near the size that they start with. This finds the nests
// that could run on copies of such arrays, and would gain by it.

#ifndef TAFFO_SHADOWS_GUESSES_H
#define TAFFO_SHADOWS_GUESSES_H

#include "plan/Plan.h"

namespace taffo {

struct CopiedArray {
  llvm::Value *Base = nullptr;
  llvm::Type *Real = nullptr;
  uint64_t Elements = 0;
  /// All that the nest makes.
  llvm::SmallVector<llvm::Instruction *> Accesses{};
  /// Its typical size as a power of two, if its range has to be guessed.
  std::optional<double> Size{};

  bool isWritten() const {
    return any_of(Accesses, llvm::IsaPred<llvm::StoreInst>);
  }
};

struct Guess {
  llvm::Loop *Nest;
  llvm::SmallVector<CopiedArray> Arrays;
};

std::vector<Guess> findGuesses(const Graph &Flow, const Subject &From,
                               const Plan &Chosen);

} // namespace taffo

#endif // TAFFO_SHADOWS_GUESSES_H
