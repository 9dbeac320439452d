#include "graph/Timeline.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace taffo {
namespace {

/// The first level at which two moments differ, or the last that both have.
size_t parting(const Moment &A, const Moment &B) {
  size_t Level = 0;
  while (Level + 1 < std::min(A.size(), B.size()) && A[Level] == B[Level])
    ++Level;
  return Level;
}

} // namespace

bool Timeline::hasUncountedLoops(Function &F) {
  auto [Known, IsNew] = Uncounted.try_emplace(&F);
  if (IsNew) {
    ReversePostOrderTraversal<const Function *> Order(&F);
    for (auto [Rank, Block] : enumerate(Order))
      Ranks[Block] = Rank;
    Known->second =
        F.callsFunctionThatReturnsTwice() ||
        containsIrreducibleCFG<const BasicBlock *>(Order, Whole.loops(F));
  }
  return Known->second;
}

Moment Timeline::momentOf(Instruction &I, const Function *Root) {
  Moment Steps;
  for (Instruction *At = &I;;) {
    Function &In = *At->getFunction();
    if (Whole.isRecursive(In) || hasUncountedLoops(In))
      break;
    Steps.push_back(At);
    if (&In == Root || !Whole.isClosed(In) || Whole.callsTo(In).size() != 1 ||
        Whole.callsTo(In).front().Is == Call::Launch)
      break;
    At = Whole.callsTo(In).front().Site;
  }
  std::reverse(Steps.begin(), Steps.end());
  return Steps;
}

bool Timeline::startsThreads(Instruction &I) const {
  auto *Site = dyn_cast<CallBase>(&I);
  return Site && any_of(Whole.callsAt(*Site),
                        [](Call Each) { return Each.Is != Call::Direct; });
}

bool Timeline::dominates(const Moment &A, const Moment &B) const {
  size_t Level = parting(A, B);
  auto Precedes = [&](Instruction *First, Instruction *Then) {
    const DominatorTree &Tree = Whole.dominators(*First->getFunction());
    return First->isTerminator() && !isa<InvokeInst>(First)
               ? Tree.properlyDominates(First->getParent(), Then->getParent())
               : Tree.dominates(First, Then);
  };
  return none_of(A, [&](Instruction *I) { return startsThreads(*I); }) &&
         Precedes(A[Level], B[Level]) &&
         all_of(drop_begin(A, Level + 1), [&](Instruction *Inner) {
           return all_of(*Inner->getFunction(), [&](BasicBlock &Block) {
             return !isa<ReturnInst>(Block.getTerminator()) ||
                    Precedes(Inner, Block.getTerminator());
           });
         });
}

bool Timeline::isEarlier(Instruction &A, Instruction &B) {
  return A.getParent() == B.getParent()
             ? A.comesBefore(&B)
             : Ranks.lookup(A.getParent()) < Ranks.lookup(B.getParent());
}

bool Timeline::isEarlier(const Moment &A, const Moment &B) {
  size_t Level = parting(A, B);
  return isEarlier(*A[Level], *B[Level]);
}

bool Timeline::mayLeadTo(const Moment &A, const Moment &B) {
  size_t Level = parting(A, B);
  Instruction *From = A[Level];
  // The order may put a loop's exit before a part of its body.
  for (Loop *L =
           Whole.loops(*From->getFunction()).getLoopFor(From->getParent());
       L && !L->contains(B[Level]); L = L->getParentLoop())
    From = &L->getHeader()->front();
  return isEarlier(*From, *B[Level]);
}

SmallVector<const Loop *, 2>
Timeline::loopsAround(const Moment &A, const Moment &B,
                      const Moment &Outside) const {
  SmallVector<const Loop *, 2> Loops;
  size_t Last = parting(A, B);
  size_t First = Outside.empty() ? 0 : parting(B, Outside);
  for (size_t Level = Last + 1; Level-- > First;) {
    if (Level != Last && startsThreads(*B[Level]))
      Loops.push_back(nullptr);
    for (Loop *L = Whole.loops(*B[Level]->getFunction())
                       .getLoopFor(B[Level]->getParent());
         L; L = L->getParentLoop()) {
      if (Level == First && !Outside.empty() && L->contains(Outside[Level]))
        break;
      if (L->contains(A[Level]))
        Loops.push_back(L);
    }
  }
  return Loops;
}

} // namespace taffo
