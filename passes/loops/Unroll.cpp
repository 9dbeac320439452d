// A product and a sum take about as long as the branch and the counting round
// them, so a converted loop gains far more from unrolling than its source did.

#include "loops/Steps.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;

namespace taffo {
namespace {

/// A body of this many instructions hides its loop's branch.
constexpr unsigned AmpleSize = 96;
/// More copies only lengthen the remainder, where the count is unknown.
constexpr unsigned MostCopiesAtRunTime = 4;
constexpr unsigned TripCountCost = 16;
/// In bytes. Within this, whole vectors are loaded and shuffled.
constexpr unsigned WidestStride = 32;

/// The accesses that go over the same row in every pass of the loop around. If
/// \p L is unrolled in full, LLVM gives each element of theirs a register.
unsigned repeatedRows(const Loop &L, ScalarEvolution &Evolution) {
  SmallPtrSet<const SCEV *, 8> Rows;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (Value *Address = getLoadStorePointerOperand(&I))
        if (auto *Row = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Address));
            Row && L.getParentLoop() &&
            Evolution.isLoopInvariant(Row->getStart(), L.getParentLoop()))
          Rows.insert(Row);
  return Rows.size();
}

bool isContiguous(const Loop &L, ScalarEvolution &Evolution) {
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      Value *Address = getLoadStorePointerOperand(&I);
      if (!Address || L.isLoopInvariant(Address))
        continue;
      const auto *Row = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Address));
      const auto *Step =
          Row ? dyn_cast<SCEVConstant>(Row->getOperand(1)) : nullptr;
      if (!Step || Step->getAPInt().abs().ugt(WidestStride))
        return false;
    }
  return true;
}

unsigned copiesFor(unsigned Trips, unsigned Size, unsigned Most) {
  unsigned Wanted = std::min<unsigned>(divideCeil(AmpleSize, Size), Most);
  if (Trips != 0 && Trips <= std::min(Most, 3 * Wanted))
    return Trips;
  for (unsigned Copies = std::min(Most, 3 * Wanted / 2);
       Trips != 0 && 2 * Copies > Wanted; --Copies)
    if (Trips % Copies == 0)
      return Copies;
  // The remainder takes room too.
  if (Trips == 0 || Trips % std::max(Wanted, 1U) + Wanted > Most + 1)
    Wanted = std::min(Wanted, (Most + 1) / 2);
  return Trips != 0 ? Wanted : bit_floor(std::min(Wanted, MostCopiesAtRunTime));
}

/// Gives each row that \p L goes along a pointer of its own. The copies of the
/// body then differ in constant offsets alone, and the passes left over go on
/// from where the others end. The start is frozen, or LLVM would see through it
/// and give each copy its own counter.
void walkByPointers(Loop &L, ScalarEvolution &Evolution) {
  SCEVExpander Expander(Evolution, "row");
  Instruction *Entry = L.getLoopPreheader()->getTerminator();
  SmallVector<std::pair<const SCEV *, Value *>> Rows;
  SmallVector<Instruction *> Accesses;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I))
        Accesses.push_back(&I);
  for (Instruction *I : Accesses) {
    Use &Address = I->getOperandUse(isa<StoreInst>(I));
    const auto *Row = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Address));
    if (!Row || Row->getLoop() != &L ||
        !isa<SCEVConstant>(Row->getOperand(1)) ||
        !Expander.isSafeToExpandAt(Row->getStart(), Entry))
      continue;
    auto Offset = [&](const auto &Known) {
      return Evolution.computeConstantDifference(Row, Known.first);
    };
    auto *Known = find_if(
        Rows, [&](const auto &Each) { return Offset(Each).has_value(); });
    if (Known == Rows.end()) {
      IRBuilder<> Builder(Entry);
      Value *Start = Builder.CreateFreeze(
          Expander.expandCodeFor(Row->getStart(), Address->getType(), Entry));
      Builder.SetInsertPoint(&L.getHeader()->front());
      PHINode *Pointer = Builder.CreatePHI(Start->getType(), 2);
      Builder.SetInsertPoint(L.getLoopLatch()->getTerminator());
      Pointer->addIncoming(Start, Entry->getParent());
      Pointer->addIncoming(
          Builder.CreatePtrAdd(
              Pointer, cast<SCEVConstant>(Row->getOperand(1))->getValue()),
          L.getLoopLatch());
      Known = &Rows.emplace_back(Row, Pointer);
    }
    IRBuilder<> Builder(I);
    Address = Builder.CreatePtrAdd(
        Known->second, Builder.getInt(Offset(*Known).value_or(APInt())));
  }
  Evolution.forgetLoop(&L);
}

/// LLVM would move the products of all copies behind the last guard, and spill
/// their factors. This keeps each sum where it is.
void pinSums(Loop &L, ScalarEvolution &Evolution) {
  IRBuilder<> Builder(L.getLoopLatch()->getTerminator());
  for (PHINode &Phi : L.getHeader()->phis()) {
    if (auto *Next = dyn_cast<BinaryOperator>(
            Phi.getIncomingValueForBlock(L.getLoopLatch()));
        Next && Phi.getType()->isIntegerTy() &&
        !isa<SCEVAddRecExpr>(Evolution.getSCEV(&Phi)))
      fence(Builder, Next);
  }
}

} // namespace

bool isFree(const Instruction &I) {
  using namespace PatternMatch;
  return isa<PHINode, CastInst, GetElementPtrInst, CmpInst, FreezeInst>(I) ||
         match(&I, m_Shr(m_Value(), m_SpecificInt(32)));
}

static SmallVector<BasicBlock *> usualBlocksOf(const Loop &L) {
  constexpr uint64_t LeastOdds = 64;
  SetVector<BasicBlock *> Usual;
  Usual.insert(L.getHeader());
  for (size_t Next = 0; Next < Usual.size(); ++Next) {
    Instruction *Branch = Usual[Next]->getTerminator();
    SmallVector<uint32_t, 2> Weights;
    extractBranchWeights(*Branch, Weights);
    for (auto [Index, Block] : enumerate(successors(Branch)))
      if (L.contains(Block) && (Weights.empty() || Weights[Index] * LeastOdds >
                                                       *max_element(Weights)))
        Usual.insert(Block);
  }
  return {Usual.begin(), Usual.end()};
}

std::optional<unsigned> sizeOf(const Loop &L) {
  unsigned Size = 0;
  for (const BasicBlock *Block : usualBlocksOf(L))
    for (const Instruction &I : *Block) {
      if (isa<CallBase>(I) && !isa<IntrinsicInst>(I))
        return std::nullopt;
      if (!isFree(I))
        Size += isa<SelectInst, IntrinsicInst>(I) ? 2 : 1;
    }
  // The copies share one increment and one branch.
  return std::max(Size, 3U) - 2;
}

/// With what lies off the usual path.
static unsigned fullSizeOf(const Loop &L) {
  unsigned Size = 0;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      Size += isa<CallBase>(I) && !isa<IntrinsicInst>(I) ? I.getNumOperands()
                                                         : !isFree(I);
  return Size;
}

void keepScalar(Loop &L) {
  addStringMetadataToLoop(&L, "llvm.loop.isvectorized", 1);
}

bool unroll(Loop &L, LoopBudget Budget, LoopContext &In) {
  // A vector gathered from a column is slower than its elements one by one.
  if (Budget.Vectorizes && !isContiguous(L, In.Evolution))
    keepScalar(L);
  std::optional<unsigned> Size = sizeOf(L);
  if (Budget.Vectorizes || !Size ||
      isa<SCEVCouldNotCompute>(In.Evolution.getExitCount(&L, L.getLoopLatch())))
    return false;
  unsigned Trips = In.Evolution.getSmallConstantTripCount(&L, L.getLoopLatch());
  UnrollLoopOptions Options{};
  unsigned Most = Budget.CodeBytes / BytesPerInstruction /
                  std::max(*Size, 2 * fullSizeOf(L) -
                                      std::min(*Size + 4, 2 * fullSizeOf(L)));
  if (uint64_t Held = uint64_t{Trips} * repeatedRows(L, In.Evolution);
      Held != 0 && Held + WorkingRegisters > Budget.Registers)
    Most = std::min(Most, Trips / 2);
  Options.Count = copiesFor(Trips, *Size, Most);
  if (Options.Count < 2)
    return false;
  if (L.getNumBlocks() > 1)
    pinSums(L, In.Evolution);
  if (Options.Count != Trips)
    walkByPointers(L, In.Evolution);
  Options.Runtime = Trips == 0 || Trips % Options.Count != 0;
  Options.AllowExpensiveTripCount = Trips != 0;
  Options.UnrollRemainder = true;
  Options.RuntimeUnrollMultiExit = true;
  Options.SCEVExpansionBudget = TripCountCost;
  OptimizationRemarkEmitter Remarks(&In.F);
  UnrollLoop(&L, Options, &In.Loops, &In.Evolution, &In.Dominators,
             &In.Analyses.getResult<AssumptionAnalysis>(In.F),
             &In.Analyses.getResult<TargetIRAnalysis>(In.F), &Remarks,
             /*PreserveLCSSA=*/true);
  return true;
}

} // namespace taffo
