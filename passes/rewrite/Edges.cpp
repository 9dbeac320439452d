#include "rewrite/Edges.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace taffo {
namespace {

bool carriesReal(const BasicBlock &From, const BasicBlock &To) {
  return any_of(To.phis(), [&](const PHINode &Phi) {
    return isReal(Phi.getType()) &&
           !isa<Constant>(Phi.getIncomingValueForBlock(&From));
  });
}

/// A check splits its block, and locals must stay in the first one.
void gatherLocals(Function &F) {
  BasicBlock &Entry = F.getEntryBlock();
  for (Instruction &I : make_early_inc_range(Entry))
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && Local->isStaticAlloca() && Local != &Entry.front())
      Local->moveBefore(Entry.begin());
}

} // namespace

void splitEdges(Program &Whole) {
  for (Function *F : Whole.functions()) {
    gatherLocals(*F);
    SmallVector<std::pair<Instruction *, unsigned>> Edges;
    for (BasicBlock &Block : *F) {
      Instruction *End = Block.getTerminator();
      if (isa<InvokeInst>(End) && isReal(End->getType()))
        Edges.emplace_back(End, 0);
      else if (isa<BranchInst, SwitchInst>(End) && End->getNumSuccessors() > 1)
        for (auto [Index, Next] : enumerate(successors(End)))
          if (carriesReal(Block, *Next) && !Next->getSinglePredecessor() &&
              !Whole.loops(*F).isLoopHeader(Next))
            Edges.emplace_back(End, Index);
    }
    for (auto [End, Index] : Edges)
      SplitKnownCriticalEdge(End, Index);
  }
  Whole.changed();
}

} // namespace taffo
