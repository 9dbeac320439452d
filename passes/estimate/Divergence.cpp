// A forward slice from each decision, through integers, addresses, memory,
// calls and branches. It ends at real values, whose errors the graph carries
// on. A branch reaches all that its sides write, and the phis where they meet.

#include "estimate/Divergence.h"

#include "program/Catalogue.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr size_t BlocksPerNode = 64;
constexpr size_t LeastBlocks = 1 << 16;

/// A side that ends the program leaves no results to compare.
bool hasOneWayOn(const Instruction &Branch) {
  return count_if(successors(&Branch), [](const BasicBlock *Next) {
           return !isa<UnreachableInst>(Next->getTerminator());
         }) <= 1;
}

} // namespace

Divergence::Divergence(const Graph &Flow, const Subject &From)
    : Flow(Flow), From(From), Causes(Flow.size()), Choosers(Flow.size()),
      Allowance(LeastBlocks + BlocksPerNode * Flow.size()) {
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Flow[Id].Is == Op::Slot)
      SlotNodes[Flow[Id].InSlot].push_back(Id);
  for (auto [Id, Place] : enumerate(From.Memory.slots()))
    for (auto [Source, Site] : Place.CopiedFrom)
      CopiedTo[Source].push_back(Id);
}

void Divergence::differ(Value &V) {
  if (V.getType()->isVoidTy() || !Differing.insert(&V).second)
    return;
  if (!isReal(V.getType()))
    return append_range(Pending, V.users());
  if (auto Found = Flow.Numbers.find(&V); Found != Flow.Numbers.end())
    Causes[Found->second] = Current;
}

void Divergence::differ(SlotId First) {
  SmallVector<SlotId> Places{First};
  while (!Places.empty()) {
    SlotId Place = Places.pop_back_val();
    if (!DifferingSlots.insert(Place).second)
      continue;
    if (auto Found = SlotNodes.find(Place); Found != SlotNodes.end()) {
      for (NodeId Id : Found->second)
        Causes[Id] = Current;
      continue;
    }
    for (Instruction *Load : From.Memory.slot(Place).Loads)
      differ(*Load);
    append_range(Places, CopiedTo.lookup(Place));
  }
}

/// The effects of a call that may have other arguments, or not happen.
void Divergence::differInCall(CallBase &Site) {
  if (Site.isIndirectCall())
    for (Function *F : From.Whole.functions())
      if (F->hasAddressTaken())
        Pending.push_back(F);
  if (!From.Whole.callsAt(Site).empty() || From.Annotations.markOf(Site) ||
      lookUpCall(Site).Does == Effect::Harmless || Site.onlyReadsMemory())
    return;
  for (Use &Argument : Site.args())
    if (Argument->getType()->isPointerTy() &&
        !Site.onlyReadsMemory(Site.getArgOperandNo(&Argument)))
      for (const Pointer &Place : From.Memory.pointers().of(Argument))
        for (SlotId Each :
             From.Memory.slotsIn(Place.Target, {Place.At, Endless}))
          differ(Each);
}

void Divergence::differIn(Instruction &User) {
  if (auto *Site = dyn_cast<CallBase>(&User)) {
    auto Calls = From.Whole.callsAt(*Site);
    for (const Call &Each : Calls)
      for (Argument &Parameter : Each.Callee->args()) {
        Use *Passed = Each.argumentFor(Parameter);
        auto Found = Flow.Numbers.find(&Parameter);
        // The graph carries the errors of the parameters that it follows.
        if (Found != Flow.Numbers.end()
                ? Flow[Found->second].Is == Op::Unknown
                : !Passed || Differing.contains(*Passed))
          differ(Parameter);
      }
    if (!Calls.empty())
      return;
    differInCall(*Site);
  } else if (isa<ReturnInst>(User)) {
    for (const Call &Each : From.Whole.callsTo(*User.getFunction()))
      differ(*Each.Site);
  } else if (User.isTerminator()) {
    branch(User, false);
  } else if (User.mayWriteToMemory() && !isa<LoadInst>(User)) {
    mayNotRun(User);
  }
  differ(User);
}

void Divergence::mayNotRun(Instruction &I) {
  if (auto *Site = dyn_cast<CallBase>(&I)) {
    for (const Call &Each : From.Whole.callsAt(*Site))
      Pending.push_back(Each.Callee);
    differInCall(*Site);
  } else if (!isa<LoadInst>(I)) {
    for (SlotId Place : From.Memory.slotsOf(I))
      differ(Place);
  }
}

void Divergence::mayNotRun(Function &F) {
  if (Followed.insert(&F).second)
    for (Instruction &I : instructions(F))
      mayNotRun(I);
}

/// \p AtTie says that the current comparison itself makes the choice.
void Divergence::merge(Instruction &Choice, bool AtTie) {
  auto Found = Flow.Numbers.find(&Choice);
  if (AtTie && Found != Flow.Numbers.end())
    Choosers[Found->second].push_back(Current);
  else
    differ(Choice);
}

void Divergence::branch(Instruction &Branch, bool AtTie) {
  if (hasOneWayOn(Branch) || !Followed.insert(&Branch).second)
    return;
  BasicBlock *Start = Branch.getParent();
  Function &F = *Start->getParent();
  DomTreeNode *Own = Trees.try_emplace(&F, F).first->second.getNode(Start);
  BasicBlock *End =
      Own && Own->getIDom() ? Own->getIDom()->getBlock() : nullptr;
  SmallSetVector<BasicBlock *, 8> Region;
  Region.insert_range(successors(Start));
  for (size_t Next = 0; Next < Region.size() && Allowance > 0;
       ++Next, --Allowance)
    if (Region[Next] != End)
      Region.insert_range(successors(Region[Next]));

  bool Repeats = Region.contains(Start) && Start != End;
  const DominatorTree &Tree = From.Whole.dominators(F);
  for (BasicBlock *Block : Region) {
    bool IsOnOneSide = any_of(successors(Start), [&](BasicBlock *Side) {
      return Tree.dominates(BasicBlockEdge(Start, Side), Block);
    });
    if (!IsOnOneSide || Block == End)
      for (PHINode &Phi : Block->phis())
        merge(Phi,
              AtTie && !Repeats && !From.Whole.loops(F).isLoopHeader(Block));
    if (Block == End)
      continue;
    for (Instruction &I : *Block) {
      mayNotRun(I);
      // It may be the value of another iteration that leaves the loop.
      if (Repeats && any_of(I.users(), [&](User *U) {
            BasicBlock *In = cast<Instruction>(U)->getParent();
            return In == End || !Region.contains(In);
          }))
        differ(I);
      if (isa<ReturnInst>(I))
        Pending.push_back(&I);
    }
  }
}

void Divergence::add(NodeId Decision) {
  Current = Decision;
  auto &At = *cast<Instruction>(Flow[Decision].Origin);
  if (Flow[Decision].Is != Op::Compare) {
    Pending.push_back(&At);
  } else {
    Differing.insert(&At);
    for (User *U : At.users())
      if (isa<BranchInst>(U))
        branch(*cast<Instruction>(U), true);
      else if (isa<SelectInst>(U))
        merge(*cast<Instruction>(U), true);
      else
        Pending.push_back(U);
  }
  while (!Pending.empty()) {
    Value *Next = Pending.back();
    Pending.pop_back();
    if (auto *F = dyn_cast<Function>(Next))
      mayNotRun(*F);
    else
      differIn(*cast<Instruction>(Next));
  }
  if (Allowance == 0 && !Causes.front())
    fill(Causes, Decision);
}

} // namespace taffo
