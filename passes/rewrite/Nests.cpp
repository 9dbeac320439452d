// Copies to the stack what a nest of loops loads again and again.
//
// The load's address must be affine in loops of known lengths, and it must run
// in each of their passes. The copy then reads just the elements that the nest
// would, before the outermost loop that reuses them. What is known only at run
// time (that they fit, that the inner loops are entered, that no store in the
// nest overlaps them) is tested there, and otherwise the nest uses its own
// load.

#include "rewrite/Shadows.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace taffo {
namespace {

/// A copy pays only if the loop that reuses it has this many passes.
constexpr uint64_t LeastPasses = 4;
constexpr size_t MostStoresTested = 4;

/// The addresses that an access takes within a nest.
struct Sweep {
  struct Axis {
    const SCEV *Stride;
    /// The highest index.
    const SCEV *Last;
    /// Several, where the address depends only on the sum of their counters.
    SmallVector<const Loop *, 1> Loops;
  };
  const SCEV *Start;
  /// The innermost first.
  SmallVector<Axis, 2> Axes{};
  uint64_t ElementBytes = 0;
};

struct Candidate {
  LoadInst *Load;
  Loop *Nest;
  Sweep Read;
  /// The branches that lead to the load, and the way that each must go.
  SmallVector<std::pair<Value *, bool>> Guards{};
  SmallVector<Sweep, 0> MayOverlap{};
  /// In elements; zero where the size is known only at run time.
  uint64_t Room = 0;
};

/// A candidate with all its expressions computed.
struct Gathering {
  struct Axis {
    Value *Count, *Stride, *Step;
  };
  LoadInst *Load;
  Instruction *Before;
  uint64_t Room;
  Value *IsUsable = nullptr, *Start = nullptr, *Index = nullptr;
  SmallVector<Axis, 2> Axes{};
};

class NestShadower {
public:
  NestShadower(const Survey &From, Function &F)
      : From(From), Pointers(From.Memory.pointers()), F(F),
        Evolution(From.Whole.evolution(F)),
        Expander(Evolution, "shadow", false), Builder(F.getContext()),
        Size(F.getDataLayout().getIndexType(Builder.getPtrTy())) {}
  std::vector<Gathering> prepare();

private:
  bool isExposed(const LoadInst &Load) const;
  const SCEV *lastPass(const Loop &L, const Loop &Nest);
  std::optional<Sweep> sweepOf(Instruction &Access, const Loop &Nest);
  bool findGuards(Candidate &Found);
  bool areApart(Value *Read, Value *Written) const;
  bool findOverlaps(Candidate &Found);
  std::optional<Candidate> consider(LoadInst &Load, Loop &Nest, uint64_t Bytes);
  std::optional<Candidate> bestFor(LoadInst &Load, uint64_t Bytes);

  Value *expand(const SCEV *Expression) {
    return Expander.expandCodeFor(Expression, nullptr,
                                  Builder.GetInsertPoint());
  }
  std::pair<Value *, Value *> boundsOf(const Sweep &Access);
  std::optional<Gathering> compute(const Candidate &Found);

  const Survey &From;
  const PointsTo &Pointers;
  Function &F;
  ScalarEvolution &Evolution;
  SCEVExpander Expander;
  IRBuilder<> Builder;
  Type *Size;
};

bool NestShadower::isExposed(const LoadInst &Load) const {
  ArrayRef<SlotId> Slots = From.Memory.slotsOf(Load);
  return Load.isSimple() && isSlow(From.Whole.coreOf(F), Load.getType()) &&
         !Slots.empty() && all_of(Slots, [&](SlotId Id) {
           const Slot &Place = From.Memory.slot(Id);
           return Place.Exposed.Why == Exposure::Escapes &&
                  (From.hasRange(Id) || From.IsProfiled ||
                   !Place.HasUnknownWriter);
         });
}

/// One less than the passes of \p L, if it can be computed before \p Nest.
const SCEV *NestShadower::lastPass(const Loop &L, const Loop &Nest) {
  if (!L.isLoopSimplifyForm() || L.getExitingBlock() != L.getLoopLatch())
    return nullptr;
  const SCEV *Last = Evolution.getBackedgeTakenCount(&L);
  if (isa<SCEVCouldNotCompute>(Last) ||
      Evolution.getTypeSizeInBits(Last->getType()) >
          Size->getIntegerBitWidth() ||
      !Evolution.isLoopInvariant(Last, &Nest) || !Expander.isSafeToExpand(Last))
    return nullptr;
  return Evolution.getNoopOrZeroExtend(Last, Size);
}

std::optional<Sweep> NestShadower::sweepOf(Instruction &Access,
                                           const Loop &Nest) {
  auto [Address, Ty] = accessOf(Access);
  Sweep Found{Evolution.getSCEV(Address)};
  Found.ElementBytes = F.getDataLayout().getTypeStoreSize(Ty);
  while (!Evolution.isLoopInvariant(Found.Start, &Nest)) {
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(Found.Start);
    if (!Walk || !Walk->isAffine() || !Nest.contains(Walk->getLoop()) ||
        !Walk->getLoop()->contains(&Access))
      return std::nullopt;
    const SCEV *Stride = Walk->getStepRecurrence(Evolution);
    const SCEV *Last = lastPass(*Walk->getLoop(), Nest);
    if (!Last || !Evolution.isLoopInvariant(Stride, &Nest) ||
        !Expander.isSafeToExpand(Stride))
      return std::nullopt;
    auto *Same = find_if(Found.Axes, [&](const Sweep::Axis &Each) {
      return Each.Stride == Stride;
    });
    if (Same == Found.Axes.end()) {
      Found.Axes.push_back({Stride, Last, {Walk->getLoop()}});
    } else {
      Same->Last = Evolution.getAddExpr(Same->Last, Last);
      Same->Loops.push_back(Walk->getLoop());
    }
    Found.Start = Walk->getStart();
  }
  return Expander.isSafeToExpand(Found.Start) ? std::optional(Found)
                                              : std::nullopt;
}

/// Returns whether those branches are all that can keep the load from running.
bool NestShadower::findGuards(Candidate &Found) {
  BasicBlock *Block = Found.Load->getParent();
  for (Loop *L = From.Whole.loops(F).getLoopFor(Block); Found.Nest->contains(L);
       Block = L->getLoopPreheader(), L = L->getParentLoop()) {
    if (!lastPass(*L, *Found.Nest))
      return false;
    while (!From.Whole.dominators(F).dominates(Block, L->getLoopLatch())) {
      BasicBlock *Before = Block->getSinglePredecessor();
      auto *Branch =
          Before ? dyn_cast<BranchInst>(Before->getTerminator()) : nullptr;
      bool Moved = false;
      if (!Branch ||
          (Branch->isConditional() &&
           !Found.Nest->makeLoopInvariant(Branch->getCondition(), Moved,
                                          nullptr, nullptr, &Evolution)))
        return false;
      if (Branch->isConditional())
        Found.Guards.emplace_back(Branch->getCondition(),
                                  Branch->getSuccessor(0) == Block);
      Block = Before;
    }
  }
  return true;
}

bool NestShadower::areApart(Value *Read, Value *Written) const {
  const Value *A = getUnderlyingObject(Read), *B = getUnderlyingObject(Written);
  auto IsOrigin = [](const Value *V) {
    return isIdentifiedObject(V) || isa<Argument>(V);
  };
  if (A != B && IsOrigin(A) && IsOrigin(B) &&
      (isIdentifiedFunctionLocal(A) || isIdentifiedFunctionLocal(B)))
    return true;
  auto MayBe = [&](ObjectId Unseen, ObjectId Other) {
    const Object &Own = Pointers.object(Other);
    return Unseen == Other ||
           (Pointers.object(Unseen).Is == Object::Foreign && Own.EscapesAt);
  };
  for (const Pointer &P : Pointers.of(Read))
    for (const Pointer &Q : Pointers.of(Written))
      if (MayBe(P.Target, Q.Target) || MayBe(Q.Target, P.Target))
        return false;
  return true;
}

/// Returns whether those stores are all that may change what is loaded.
bool NestShadower::findOverlaps(Candidate &Found) {
  for (BasicBlock *Block : Found.Nest->blocks())
    for (Instruction &I : *Block) {
      if (isQuiet(I))
        continue;
      auto *Store = dyn_cast<StoreInst>(&I);
      if (!Store || !Store->isSimple())
        return false;
      if (areApart(Found.Load->getPointerOperand(), Store->getPointerOperand()))
        continue;
      std::optional<Sweep> Written = sweepOf(I, *Found.Nest);
      if (!Written || Found.MayOverlap.size() == MostStoresTested ||
          Evolution.getPointerBase(Written->Start) ==
              Evolution.getPointerBase(Found.Read.Start))
        return false;
      Found.MayOverlap.push_back(*Written);
    }
  return true;
}

std::optional<Candidate> NestShadower::consider(LoadInst &Load, Loop &Nest,
                                                uint64_t Bytes) {
  std::optional<Sweep> Read = sweepOf(Load, Nest);
  if (!Read || any_of(Read->Axes, [&](const Sweep::Axis &Each) {
        return Each.Loops.front() == &Nest;
      }))
    return std::nullopt;
  Candidate Found{&Load, &Nest, *Read};
  Found.Room = 1;
  for (const Sweep::Axis &Each : Read->Axes) {
    const auto *Last = dyn_cast<SCEVConstant>(Each.Last);
    Found.Room *= Last ? Last->getAPInt().getLimitedValue(Bytes) + 1 : 0;
    if (Found.Room * Read->ElementBytes > Bytes)
      return std::nullopt;
  }
  if (!findGuards(Found) || !findOverlaps(Found))
    return std::nullopt;
  return Found;
}

std::optional<Candidate> NestShadower::bestFor(LoadInst &Load, uint64_t Bytes) {
  SmallVector<Loop *> Around;
  for (Loop *L = From.Whole.loops(F).getLoopFor(Load.getParent()); L;
       L = L->getParentLoop())
    Around.push_back(L);
  for (Loop *Nest : reverse(Around))
    if (std::optional<Candidate> Found = consider(Load, *Nest, Bytes))
      return Found;
  return std::nullopt;
}

/// The first byte of \p Access, and the one after its last.
std::pair<Value *, Value *> NestShadower::boundsOf(const Sweep &Access) {
  const SCEV *Zero = Evolution.getZero(Size), *Low = Access.Start;
  const SCEV *High = Evolution.getAddExpr(
      Low, Evolution.getConstant(Size, Access.ElementBytes));
  for (const Sweep::Axis &Each : Access.Axes) {
    auto Reach = [&](const SCEV *Stride) {
      return Evolution.getMulExpr(Stride, Each.Last);
    };
    Low = Evolution.getAddExpr(Low,
                               Reach(Evolution.getSMinExpr(Each.Stride, Zero)));
    High = Evolution.getAddExpr(
        High, Reach(Evolution.getSMaxExpr(Each.Stride, Zero)));
  }
  return {expand(Low), expand(High)};
}

std::optional<Gathering> NestShadower::compute(const Candidate &Found) {
  Gathering Result{Found.Load, Found.Nest->getLoopPreheader()->getTerminator(),
                   Found.Room};
  Builder.SetInsertPoint(Result.Before);
  Value *IsUsable = Builder.getTrue();
  // A test that the nest itself would never reach may be poison.
  auto Require = [&](Value *Test) {
    IsUsable = isa<ConstantInt>(Test)
                   ? (Test == Builder.getTrue() ? IsUsable : Test)
               : IsUsable == Builder.getFalse()
                   ? IsUsable
                   : Builder.CreateAnd(IsUsable, Builder.CreateFreeze(Test));
  };
  auto IsBelow = [&](const SCEV *Count, uint64_t Limit) {
    return Builder.CreateICmpULT(expand(Count), ConstantInt::get(Size, Limit));
  };
  for (auto [Condition, Way] : Found.Guards)
    Require(Way ? Condition : Builder.CreateNot(Condition));
  auto RequireLong = [&](const Loop &L) {
    Require(
        Builder.CreateNot(IsBelow(lastPass(L, *Found.Nest), LeastPasses - 1)));
  };
  RequireLong(*Found.Nest);

  const SCEV *Step = Evolution.getOne(Size), *Index = Evolution.getZero(Size);
  for (const Sweep::Axis &Each : Found.Read.Axes) {
    const SCEV *Count = Evolution.getAddExpr(Each.Last, Evolution.getOne(Size));
    Result.Axes.push_back({expand(Count), expand(Each.Stride), expand(Step)});
    for (const Loop *L : Each.Loops) {
      Index = Evolution.getAddExpr(
          Index, Evolution.getAddRecExpr(Evolution.getZero(Size), Step, L,
                                         SCEV::FlagAnyWrap));
      // Small factors keep the sums and products below from wrapping.
      Require(IsBelow(lastPass(*L, *Found.Nest), Found.Room));
      if (Each.Loops.size() > 1)
        RequireLong(*L);
    }
    Step = Evolution.getMulExpr(Step, Count);
    Require(IsBelow(Step, Found.Room + 1));
  }
  for (const Sweep &Written : Found.MayOverlap) {
    auto [Low, High] = boundsOf(Found.Read);
    auto [First, End] = boundsOf(Written);
    Require(Builder.CreateOr(Builder.CreateICmpULE(High, First),
                             Builder.CreateICmpULE(End, Low)));
  }
  if (IsUsable == Builder.getFalse())
    return std::nullopt;
  Result.IsUsable = IsUsable;
  Result.Start = expand(Found.Read.Start);
  Builder.SetInsertPoint(Found.Load);
  Result.Index = expand(Index);
  return Result;
}

std::vector<Gathering> NestShadower::prepare() {
  uint64_t Left = stackBudget(From.Whole), Unsized = 0;
  std::vector<Candidate> All;
  SmallVector<LoadInst *> Loads;
  for (Instruction &I : instructions(F))
    if (auto *Load = dyn_cast<LoadInst>(&I); Load && isExposed(*Load))
      Loads.push_back(Load);
  for (LoadInst *Load : Loads)
    if (std::optional<Candidate> Found = bestFor(*Load, Left)) {
      Left -= Found->Room * Found->Read.ElementBytes;
      Unsized += Found->Room == 0 ? 1 : 0;
      All.push_back(*Found);
    }

  std::vector<Gathering> Copies;
  for (Candidate &Found : All) {
    if (Found.Room == 0)
      Found.Room = Left / Unsized / Found.Read.ElementBytes;
    if (Found.Room == 0)
      continue;
    if (std::optional<Gathering> Computed = compute(Found))
      Copies.push_back(*Computed);
  }
  return Copies;
}

void fill(const Gathering &Each, Value &Buffer, Instruction &At) {
  IRBuilder<> Builder(&At);
  Type *Real = Each.Load->getType();
  Value *Source = Each.Start, *Place = &Buffer;
  for (const Gathering::Axis &Along : reverse(Each.Axes)) {
    auto [Body, Counter] =
        SplitBlockAndInsertSimpleForLoop(Along.Count, Builder.GetInsertPoint());
    Builder.SetInsertPoint(Body);
    Source =
        Builder.CreatePtrAdd(Source, Builder.CreateMul(Counter, Along.Stride));
    Place = Builder.CreateInBoundsGEP(Real, Place,
                                      Builder.CreateMul(Counter, Along.Step));
  }
  Builder.SetCurrentDebugLocation(Each.Load->getDebugLoc());
  Builder.CreateStore(
      Builder.CreateAlignedLoad(Real, Source, Each.Load->getAlign()), Place);
}

Shadow insert(const Gathering &Each) {
  LoadInst &Load = *Each.Load;
  Function &F = *Load.getFunction();
  Type *Real = Load.getType();
  IRBuilder<> Builder(&F.getEntryBlock().front());
  Value *Buffer = Builder.CreateAlloca(ArrayType::get(Real, Each.Room));
  Instruction *Filling = SplitBlockAndInsertIfThen(
      Each.IsUsable, Each.Before->getIterator(), false);
  Instruction *Fills =
      Filling->getParent()->getSinglePredecessor()->getTerminator();
  fill(Each, *Buffer, *Filling);

  Instruction *FromCopy = nullptr, *FromSource = nullptr;
  SplitBlockAndInsertIfThenElse(Each.IsUsable, Load.getIterator(), &FromCopy,
                                &FromSource);
  Instruction *Chooses =
      FromCopy->getParent()->getSinglePredecessor()->getTerminator();
  Builder.SetInsertPoint(&Load);
  PHINode *Either = Builder.CreatePHI(Real, 2);
  Load.replaceAllUsesWith(Either);
  Load.moveBefore(FromSource->getIterator());
  // It passes through the copy too, so that both ways give one format.
  Builder.SetInsertPoint(FromSource);
  StoreInst *Passing = Builder.CreateStore(&Load, Buffer);
  LoadInst *Passed = Builder.CreateLoad(Real, Buffer);
  Builder.SetInsertPoint(FromCopy);
  LoadInst *Copied = Builder.CreateLoad(
      Real, Builder.CreateInBoundsGEP(Real, Buffer, Each.Index));
  Either->addIncoming(Copied, FromCopy->getParent());
  Either->addIncoming(Passed, FromSource->getParent());
  return {{Copied}, [Fills, Chooses, Passing, Passed, &F] {
            Passed->replaceAllUsesWith(Passing->getValueOperand());
            Passed->eraseFromParent();
            Passing->eraseFromParent();
            for (Instruction *Branch : {Fills, Chooses}) {
              cast<BranchInst>(Branch)->setCondition(
                  ConstantInt::getFalse(F.getContext()));
              ConstantFoldTerminator(Branch->getParent());
            }
            // This folds no other shadow's branches, constant as they may be.
            EliminateUnreachableBlocks(F);
          }};
}

} // namespace

std::vector<Shadow> shadowNests(const Survey &From) {
  std::vector<Shadow> All;
  for (Function *F : From.Whole.functions()) {
    if (!From.Memory.pointers().mayRun(*F) || !mayShadowNests(From.Whole, *F))
      continue;
    // New blocks make the analyses stale, so all is computed beforehand.
    std::vector<Gathering> Copies = NestShadower(From, *F).prepare();
    for (const Gathering &Each : Copies)
      All.push_back(insert(Each));
  }
  return All;
}

} // namespace taffo
