#include "tables/Stay.h"

#include "program/Offload.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {

Reach::Reach(ArrayRef<Instruction *> Uses) {
  SmallVector<Instruction *> Pending(Uses);
  while (!Pending.empty()) {
    Instruction *Next = Pending.pop_back_val();
    Function *F = Next->getFunction();
    bool IsKernel = F->hasFnAttribute(KernelAttribute);
    if (IsKernel)
      Kernels[F].insert(Next);
    if (!Functions.insert(F) || IsKernel)
      continue;
    IsOpen |= !F->hasLocalLinkage();
    for (Use &U : F->uses())
      if (auto *Call = dyn_cast<CallBase>(U.getUser());
          Call &&
          (Call->isCallee(&U) ||
           Call->getCalledOperand()->getName().starts_with("__kmpc_fork_")))
        Pending.push_back(Call);
      else
        IsOpen = true;
  }
}

Stay::Stay(const InstructionSet &Uses) {
  DominatorTree Tree(*Uses.front()->getFunction());
  // The blocks from which a use may still come.
  df_iterator_default_set<BasicBlock *> Live;
  BasicBlock *First = nullptr;
  for (Instruction *Each : Uses) {
    BasicBlock *Block = Each->getParent();
    if (!Tree.isReachableFromEntry(Block))
      continue;
    First = First ? Tree.findNearestCommonDominator(First, Block) : Block;
    for ([[maybe_unused]] BasicBlock *Before :
         inverse_depth_first_ext(Block, Live))
      continue;
  }
  First = First ? First : Tree.getRoot();

  SmallSetVector<BasicBlock *, 16> Held;
  for (;; First = Tree.getNode(First)->getIDom()->getBlock()) {
    Held.clear();
    Held.insert(First);
    for (size_t Next = 0; Next < Held.size(); ++Next)
      for (BasicBlock *After : successors(Held[Next]))
        if (Live.contains(After))
          Held.insert(After);
    if (none_of(predecessors(First),
                [&](BasicBlock *Before) { return Held.contains(Before); }))
      break;
  }

  auto IsUse = [&](Instruction &I) { return Uses.contains(&I); };
  auto IsLive = [&](BasicBlock *Block) { return Live.contains(Block); };
  auto Found = find_if(*First, IsUse);
  Begin = Found == First->end() ? First->getTerminator() : &*Found;
  for (BasicBlock *Block : Held) {
    BasicBlock::iterator End = Block->end();
    if (any_of(successors(Block), IsLive) || IsUse(*Block->getTerminator())) {
      for (BasicBlock *After : successors(Block))
        if (!IsLive(After))
          Exits.insert({Block, After});
    } else {
      auto Last = find_if(reverse(*Block), IsUse);
      Ends.push_back(Last == Block->rend() ? Block->getTerminator()
                                           : Last->getNextNode());
      End = Ends.back()->getIterator();
    }
    append_range(
        Inside,
        make_pointer_range(make_range(
            Block == First ? Begin->getIterator() : Block->begin(), End)));
  }
}

} // namespace taffo
