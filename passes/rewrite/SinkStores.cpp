// The distance between two addresses is written as a linear form in the pass
// numbers of the loops around them. Its least value follows by putting for each
// number, innermost first, either zero or its last value, itself such a form.

#include "rewrite/SinkStores.h"

#include "program/Program.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/IR/Dominators.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

constexpr unsigned DeepestNest = 6;
/// Beyond this a form is given up, so nothing wraps and doubles stay exact.
constexpr double Largest = 0x1p30;

/// A constant, and then a factor for each loop of the nest, outermost first.
struct Linear {
  std::array<double, DeepestNest + 1> Terms{};

  bool add(const Linear &Other, double Times) {
    for (auto [Own, Added] : zip(Terms, Other.Terms))
      Own += Times * Added;
    return all_of(Terms, [](double X) { return std::abs(X) < Largest; });
  }
};

class Nest {
public:
  Nest(const Loop &Inner, ScalarEvolution &Evolution);
  /// Whether the accesses never share a byte in one run of the inner loop.
  bool areApart(Instruction &A, Instruction &B) const;

private:
  std::optional<Linear> formOf(const SCEV *Expression) const;
  /// The least value of \p Sign times \p Form, or minus infinity.
  double least(const Linear &Form, double Sign) const;
  bool isSmall(const Linear &Form) const {
    return least(Form, 1) > -Largest && least(Form, -1) > -Largest;
  }

  const Loop &Inner;
  ScalarEvolution &Evolution;
  /// The last pass number of each loop, by depth.
  std::array<std::optional<Linear>, DeepestNest + 1> Last;
};

Nest::Nest(const Loop &Inner, ScalarEvolution &Evolution)
    : Inner(Inner), Evolution(Evolution) {
  SmallVector<const Loop *> Loops;
  for (const Loop *L = &Inner; L; L = L->getParentLoop())
    Loops.push_back(L);
  for (const Loop *L : reverse(Loops)) {
    const SCEV *Count = Evolution.getSymbolicMaxBackedgeTakenCount(L);
    if (isa<SCEVCouldNotCompute>(Count) ||
        Count->getType()->getIntegerBitWidth() < 32)
      continue;
    // A count is unsigned: a form that is negative would stand for a huge one.
    std::optional<Linear> Form = formOf(Count);
    const SCEV *One = Evolution.getOne(Count->getType());
    std::optional<Linear> Most =
        formOf(Evolution.getConstantMaxBackedgeTakenCount(L));
    bool IsShort = Most && Most->Terms[0] >= 0;
    if (IsShort)
      Last[L->getLoopDepth()] = Most;
    if (Form && isSmall(*Form) &&
        (IsShort || least(*Form, 1) >= 0 ||
         Evolution.isLoopEntryGuardedByCond(
             L, CmpInst::ICMP_SGE, Evolution.getAddExpr(Count, One), One)))
      Last[L->getLoopDepth()] = Form;
  }
}

std::optional<Linear> Nest::formOf(const SCEV *Expression) const {
  Linear Form;
  if (Evolution.getTypeSizeInBits(Expression->getType()) < 32)
    return std::nullopt;
  if (const auto *Known = dyn_cast<SCEVConstant>(Expression)) {
    Form.Terms[0] = Known->getAPInt().signedRoundToDouble();
    return std::abs(Form.Terms[0]) < Largest ? std::optional(Form)
                                             : std::nullopt;
  }
  if (const auto *Cast = dyn_cast<SCEVIntegralCastExpr>(Expression)) {
    std::optional<Linear> Plain = formOf(Cast->getOperand());
    return Plain && isSmall(*Plain) &&
                   (!isa<SCEVZeroExtendExpr>(Cast) || least(*Plain, 1) >= 0)
               ? Plain
               : std::nullopt;
  }
  if (!isa<SCEVAddExpr, SCEVMulExpr, SCEVAddRecExpr>(Expression))
    return std::nullopt;
  SmallVector<Linear> Parts;
  for (const SCEV *Operand : Expression->operands()) {
    std::optional<Linear> Part = formOf(Operand);
    if (!Part)
      return std::nullopt;
    Parts.push_back(*Part);
  }
  bool Holds = Parts.size() == 2;
  if (const auto *Steps = dyn_cast<SCEVAddRecExpr>(Expression)) {
    Holds &= Steps->getLoop()->contains(&Inner) &&
             isa<SCEVConstant>(Steps->getOperand(1));
    Form = Parts[0];
    if (Holds)
      Form.Terms[Steps->getLoop()->getLoopDepth()] += Parts[1].Terms[0];
  } else if (isa<SCEVMulExpr>(Expression)) {
    Holds &= isa<SCEVConstant>(Expression->operands()[0]) &&
             Form.add(Parts[1], Parts[0].Terms[0]);
  } else {
    Holds =
        all_of(Parts, [&](const Linear &Part) { return Form.add(Part, 1); });
  }
  return Holds ? std::optional(Form) : std::nullopt;
}

double Nest::least(const Linear &Form, double Sign) const {
  Linear Rest;
  bool IsKnown = Rest.add(Form, Sign);
  for (unsigned Depth = DeepestNest; IsKnown && Depth > 0; --Depth) {
    const std::optional<Linear> &End = Last[Depth];
    if (double Factor = Rest.Terms[Depth]; Factor < 0)
      IsKnown = End && Rest.add(*End, Factor);
  }
  return IsKnown ? Rest.Terms[0] : -HUGE_VAL;
}

bool Nest::areApart(Instruction &A, Instruction &B) const {
  if (!ScopedNoAliasAAResult::mayAliasInScopes(A.getAAMetadata().Scope,
                                               B.getAAMetadata().NoAlias))
    return true;
  const SCEV *Distance =
      Evolution.getMinusSCEV(Evolution.getSCEV(getLoadStorePointerOperand(&A)),
                             Evolution.getSCEV(getLoadStorePointerOperand(&B)));
  if (isa<SCEVCouldNotCompute>(Distance))
    return false;
  auto Bytes = [](Instruction &I) {
    return static_cast<double>(
        I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I)));
  };
  std::optional<Linear> Form = formOf(Distance);
  return Form && isSmall(*Form) &&
         (least(*Form, 1) >= Bytes(B) || least(*Form, -1) >= Bytes(A));
}

void sinkFrom(Loop &L, Program &Whole) {
  Function &F = *L.getHeader()->getParent();
  SmallVector<Instruction *> Accesses;
  SmallVector<StoreInst *> Stores;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      auto *Site = dyn_cast<CallBase>(&I);
      if (isa<LoadInst, StoreInst>(I) && !I.isVolatile() && !I.isAtomic())
        Accesses.push_back(&I);
      else if (I.mayThrow() ||
               (I.mayReadOrWriteMemory() &&
                !(Site && Site->onlyAccessesInaccessibleMemory())))
        return;
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && isReal(getLoadStoreType(Store)) &&
          L.isLoopInvariant(Store->getPointerOperand()) &&
          Whole.dominators(F).dominates(Block, L.getLoopLatch()))
        Stores.push_back(Store);
    }
  if (Stores.empty())
    return;
  Nest Around(L, Whole.evolution(F));
  for (StoreInst *Store : Stores)
    if (all_of(Accesses, [&](Instruction *Other) {
          return Other == Store || Around.areApart(*Store, *Other);
        }))
      Store->moveBefore(L.getExitBlock()->getFirstInsertionPt());
}

} // namespace

void sinkStores(Program &Whole) {
  for (Function *F : Whole.functions())
    for (Loop *L : Whole.loops(*F).getLoopsInPreorder())
      if (L->isInnermost() && L->isLoopSimplifyForm() &&
          L->getLoopDepth() <= DeepestNest &&
          L->getExitingBlock() == L->getLoopLatch() && L->getExitBlock())
        sinkFrom(*L, Whole);
}

} // namespace taffo
