// A forward slice from each decision, through integers, addresses, memory,
// calls and branches. It ends at real values, whose errors the graph carries
// on. A branch reaches all that its sides write, and the phis where they meet.
// Unseen code that is handed an error may make anything of it, in its result
// and in the memory that it is handed too.

#include "estimate/Divergence.h"

#include "program/Catalogue.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/DebugInfoMetadata.h"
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

bool isUnseen(const Subject &From, CallBase &Site) {
  return From.Whole.callsAt(Site).empty() && !From.Annotations.markOf(Site) &&
         lookUpCall(Site).Does != Effect::Harmless;
}

/// What they give doesn't depend on the numbers in the memory that they get.
bool onlyTransfers(const CallBase &Site) {
  StringRef Name = Site.getCalledOperand()->getName();
  return Name.ends_with("scanf")
             ? !Name.ends_with("sscanf")
             : is_contained({"fread", "fwrite", "read", "write", "recv", "send",
                             "fgets"},
                            Name);
}

/// Whether the prototype says that argument \p Index points to const.
bool isDeclaredConst(const CallBase &Site, unsigned Index) {
  const Function *Callee = Site.getCalledFunction();
  const DISubprogram *Declared = Callee ? Callee->getSubprogram() : nullptr;
  if (!Declared || !Declared->getType() ||
      Declared->getType()->getTypeArray().size() != Site.arg_size() + 1)
    return false;
  bool IsBehindPointer = false;
  for (const auto *Ty = dyn_cast_or_null<DIDerivedType>(
           Declared->getType()->getTypeArray()[Index + 1]);
       Ty; Ty = dyn_cast_or_null<DIDerivedType>(Ty->getBaseType())) {
    if (IsBehindPointer && Ty->getTag() != dwarf::DW_TAG_typedef)
      return Ty->getTag() == dwarf::DW_TAG_const_type;
    IsBehindPointer |= Ty->getTag() == dwarf::DW_TAG_pointer_type ||
                       Ty->getTag() == dwarf::DW_TAG_reference_type;
  }
  return false;
}

/// The objects that \p Site can reach from its arguments, or those that it can
/// write.
SmallSetVector<ObjectId, 8> objectsOf(const CallBase &Site,
                                      const PointsTo &Pointers, bool Written) {
  SmallSetVector<ObjectId, 8> All, Writable;
  for (const Use &Argument : Site.args()) {
    unsigned Index = Site.getArgOperandNo(&Argument);
    for (const Pointer &Place : Pointers.of(Argument)) {
      All.insert(Place.Target);
      if (!Site.onlyReadsMemory(Index) && !isDeclaredConst(Site, Index))
        Writable.insert(Place.Target);
    }
  }
  // A stream is no place that numbers are kept in.
  for (size_t Next = 0; Next < All.size(); ++Next)
    if (Pointers.object(All[Next]).Is != Object::Foreign)
      for (const Pointer &Place :
           Pointers.storedIn(All[Next], {Offsets::at(0), Endless}))
        if (Pointers.object(Place.Target).Is != Object::Foreign) {
          All.insert(Place.Target);
          Writable.insert(Place.Target);
        }
  Writable.remove_if([&](ObjectId Id) {
    auto *Global = dyn_cast<GlobalVariable>(Pointers.object(Id).Origin);
    return Global && Global->isConstant();
  });
  return Written ? Writable : All;
}

} // namespace

Divergence::Divergence(const Graph &Flow, const Subject &From)
    : Flow(Flow), From(From), Causes(Flow.size()), Choosers(Flow.size()),
      Allowance(LeastBlocks + BlocksPerNode * Flow.size()), Order(From.Whole) {
  findUnseenCalls();
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Flow[Id].Is == Op::Slot)
      SlotNodes[Flow[Id].InSlot].push_back(Id);
  for (auto [Id, Place] : enumerate(From.Memory.slots()))
    for (auto [Source, Site] : Place.CopiedFrom)
      CopiedTo[Source].push_back(Id);
}

void Divergence::findUnseenCalls() {
  for (Function *F : From.Whole.functions())
    for (Instruction &I : instructions(*F))
      if (auto *Site = dyn_cast<CallBase>(&I);
          Site && isUnseen(From, *Site) &&
          lookUpCall(*Site).Does == Effect::Unknown && !onlyTransfers(*Site))
        for (ObjectId Id : objectsOf(*Site, From.Memory.pointers(), false))
          Readers[Id].push_back(Site);
}

/// Whether \p Second may see what \p First, or the start, leaves in \p Owner.
bool Divergence::mayPrecede(Instruction *First, Instruction &Second,
                            ObjectId Owner) {
  if (!First)
    return true;
  auto *Local =
      dyn_cast<AllocaInst>(From.Memory.pointers().object(Owner).Origin);
  const Function *Root = Local ? Local->getFunction() : nullptr;
  Moment A = Order.momentOf(*First, Root), B = Order.momentOf(Second, Root);
  for (const Moment &When : {A, B})
    if (Function *F = When.empty() ? nullptr : When.front()->getFunction();
        !F || (Root ? F != Root : F->getName() != "main" || !F->use_empty()))
      return true;
  return Order.mayLeadTo(A, B) || !Order.loopsAround(A, B, {}).empty();
}

void Divergence::handOver(ObjectId Owner, Instruction *Write) {
  for (CallBase *Site : Readers.lookup(Owner))
    if (!Misled.contains(Site) && mayPrecede(Write, *Site, Owner)) {
      Misled.insert(Site);
      Pending.push_back(Site);
    }
}

/// What overlaps \p Place under another type.
void Divergence::differAsBits(SlotId Place, bool InReals) {
  const Slot &Own = From.Memory.slot(Place);
  if (Own.Exposed.Why != Exposure::Bits)
    return;
  for (SlotId Id : From.Memory.slotsIn(Own.Owner, {Offsets::at(0), Endless})) {
    const Slot &Other = From.Memory.slot(Id);
    if (Id == Place || Other.Exposed.Why != Exposure::Bits)
      continue;
    if (InReals || !isReal(Other.Ty))
      differ(Id);
  }
}

bool Divergence::leak(NodeId Place, Instruction *Write) {
  if (!Leaks.insert({Place, Write}).second)
    return false;
  Current = Place;
  size_t Before = Differing.size() + DifferingSlots.size();
  handOver(From.Memory.slot(Flow[Place].InSlot).Owner, Write);
  differAsBits(Flow[Place].InSlot, false);
  propagate();
  return Differing.size() + DifferingSlots.size() > Before;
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
  if (!isUnseen(From, Site) || Site.onlyReadsMemory())
    return;
  const PointsTo &Pointers = From.Memory.pointers();
  bool IsKnown = lookUpCall(Site).Does != Effect::Unknown;
  for (ObjectId Owner : objectsOf(Site, Pointers, true)) {
    if (Pointers.object(Owner).Is != Object::Foreign)
      handOver(Owner, &Site);
    // What unseen code leaves behind matters only if it is read again.
    for (SlotId Each : From.Memory.slotsIn(Owner, {Offsets::at(0), Endless}))
      if (IsKnown || CopiedTo.contains(Each) ||
          any_of(From.Memory.slot(Each).Loads, [&](Instruction *Load) {
            return mayPrecede(&Site, *Load, Owner);
          }))
        differ(Each);
  }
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
    for (SlotId Place : From.Memory.slotsOf(I)) {
      differ(Place);
      differAsBits(Place, true);
      if (!isReal(From.Memory.slot(Place).Ty))
        handOver(From.Memory.slot(Place).Owner, &I);
    }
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
  propagate();
}

void Divergence::propagate() {
  while (!Pending.empty()) {
    Value *Next = Pending.back();
    Pending.pop_back();
    if (auto *F = dyn_cast<Function>(Next))
      mayNotRun(*F);
    else
      differIn(*cast<Instruction>(Next));
  }
  if (Allowance == 0 && !Causes.front())
    fill(Causes, Current);
}

} // namespace taffo
