// Cuts each function into regions: stretches of code with one entry that can be
// run again from there, because nothing in them has an effect before their last
// computation. A guard that fails goes to a float copy of its region.
//
// A plain store doesn't end a region. It waits for the end, unless a load might
// read it before. A short inner loop without effects lies whole in one region,
// so that its sum is judged once; any other loop starts a region in each
// iteration.

#include "graph/Graph.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace taffo {
namespace {

/// Each store that waits keeps its value in a register.
constexpr size_t MostWaitingStores = 12;
/// The errors of a longer loop add up to more than any format has to spare.
constexpr double MostEnclosedTrips = 0x1p16;

class RegionFinder {
public:
  RegionFinder(Graph &Flow, const Subject &From) : Flow(Flow), From(From) {}
  void cut(Function &F);
  void placeNodes();

private:
  const Node *nodeOf(const Instruction &I) const {
    auto Found = Flow.Numbers.find(&I);
    return Found == Flow.Numbers.end() ? nullptr : &Flow[Found->second];
  }
  bool isRepeatable(const Instruction &I) const;
  bool isEnclosed(const Loop *L);
  const Loop *openLoopOf(const BasicBlock &Block);
  bool mayRead(LoadInst &Load, StoreInst &Store) const;
  RegionId regionToJoin(BasicBlock &Block);
  RegionId start(Instruction &First);
  void cut(BasicBlock &Block);

  Graph &Flow;
  const Subject &From;
  DenseMap<const Loop *, bool> Enclosed;
  /// The region in which each instruction runs, or its operands are made ready.
  DenseMap<const Instruction *, RegionId> Homes;
  /// The region that may go on after each block.
  DenseMap<const BasicBlock *, RegionId> Open;
};

bool RegionFinder::isRepeatable(const Instruction &I) const {
  if (isa<AllocaInst>(I) || I.isEHPad() || I.isAtomic() ||
      I.getType()->isTokenTy())
    return false;
  if (I.isTerminator())
    return isa<BranchInst, SwitchInst>(I);
  const auto *Site = dyn_cast<CallInst>(&I);
  if (!Site)
    return !I.mayHaveSideEffects();
  if (const Node *Own = nodeOf(I))
    if (Own->Is != Op::Unknown && Own->Is != Op::Returned)
      return !Site->isMustTailCall();
  if (From.Annotations.markOf(I) || roundingToInteger(*Site))
    return true;
  const auto *Known = dyn_cast<IntrinsicInst>(Site);
  return Known && !Known->isLifetimeStartOrEnd() &&
         (Known->isAssumeLikeIntrinsic() ||
          isSafeToSpeculativelyExecute(Known));
}

/// A guard that fails repeats the whole loop, so one that may fail on ordinary
/// data, as those of quotients, functions and casts do, keeps it out.
bool RegionFinder::isEnclosed(const Loop *L) {
  if (!L || !L->isInnermost() || !L->isLoopSimplifyForm())
    return false;
  auto Fits = [&](const Instruction &I) {
    const Node *Own = nodeOf(I);
    if (Own && Own->Is == Op::Divide)
      return isa<Constant>(I.getOperand(1));
    return isRepeatable(I) && !isa<FPToSIInst, FPToUIInst>(I) &&
           !(Own && Own->Is == Op::Math) &&
           !(isa<CallInst>(I) && roundingToInteger(cast<CallInst>(I)));
  };
  auto [Known, IsNew] = Enclosed.try_emplace(L);
  if (IsNew)
    Known->second =
        isa<BranchInst>(L->getLoopPreheader()->getTerminator()) &&
        all_of(L->blocks(),
               [&](const BasicBlock *Block) { return all_of(*Block, Fits); }) &&
        From.Integers.trips(*L).Bound <= MostEnclosedTrips;
  return Known->second;
}

const Loop *RegionFinder::openLoopOf(const BasicBlock &Block) {
  auto &F = const_cast<Function &>(*Block.getParent());
  const Loop *L = From.Whole.loops(F).getLoopFor(&Block);
  return isEnclosed(L) ? L->getParentLoop() : L;
}

bool RegionFinder::mayRead(LoadInst &Load, StoreInst &Store) const {
  const DataLayout &Layout = Load.getDataLayout();
  if (std::optional<int64_t> Distance =
          Load.getPointerOperand()->getPointerOffsetFrom(
              Store.getPointerOperand(), Layout)) {
    Type *Lower = *Distance < 0 ? Load.getType() : Store.getAccessType();
    return static_cast<uint64_t>(std::abs(*Distance)) <
           Layout.getTypeStoreSize(Lower).getKnownMinValue();
  }
  ArrayRef<SlotId> Read = From.Memory.slotsOf(Load),
                   Written = From.Memory.slotsOf(Store);
  // Only memory that is seen in one way is known to be apart from the rest.
  auto IsObscure = [&](ArrayRef<SlotId> Slots) {
    return Slots.empty() || any_of(Slots, [&](SlotId Id) {
             return From.Memory.slot(Id).Exposed ||
                    From.Memory.slot(Id).HasUnknownWriter;
           });
  };
  return Read.empty() || Written.empty() ||
         (IsObscure(Read) && IsObscure(Written)) ||
         any_of(Read, [&](SlotId Id) { return is_contained(Written, Id); });
}

RegionId RegionFinder::regionToJoin(BasicBlock &Block) {
  const Loop *L = From.Whole.loops(*Block.getParent()).getLoopFor(&Block);
  if (isEnclosed(L))
    return Open.lookup(L->getLoopPreheader());
  RegionId Common =
      pred_empty(&Block) ? NoRegion : Open.lookup(*pred_begin(&Block));
  for (BasicBlock *Before : predecessors(&Block))
    if (Open.lookup(Before) != Common || openLoopOf(*Before) != L)
      return NoRegion;
  return Common;
}

RegionId RegionFinder::start(Instruction &First) {
  Flow.Regions.push_back({&First});
  return Flow.Regions.size() - 1;
}

void RegionFinder::cut(BasicBlock &Block) {
  const LoopInfo &Loops = From.Whole.loops(*Block.getParent());
  RegionId Current = regionToJoin(Block);
  if (Current != NoRegion) {
    Flow.Regions[Current].LaterBlocks.push_back(&Block);
    for (PHINode &Phi : Block.phis())
      Homes[&Phi] = Current;
  }
  SmallVector<StoreInst *, 2> Waiting;
  auto End = [&](Instruction &Before, bool TakesOperands) {
    Flow.Regions[Current].Ends.push_back(
        {&Before, std::exchange(Waiting, {}), TakesOperands});
    Current = NoRegion;
  };
  BasicBlock *Next = Block.getSingleSuccessor();
  bool EntersLoop =
      Next && Loops.isLoopHeader(Next) && isEnclosed(Loops.getLoopFor(Next));
  for (Instruction &I : make_range(Block.getFirstNonPHIIt(), Block.end())) {
    if (I.isEHPad())
      continue;
    auto *Load = dyn_cast<LoadInst>(&I);
    auto *Store = dyn_cast<StoreInst>(&I);
    if ((Store && Waiting.size() == MostWaitingStores) ||
        (I.isTerminator() && EntersLoop && !Waiting.empty()) ||
        (Load && any_of(Waiting, [&](StoreInst *Earlier) {
           return mayRead(*Load, *Earlier);
         })))
      End(I, false);
    if (Current == NoRegion)
      Current = start(I);
    Homes[&I] = Current;
    if (Store && Store->isSimple())
      Waiting.push_back(Store);
    else if (!isRepeatable(I) || (I.isTerminator() && !Waiting.empty()))
      End(I, true);
  }
  Open[&Block] = Current;
}

void RegionFinder::cut(Function &F) {
  ReversePostOrderTraversal<Function *> Order(&F);
  for (BasicBlock *Block : Order)
    cut(*Block);
  for (BasicBlock *Block : Order)
    if (RegionId Own = Open[Block];
        Own != NoRegion && none_of(successors(Block), [&](BasicBlock *Next) {
          return Homes.lookup(&Next->front()) == Own &&
                 Flow.Regions[Own].First->getParent() != Next;
        }))
      Flow.Regions[Own].Ends.push_back({Block->getTerminator()});
}

void RegionFinder::placeNodes() {
  for (Node &Each : Flow.Nodes) {
    if (auto *I = dyn_cast_or_null<Instruction>(Each.Origin);
        I && Each.Is != Op::Slot &&
        (isRepeatable(*I) || !givesReal(Each.Is) || Each.Is == Op::Store)) {
      Each.InRegion = Homes.lookup(I);
      const Loop *L =
          From.Whole.loops(*I->getFunction()).getLoopFor(I->getParent());
      if (isEnclosed(L))
        Each.InEnclosedLoop = L;
    }
    for (Input &In : Each.Inputs)
      if (In.Operand)
        In.InRegion = Homes.lookup(In.At);
  }
}

} // namespace

bool leavesRegion(const Graph &Flow, NodeId Id) {
  return Flow[Id].InRegion != NoRegion &&
         any_of(Flow.Users[Id], [&](Graph::User Use) {
           const Input &In = Flow[Use.Of].Inputs[Use.Index];
           return In.Operand && In.InRegion != Flow[Id].InRegion;
         });
}

void findRegions(Graph &Flow, const Subject &From) {
  Flow.Regions.assign(1, {});
  RegionFinder Finder(Flow, From);
  for (Function *F : From.Whole.functions())
    Finder.cut(*F);
  Finder.placeNodes();
}

} // namespace taffo
