#include "memory/Indexing.h"

#include "program/Program.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace taffo {
namespace {

/// Whether \p Step advances a pointer that a loop carries.
bool isIncrement(const GEPOperator &Step) {
  const auto *Phi = dyn_cast<PHINode>(Step.getPointerOperand());
  return Phi && is_contained(Phi->incoming_values(), &Step);
}

/// An index can't wrap round before its pointer has left every object.
bool isNeverNegative(const SCEV *Index, ScalarEvolution &Evolution) {
  if (Evolution.isKnownNonNegative(Index))
    return true;
  return isa<SCEVAddRecExpr, SCEVAddExpr, SCEVMulExpr, SCEVSignExtendExpr>(
             Index) &&
         all_of(Index->operands(), [&](const SCEV *Operand) {
           return isNeverNegative(Operand, Evolution);
         });
}

/// How many bytes forward \p Index may take the pointer; none if it may go
/// back.
std::optional<int64_t> reachOf(GEPOperator &Step, Value &Index, int64_t Size,
                               const Program &Whole) {
  auto *I = dyn_cast<Instruction>(&Step);
  if (!I || !Index.getType()->isIntegerTy())
    return std::nullopt;
  if (auto *Fixed = dyn_cast<ConstantInt>(&Index))
    return Fixed->isNegative() ? std::nullopt : std::optional(Endless);
  ScalarEvolution &Evolution = Whole.evolution(*I->getFunction());
  const SCEV *Expression = Evolution.getSCEV(&Index);
  if (!Step.hasNoUnsignedWrap() && !isNeverNegative(Expression, Evolution))
    return std::nullopt;
  bool IsOnlyAccessed = all_of(Step.users(), [&](const User *U) {
    return isa<LoadInst>(U) || (isa<StoreInst>(U) && U->getOperand(0) != I);
  });
  auto Most = static_cast<int64_t>(
      Evolution.getUnsignedRangeMax(Expression).getLimitedValue(INT32_MAX));
  return IsOnlyAccessed ? Most * Size : Endless;
}

/// An index of the form Columns * row + Column.
struct Interleaving {
  int64_t Columns = 1;
  int64_t Column = 0;
};

/// The columns of a flat table often hold quantities of different sizes.
Interleaving interleavingOf(Value *Index, const Object &Target) {
  using namespace PatternMatch;
  constexpr uint64_t MostColumns = 16;
  const auto *Table = dyn_cast_or_null<GlobalVariable>(Target.Origin);
  if (!Table || !Table->hasInitializer() ||
      !isa<ConstantDataArray>(Table->getInitializer()))
    return {};
  match(Index, m_SExtLike(m_Value(Index)));
  // An index that wraps round may end in any column.
  auto IsSafe = [](Value *V) {
    auto *Operation = dyn_cast<OverflowingBinaryOperator>(V);
    return !Operation || Operation->hasNoSignedWrap();
  };
  uint64_t Column = 0, Factor = 0;
  Value *Row = nullptr;
  if (!match(Index, m_AddLike(m_Value(Row), m_ConstantInt(Column)))) {
    Row = Index;
    Column = 0;
  }
  if (match(Row, m_Shl(m_Value(), m_ConstantInt(Factor))))
    Factor = uint64_t{1} << std::min(Factor, MostColumns);
  else if (!match(Row, m_c_Mul(m_Value(), m_ConstantInt(Factor))))
    return {};
  if (!IsSafe(Index) || !IsSafe(Row) || Factor > MostColumns ||
      Column >= Factor)
    return {};
  return {static_cast<int64_t>(Factor), static_cast<int64_t>(Column)};
}

} // namespace

Offsets afterIndexing(GEPOperator &Step, const Object &Target, Offsets From,
                      const DataLayout &Layout, const Program &Whole) {
  for (auto It = gep_type_begin(Step); It != gep_type_end(Step); ++It) {
    auto *Index = dyn_cast<ConstantInt>(It.getOperand());
    if (StructType *Struct = It.getStructTypeOrNull(); Struct && Index) {
      From = From.shifted(
          static_cast<int64_t>(Layout.getStructLayout(Struct)->getElementOffset(
              Index->getZExtValue())));
      continue;
    }
    auto Size = static_cast<int64_t>(
        It.isStruct()
            ? 1
            : It.getSequentialElementStride(Layout).getKnownMinValue());
    bool IsFirst = It == gep_type_begin(Step);
    int64_t Stride = Size;
    if (Index && Index->getValue().isSignedIntN(32)) {
      Stride *= Index->getSExtValue();
      if (!IsFirst || !isIncrement(Step)) {
        From = From.shifted(Stride);
        continue;
      }
    } else if (auto [Columns, Column] = interleavingOf(It.getOperand(), Target);
               Columns > 1) {
      From = From.repeatedEvery(Columns * Size).shifted(Column * Size);
      continue;
    } else if (Size == 1) {
      // A byte count that is a multiple of an element's size steps by elements.
      Stride <<= std::min(
          computeKnownBits(It.getOperand(), Layout).countMinTrailingZeros(),
          4U);
    }
    // A plain pointer to the start of an array member may also be meant as the
    // end of the member before, or as the start of the whole struct.
    Offsets Tight = Target.step(From, Stride, true);
    Offsets Loose = IsFirst ? Target.step(From, Stride, false) : Tight;
    std::optional<int64_t> Reach =
        Tight != Loose && Tight.hasWindow()
            ? reachOf(Step, *It.getOperand(), Size, Whole)
            : std::nullopt;
    From = Reach && (Loose.hasWindow() || From.First + *Reach < Tight.End)
               ? Tight
               : Loose;
  }
  return From;
}

} // namespace taffo
