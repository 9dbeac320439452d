// Register tiling. Where each pass of a loop runs an inner one over the same
// row, several passes are run in step, and load each element once. Where each
// runs down a column, passes in step make neighbouring loads, which vectorize.
//
// Only two kinds of store are allowed: to one element for each outer pass, as
// in sum[j] += a[k] * b[k][j], or to the same row in every outer pass, as in
// row[j] += a[k] * b[k][j]. Either way each element sees its accesses in their
// old order. LLVM's own test has to agree.

#include "loops/Steps.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DependenceAnalysis.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr unsigned MostCopies = 6;
constexpr unsigned UsualCopies = 4;
constexpr unsigned VectorLanes = 8;
constexpr size_t MostAccesses = 32;

/// How an address moves with each loop, in bytes; none if not by a constant.
struct Access {
  Instruction *At;
  const SCEV *Address;
  int64_t Bytes;
  std::optional<int64_t> Inner;
  std::optional<int64_t> Outer;
};

class Nest {
public:
  Nest(Loop &Inner, LoopContext &In);
  bool keepsOrder() const;
  bool sharesLoads() const;
  bool runsDownColumns() const;
  unsigned registersPerCopy() const;

private:
  std::optional<int64_t> peel(const SCEV *&Address, const Loop &L) const;
  bool keepsOrder(const Access &Store, const Access &Other) const;

  Loop &Inner;
  Loop &Outer;
  LoopContext &In;
  SmallVector<Access> Accesses;
};

/// The step of \p Address in \p L. Leaves its first value in \p Address.
std::optional<int64_t> Nest::peel(const SCEV *&Address, const Loop &L) const {
  const auto *Steps = dyn_cast<SCEVAddRecExpr>(Address);
  if (!Steps || Steps->getLoop() != &L)
    return In.Evolution.isLoopInvariant(Address, &L) ? std::optional(0)
                                                     : std::nullopt;
  const SCEV *Step = Steps->getStepRecurrence(In.Evolution);
  if (!In.Evolution.isLoopInvariant(Step, &Outer))
    return std::nullopt;
  Address = Steps->getStart();
  const auto *Known = dyn_cast<SCEVConstant>(Step);
  return Known ? Known->getAPInt().trySExtValue() : std::nullopt;
}

Nest::Nest(Loop &Inner, LoopContext &In)
    : Inner(Inner), Outer(*Inner.getParentLoop()), In(In) {
  for (BasicBlock *Block : Outer.blocks())
    for (Instruction &I : *Block)
      if (Value *Pointer = getLoadStorePointerOperand(&I)) {
        const SCEV *Address = In.Evolution.getSCEV(Pointer), *First = Address;
        std::optional<int64_t> Step = peel(First, Inner);
        auto Bytes = static_cast<int64_t>(
            I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I)));
        Accesses.push_back({&I, Address, Bytes, Step, peel(First, Outer)});
      }
}

bool Nest::keepsOrder(const Access &Store, const Access &Other) const {
  auto Anywhere = [](const Access &Each) {
    return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(Each.At),
                                            Each.At->getAAMetadata());
  };
  if (Store.Address != Other.Address)
    return In.Analyses.getResult<AAManager>(In.F).isNoAlias(Anywhere(Store),
                                                            Anywhere(Other));
  if (Store.Bytes != Other.Bytes || !Store.Inner || !Store.Outer)
    return false;
  if (*Store.Inner == 0)
    return std::abs(*Store.Outer) >= Store.Bytes;
  return *Store.Outer == 0 && std::abs(*Store.Inner) >= Store.Bytes &&
         Inner.contains(Store.At) && Inner.contains(Other.At);
}

bool Nest::keepsOrder() const {
  return Accesses.size() <= MostAccesses &&
         all_of(Accesses, [&](const Access &Store) {
           return !isa<StoreInst>(Store.At) ||
                  all_of(Accesses, [&](const Access &Other) {
                    return keepsOrder(Store, Other);
                  });
         });
}

bool Nest::sharesLoads() const {
  return any_of(Accesses, [&](const Access &Each) {
    return isa<LoadInst>(Each.At) && Inner.contains(Each.At) && Each.Outer == 0;
  });
}

bool Nest::runsDownColumns() const {
  auto Inside = make_filter_range(
      Accesses, [&](const Access &Each) { return Inner.contains(Each.At); });
  auto IsColumn = [](const Access &Each) { return Each.Outer == Each.Bytes; };
  return any_of(Inside, IsColumn) && all_of(Inside, [&](const Access &Each) {
           return IsColumn(Each) || Each.Outer == 0;
         });
}

/// Its sums, its factors, and the addresses that are no offset from another's.
unsigned Nest::registersPerCopy() const {
  SmallPtrSet<const Value *, 8> Live;
  for (PHINode &Phi : Inner.getHeader()->phis())
    if (!In.Evolution.isSCEVable(Phi.getType()) ||
        !isa<SCEVAddRecExpr>(In.Evolution.getSCEV(&Phi)))
      Live.insert(&Phi);
  unsigned Count = 0;
  for (const Value *Sum : Live)
    Count += divideCeil(In.F.getDataLayout().getTypeSizeInBits(Sum->getType()),
                        In.F.getDataLayout().getPointerSizeInBits());
  for (BasicBlock *Block : Inner.blocks())
    for (Instruction &I : *Block)
      for (Value *Operand : I.operands())
        Count += isa<BinaryOperator>(I) && Inner.isLoopInvariant(Operand) &&
                 !Outer.isLoopInvariant(Operand) && Live.insert(Operand).second;
  for (const Access &Each : Accesses)
    Count += Inner.contains(Each.At) && !Each.Outer;
  return std::max(Count, 1U);
}

/// The most copies, up to \p Most, that leave few passes over.
unsigned copiesFor(unsigned Trips, unsigned Most) {
  if (Trips == 0)
    return bit_floor(std::min(Most, UsualCopies));
  unsigned Best = 1;
  auto Rounds = [&](unsigned Copies) {
    return Trips / Copies + Trips % Copies;
  };
  for (unsigned Copies = 2; Copies <= std::min(Most, Trips); ++Copies)
    if (Rounds(Copies) < Rounds(Best))
      Best = Copies;
  return Best;
}

/// LLVM gives up on a count that takes several instructions, unless the program
/// has it already. Beside a whole nest, they are nothing.
void countPassesAhead(Loop &L, ScalarEvolution &Evolution) {
  const SCEV *Last = Evolution.getExitCount(&L, L.getLoopLatch());
  SCEVExpander Expander(Evolution, "passes");
  Instruction *Entry = L.getLoopPreheader()->getTerminator();
  if (isa<SCEVCouldNotCompute>(Last) || !Expander.isSafeToExpandAt(Last, Entry))
    return;
  Evolution.getSCEV(Expander.expandCodeFor(
      Evolution.getAddExpr(Last, Evolution.getOne(Last->getType())), nullptr,
      Entry));
}

} // namespace

bool jam(Loop &L, LoopBudget Budget, LoopContext &In) {
  Loop *Outer = L.getParentLoop();
  if (!Outer || Outer->getSubLoops().size() != 1 || L.getNumBlocks() != 1 ||
      !Outer->isLoopSimplifyForm() || !Outer->getExitingBlock() ||
      hasUnrollTransformation(Outer) != TM_Unspecified)
    return false;
  std::optional<unsigned> Size = sizeOf(*Outer);
  Nest Both(L, In);
  if (!Size || !Both.keepsOrder())
    return false;

  unsigned Trips = In.Evolution.getSmallConstantTripCount(Outer);
  unsigned Most = Budget.CodeBytes / BytesPerInstruction / *Size / 2;
  unsigned Copies = 0;
  if (Budget.Vectorizes) {
    if (Both.runsDownColumns() && (Trips == 0 || Trips >= VectorLanes))
      Copies = Most >= VectorLanes ? VectorLanes : 0;
  } else if (Both.sharesLoads() && Budget.Registers > WorkingRegisters) {
    unsigned Fitting =
        (Budget.Registers - WorkingRegisters) / Both.registersPerCopy();
    Copies = copiesFor(Trips, std::min({Most, Fitting, MostCopies}));
  }
  if (Copies < 2 ||
      !isSafeToUnrollAndJam(Outer, In.Evolution, In.Dominators,
                            In.Analyses.getResult<DependenceAnalysis>(In.F),
                            In.Loops))
    return false;

  if (Trips == 0)
    countPassesAhead(*Outer, In.Evolution);
  OptimizationRemarkEmitter Remarks(&In.F);
  Loop *Rest = nullptr;
  if (UnrollAndJamLoop(Outer, Copies, Trips,
                       In.Evolution.getSmallConstantTripMultiple(Outer),
                       /*UnrollRemainder=*/false, &In.Loops, &In.Evolution,
                       &In.Dominators,
                       &In.Analyses.getResult<AssumptionAnalysis>(In.F),
                       &In.Analyses.getResult<TargetIRAnalysis>(In.F), &Remarks,
                       &Rest) == LoopUnrollResult::Unmodified)
    return true;
  // The copies are the lanes; the loop itself would have to gather.
  if (Budget.Vectorizes)
    keepScalar(L);
  // What the copies of the outer body and the passes left over don't take.
  Budget.CodeBytes /= 2;
  setBudget(L, Budget);
  Budget.CodeBytes /= 2;
  if (Rest && Rest->getSubLoops().size() == 1)
    setBudget(*Rest->getSubLoops().front(), Budget);
  return true;
}

} // namespace taffo
