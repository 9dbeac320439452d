#include "graph/IntegerRanges.h"

#include "program/Lower.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

/// Keeps the recursion through long chains of calls and stores on the stack.
constexpr unsigned MaxDepth = 96;

Function *functionOf(Value *V) {
  if (auto *Parameter = dyn_cast<Argument>(V))
    return Parameter->getParent();
  auto *I = dyn_cast<Instruction>(V);
  return I ? I->getFunction() : nullptr;
}

/// Whether \p V is computed from what \p Place held before.
bool readsSlot(const Value *V, const Slot &Place, unsigned Depth = 0) {
  constexpr unsigned Deepest = 5;
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || isa<LoadInst>(I))
    return I && is_contained(Place.Loads, I);
  return Depth < Deepest && any_of(
                                I->operands(),
                                [&](const Value *Operand) {
                                  return readsSlot(Operand, Place, Depth + 1);
                                });
}

double toDouble(const APInt &N, bool Signed, RoundingMode Mode) {
  APFloat Number(0.0);
  Number.convertFromAPInt(N, Signed, Mode);
  return Number.convertToDouble();
}

} // namespace

Interval toInterval(const ConstantRange &Range, bool Signed) {
  if (Range.isEmptySet())
    return Interval::empty();
  return Interval::between(
      toDouble(Signed ? Range.getSignedMin() : Range.getUnsignedMin(), Signed,
               RoundingMode::TowardNegative),
      toDouble(Signed ? Range.getSignedMax() : Range.getUnsignedMax(), Signed,
               RoundingMode::TowardPositive));
}

ConstantRange toIntegers(Interval Range, unsigned Bits, bool Signed) {
  auto Saturate = [&](double X, RoundingMode Mode) {
    APSInt N(Bits, !Signed);
    bool Exact = false;
    APFloat(X).convertToInteger(N, Mode, &Exact);
    return N;
  };
  return ConstantRange::getNonEmpty(
      Saturate(Range.lo(), RoundingMode::TowardNegative),
      APInt(Saturate(Range.hi(), RoundingMode::TowardPositive)) + 1);
}

std::optional<IntegerRanges::Fact> IntegerRanges::factAbout(Value &V) const {
  auto *I = dyn_cast<Instruction>(&V);
  if (I && I->isTerminator())
    return std::nullopt;
  // Only a mark that always follows the value says something about it.
  BasicBlock *Home = I ? I->getParent() : &functionOf(&V)->getEntryBlock();
  for (User *U : V.users())
    if (std::optional<Mark> Found = Annotations.markOf(*U);
        Found && Found->Is == Mark::Integer &&
        cast<Instruction>(U)->getParent() == Home)
      return Fact{Found->Of,
                  Found->Of->Says.Range.value_or(Interval::unbounded())};

  if (!isa<LoadInst>(V) || Memory.slotsOf(*I).empty())
    return std::nullopt;
  Fact Claim{nullptr, Interval::empty()};
  for (SlotId Id : Memory.slotsOf(*I)) {
    const Slot &Place = Memory.slot(Id);
    const auto *Ranged =
        find_if(SlotParts[Id], [](const Part *P) { return P->Says.Range; });
    if (Ranged == SlotParts[Id].end() ||
        (!(*Ranged)->Says.Final && any_of(Place.Stores, [&](Instruction *S) {
          return !isa<StoreInst>(S) || readsSlot(S->getOperand(0), Place);
        })))
      return std::nullopt;
    Claim.Of = *Ranged;
    for (const Part *Each : SlotParts[Id])
      Claim.Range =
          Claim.Range.join(Each->Says.Range.value_or(Interval::empty()));
    SmallVector<Value *> Constants(make_second_range(Place.Initial));
    for (Instruction *Store : Place.Stores)
      Constants.push_back(Store->getOperand(0));
    for (Value *Each : Constants)
      if (auto *N = dyn_cast<ConstantInt>(Each))
        Claim.Range =
            Claim.Range.join(toInterval(N->getValue(), !Claim.Of->IsUnsigned));
    if (Place.StartsAtZero)
      Claim.Range = Claim.Range.join(Interval::point(0));
  }
  return Claim;
}

ConstantRange IntegerRanges::ofSlot(SlotId Id) {
  const Slot &Place = Memory.slot(Id);
  unsigned Bits = Place.Ty->getIntegerBitWidth();
  auto [Known, IsNew] = Slots.try_emplace(Id, ConstantRange::getFull(Bits));
  if (!IsNew || Place.HasUnknownWriter || Depth > MaxDepth)
    return Known->second;
  SaveAndRestore Deeper(Depth, Depth + 1);

  ConstantRange Range = Place.StartsAtZero ? ConstantRange(APInt(Bits, 0))
                                           : ConstantRange::getEmpty(Bits);
  for (auto [Offset, Initial] : Place.Initial)
    Range = Range.unionWith(Initial->toConstantRange());
  for (Instruction *Store : Place.Stores)
    Range =
        Range.unionWith(isa<StoreInst>(Store) ? at(Store->getOperandUse(0))
                                              : ConstantRange::getFull(Bits));
  for (auto [Source, Site] : Place.CopiedFrom)
    Range = Range.unionWith(ofSlot(Source));
  if (Range.isEmptySet())
    Range = ConstantRange::getFull(Bits);
  return Slots.find(Id)->second = Range;
}

ConstantRange IntegerRanges::ofInstruction(Instruction &I) {
  unsigned Bits = I.getType()->getIntegerBitWidth();
  ConstantRange Range = ConstantRange::getEmpty(Bits);
  if (auto *Binary = dyn_cast<BinaryOperator>(&I))
    return at(I.getOperandUse(0))
        .binaryOp(Binary->getOpcode(), at(I.getOperandUse(1)));
  if (isa<PHINode, SelectInst>(I)) {
    for (const Use &U : drop_begin(I.operands(), isa<SelectInst>(I) ? 1 : 0))
      Range = Range.unionWith(at(U));
    // A counter that doubles is no sum, so only its bits show that it stays so.
    if (isa<PHINode>(I) && Bits > 1 && isKnownPositive(&I, I.getDataLayout()))
      Range =
          Range.intersectWith({APInt(Bits, 1), APInt::getSignedMinValue(Bits)});
    return Range;
  }
  if (isa<LoadInst>(I) && !Memory.slotsOf(I).empty()) {
    for (SlotId Id : Memory.slotsOf(I))
      Range = Range.unionWith(ofSlot(Id));
    return Range;
  }
  auto *Site = dyn_cast<CallBase>(&I);
  Function *Callee = Site ? Site->getCalledFunction() : nullptr;
  if (Callee && isFollowable(*Callee)) {
    for (BasicBlock &Block : *Callee)
      if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
        Range = Range.unionWith(at(Return->getOperandUse(0)));
    return Range;
  }
  if (Callee && Callee->getName() == "rand")
    return {APInt(Bits, 0), APInt::getSignedMinValue(Bits)};
  return ConstantRange::getFull(Bits);
}

ConstantRange IntegerRanges::ofOpaque(Value *V) {
  unsigned Bits = V->getType()->getIntegerBitWidth();
  ConstantRange Range = ConstantRange::getFull(Bits);
  if (auto *I = dyn_cast<Instruction>(V)) {
    Range = ofInstruction(*I);
  } else if (auto *Parameter = dyn_cast<Argument>(V);
             Parameter && Whole.isClosed(*Parameter->getParent())) {
    Range = ConstantRange::getEmpty(Bits);
    for (const Call &Each : Whole.callsTo(*Parameter->getParent())) {
      Use *Passed = Each.argumentFor(*Parameter);
      Range = Range.unionWith(Passed && Passed->get()->getType() == V->getType()
                                  ? at(*Passed)
                                  : ConstantRange::getFull(Bits));
    }
  }
  if (std::optional<Fact> Claim =
          TrustsAnnotations && functionOf(V) ? factAbout(*V) : std::nullopt) {
    ConstantRange Claimed =
        toIntegers(Claim->Range, Bits, !Claim->Of->IsUnsigned);
    if (!Claimed.contains(Range) &&
        !Claimed.intersectWith(Range).isEmptySet()) {
      Used.insert({V, *Claim});
      return Claimed.intersectWith(Range);
    }
  }
  return Range;
}

ConstantRange IntegerRanges::ofOperation(const SCEV *Expression, Function &In) {
  unsigned Bits = Expression->getType()->getIntegerBitWidth();
  if (const auto *Opaque = dyn_cast<SCEVUnknown>(Expression))
    return ofOpaque(Opaque->getValue());
  ArrayRef<const SCEV *> Operands = Expression->operands();
  if (Operands.empty() || !Operands.front()->getType()->isIntegerTy())
    return ConstantRange::getFull(Bits);

  ConstantRange First = of(Operands.front(), In);
  auto Fold = [&](ConstantRange (ConstantRange::*Op)(const ConstantRange &)
                      const) {
    for (const SCEV *Operand : drop_begin(Operands))
      First = (First.*Op)(of(Operand, In));
    return First;
  };
  switch (Expression->getSCEVType()) {
  case scTruncate:
    return First.truncate(Bits);
  case scZeroExtend:
    return First.zeroExtend(Bits);
  case scSignExtend:
    return First.signExtend(Bits);
  case scAddExpr:
    return Fold(&ConstantRange::add);
  case scMulExpr:
    return Fold(&ConstantRange::multiply);
  case scUDivExpr:
    return Fold(&ConstantRange::udiv);
  case scSMaxExpr:
    return Fold(&ConstantRange::smax);
  case scSMinExpr:
    return Fold(&ConstantRange::smin);
  case scUMaxExpr:
    return Fold(&ConstantRange::umax);
  case scUMinExpr:
    return Fold(&ConstantRange::umin);
  case scAddRecExpr: {
    const auto *Recurrence = cast<SCEVAddRecExpr>(Expression);
    ConstantRange Steps = toIntegers(
        Interval::between(0, trips(*Recurrence->getLoop()).Bound - 1), Bits,
        false);
    ScalarEvolution &Evolution = Whole.evolution(In);
    // A thread's share of a loop starts no later than it ends.
    if (!First.isSingleElement())
      if (ConstantRange Guarded = First.intersectWith(
              of(Evolution.applyLoopGuards(Operands.front(),
                                           Recurrence->getLoop()),
                 In));
          !Guarded.isEmptySet())
        First = Guarded;
    return First.add(
        Steps.multiply(of(Recurrence->getStepRecurrence(Evolution), In)));
  }
  default:
    return ConstantRange::getFull(Bits);
  }
}

ConstantRange IntegerRanges::of(const SCEV *Expression, Function &In) {
  if (auto Known = Expressions.find(Expression); Known != Expressions.end())
    return Known->second;
  ScalarEvolution &Evolution = Whole.evolution(In);
  ConstantRange Range =
      Evolution.getSignedRange(Expression)
          .intersectWith(Evolution.getUnsignedRange(Expression));
  if (Depth > MaxDepth || Range.isSingleElement())
    return Range;
  SaveAndRestore Deeper(Depth, Depth + 1);
  Expressions.try_emplace(Expression, Range);
  ConstantRange Narrower = Range.intersectWith(ofOperation(Expression, In));
  return Expressions.find(Expression)->second =
             Narrower.isEmptySet() ? Range : Narrower;
}

ConstantRange IntegerRanges::of(Value *V) {
  Function *In = functionOf(V);
  if (!In)
    return cast<Constant>(V)->toConstantRange();
  const SCEV *Expression = Whole.evolution(*In).getSCEV(V);
  ConstantRange Range = of(Expression, *In);
  // A remainder or a mask is tighter as one step than as LLVM's formula, and a
  // mark on an expression is not a part of that formula.
  if (isa<SCEVUnknown>(Expression) || Depth > MaxDepth ||
      !(cast<Instruction>(V)->isIntDivRem() || factAbout(*V) ||
        (isa<BinaryOperator>(V) &&
         SCEVExprContains(Expression, IsaPred<SCEVUDivExpr>))))
    return Range;
  SaveAndRestore Deeper(Depth, Depth + MaxDepth / 4);
  return Range.intersectWith(ofOpaque(V));
}

ConstantRange IntegerRanges::at(const Use &U) {
  if (auto *Known = dyn_cast<Constant>(U.get()))
    return Known->toConstantRange();
  auto *At = cast<Instruction>(U.getUser());
  LazyValueInfo &Lazy = Whole.lazyValues(*At->getFunction());
  auto *Phi = dyn_cast<PHINode>(At);
  ConstantRange Range = of(U.get());
  ConstantRange Refined = Range.intersectWith(
      Phi ? Lazy.getConstantRangeOnEdge(U, Phi->getIncomingBlock(U),
                                        Phi->getParent())
          : Lazy.getConstantRangeAtUse(U, /*UndefAllowed=*/false));
  return Refined.isEmptySet() ? Range : Refined;
}

/// For a counter that rises to a limit: the steps from its lowest start to the
/// highest limit. LLVM's formula has the start twice, which intervals can't
/// use.
double IntegerRanges::tripsUntilLimit(const Loop &L) {
  ICmpInst *Test = L.getLatchCmpInst();
  if (!Test || !Test->getOperand(0)->getType()->isIntegerTy())
    return Count::Countless;
  Function &In = *L.getHeader()->getParent();
  ScalarEvolution &Evolution = Whole.evolution(In);
  CmpInst::Predicate Continues =
      L.getLoopLatch()->getTerminator()->getSuccessor(0) == L.getHeader()
          ? Test->getPredicate()
          : Test->getInversePredicate();
  const auto *Counter =
      dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Test->getOperand(0)));
  bool Signed = CmpInst::isSigned(Continues);
  if (!Counter || Counter->getLoop() != &L ||
      !(ICmpInst::isLT(Continues) || ICmpInst::isLE(Continues)))
    return Count::Countless;
  Interval Step =
      toInterval(of(Counter->getStepRecurrence(Evolution), In), true);
  Interval Start = toInterval(of(Counter->getStart(), In), Signed);
  double Limit = toInterval(of(Test->getOperand(1)), Signed).hi() +
                 (ICmpInst::isLE(Continues) ? 1 : 0);
  unsigned Bits = Counter->getType()->getIntegerBitWidth();
  // The start may already be one step on, and have wrapped in LLVM's view.
  if (auto *Next = dyn_cast<BinaryOperator>(Test->getOperand(0));
      Next && Next->getOpcode() == Instruction::Add && Signed &&
      Next->hasNoSignedWrap() && L.getLoopPredecessor())
    for (unsigned Side : {0U, 1U})
      if (auto *Phi = dyn_cast<PHINode>(Next->getOperand(Side));
          Phi && Phi->getParent() == L.getHeader())
        Start = toInterval(
                    of(Phi->getIncomingValueForBlock(L.getLoopPredecessor())),
                    true) +
                toInterval(of(Next->getOperand(1 - Side)), true);
  if (Step.lo() < 1 ||
      Limit + Step.hi() > toInterval(ConstantRange::getFull(Bits), Signed).hi())
    return Count::Countless;
  return std::ceil(std::max(Limit - Start.lo(), 0.0) / Step.lo()) + 1;
}

Count IntegerRanges::countTrips(const Loop &L) {
  // The loop inside is counted as if one share held all its iterations.
  if (fetchesShares(L))
    return {};
  Function &In = *L.getHeader()->getParent();
  ScalarEvolution &Evolution = Whole.evolution(In);
  double Bound = Count::Countless;
  bool IsNeverNegative = false;
  if (const auto *Most = dyn_cast<SCEVConstant>(
          Evolution.getConstantMaxBackedgeTakenCount(&L))) {
    Bound = toInterval(Most->getAPInt(), false).hi() + 1;
    IsNeverNegative = Most->getAPInt().isNonNegative();
  }
  // A counter that can't wrap takes each of its values at most once.
  for (PHINode &Phi : L.getHeader()->phis())
    if (Phi.getType()->isIntegerTy())
      if (const auto *Counter =
              dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(&Phi));
          Counter && Counter->getLoop() == &L && Counter->hasNoSignedWrap() &&
          Evolution.isKnownNonZero(Counter->getStepRecurrence(Evolution))) {
        Interval Values = toInterval(Evolution.getSignedRange(Counter), true);
        Bound = std::min(Bound, Values.hi() - Values.lo() + 1);
      }

  const SCEV *Taken = Evolution.getSymbolicMaxBackedgeTakenCount(&L);
  bool IsExact = false;
  if (!isa<SCEVCouldNotCompute>(Taken)) {
    for (const SCEV *Form : {Taken, Evolution.applyLoopGuards(Taken, &L)}) {
      ConstantRange Range = of(Form, In);
      Bound = std::min(
          Bound, std::max(toInterval(Range, IsNeverNegative).hi(), 0.0) + 1);
      IsExact |= Range.isSingleElement() &&
                 Taken == Evolution.getBackedgeTakenCount(&L);
    }
  }
  if (!IsExact)
    Bound = std::min(Bound, tripsUntilLimit(L));
  // Between them, the threads of a team run every iteration.
  IsExact |= Bound < 0x1p24 && isSharedAmongThreads(L);
  return {Bound, IsExact
                     ? Bound
                     : std::min(std::ceil(Bound / 2), Count::unknown().Likely)};
}

Count IntegerRanges::trips(const Loop &L) {
  if (auto [Known, IsNew] = Trips.try_emplace(&L, Count::unknown()); !IsNew)
    return Known->second;
  Count Counted = countTrips(L);
  return Trips[&L] = Counted;
}

} // namespace taffo
