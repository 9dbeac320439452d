// LLVM gives a loop one index for all its arrays, and then has to keep the sums
// of that index and each base. A Cortex-M0, whose loads reach 124 bytes
// forward, spills them. Here each array has a single pointer, which is moved
// whenever the next access is out of its reach.

#include "loops/Steps.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace taffo {
namespace {

/// In elements.
constexpr int64_t ShortReach = 31, LongReach = 255;

struct Access {
  Instruction *At;
  /// From the first access of its row in the same pass.
  int64_t Offset;
  /// The furthest that it can be from its pointer.
  int64_t Reach;
  bool IsInEveryPass;

  bool isInReachOf(int64_t Cursor) const {
    return Offset >= Cursor && Offset - Cursor <= Reach;
  }
};

/// Accesses at constant distances from each other, in the order that they run.
struct Row {
  const SCEVAddRecExpr *First;
  SmallVector<Access> Accesses{};
  /// Its addresses that the code after the loop goes on from, with their
  /// offsets.
  SmallVector<std::pair<Instruction *, int64_t>> Exits{};
};

/// The place from which the most of \p Next in a row can be reached.
int64_t bestPlaceFor(ArrayRef<Access> Next) {
  int64_t Best = Next.front().Offset;
  for (size_t Count = 2; Count <= Next.size(); ++Count) {
    int64_t Lower = std::min(Best, Next[Count - 1].Offset);
    if (!all_of(Next.take_front(Count),
                [&](const Access &Each) { return Each.isInReachOf(Lower); }))
      break;
    Best = Lower;
  }
  return Best;
}

/// Hides the sum from LLVM, and keeps it behind the accesses before it.
Value *advance(IRBuilder<> &Builder, Value *Cursor, int64_t Bytes) {
  Type *Ty = Cursor->getType();
  CallInst *Hidden = Builder.CreateCall(
      InlineAsm::get(FunctionType::get(Ty, Ty, false), "", "=r,0",
                     /*hasSideEffects=*/true),
      Builder.CreatePtrAdd(Cursor, Builder.getInt32(Bytes)));
  Hidden->setOnlyAccessesInaccessibleMemory();
  Hidden->setDoesNotThrow();
  return Hidden;
}

int64_t reachOf(Instruction &Access, LoopContext &In) {
  Type *Ty = getLoadStoreType(&Access);
  int64_t Bytes =
      std::min<int64_t>(Access.getDataLayout().getTypeStoreSize(Ty), 4);
  return Bytes *
         (In.Analyses.getResult<TargetIRAnalysis>(In.F).isLegalAddressingMode(
              Ty, nullptr, Bytes * LongReach, true, 0)
              ? LongReach
              : ShortReach);
}

SmallVector<Row> rowsOf(Loop &L, LoopContext &In) {
  SmallVector<Row> Rows;
  LoopBlocksRPO Order(&L);
  Order.perform(&In.Loops);
  if (containsIrreducibleCFG<const BasicBlock *>(Order, In.Loops))
    return {};
  for (BasicBlock *Block : Order)
    for (Instruction &I : *Block) {
      Value *Address = getLoadStorePointerOperand(&I);
      const auto *Walk =
          Address ? dyn_cast<SCEVAddRecExpr>(In.Evolution.getSCEV(Address))
                  : nullptr;
      if (!Walk || Walk->getLoop() != &L ||
          !isa<SCEVConstant>(Walk->getOperand(1)) || !Walk->isAffine())
        continue;
      auto Offset = [&](const Row &Known) {
        return In.Evolution.computeConstantDifference(Walk, Known.First);
      };
      Row *Own = find_if(
          Rows, [&](const Row &Each) { return Offset(Each).has_value(); });
      if (Own == Rows.end())
        Own = &Rows.emplace_back(Walk);
      Own->Accesses.push_back(
          {&I, Offset(*Own).value_or(APInt()).getSExtValue(), reachOf(I, In),
           In.Dominators.dominates(Block, L.getLoopLatch())});
    }
  for (Instruction *Result : findDefsUsedOutsideOfLoop(&L))
    for (Row &Each : Rows)
      if (Result->getType() == Each.First->getType())
        if (std::optional<APInt> Offset =
                In.Evolution.computeConstantDifference(
                    In.Evolution.getSCEV(Result), Each.First))
          Each.Exits.emplace_back(Result, Offset->getSExtValue());
  return Rows;
}

/// Where the first access would be in the pass after the last; null if that is
/// unknown, or if the row could come round to it earlier.
const SCEV *endOf(const Row &Each, Loop &L, LoopContext &In) {
  const SCEV *Last = In.Evolution.getBackedgeTakenCount(&L);
  const SCEV *Step = Each.First->getOperand(1);
  if (L.getExitingBlock() != L.getLoopLatch() ||
      isa<SCEVCouldNotCompute>(Last) || Last->getType() != Step->getType() ||
      !Each.Accesses.front().IsInEveryPass)
    return nullptr;
  return In.Evolution.getAddExpr(
      Each.First->evaluateAtIteration(Last, In.Evolution), Step);
}

/// With the \p End of the row, the loop needs no counter.
void walk(const Row &Each, Value *Start, Value *End, Loop &L,
          const DominatorTree &Tree) {
  IRBuilder<> Builder(L.getLoopPreheader()->getTerminator());
  int64_t Home = bestPlaceFor(Each.Accesses), Place = Home;
  Start = Builder.CreatePtrAdd(Start, Builder.getInt32(Home));
  End = End ? Builder.CreatePtrAdd(End, Builder.getInt32(Home)) : nullptr;
  Builder.SetInsertPoint(&L.getHeader()->front());
  PHINode *First = Builder.CreatePHI(Start->getType(), 2);
  First->addIncoming(Start, L.getLoopPreheader());
  Value *Cursor = First;
  for (auto [Index, Next] : enumerate(Each.Accesses)) {
    Builder.SetInsertPoint(Next.At);
    if (!Next.isInReachOf(Place) && Next.IsInEveryPass) {
      int64_t To = bestPlaceFor(ArrayRef(Each.Accesses).drop_front(Index));
      Cursor = advance(Builder, Cursor, To - Place);
      Place = To;
    }
    Use &Address = Next.At->getOperandUse(isa<StoreInst>(Next.At));

    Address =
        Builder.CreatePtrAdd(Cursor, Builder.getInt32(Next.Offset - Place));
  }
  int64_t Step =
      cast<SCEVConstant>(Each.First->getOperand(1))->getAPInt().getSExtValue();
  Builder.SetInsertPoint(L.getLoopLatch()->getTerminator());
  Cursor = advance(Builder, Cursor, Home + Step - Place);
  First->addIncoming(Cursor, L.getLoopLatch());
  if (auto *Back = dyn_cast<BranchInst>(&*Builder.GetInsertPoint());
      Back && End)
    Back->setCondition(Back->getSuccessor(0) == L.getHeader()
                           ? Builder.CreateICmpNE(Cursor, End)
                           : Builder.CreateICmpEQ(Cursor, End));
  for (auto [Old, Offset] : Each.Exits) {
    Value *New =
        Builder.CreatePtrAdd(Cursor, Builder.getInt32(Offset - Home - Step));
    Old->replaceUsesWithIf(New, [&](Use &U) {
      return !L.contains(cast<Instruction>(U.getUser())) &&
             Tree.dominates(New, U);
    });
  }
}

} // namespace

bool walkWithCursors(Loop &L, LoopContext &In) {
  // Code for an FPU is scheduled better as it is.
  auto UsesUnit = [](BasicBlock *Block) {
    return any_of(*Block, [](Instruction &I) {
      return isa<BinaryOperator>(I) && I.getType()->isFPOrFPVectorTy();
    });
  };
  if (!L.isLoopSimplifyForm() || any_of(L.blocks(), UsesUnit))
    return false;
  SmallVector<Row> Rows = rowsOf(L, In);
  // With registers to spare, LLVM does well by one or two in a loop without
  // checks.
  if (const auto &Target = In.Analyses.getResult<TargetIRAnalysis>(In.F);
      Rows.size() <= 2 && L.getExitingBlock() &&
      Target.getNumberOfRegisters(Target.getRegisterClassForType(false)) > 16)
    return false;
  SCEVExpander Expander(In.Evolution, "cursor");
  Instruction *Entry = L.getLoopPreheader()->getTerminator();
  erase_if(Rows, [&](const Row &Each) {
    return !Expander.isSafeToExpandAt(Each.First->getStart(), Entry);
  });
  SmallVector<Value *> Starts;
  for (const Row &Each : Rows)
    Starts.push_back(
        Expander.expandCodeFor(Each.First->getStart(), nullptr, Entry));
  Value *End = nullptr;
  if (const SCEV *Last = Rows.empty() ? nullptr : endOf(Rows.front(), L, In);
      Last && Expander.isSafeToExpandAt(Last, Entry))
    End = Expander.expandCodeFor(Last, nullptr, Entry);
  Expander.clear();
  for (auto [Each, Start] : zip(Rows, Starts))
    walk(Each, Start, std::exchange(End, nullptr), L, In.Dominators);
  In.Evolution.forgetLoop(&L);
  return !Rows.empty();
}

} // namespace taffo
