// Clang makes one loop of a `collapse` nest, and divides its counter in every
// pass, often in 64 bits. The quotient stays the same along a row, so each
// thread's share becomes a loop over rows around a loop along one. That divides
// once a row, and gives addresses that step evenly.
//
// Every share also gets a plain count of its passes. LLVM won't run several
// passes at once where it has to work that out from the runtime's bounds.

#include "program/Lower.h"
#include "program/Program.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr unsigned MostDimensions = 4;
constexpr uint64_t ShortestRow = 6;
/// A row's passes are counted in 32 bits.
constexpr uint64_t LongestRun = 1 << 30;

struct FlatLoop {
  BasicBlock *Before, *Header, *Latch;
  /// Of one dividend by one divisor.
  SmallVector<BinaryOperator *, 2> Divisions{};
  Value *FirstDividend = nullptr;
  Value *LastPass = nullptr;
};

bool isSigned(const Instruction &Division) {
  return Division.getOpcode() == Instruction::SDiv ||
         Division.getOpcode() == Instruction::SRem;
}

/// The first value of what \p I divides, if that counts the passes of \p L.
const SCEV *firstDividend(Instruction &I, const Loop &L,
                          ScalarEvolution &Evolution) {
  if (!I.isIntDivRem() || !L.isLoopInvariant(I.getOperand(1)) ||
      (!I.getType()->isIntegerTy(32) && !I.getType()->isIntegerTy(64)))
    return nullptr;
  const auto *Length = dyn_cast<ConstantInt>(I.getOperand(1));
  const auto *Counter =
      dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(I.getOperand(0)));
  return Counter && Counter->getLoop() == &L &&
                 Counter->getStepRecurrence(Evolution)->isOne() &&
                 (!Length || Length->getValue().sge(ShortestRow))
             ? Counter->getStart()
             : nullptr;
}

std::optional<FlatLoop> study(Loop &L, ScalarEvolution &Evolution) {
  if (!L.isLoopSimplifyForm() || !isSharedAmongThreads(L) ||
      !L.isRotatedForm() || !isa<BranchInst>(L.getLoopLatch()->getTerminator()))
    return std::nullopt;
  FlatLoop Found{L.getLoopPreheader(), L.getHeader(), L.getLoopLatch()};
  const SCEV *First = nullptr;
  for (Instruction &I : *Found.Header)
    if (const SCEV *Own = firstDividend(I, L, Evolution);
        Own &&
        (!First || (equal(I.operands(), Found.Divisions[0]->operands()) &&
                    isSigned(I) == isSigned(*Found.Divisions[0])))) {
      First = Own;
      Found.Divisions.push_back(cast<BinaryOperator>(&I));
    }
  const SCEV *Last = Evolution.getExitCount(&L, Found.Latch);
  SCEVExpander Expander(Evolution, "row", false);
  if (isa<SCEVCouldNotCompute>(Last) ||
      Last->getType()->getIntegerBitWidth() < 32 ||
      !Expander.isSafeToExpand(Last) ||
      (First ? !Expander.isSafeToExpand(First) : L.isInnermost()))
    return std::nullopt;
  Instruction *At = Found.Before->getTerminator();
  if (First)
    Found.FirstDividend = Expander.expandCodeFor(First, nullptr, At);
  Found.LastPass = Expander.expandCodeFor(Last, nullptr, At);
  return Found;
}

/// Puts the row's quotient in place of the divisions. Returns how many passes
/// after the one with \p Dividend are sure to have it too.
Value *divideOnce(const FlatLoop &Flat, Value *Dividend, IRBuilder<> &Builder) {
  bool Signed = isSigned(*Flat.Divisions.front());
  Value *Length = Flat.Divisions.front()->getOperand(1);
  Value *Zero = Constant::getNullValue(Length->getType());
  // Frozen, or the next dimension's start would seem to need this division.
  Value *Row =
      Builder.CreateFreeze(Signed ? Builder.CreateSDiv(Dividend, Length)
                                  : Builder.CreateUDiv(Dividend, Length));
  Value *Begin = Builder.CreateMul(Row, Length);
  for (BinaryOperator *Each : Flat.Divisions) {
    bool IsQuotient = Each->getOpcode() == Instruction::SDiv ||
                      Each->getOpcode() == Instruction::UDiv;
    Each->replaceAllUsesWith(
        IsQuotient ? Row
                   : IRBuilder<>(Each).CreateSub(Each->getOperand(0), Begin));
    Each->eraseFromParent();
  }
  Value *End = Builder.CreateAdd(
      Begin, Builder.CreateSub(Length, ConstantInt::get(Zero->getType(), 1)));
  Value *IsPlain =
      Signed ? Builder.CreateAnd({Builder.CreateICmpSGE(Dividend, Zero),
                                  Builder.CreateICmpSGT(Length, Zero),
                                  Builder.CreateICmpSGE(End, Dividend)})
             : Builder.CreateICmpUGE(End, Dividend);
  return Builder.CreateSelect(IsPlain, Builder.CreateSub(End, Dividend), Zero);
}

/// Ends the loop after \p Passes, for \p Exit. It is entered from \p Entry.
void count(const FlatLoop &Flat, Value *Passes, BasicBlock *Entry,
           BasicBlock *Exit, MDNode *Hints) {
  IRBuilder<> Builder(Entry->getTerminator());
  Passes = Builder.CreateFreeze(Passes);
  Builder.SetInsertPoint(&Flat.Header->front());
  PHINode *Pass = Builder.CreatePHI(Passes->getType(), 2);
  Instruction *Old = Flat.Latch->getTerminator();
  Builder.SetInsertPoint(Old);
  Value *Next = Builder.CreateAdd(Pass, ConstantInt::get(Pass->getType(), 1));
  Pass->addIncoming(Constant::getNullValue(Pass->getType()), Entry);
  Pass->addIncoming(Next, Flat.Latch);
  Builder.CreateCondBr(Builder.CreateICmpNE(Next, Passes), Flat.Header, Exit)
      ->setMetadata(LLVMContext::MD_loop, Hints);
  Old->eraseFromParent();
}

void recount(const FlatLoop &Flat) {
  Instruction *Old = Flat.Latch->getTerminator();
  count(Flat,
        IRBuilder<>(Flat.Before->getTerminator())
            .CreateAdd(Flat.LastPass,
                       ConstantInt::get(Flat.LastPass->getType(), 1)),
        Flat.Before,
        Old->getSuccessor(Old->getSuccessor(0) == Flat.Header ? 1 : 0),
        Old->getMetadata(LLVMContext::MD_loop));
}

void nest(const FlatLoop &Flat) {
  BasicBlock *RowStart = SplitBlock(Flat.Before, Flat.Before->getTerminator());
  BasicBlock *RowEnd = SplitBlock(Flat.Latch, Flat.Latch->getTerminator());
  Instruction *NextRow = RowEnd->getTerminator();
  NextRow->replaceSuccessorWith(Flat.Header, RowStart);
  IRBuilder<> Builder(RowStart->getTerminator());
  for (PHINode &Inner : Flat.Header->phis()) {
    PHINode *Outer = Builder.CreatePHI(Inner.getType(), 2);
    Outer->addIncoming(Inner.getIncomingValueForBlock(RowStart), Flat.Before);
    Outer->addIncoming(Inner.getIncomingValueForBlock(RowEnd), RowEnd);
    Inner.setIncomingValueForBlock(RowStart, Outer);
    Inner.replaceIncomingBlockWith(RowEnd, Flat.Latch);
  }

  Type *Count = Flat.LastPass->getType();
  PHINode *Done = Builder.CreatePHI(Count, 2);
  Value *Dividend = Builder.CreateAdd(
      Flat.FirstDividend,
      Builder.CreateZExtOrTrunc(Done, Flat.FirstDividend->getType()));
  auto AsRun = [&](Value *More) {
    return Builder.CreateTrunc(
        Builder.CreateBinaryIntrinsic(
            Intrinsic::umin, More,
            ConstantInt::get(More->getType(), LongestRun)),
        Builder.getInt32Ty());
  };
  Value *InRow = AsRun(divideOnce(Flat, Dividend, Builder));
  Value *InShare = AsRun(Builder.CreateSub(Flat.LastPass, Done));
  Value *Run = Builder.CreateNUWAdd(
      Builder.CreateBinaryIntrinsic(Intrinsic::umin, InRow, InShare),
      Builder.getInt32(1));
  Done->addIncoming(Constant::getNullValue(Count), Flat.Before);
  Done->addIncoming(Builder.CreateAdd(Done, Builder.CreateZExt(Run, Count)),
                    RowEnd);
  count(Flat, Run, RowStart, RowEnd,
        NextRow->getMetadata(LLVMContext::MD_loop));
  NextRow->setMetadata(LLVMContext::MD_loop, nullptr);
}

} // namespace

void reshapeShares(Program &Whole) {
  for (unsigned Round = 0; Round < MostDimensions; ++Round) {
    std::vector<FlatLoop> All;
    for (Function *F : Whole.functions())
      if (!F->hasOptSize() && !F->hasOptNone())
        for (Loop *L : Whole.loops(*F).getLoopsInPreorder())
          if (std::optional<FlatLoop> Found = study(*L, Whole.evolution(*F)))
            All.push_back(*Found);
    bool Nested = false;
    for (const FlatLoop &Each : All)
      if (Each.Divisions.empty()) {
        recount(Each);
      } else {
        nest(Each);
        Nested = true;
      }
    if (!Nested)
      return Whole.changed();
    Whole.run("function(loop-simplify,loop-mssa(licm<no-allowspeculation>))");
  }
}

} // namespace taffo
