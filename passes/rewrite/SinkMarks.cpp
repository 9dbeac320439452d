#include "rewrite/SinkMarks.h"

#include "annotations/Seeds.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace taffo {
namespace {

bool computes(const Use &Each) {
  return !isa<PHINode, StoreInst, ReturnInst>(Each.getUser());
}

/// The last block before all arithmetic on \p Marked that runs no more often
/// than it does; null if there is none.
BasicBlock *placeFor(Instruction &Marked, const DominatorTree &Tree,
                     const LoopInfo &Loops) {
  BasicBlock *Home = Marked.getParent(), *Place = nullptr;
  for (const Use &Each : make_filter_range(Marked.uses(), computes)) {
    BasicBlock *Block = cast<Instruction>(Each.getUser())->getParent();
    if (!Tree.isReachableFromEntry(Block))
      return nullptr;
    Place = Place ? Tree.findNearestCommonDominator(Place, Block) : Block;
  }
  // Only a block with a single way in can be a branch that is not always taken.
  while (Place && Place != Home &&
         (Loops.getLoopFor(Place) != Loops.getLoopFor(Home) ||
          !Place->getSinglePredecessor() || Place->isEHPad()))
    Place = Tree.getNode(Place)->getIDom()->getBlock();
  return Place == Home ? nullptr : Place;
}

} // namespace

void sinkMarks(Program &Whole, const Seeds &Annotations) {
  for (Function *F : Whole.functions()) {
    SmallVector<Instruction *> Inputs;
    for (Instruction &I : instructions(*F))
      if (std::optional<Mark> Is = Annotations.markOf(I);
          Is && I.getType()->isFloatingPointTy() && Is->Of->Says.Range &&
          !Is->Of->Origin->Target && isa<LoadInst, Argument>(I.getOperand(0)))
        Inputs.push_back(&I);
    for (Instruction *Marked : Inputs) {
      const DominatorTree &Tree = Whole.dominators(*F);
      BasicBlock *Place = placeFor(*Marked, Tree, Whole.loops(*F));
      if (!Place)
        continue;
      Instruction *Copy = Marked->clone();
      Copy->insertBefore(Place->getFirstInsertionPt());
      Marked->replaceUsesWithIf(
          Copy, [&](Use &Each) { return Tree.dominates(Copy, Each); });
      if (Marked->use_empty()) {
        Marked->replaceAllUsesWith(Copy);
        Marked->eraseFromParent();
      }
    }
  }
  Whole.changed();
}

} // namespace taffo
