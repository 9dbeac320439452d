#include "estimate/Frequency.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ProfDataUtils.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

constexpr double HostWeight = 1.0 / 50;
constexpr double RareWeight = 1e-4;
constexpr double LeastStatedShare = 1.0 / 64;
constexpr double MostRuns = 1e15;

/// Between the low estimate and the bound, where the bound means anything.
double tripsOf(const Loop &L, IntegerRanges &Integers) {
  Count Trips = Integers.trips(L);
  return Trips.Bound > 0x1p16 && Trips.Bound != Trips.Likely
             ? 4 * Trips.Likely
             : std::sqrt(Trips.Bound * Trips.Likely);
}

/// How often the one branch to \p Block says that it goes there.
std::optional<double> statedShareOf(const BasicBlock &Block) {
  const BasicBlock *Before = Block.getSinglePredecessor();
  uint64_t First = 0, Second = 0;
  if (!Before || !isa<BranchInst>(Before->getTerminator()) ||
      !extractBranchWeights(*Before->getTerminator(), First, Second) ||
      First + Second == 0)
    return std::nullopt;
  bool IsFirst = Before->getTerminator()->getSuccessor(0) == &Block;
  return std::max(LeastStatedShare,
                  static_cast<double>(IsFirst ? First : Second) /
                      static_cast<double>(First + Second));
}

} // namespace

Frequencies::Frequencies(const Subject &From) {
  const Program &Whole = From.Whole;
  if (Whole.modules().size() > 1)
    Host = Whole.modules().front();
  for (Function *F : Whole.functions()) {
    double Calls = Whole.isClosed(*F) ? 0 : 1;
    for (const Call &Each : Whole.callsTo(*F))
      Calls += Runs.lookup(Each.Site->getParent());
    if (Whole.isRecursive(*F))
      Calls = std::max(Calls, 1.0) * Count::unknown().Likely;
    // The host's version of a kernel runs only when offloading fails.
    if (F->getParent() == Host && F->hasFnAttribute(KernelAttribute))
      Calls *= RareWeight;

    for (BasicBlock &Block : *F) {
      const Loop *Inner = Whole.loops(*F).getLoopFor(&Block);
      double Times = Calls;
      if (std::optional<double> Share = statedShareOf(Block))
        Times *= *Share;
      else if (Inner && Inner->getLoopLatch() &&
               !Whole.dominators(*F).dominates(&Block, Inner->getLoopLatch()))
        Times /= 2;
      for (const Loop *L = Inner; L; L = L->getParentLoop())
        Times *= tripsOf(*L, From.Integers);
      Runs[&Block] = std::min(Times, MostRuns);
    }
  }
}

double Frequencies::of(const Instruction *I) const {
  if (!I)
    return 0;
  return Runs.lookup(I->getParent()) *
         (I->getModule() == Host ? HostWeight : 1);
}

} // namespace taffo
