#include "memory/PointsTo.h"

#include "memory/Indexing.h"
#include "program/Bits.h"
#include "program/Catalogue.h"
#include "program/Dispatch.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace taffo {
namespace {

/// Past these sizes a set is coarsened, which bounds the time spent on it.
constexpr unsigned MaxOffsetsInObject = 16;
constexpr unsigned MaxPointersInSet = 128;
constexpr unsigned MaxCopiedPlaces = 64;

bool holdsPointer(const Type *Ty) {
  return Ty->isPointerTy() || any_of(Ty->subtypes(), holdsPointer);
}

/// Whether \p I only measures addresses, so that its result can't become one
/// again.
bool onlyMeasures(const Program &Whole, Instruction &I) {
  if (I.getOpcode() == Instruction::And)
    return isa<ConstantInt>(I.getOperand(1)) &&
           cast<ConstantInt>(I.getOperand(1))->getValue().ult(4096);
  return I.getOpcode() == Instruction::Sub &&
         all_of(I.operands(), [&](Value *V) {
           return isa<PtrToIntOperator>(V) ||
                  (!isa<Constant>(V) &&
                   traceBits(Whole, V, 0, PointerType::get(I.getContext(), 0)));
         });
}

Type *elementStruct(Type *Ty) {
  while (Ty->isArrayTy())
    Ty = Ty->getArrayElementType();
  return Ty->isStructTy() && Ty->isSized() ? Ty : nullptr;
}

} // namespace

class PointsToSolver {
public:
  /// The struct that each allocation was seen to hold.
  using Elements = DenseMap<const Value *, Type *>;

  PointsToSolver(PointsTo &Result, const Program &Whole,
                 PointsTo::IndirectCalls Calls, Elements &Learnt)
      : Result(Result), Whole(Whole), Calls(Calls), Learnt(Learnt) {}
  void solve();

private:
  ObjectId objectFor(Value *Origin, Object::Kind Is, const DataLayout &Layout);
  PointerSet foreign(Value *Origin, const DataLayout &Layout);
  PointerSet setOf(Value *V);
  bool merge(PointerSet &Into, const PointerSet &More);
  void add(Value *V, const PointerSet &More);
  void enqueue(Instruction *I);
  void revisitReaders(ObjectId Id);
  void escape(const PointerSet &Set, Value *At);
  void store(ObjectId Id, const Region &Where, const PointerSet &Holds,
             bool Opaque);
  void storeInitial(ObjectId Id, Constant &Initial, int64_t Offset);
  void run(Function &F);
  void runFromOutside(Function &F);

  PointerSet advance(GEPOperator &Step, const DataLayout &Layout);
  void visit(Instruction &I);
  void visitRead(Instruction &I, Value *Address, Type *Ty);
  void visitWrite(Instruction &I, Value *Address, Value *Stored);
  void visitCopy(CallBase &Site, const PointerSet &To, const PointerSet &From);
  bool visitUnpacking(Instruction &I);
  void visitCall(CallBase &Site);
  void visitIndirectCall(CallBase &Site);
  void visitOpaqueCall(CallBase &Site);
  bool mayLeadTo(Pointer From, ArrayRef<int64_t> Path, CallBase &Site,
                 const Value *Callee);
  PointerSet receiversOf(CallBase &Site, const Dispatch &How,
                         const Value *Callee);
  void bind(const Call &To, const std::optional<Dispatch> &How = std::nullopt);

  PointsTo &Result;
  const Program &Whole;
  PointsTo::IndirectCalls Calls;
  Elements &Learnt;
  std::deque<Instruction *> Pending;
  DenseSet<Instruction *> IsPending;
  std::vector<std::pair<ObjectId, Value *>> Escaping;
  std::vector<ObjectId> Uninitialised;
  std::deque<SmallSetVector<Instruction *, 2>> Readers;
  DenseMap<Function *, SmallSetVector<CallBase *, 2>> Callers;
  /// The instructions that take each value out of a carrier.
  DenseMap<Value *, SmallSetVector<Instruction *, 1>> Unpackers;
  DenseSet<Function *> Open;
  StringMap<ObjectId> Shared;
  /// Stands for all the objects of a set that grew too large.
  ObjectId Anything = 0;
};

ObjectId PointsToSolver::objectFor(Value *Origin, Object::Kind Is,
                                   const DataLayout &Layout) {
  auto [Found, IsNew] =
      Result.Origins.try_emplace(Origin, Result.Objects.size());
  if (!IsNew)
    return Found->second;
  auto *Global = dyn_cast_or_null<GlobalVariable>(Origin);
  if (Global && Global->hasAttribute(SharedAttribute)) {
    auto [Twin, IsFirst] = Shared.try_emplace(
        Global->getAttribute(SharedAttribute).getValueAsString(),
        Found->second);
    if (!IsFirst)
      return Found->second = Twin->second;
  }

  ObjectId Id = Found->second;
  Object New{Is, Origin, Learnt.lookup(Origin), &Layout};
  if (Global) {
    New.Element = elementStruct(Global->getValueType());
    Uninitialised.push_back(Id);
  } else if (Is == Object::Local) {
    New.Element = elementStruct(cast<AllocaInst>(Origin)->getAllocatedType());
  } else if (Is == Object::Foreign) {
    New.EscapesAt = Origin;
  }
  Result.Objects.push_back(New);
  Result.Contents.emplace_back();
  Readers.emplace_back();
  return Id;
}

PointerSet PointsToSolver::foreign(Value *Origin, const DataLayout &Layout) {
  return {{objectFor(Origin, Object::Foreign, Layout), Offsets::at(0)}};
}

PointerSet PointsToSolver::setOf(Value *V) {
  auto *C = dyn_cast<Constant>(V);
  if (!C || Result.Sets.contains(V))
    return Result.Sets.lookup(V);
  if (isa<ConstantData>(C))
    return {};

  const auto *Base = dyn_cast<GlobalValue>(getUnderlyingObject(C));
  const DataLayout &Layout =
      Base ? Base->getDataLayout() : Whole.modules().front()->getDataLayout();
  PointerSet Set;
  if (isa<GlobalVariable, Function>(C)) {
    Object::Kind Is = isa<Function>(C) ? Object::Code : Object::Global;
    Set = {{objectFor(C, Is, Layout), Offsets::at(0)}};
  } else if (auto *Step = dyn_cast<GEPOperator>(C)) {
    Set = advance(*Step, Layout);
  } else if (isa<ConstantAggregate, GlobalAlias>(C)) {
    for (Value *Operand : C->operands())
      merge(Set, setOf(Operand));
  } else {
    for (Value *Operand : C->operands())
      if (isa<Constant>(Operand))
        escape(setOf(Operand), C);
    if (holdsPointer(C->getType()))
      Set = foreign(C, Layout);
  }
  return Result.Sets[V] = Set;
}

bool PointsToSolver::merge(PointerSet &Into, const PointerSet &More) {
  bool Changed = false;
  for (Pointer New : More) {
    if (!Into.empty() && Into.front().Target == Anything) {
      escape({New}, Result.Objects[New.Target].Origin);
      continue;
    }
    auto *First = partition_point(
        Into, [&](const Pointer &P) { return P.Target < New.Target; });
    auto *Last = std::find_if(First, Into.end(), [&](const Pointer &P) {
      return P.Target != New.Target;
    });
    auto Covers = [&](const Pointer &P) {
      return P == New || P.At.join(New.At) == P.At;
    };
    if (std::any_of(First, Last, Covers))
      continue;
    Changed = true;
    if (Last - First >= MaxOffsetsInObject) {
      for (const Pointer &P : make_range(First, Last))
        New.At = New.At.join(P.At);
      Into.erase(First, Last);
    }
    Into.insert(lower_bound(Into, New), New);
    if (Into.size() > MaxPointersInSet || New.Target == Anything) {
      for (const Pointer &P : Into)
        escape({P}, Result.Objects[P.Target].Origin);
      Into = {{Anything, Offsets::at(0).repeatedEvery(1)}};
    }
  }
  return Changed;
}

void PointsToSolver::enqueue(Instruction *I) {
  if (IsPending.insert(I).second)
    Pending.push_back(I);
}

void PointsToSolver::add(Value *V, const PointerSet &More) {
  if (More.empty() || !merge(Result.Sets[V], More))
    return;
  for (User *U : V->users())
    enqueue(cast<Instruction>(U));
  for (Instruction *Unpacker : Unpackers.lookup(V))
    enqueue(Unpacker);
}

void PointsToSolver::revisitReaders(ObjectId Id) {
  for (Instruction *Reader : Readers[Id])
    enqueue(Reader);
}

void PointsToSolver::escape(const PointerSet &Set, Value *At) {
  for (const Pointer &P : Set)
    if (!Result.Objects[P.Target].EscapesAt)
      Escaping.emplace_back(P.Target, At);
}

void PointsToSolver::store(ObjectId Id, const Region &Where,
                           const PointerSet &Holds, bool Opaque) {
  if (Holds.empty() && !Opaque)
    return;
  if (Value *At = Result.Objects[Id].EscapesAt)
    escape(Holds, At);
  auto &All = Result.Contents[Id];
  auto Found = find_if(All, [&](const PointsTo::Content &C) {
    return C.Where.At == Where.At && C.Where.Bytes == Where.Bytes;
  });
  PointsTo::Content &Place =
      Found != All.end() ? *Found
                         : All.emplace_back(PointsTo::Content{Where, {}});
  bool Changed = merge(Place.Holds, Holds) || (Opaque && !Place.Opaque);
  Place.Opaque |= Opaque;
  if (Changed)
    revisitReaders(Id);
}

void PointsToSolver::storeInitial(ObjectId Id, Constant &Initial,
                                  int64_t Offset) {
  if (isa<ConstantData>(Initial))
    return;
  const DataLayout &Layout = *Result.Objects[Id].Layout;
  Type *Ty = Initial.getType();
  if (!isa<ConstantStruct, ConstantArray>(Initial)) {
    Region Where{Offsets::at(Offset),
                 static_cast<int64_t>(Layout.getTypeStoreSize(Ty))};
    store(Id, Where, setOf(&Initial), !holdsPointer(Ty));
    return;
  }
  for (unsigned Index = 0; Index < Initial.getNumOperands(); ++Index) {
    auto &Member = *cast<Constant>(Initial.getOperand(Index));
    uint64_t At = Ty->isStructTy()
                      ? Layout.getStructLayout(cast<StructType>(Ty))
                            ->getElementOffset(Index)
                      : Index * Layout.getTypeAllocSize(Member.getType());
    storeInitial(Id, Member, Offset + static_cast<int64_t>(At));
  }
}

void PointsToSolver::run(Function &F) {
  if (F.isDeclaration() || !Result.Running.insert(&F).second)
    return;
  for (Instruction &I : instructions(F))
    enqueue(&I);
  if (F.hasPersonalityFn())
    escape(setOf(F.getPersonalityFn()), &F);
}

void PointsToSolver::runFromOutside(Function &F) {
  if (F.isDeclaration() || !Open.insert(&F).second)
    return;
  run(F);
  for (Argument &Parameter : F.args())
    if (holdsPointer(Parameter.getType()))
      add(&Parameter, foreign(&Parameter, F.getDataLayout()));
  for (BasicBlock &Block : F)
    enqueue(Block.getTerminator());
}

PointerSet PointsToSolver::advance(GEPOperator &Step,
                                   const DataLayout &Layout) {
  PointerSet Moved;
  for (Pointer P : setOf(Step.getPointerOperand())) {
    const Object &Target = Result.Objects[P.Target];
    if (Type *Struct = elementStruct(Step.getSourceElementType());
        Struct && !Target.Element && P.At.First == 0 && Target.Origin)
      Learnt.try_emplace(Target.Origin, Struct);
    P.At = afterIndexing(Step, Target, P.At, Layout, Whole);
    merge(Moved, {P});
  }
  return Moved;
}

void PointsToSolver::visitRead(Instruction &I, Value *Address, Type *Ty) {
  const DataLayout &Layout = I.getDataLayout();
  auto Bytes =
      static_cast<int64_t>(Layout.getTypeStoreSize(Ty).getKnownMinValue());
  bool AsPointer = holdsPointer(Ty);
  if (!AsPointer && Ty->isFPOrFPVectorTy())
    return;
  for (const Pointer &P : setOf(Address)) {
    Readers[P.Target].insert(&I);
    Region Where{P.At, Bytes};
    PointerSet Loaded;
    bool Opaque = Result.Objects[P.Target].EscapesAt != nullptr;
    for (const PointsTo::Content &C : Result.Contents[P.Target])
      if (C.Where.mayOverlap(Where)) {
        merge(Loaded, C.Holds);
        Opaque |= C.Opaque;
      }
    if (!AsPointer) {
      escape(Loaded, &I);
      continue;
    }
    add(&I, Loaded);
    // Recorded as contents, so that an annotation finds what lies behind it.
    if (Opaque &&
        (Loaded.empty() || Result.Objects[P.Target].Is != Object::Foreign))
      store(P.Target, Where, foreign(&I, Layout), false);
  }
}

void PointsToSolver::visitWrite(Instruction &I, Value *Address, Value *Stored) {
  Type *Ty = Stored->getType();
  auto Bytes = static_cast<int64_t>(
      I.getDataLayout().getTypeStoreSize(Ty).getKnownMinValue());
  PointerSet Holds = setOf(Stored);
  bool Opaque = !holdsPointer(Ty) && !Ty->isFPOrFPVectorTy() &&
                !isa<ConstantData>(Stored);
  for (const Pointer &P : setOf(Address))
    store(P.Target, {P.At, Bytes}, Holds, Opaque);
}

void PointsToSolver::visitCopy(CallBase &Site, const PointerSet &To,
                               const PointerSet &From) {
  std::optional<int64_t> Bytes = constantLength(Site);
  for (const Pointer &Source : From) {
    Readers[Source.Target].insert(&Site);
    for (const Pointer &Sink : To) {
      Copy Move{Source.At, Result.Objects[Sink.Target], Sink.At, Bytes};
      Region All{Sink.At, Bytes.value_or(Endless)};
      if (Result.Objects[Source.Target].EscapesAt)
        store(Sink.Target, All, {}, true);
      // Storing may add to the very contents that are being copied.
      for (size_t Index = 0; Index < Result.Contents[Source.Target].size();
           ++Index) {
        PointsTo::Content C = Result.Contents[Source.Target][Index];
        if (!Move.reads(C.Where))
          continue;
        auto Images = Move.image(C.Where);
        if (!Images || Result.Contents[Sink.Target].size() > MaxCopiedPlaces)
          store(Sink.Target, All, C.Holds, C.Opaque);
        else
          for (const Offsets &At : *Images)
            store(Sink.Target, {At, C.Where.Bytes}, C.Holds, C.Opaque);
      }
    }
  }
}

bool PointsToSolver::mayLeadTo(Pointer From, ArrayRef<int64_t> Path,
                               CallBase &Site, const Value *Callee) {
  const Object &Target = Result.Objects[From.Target];
  if (Path.empty())
    return Target.Origin == Callee || Target.Is == Object::Foreign;
  Readers[From.Target].insert(&Site);
  Region Where{From.At.shifted(Path.front()),
               Site.getDataLayout().getPointerSize()};
  return Target.EscapesAt ||
         any_of(Result.Contents[From.Target], [&](const PointsTo::Content &C) {
           return C.Where.mayOverlap(Where) &&
                  (C.Opaque || any_of(C.Holds, [&](Pointer Next) {
                     return mayLeadTo(Next, Path.drop_front(), Site, Callee);
                   }));
         });
}

PointerSet PointsToSolver::receiversOf(CallBase &Site, const Dispatch &How,
                                       const Value *Callee) {
  PointerSet Set = setOf(Site.getArgOperand(How.Receiver));
  erase_if(Set,
           [&](Pointer P) { return !mayLeadTo(P, How.Path, Site, Callee); });
  return Set;
}

void PointsToSolver::bind(const Call &To, const std::optional<Dispatch> &How) {
  run(*To.Callee);
  for (Argument &Parameter : To.Callee->args()) {
    Use *Passed = To.argumentFor(Parameter);
    if (!holdsPointer(Parameter.getType()))
      add(&Parameter, Passed ? setOf(*Passed) : PointerSet());
    else if (How && How->Receiver == Parameter.getArgNo())
      add(&Parameter, receiversOf(*To.Site, *How, To.Callee));
    else if (Passed && holdsPointer(Passed->get()->getType()))
      add(&Parameter, setOf(*Passed));
    else {
      escape(Passed ? setOf(*Passed) : PointerSet(), To.Site);
      add(&Parameter, foreign(&Parameter, To.Callee->getDataLayout()));
    }
  }
  if (To.Is == Call::Direct && !To.Site->getType()->isVoidTy() &&
      Callers[To.Callee].insert(To.Site))
    for (BasicBlock &Block : *To.Callee)
      if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
        add(To.Site, setOf(Return->getReturnValue()));
}

void PointsToSolver::visitOpaqueCall(CallBase &Site) {
  escape(setOf(Site.getCalledOperand()), &Site);
  for (Use &Passed : Site.data_ops()) {
    unsigned Index = Site.getDataOperandNo(&Passed);
    PointerSet Set = setOf(Passed);
    if (!Site.isArgOperand(&Passed) || !Site.onlyReadsMemory(Index) ||
        !Site.doesNotCapture(Index)) {
      escape(Set, &Site);
      continue;
    }
    for (const Pointer &P : Set) {
      Result.Objects[P.Target].InspectedAt = &Site;
      Readers[P.Target].insert(&Site);
      if (Result.Objects[P.Target].Is == Object::Code)
        escape({P}, &Site);
      for (const PointsTo::Content &C : Result.Contents[P.Target])
        escape(C.Holds, &Site);
    }
  }
  if (holdsPointer(Site.getType()))
    add(&Site, foreign(&Site, Site.getDataLayout()));
}

void PointsToSolver::visitIndirectCall(CallBase &Site) {
  for (const Pointer &P : setOf(Site.getCalledOperand())) {
    const Object &Target = Result.Objects[P.Target];
    auto *F =
        Target.Is == Object::Code ? cast<Function>(Target.Origin) : nullptr;
    if (F && isFollowable(*F) && F->getFunctionType() == Site.getFunctionType())
      bind({&Site, F, Call::Direct}, dispatchOf(Site));
    else
      visitOpaqueCall(Site);
  }
}

void PointsToSolver::visitCall(CallBase &Site) {
  if (auto Known = Whole.callsAt(Site); !Known.empty()) {
    for (const Call &Each : Known)
      bind(Each);
    return;
  }
  if (std::optional<Dispatch> How = receiverMarkAt(Site))
    return add(&Site, receiversOf(Site, *How, Site.getArgOperand(1)));
  auto Fresh = [&]() -> PointerSet {
    return {
        {objectFor(&Site, Object::Heap, Site.getDataLayout()), Offsets::at(0)}};
  };
  switch (lookUpCall(Site).Does) {
  case Effect::Harmless:
  case Effect::Share:
  case Effect::Fill:
    break;
  case Effect::Reallocate:
    visitCopy(Site, Fresh(), setOf(Site.getArgOperand(0)));
    [[fallthrough]];
  case Effect::Allocate:
  case Effect::AllocateZeroed:
    return add(&Site, Fresh());
  case Effect::AllocateInto:
    for (const Pointer &P : setOf(Site.getArgOperand(0)))
      store(P.Target, {P.At, Site.getDataLayout().getPointerSize()}, Fresh(),
            false);
    return;
  case Effect::Copy:
    visitCopy(Site, setOf(Site.getArgOperand(0)), setOf(Site.getArgOperand(1)));
    break;
  case Effect::Identity:
    break;
  case Effect::Fork:
  case Effect::Unknown:
    if (Site.isIndirectCall() && Calls == PointsTo::IndirectCalls::Follow)
      return visitIndirectCall(Site);
    return visitOpaqueCall(Site);
  }
  for (Value *Passed : Site.args())
    setOf(Passed);
  if (Site.getType()->isPointerTy() && !Site.arg_empty())
    add(&Site, setOf(Site.getArgOperand(0)));
}

/// Calling conventions pass a small struct's pointers as integers. An integer
/// carries its set until it is computed with, which counts as an escape.
bool PointsToSolver::visitUnpacking(Instruction &I) {
  std::optional<SmallVector<Packed, 2>> Sources;
  if (isa<IntToPtrInst>(I))
    Sources = traceBits(Whole, I.getOperand(0), 0, I.getType());
  else if (isa<ExtractValueInst>(I) && I.getType()->isIntegerTy())
    Sources = traceUnpacking(Whole, I);
  if (!Sources)
    return false;
  for (Packed Source : *Sources) {
    Unpackers[Source.Real].insert(&I);
    add(&I, setOf(Source.Real));
  }
  return true;
}

void PointsToSolver::visit(Instruction &I) {
  const DataLayout &Layout = I.getDataLayout();
  if (auto *Site = dyn_cast<CallBase>(&I))
    return visitCall(*Site);
  // Constants are evaluated on first sight, which is when some of them escape.
  for (Value *Operand : I.operands())
    if (isa<Constant>(Operand))
      setOf(Operand);

  if (visitUnpacking(I))
    return;
  switch (I.getOpcode()) {
  case Instruction::Alloca:
    return add(&I, {{objectFor(&I, Object::Local, Layout), Offsets::at(0)}});
  case Instruction::GetElementPtr:
    return add(&I, advance(cast<GEPOperator>(I), Layout));
  case Instruction::Load:
    return visitRead(I, I.getOperand(0), I.getType());
  case Instruction::Store:
    return visitWrite(I, I.getOperand(1), I.getOperand(0));
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg: {
    Value *Stored = I.getOperand(I.getNumOperands() - 1);
    visitRead(I, I.getOperand(0), Stored->getType());
    return visitWrite(I, I.getOperand(0), Stored);
  }
  case Instruction::Ret:
    if (I.getNumOperands() == 0)
      return;
    if (Open.contains(I.getFunction()))
      escape(setOf(I.getOperand(0)), &I);
    for (CallBase *Site : Callers.lookup(I.getFunction()))
      add(Site, setOf(I.getOperand(0)));
    return;
  case Instruction::PHI:
  case Instruction::Select:
  case Instruction::Freeze:
  case Instruction::AddrSpaceCast:
  case Instruction::InsertValue:
  case Instruction::ExtractValue:
  case Instruction::PtrToInt:
    if (!I.getType()->isFPOrFPVectorTy())
      for (Value *Operand : I.operands())
        add(&I, setOf(Operand));
    return;
  case Instruction::ICmp:
    return;
  default:
    for (Value *Operand : I.operands())
      if (PointerSet Set = setOf(Operand);
          !Set.empty() && !onlyMeasures(Whole, I))
        escape(Set, &I);
    if (holdsPointer(I.getType()))
      add(&I, foreign(&I, Layout));
  }
}

void PointsToSolver::solve() {
  Module &Main = *Whole.modules().front();
  Anything = objectFor(PoisonValue::get(PointerType::get(Main.getContext(), 0)),
                       Object::Foreign, Main.getDataLayout());
  for (Module *Code : Whole.modules())
    for (GlobalValue &Symbol : Code->global_values()) {
      auto *F = dyn_cast<Function>(&Symbol);
      auto *Data = dyn_cast<GlobalVariable>(&Symbol);
      // The runtime copies to and from it even if this side never names it.
      if (Data && Data->hasAttribute(SharedAttribute))
        setOf(Data);
      if (Symbol.getName().starts_with("taffo.") ||
          (F && F->hasFnAttribute(KernelAttribute)) ||
          (Data && Data->hasAttribute(SharedAttribute) &&
           !Data->hasAttribute(ExportedAttribute)))
        continue;
      if (!Symbol.hasLocalLinkage() || isa<GlobalIFunc>(Symbol) ||
          (Data && (Data->isExternallyInitialized() ||
                    (Data->hasSection() && Code == &Main &&
                     Whole.modules().size() == 1))))
        escape(setOf(&Symbol), &Symbol);
    }

  while (!Pending.empty() || !Escaping.empty() || !Uninitialised.empty()) {
    if (!Uninitialised.empty()) {
      ObjectId Id = Uninitialised.back();
      Uninitialised.pop_back();
      if (auto *Data = cast<GlobalVariable>(Result.Objects[Id].Origin);
          Data->hasInitializer())
        storeInitial(Id, *Data->getInitializer(), 0);
    } else if (!Escaping.empty()) {
      auto [Id, At] = Escaping.back();
      Escaping.pop_back();
      Object &Escaped = Result.Objects[Id];
      if (Escaped.EscapesAt)
        continue;
      Escaped.EscapesAt = At;
      for (const PointsTo::Content &C : Result.Contents[Id])
        escape(C.Holds, At);
      revisitReaders(Id);
      if (Escaped.Is == Object::Code)
        runFromOutside(*cast<Function>(Escaped.Origin));
    } else {
      Instruction *I = Pending.front();
      Pending.pop_front();
      IsPending.erase(I);
      visit(*I);
    }
  }
}

PointsTo::PointsTo(const Program &Whole, IndirectCalls Calls) {
  PointsToSolver::Elements Learnt;
  PointsToSolver(*this, Whole, Calls, Learnt).solve();
  if (Learnt.empty())
    return;
  // An allocation's type shows only in its uses, and is needed from the start.
  Objects.clear();
  Contents.clear();
  Origins.clear();
  Sets.clear();
  Running.clear();
  PointsToSolver(*this, Whole, Calls, Learnt).solve();
}

PointerSet PointsTo::of(const Value *V) const { return Sets.lookup(V); }

PointerSet PointsTo::storedIn(ObjectId Holder, const Region &Where) const {
  PointerSet Found;
  for (const Content &C : Contents[Holder])
    if (C.Where.mayOverlap(Where))
      append_range(Found, C.Holds);
  sort(Found);
  Found.erase(unique(Found), Found.end());
  return Found;
}

std::optional<ObjectId> PointsTo::objectOf(const Value *Origin) const {
  auto Found = Origins.find(Origin);
  return Found == Origins.end() ? std::nullopt : std::optional(Found->second);
}

SmallVector<Function *> constructorsOf(Module &Code) {
  SmallVector<Function *> Constructors;
  if (GlobalVariable *List = Code.getNamedGlobal("llvm.global_ctors"))
    for (Value *Entry : List->getInitializer()->operands())
      if (auto *F = dyn_cast_or_null<Function>(
              cast<Constant>(Entry)->getAggregateElement(1U)))
        Constructors.push_back(F);
  return Constructors;
}

} // namespace taffo
