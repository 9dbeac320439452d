#include "shadows/Attempts.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace taffo {
namespace {

/// The guessed range, in typical sizes. A check's slack keeps it under 64.
constexpr double Headroom = 60;
/// Of the typical size. An element above it keeps 16 bits in that range.
constexpr double LeastSize = 1.0 / 256;
/// At most one element may be below it for this many that are above.
constexpr unsigned LargeForEachSmall = 8;
constexpr StringLiteral FailureName = "taffo.failure.guess";

class Maker {
public:
  Maker(const Guess &Found, Seeds &Annotations)
      : Nest(*Found.Nest), Arrays(Found.Arrays), Annotations(Annotations),
        F(*Nest.getHeader()->getParent()), Builder(F.getContext()) {}
  Attempt make();

private:
  void require(Value *Holds);
  void forEachElement(const CopiedArray &Each,
                      function_ref<void(Value *)> Emit);
  Value *load(const CopiedArray &Each, Value *From, Value *Index) {
    return Builder.CreateLoad(
        Each.Real, Builder.CreateInBoundsGEP(Each.Real, From, Index));
  }
  void copy(const CopiedArray &Each, Value *From, Value *To);
  void requireLarge(const CopiedArray &Each, Value *Copy, Value *Exact,
                    bool MayBeZero);
  Value *rebase(Value *Address, Value *Copy);
  BranchInst *cloneNest();
  Value *useCopy(const CopiedArray &Each);

  Loop &Nest;
  ArrayRef<CopiedArray> Arrays;
  Seeds &Annotations;
  Function &F;
  IRBuilder<> Builder;
  ValueToValueMapTy Clones;
  /// The branches into the clone and out of it.
  Instruction *Enters = nullptr, *Leaves = nullptr;
  /// Its stores to copies with a guessed range.
  SmallVector<std::pair<StoreInst *, const Part *>> Stores;
};

void Maker::require(Value *Holds) {
  Instruction *Next = &*Builder.GetInsertPoint();
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(Builder.CreateNot(Holds), Next, true));
  Builder.CreateCall(
      F.getParent()->getOrInsertFunction(FailureName, Builder.getVoidTy()));
  Builder.SetInsertPoint(Next);
}

void Maker::forEachElement(const CopiedArray &Each,
                           function_ref<void(Value *)> Emit) {
  Instruction *Next = &*Builder.GetInsertPoint();
  auto [Body, Index] = SplitBlockAndInsertSimpleForLoop(
      Builder.getInt32(Each.Elements), Next->getIterator());
  Builder.SetInsertPoint(Body);
  Builder.SetCurrentDebugLocation(Each.Accesses.front()->getDebugLoc());
  Emit(Index);
  Builder.SetInsertPoint(Next);
}

void Maker::copy(const CopiedArray &Each, Value *From, Value *To) {
  forEachElement(Each, [&](Value *Index) {
    // The program need not have written them all.
    Value *X = Builder.CreateFreeze(load(Each, From, Index));
    Builder.CreateStore(X, Builder.CreateInBoundsGEP(Each.Real, To, Index));
  });
}

/// A guess that is too large loses precision, which no range check shows.
/// \p Exact tells which elements are really zero.
void Maker::requireLarge(const CopiedArray &Each, Value *Copy, Value *Exact,
                         bool MayBeZero) {
  // Small elements count down, and large ones up.
  Value *After = nullptr;
  BasicBlock *Entry = Builder.GetInsertBlock();
  forEachElement(Each, [&](Value *Index) {
    Value *IsLarge = Builder.CreateFCmpOGE(
        Builder.CreateUnaryIntrinsic(Intrinsic::fabs, load(Each, Copy, Index)),
        ConstantFP::get(Each.Real, Each.Size.value_or(0) * LeastSize));
    Value *IsZero = Builder.CreateFCmpOEQ(load(Each, Exact, Index),
                                          ConstantFP::get(Each.Real, 0));
    Value *Vote = Builder.CreateSelect(
        IsLarge, Builder.getInt32(1),
        Builder.CreateSelect(IsZero, Builder.getInt32(0),
                             Builder.getInt32(-LargeForEachSmall)));
    auto *Sum = PHINode::Create(Vote->getType(), 2, "",
                                Builder.GetInsertBlock()->begin());
    After = Builder.CreateAdd(Sum, Builder.CreateFreeze(Vote));
    Sum->addIncoming(Builder.getInt32(0), Entry);
    Sum->addIncoming(After, Sum->getParent());
  });
  require(Builder.CreateICmpSGE(After, Builder.getInt32(MayBeZero ? 0 : 1)));
}

Value *Maker::rebase(Value *Address, Value *Copy) {
  auto *Step = dyn_cast<GEPOperator>(Address);
  if (!Step)
    return Copy;
  Instruction *Moved = isa<Instruction>(Address)
                           ? cast<Instruction>(Address)->clone()
                           : cast<ConstantExpr>(Address)->getAsInstruction();
  Moved->setOperand(0, rebase(Step->getPointerOperand(), Copy));
  return Builder.Insert(Moved);
}

/// Gives the branch that chooses between the nest and its clone.
BranchInst *Maker::cloneNest() {
  LLVMContext &Context = F.getContext();
  BasicBlock *Exit = Nest.getUniqueExitBlock(),
             *Before = Nest.getLoopPreheader();
  BasicBlock *Usual = SplitBlock(Before, Before->getTerminator());
  auto *Start = BasicBlock::Create(Context, "", &F, Usual);
  auto *Finish = BasicBlock::Create(Context, "", &F, Usual);
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *Block : Nest.blocks())
    Clones[Block] = Blocks.emplace_back(CloneBasicBlock(Block, Clones, "", &F));
  Clones[Usual] = Start;
  Clones[Exit] = Finish;
  remapInstructionsInBlocks(Blocks, Clones);
  for (PHINode &Result : Exit->phis()) {
    Instruction *Own = Result.clone();
    Own->insertInto(Finish, Finish->end());
    RemapInstruction(Own, Clones,
                     RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
    Result.addIncoming(Own, Finish);
  }
  Enters =
      BranchInst::Create(cast<BasicBlock>(Clones[Nest.getHeader()]), Start);
  Leaves = BranchInst::Create(Exit, Finish);

  Before->getTerminator()->eraseFromParent();
  Builder.SetInsertPoint(Before);
  return Builder.CreateCondBr(
      Builder.CreateFreeze(PoisonValue::get(Builder.getInt1Ty())), Start, Usual,
      MDBuilder(Context).createLikelyBranchWeights());
}

/// Fills a copy of \p Each before the clone, and has the clone work on it.
Value *Maker::useCopy(const CopiedArray &Each) {
  Builder.SetInsertPoint(&F.getEntryBlock().front());
  Value *Copy = Builder.CreateAlloca(ArrayType::get(Each.Real, Each.Elements));
  Builder.SetInsertPoint(Enters);
  if (isa<Argument, LoadInst, CallBase, PHINode, SelectInst>(Each.Base))
    require(Builder.CreateIsNotNull(Each.Base));
  copy(Each, Each.Base, Copy);
  const Part *Range = nullptr;
  if (Each.Size) {
    Seed Origin;
    Origin.IsProfiled = true;
    double Most = Headroom * *Each.Size;
    Range =
        &Annotations.addFinalRange(Origin, "", Interval::between(-Most, Most));
    insertMark({Mark::Object, Range, 0}, Copy, Enters);
    requireLarge(Each, Copy, Each.Base, true);
  }
  for (Instruction *Access : Each.Accesses) {
    auto *Own = cast<Instruction>(Clones[Access]);
    Use &Address = Own->getOperandUse(isa<StoreInst>(Own));
    Builder.SetInsertPoint(Own);
    Address = rebase(Address, Copy);
    setLoadStoreAlignment(Own, std::min(getLoadStoreAlignment(Own), Align(4)));
    if (Range && isa<StoreInst>(Own))
      Stores.emplace_back(cast<StoreInst>(Own), Range);
  }
  return Copy;
}

Attempt Maker::make() {
  Attempt Made{cloneNest(), nullptr, {}};
  SmallVector<Value *> Copies;
  for (const CopiedArray &Each : Arrays)
    Copies.push_back(useCopy(Each));
  // Only the attempt is unrolled. In less code its checks reach their target.
  for (Loop *Rare : Nest.getLoopsInPreorder())
    Rare->setLoopAlreadyUnrolled();
  Builder.SetInsertPoint(Leaves);
  for (auto [Each, Copy] : zip(Arrays, Copies))
    if (Each.Size && Each.isWritten())
      requireLarge(Each, Copy, Copy, false);
  Made.Commit = SplitBlock(Leaves->getParent(), Leaves);
  Builder.SetInsertPoint(Leaves);
  for (auto [Each, Copy] : zip(Arrays, Copies))
    if (Each.isWritten())
      copy(Each, Copy, Each.Base);

  DominatorTree Tree(F);
  for (auto [Store, Range] : Stores) {
    markStoredValue({Mark::Stored, Range, 0}, *Store, Tree);
    Made.Guessed.push_back(Store);
  }
  return Made;
}

void decide(BranchInst &Choice, bool Outcome) {
  Choice.setCondition(ConstantInt::getBool(Choice.getContext(), Outcome));
  ConstantFoldTerminator(Choice.getParent());
}

} // namespace

void Attempt::remove() const {
  Function &F = *Choice->getFunction();
  decide(*Choice, false);
  EliminateUnreachableBlocks(F);
}

void Attempt::complete() const {
  Function &F = *Choice->getFunction();
  DominatorTree Tree(F);
  SmallVector<BasicBlock *> Blocks;
  Tree.getDescendants(Choice->getSuccessor(0), Blocks);
  SmallVector<CallInst *> Failures;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (auto *Site = dyn_cast<CallInst>(&I);
          Site && !Tree.dominates(Commit, Block))
        if (StringRef Name = Site->getCalledOperand()->getName();
            Name.starts_with("taffo.failure") ||
            Name.starts_with("taffo.require"))
          Failures.push_back(Site);
  for (CallInst *Site : Failures) {
    Instruction *End = Site->getNextNode();
    // Rare code has no branch of its own.
    if (Site->arg_size() == 2)
      End = SplitBlockAndInsertIfThen(
          IRBuilder<>(Site).CreateNot(Site->getArgOperand(0)), Site, true);
    ReplaceInstWithInst(End, BranchInst::Create(Choice->getSuccessor(1)));
    Site->eraseFromParent();
  }
  decide(*Choice, true);
}

std::vector<Attempt> makeAttempts(ArrayRef<Guess> Guesses, const Program &Whole,
                                  Seeds &Annotations) {
  for (const Guess &Each : Guesses) {
    Function &F = *Each.Nest->getHeader()->getParent();
    formLCSSARecursively(*Each.Nest, Whole.dominators(F), &Whole.loops(F),
                         nullptr);
  }
  std::vector<Attempt> Made;
  for (const Guess &Each : Guesses)
    Made.push_back(Maker(Each, Annotations).make());
  return Made;
}

} // namespace taffo
