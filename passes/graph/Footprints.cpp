#include "graph/Footprints.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

#include <numeric>

using namespace llvm;

namespace taffo {
namespace {

/// An address as Base + Stride * i + Low..High + a multiple of Outer, where i
/// counts the iterations of one loop, and the rest come from loops inside it.
struct Footprint {
  const SCEV *Base = nullptr;
  double Stride = 0;
  double Low = 0;
  double High = 0;
  int64_t Outer = 0;
  /// All that the loops inside add.
  Interval Inner = Interval::point(0);
};

std::optional<Footprint> footprintOf(const SCEV *Address, const Loop &L,
                                     const Subject &From) {
  Function &In = *L.getHeader()->getParent();
  ScalarEvolution &Evolution = From.Whole.evolution(In);
  Footprint Found{Address};
  SmallVector<std::pair<int64_t, double>> Inner;
  for (const auto *Steps = dyn_cast<SCEVAddRecExpr>(Found.Base);
       Steps && L.contains(Steps->getLoop());
       Steps = dyn_cast<SCEVAddRecExpr>(Found.Base)) {
    ConstantRange Stride =
        From.Integers.of(Steps->getStepRecurrence(Evolution), In);
    if (!Stride.isSingleElement())
      return std::nullopt;
    int64_t Bytes = Stride.getSingleElement()->getSExtValue();
    if (Steps->getLoop() == &L)
      Found.Stride = static_cast<double>(Bytes);
    else
      Inner.emplace_back(Bytes, From.Integers.trips(*Steps->getLoop()).Bound);
    Found.Base = Steps->getStart();
  }
  if (!Evolution.isLoopInvariant(Found.Base, &L))
    return std::nullopt;
  for (auto [Bytes, Trips] : Inner) {
    Found.Inner =
        Found.Inner + Interval::point(static_cast<double>(Bytes)) *
                          Interval::between(0, std::max(Trips - 1, 0.0));
    if (static_cast<double>(std::abs(Bytes)) >= std::abs(Found.Stride))
      Found.Outer = std::gcd(Found.Outer, Bytes);
    else
      (Bytes < 0 ? Found.Low : Found.High) +=
          static_cast<double>(Bytes) * (Trips - 1);
  }
  return Found;
}

std::optional<Footprint> footprint(Instruction &Access, const Loop &L,
                                   const Subject &From) {
  ScalarEvolution &Evolution = From.Whole.evolution(*Access.getFunction());
  const SCEV *Address = Evolution.getSCEV(accessOf(Access).first);
  std::optional<Footprint> Found = footprintOf(Address, L, From);
  if (Found || Access.getDataLayout().getPointerSizeInBits() <= 32)
    return Found;
  // A collapsed loop cuts its counter to an int and extends it again, which
  // hides its steps. Addresses whose low words differ are different, though.
  Address = Evolution.getLosslessPtrToIntExpr(Address);
  if (isa<SCEVCouldNotCompute>(Address))
    return std::nullopt;
  Found = footprintOf(
      Evolution.getTruncateExpr(Address, Type::getInt32Ty(Access.getContext())),
      L, From);
  if (!Found || std::abs(Found->Stride) * From.Integers.trips(L).Bound +
                        Found->Inner.magnitude() >=
                    0x1p28)
    return std::nullopt;
  return Found;
}

} // namespace

bool iterationsAreApart(ArrayRef<Instruction *> Accesses, const Loop &L,
                        const Subject &From) {
  Function &In = *L.getHeader()->getParent();
  ScalarEvolution &Evolution = From.Whole.evolution(In);
  std::optional<Footprint> All;
  for (Instruction *Access : Accesses) {
    if (Access->getFunction() != &In || !accessOf(*Access).first)
      return false;
    std::optional<Footprint> One = footprint(*Access, L, From);
    if (!One)
      return false;
    if (!All)
      All = One;
    const auto *Distance = One->Base->getType() == All->Base->getType()
                               ? dyn_cast<SCEVConstant>(Evolution.getMinusSCEV(
                                     One->Base, All->Base))
                               : nullptr;
    if (!Distance || One->Stride != All->Stride)
      return false;
    auto Shift = static_cast<double>(Distance->getAPInt().getSExtValue());
    All->Low = std::min(All->Low, One->Low + Shift);
    All->High = std::max(All->High, One->High + Shift);
    All->Outer = std::gcd(All->Outer, One->Outer);
  }
  return All && All->High - All->Low < std::abs(All->Stride) &&
         (All->Outer == 0 ||
          static_cast<double>(All->Outer) >=
              std::abs(All->Stride) * From.Integers.trips(L).Bound);
}

/// Banerjee's test: bounds the distance between the two addresses.
bool mayTouchLater(Instruction &First, Instruction &Then, const Loop &L,
                   const Subject &From) {
  Function &In = *L.getHeader()->getParent();
  for (Instruction *Access : {&First, &Then})
    if (Access->getFunction() != &In || !accessOf(*Access).first)
      return true;
  std::optional<Footprint> A = footprint(First, L, From),
                           B = footprint(Then, L, From);
  const auto *Distance =
      A && B && A->Base->getType() == B->Base->getType()
          ? dyn_cast<SCEVConstant>(
                From.Whole.evolution(In).getMinusSCEV(B->Base, A->Base))
          : nullptr;
  if (!Distance)
    return true;
  double Last = std::max(From.Integers.trips(L).Bound - 1, 1.0);
  // Numbers in one slot either coincide or lie whole elements apart.
  return (Interval::point(B->Stride - A->Stride) * Interval::between(0, Last) +
          Interval::point(B->Stride) * Interval::between(1, Last) + B->Inner -
          A->Inner)
      .contains(-Distance->getAPInt().signedRoundToDouble());
}

std::optional<Sweep> sweepOf(Instruction &Access, Value &Address,
                             const Subject &From, size_t Most) {
  Function &In = *Access.getFunction();
  ScalarEvolution &Evolution = From.Whole.evolution(In);
  LoopInfo &Loops = From.Whole.loops(In);
  Sweep Found{0, {0}};
  const SCEV *Start = Evolution.getSCEV(&Address);
  BasicBlock *Inner = Access.getParent();
  while (const auto *Steps = dyn_cast<SCEVAddRecExpr>(Start)) {
    const Loop *L = Steps->getLoop();
    const auto *Stride =
        dyn_cast<SCEVConstant>(Steps->getStepRecurrence(Evolution));
    size_t Trips = Evolution.getSmallConstantMaxTripCount(L);
    size_t Before = Found.Offsets.size();
    if (!Stride || !Stride->getAPInt().isSignedIntN(32) || Trips == 0 ||
        Trips * Before > Most)
      return std::nullopt;
    for (size_t Index = Before; Index < Trips * Before; ++Index)
      Found.Offsets.push_back(Found.Offsets[Index - Before] +
                              Stride->getAPInt().getSExtValue());
    const Loop *Next = Found.Outermost ? Found.Outermost->getParentLoop()
                                       : Loops.getLoopFor(Inner);
    Found.IsComplete &=
        L == Next && L->getLoopPredecessor() && L->getLoopLatch() &&
        L->getExitingBlock() == L->getLoopLatch() &&
        Evolution.getSmallConstantTripCount(L) == Trips &&
        From.Whole.dominators(In).dominates(Inner, L->getLoopLatch());
    Found.Outermost = L;
    Inner = L->getHeader();
    Start = Steps->getStart();
  }

  const auto *Base = dyn_cast<SCEVUnknown>(Evolution.getPointerBase(Start));
  const auto *Shift =
      dyn_cast<SCEVConstant>(Evolution.removePointerBase(Start));
  PointerSet Places =
      Base ? From.Memory.pointers().of(Base->getValue()) : PointerSet();
  if (!Shift || Places.size() != 1 || !Places.front().At.isSingle())
    return std::nullopt;
  Found.Owner = Places.front().Target;
  for (int64_t &Offset : Found.Offsets)
    Offset += Places.front().At.First + Shift->getAPInt().getSExtValue();
  return Found;
}

Instruction *birthOf(AllocaInst &Local) {
  SmallVector<Instruction *> Starts;
  for (User *U : Local.users())
    if (auto *Start = dyn_cast<IntrinsicInst>(U);
        Start && Start->getIntrinsicID() == Intrinsic::lifetime_start)
      Starts.push_back(Start);
  return Starts.size() == 1 ? Starts.front() : nullptr;
}

std::optional<int64_t> constantSizeOf(const Value &Origin) {
  const auto *Made = dyn_cast<Instruction>(&Origin);
  uint64_t Bytes = 0;
  if (!getObjectSize(&Origin, Bytes,
                     Made ? Made->getDataLayout()
                          : cast<GlobalValue>(Origin).getDataLayout(),
                     nullptr))
    return std::nullopt;
  return Bytes;
}

} // namespace taffo
