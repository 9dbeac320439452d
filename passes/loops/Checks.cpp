// Takes range checks, and updates that seldom happen, off the usual path
// through a loop.

#include "loops/Steps.h"

#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace taffo {
namespace {

/// A branch that goes on to Next unless a check fails.
struct Check {
  BranchInst *Branch;
  BasicBlock *Next;
  BasicBlock *Failed;
  CallInst *Report;
};

std::optional<Check> checkAtEndOf(BasicBlock &Block) {
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  if (!Branch || !Branch->isConditional())
    return std::nullopt;
  for (unsigned Side : {0U, 1U})
    if (CallInst *Report = failureIn(*Branch->getSuccessor(Side)))
      return Check{Branch, Branch->getSuccessor(1 - Side),
                   Branch->getSuccessor(Side), Report};
  return std::nullopt;
}

/// Whether \p I does no harm when a number has left its range: it only spoils
/// memory that the loop was going to write anyway.
bool toleratesAnyNumber(Instruction &I, const Loop &L, ScalarEvolution &SE) {
  Value *Pointer = getLoadStorePointerOperand(&I);
  if (!Pointer)
    return isa<PHINode>(I) || isSafeToSpeculativelyExecute(&I);
  const SCEV *Address = SE.getSCEV(Pointer);
  return !I.isVolatile() && !I.isAtomic() &&
         (SE.isLoopInvariant(Address, &L) ||
          SE.hasComputableLoopEvolution(Address, &L));
}

/// The checks of \p L, if they are its only branches and report the same
/// failure: of two, the first could set off the second.
SmallVector<Check> deferrableChecks(Loop &L, ScalarEvolution &SE) {
  SmallVector<Check> Checks;
  for (BasicBlock *Block = L.getHeader(); Block != L.getLoopLatch();
       Block = Checks.back().Next) {
    std::optional<Check> Found = checkAtEndOf(*Block);
    if (!Found || !L.contains(Found->Next) ||
        (!Checks.empty() && Checks.front().Report->getCalledOperand() !=
                                Found->Report->getCalledOperand()))
      return {};
    Checks.push_back(*Found);
  }
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : drop_end(*Block))
      if (!toleratesAnyNumber(I, L, SE))
        return {};
  return Checks;
}

/// A choice between what a store's address already holds, and Fresh.
struct Update {
  Instruction *Choice;
  LoadInst *Old;
  Value *Fresh;
};

std::optional<Update> updateAt(StoreInst &Store) {
  auto *Choice = dyn_cast<MinMaxIntrinsic>(Store.getValueOperand());
  if (!Choice || !Store.isSimple())
    return std::nullopt;
  for (unsigned Side : {0U, 1U})
    if (auto *Old = dyn_cast<LoadInst>(Choice->getArgOperand(Side));
        Old && Old->isSimple() && Old->getParent() == Choice->getParent() &&
        Old->getPointerOperand() == Store.getPointerOperand())
      return Update{Choice, Old, Choice->getArgOperand(1 - Side)};
  return std::nullopt;
}

/// The instructions after \p From and before \p To, if only checks lie between.
std::optional<SmallVector<Instruction *>> between(Instruction &From,
                                                  Instruction &To) {
  SmallVector<Instruction *> Found;
  for (Instruction *I = From.getNextNode(); I != &To;) {
    Found.push_back(I);
    if (!I->isTerminator()) {
      I = I->getNextNode();
      continue;
    }
    std::optional<Check> Passed = checkAtEndOf(*I->getParent());
    if (!Passed || !Passed->Next->getSinglePredecessor())
      return std::nullopt;
    I = &Passed->Next->front();
  }
  return Found;
}

bool skipIfIdle(StoreInst &Store, LoopContext &In) {
  std::optional<Update> Found = updateAt(Store);
  if (!Found)
    return false;
  auto Since = between(*Found->Old, Store);
  auto Skipped = between(*Found->Choice, Store);
  if (!Since || !Skipped ||
      any_of(*Since, [](Instruction *I) { return I->mayHaveSideEffects(); }))
    return false;
  // Nothing may be skipped but the store and the checks of what it stores.
  SmallPtrSet<const Value *, 8> Derived = {Found->Choice, &Store};
  for (Instruction *I : *Skipped) {
    if (none_of(I->operands(), [&](Value *X) { return Derived.contains(X); }) ||
        !all_of(I->operands(), [&](Value *X) {
          return Derived.contains(X) || isa<Constant, BasicBlock>(X);
        }))
      return false;
    Derived.insert(I);
  }
  for (const Value *Each : Derived)
    if (!all_of(Each->users(),
                [&](const User *U) { return Derived.contains(U); }))
      return false;

  DomTreeUpdater Updater(In.Dominators, DomTreeUpdater::UpdateStrategy::Eager);
  BasicBlock *Head = Found->Choice->getParent();
  BasicBlock *Body = SplitBlock(Head, Found->Choice, &Updater, &In.Loops);
  BasicBlock *Tail =
      SplitBlock(Store.getParent(), Store.getNextNode(), &Updater, &In.Loops);
  IRBuilder<> Builder(Head->getTerminator());
  // A running minimum seldom changes.
  Builder.CreateCondBr(
      Builder.CreateICmp(cast<MinMaxIntrinsic>(Found->Choice)->getPredicate(),
                         Found->Fresh, Found->Old),
      Body, Tail, MDBuilder(In.F.getContext()).createBranchWeights(1, 15));
  Head->back().eraseFromParent();
  Updater.applyUpdates({{DominatorTree::Insert, Head, Tail}});
  Found->Choice->replaceAllUsesWith(Found->Fresh);
  Found->Choice->eraseFromParent();
  return true;
}

/// The minima or maxima that lead from \p Phi back to it, each from the last.
SmallVector<MinMaxIntrinsic *> runningChoices(PHINode &Phi, const Loop &L) {
  SmallVector<MinMaxIntrinsic *> Chain;
  for (Value *Kept = &Phi;
       Kept != Phi.getIncomingValueForBlock(L.getLoopLatch());
       Kept = Chain.back()) {
    auto *Next = Kept->hasOneUse()
                     ? dyn_cast<MinMaxIntrinsic>(Kept->user_back())
                     : nullptr;
    if (!Next || !Next->getType()->isIntegerTy(32))
      return {};
    if (Next->getRHS() == Kept) {
      Next->setArgOperand(1, Next->getLHS());
      Next->setArgOperand(0, Kept);
    }
    Chain.push_back(Next);
  }
  return Chain;
}

} // namespace

bool skipIdleChoices(Loop &L, LoopBudget Budget, LoopContext &In) {
  if (Budget.Vectorizes)
    return false;
  SmallVector<MinMaxIntrinsic *> Choices;
  for (PHINode &Phi : L.getHeader()->phis())
    append_range(Choices, runningChoices(Phi, L));
  DomTreeUpdater Updater(In.Dominators, DomTreeUpdater::UpdateStrategy::Eager);
  for (MinMaxIntrinsic *Choice : Choices) {
    IRBuilder<> Builder(Choice);
    BasicBlock *Head = Choice->getParent();
    Value *Kept = Choice->getLHS(), *Fresh = Choice->getRHS();
    Instruction *End = SplitBlockAndInsertIfThen(
        Builder.CreateFreeze(
            Builder.CreateICmp(Choice->getPredicate(), Fresh, Kept)),
        Choice, /*Unreachable=*/false,
        MDBuilder(In.F.getContext()).createUnlikelyBranchWeights(), &Updater,
        &In.Loops);
    // Without it, LLVM would make a selection of this again.
    Builder.SetInsertPoint(End);
    fence(Builder, nullptr);
    Builder.SetInsertPoint(Choice);
    PHINode *Result = Builder.CreatePHI(Choice->getType(), 2);
    Result->addIncoming(Kept, Head);
    Result->addIncoming(Fresh, End->getParent());
    Choice->replaceAllUsesWith(Result);
    Choice->eraseFromParent();
  }
  In.Evolution.forgetTopmostLoop(&L);
  return !Choices.empty();
}

CallInst *failureIn(BasicBlock &Block) {
  // Loop canonical form puts empty blocks on the way there.
  constexpr unsigned MostHops = 8;
  BasicBlock *At = &Block;
  for (unsigned Hop = 0; Hop < MostHops && At->size() == 1; ++Hop)
    if (BasicBlock *Next = At->getSingleSuccessor())
      At = Next;
  auto *Report = dyn_cast<CallInst>(&At->front());
  Function *Callee = Report ? Report->getCalledFunction() : nullptr;
  return Callee && Callee->getName().starts_with("taffo.failure") ? Report
                                                                  : nullptr;
}

bool deferChecks(Loop &L, LoopBudget Budget, LoopContext &In) {
  // A flag costs as much as a branch; its gain is that it vectorizes.
  BasicBlock *Latch = L.getLoopLatch(), *Exit = L.getUniqueLatchExitBlock();
  if (!Budget.Vectorizes || !Exit || !Exit->getSinglePredecessor() ||
      isa<SCEVCouldNotCompute>(In.Evolution.getExitCount(&L, Latch)))
    return false;
  SmallVector<Check> Checks = deferrableChecks(L, In.Evolution);
  if (Checks.empty())
    return false;

  In.Evolution.forgetTopmostLoop(&L);
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (!In.Evolution.isSCEVable(I.getType()) ||
          !In.Evolution.hasComputableLoopEvolution(In.Evolution.getSCEV(&I),
                                                   &L))
        I.dropPoisonGeneratingAnnotations();
  IRBuilder<> Builder(&L.getHeader()->front());
  PHINode *Before = Builder.CreatePHI(Builder.getInt32Ty(), 2);
  Value *Failed = Before;
  for (const Check &Each : Checks) {
    Builder.SetInsertPoint(Each.Branch);
    Value *Holds = Each.Branch->getCondition();
    bool FailsIfTrue = Each.Branch->getSuccessor(0) == Each.Failed;
    Failed = Builder.CreateOr(
        Failed,
        Builder.CreateZExt(FailsIfTrue ? Holds : Builder.CreateNot(Holds),
                           Builder.getInt32Ty()));
    Each.Branch->setCondition(Builder.getInt1(!FailsIfTrue));
  }
  Before->addIncoming(Builder.getInt32(0), L.getLoopPreheader());
  Before->addIncoming(Failed, Latch);

  Builder.SetInsertPoint(Exit->getFirstInsertionPt());
  Value *Fails = Builder.CreateIsNotNull(Failed);
  DomTreeUpdater Updater(In.Dominators, DomTreeUpdater::UpdateStrategy::Eager);
  Instruction *End = SplitBlockAndInsertIfThen(
      Fails, Builder.GetInsertPoint(), /*Unreachable=*/true,
      MDBuilder(In.F.getContext()).createUnlikelyBranchWeights(), &Updater,
      &In.Loops);
  Checks.front().Report->clone()->insertBefore(End->getIterator());
  In.Evolution.forgetTopmostLoop(&L);
  return true;
}

bool skipIdleStores(Loop &L, LoopBudget Budget, LoopContext &In) {
  if (Budget.Vectorizes)
    return false;
  SmallVector<StoreInst *> Stores;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (auto *Store = dyn_cast<StoreInst>(&I))
        Stores.push_back(Store);
  bool Changed = false;
  for (StoreInst *Store : Stores)
    Changed |= skipIfIdle(*Store, In);
  In.Evolution.forgetTopmostLoop(&L);
  return Changed;
}

} // namespace taffo
