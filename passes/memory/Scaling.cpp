#include "memory/Scaling.h"

#include "program/Catalogue.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Frontend/OpenMP/OMPConstants.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace taffo {
namespace {

/// No element is larger than 2^3 bytes.
constexpr unsigned MostZeros = 3;
/// How many values one proof that a number of bytes is whole may look at.
constexpr unsigned ProofSteps = 64;

StringRef calleeName(const CallBase &Site) {
  const Function *Callee = Site.getCalledFunction();
  return Callee ? Callee->getName() : "";
}

bool isDifferenceOfPointers(const Value &V) {
  return Operator::getOpcode(&V) == Instruction::Sub &&
         all_of(cast<User>(V).operands(), IsaPred<PtrToIntInst>);
}

bool hasFlag(uint64_t Type, omp::OpenMPOffloadMappingFlags Flags) {
  return (Type & to_underlying(Flags)) != 0;
}

class GroupFinder {
public:
  GroupFinder(const Program &Whole, const Cells &Memory)
      : Whole(Whole), Memory(Memory), Pointers(Memory.pointers()),
        Groups(Pointers.objectCount()),
        Zeros(Pointers.objectCount(), MostZeros) {}
  std::vector<ScalableGroup> run();

private:
  /// A proof that a number which is added to \p Base ends in zero bits.
  struct Proof {
    const PointerSet &Base;
    SmallPtrSet<Value *, 8> Open{};
    unsigned Steps = 0;
  };

  void unite(const PointerSet &Set, const PointerSet &More = {});
  void limit(const PointerSet &Set, unsigned KnownZeros);
  void refuse(const PointerSet &Set) { limit(Set, 0); }
  unsigned zerosOf(Value *Bytes, const DataLayout &Layout, Proof &State);
  unsigned zerosOfParts(Value *Bytes, const DataLayout &Layout, Proof &State);

  void visitStep(GEPOperator &Step, const PointerSet &Base,
                 const DataLayout &Layout);
  void visitMeasure(PtrToIntInst &Cast);
  bool visitItems(Use &Types, const PointerSet &Bases,
                  const PointerSet &Begins);
  bool visitConstruct(CallBase &Site);
  void refuseAllBehind(const PointerSet &Set, unsigned Depth);
  void visitCall(CallBase &Site);
  void visit(Instruction &I);
  void visitConstant(Constant &Address, const PointerSet &Set,
                     const DataLayout &Layout);
  void visitGlobal(GlobalVariable &Global, ObjectId Id);
  bool isScalable(const ScalableGroup &Group) const;

  const Program &Whole;
  const Cells &Memory;
  const PointsTo &Pointers;
  IntEqClasses Groups;
  /// For each object, the low bits that are zero in every offset applied to it.
  /// None are in one that is refused.
  std::vector<unsigned> Zeros;
  std::vector<std::pair<ObjectId, MappedItem>> Maps;
  SetVector<Value *> Addresses;
};

void GroupFinder::unite(const PointerSet &Set, const PointerSet &More) {
  for (const Pointer &P : concat<const Pointer>(Set, More))
    Groups.join((Set.empty() ? More : Set).front().Target, P.Target);
}

void GroupFinder::limit(const PointerSet &Set, unsigned KnownZeros) {
  for (const Pointer &P : Set)
    Zeros[P.Target] = std::min(Zeros[P.Target], KnownZeros);
}

unsigned GroupFinder::zerosOf(Value *Bytes, const DataLayout &Layout,
                              Proof &State) {
  if (!Bytes->getType()->isIntegerTy())
    return 0;
  unsigned Known = computeKnownBits(Bytes, Layout).countMinTrailingZeros();
  if (Known >= MostZeros || ++State.Steps > ProofSteps)
    return std::min(Known, MostZeros);
  // No operation below loses a zero, so a cycle keeps those that it starts
  // with.
  if (!State.Open.insert(Bytes).second)
    return MostZeros;
  Known = std::max(Known, zerosOfParts(Bytes, Layout, State));
  State.Open.erase(Bytes);
  return std::min(Known, MostZeros);
}

unsigned GroupFinder::zerosOfParts(Value *Bytes, const DataLayout &Layout,
                                   Proof &State) {
  SmallVector<Value *> Sources;
  auto *I = dyn_cast<Instruction>(Bytes);
  if (auto *Parameter = dyn_cast<Argument>(Bytes);
      Parameter && Whole.isClosed(*Parameter->getParent())) {
    for (const Call &Each : Whole.callsTo(*Parameter->getParent())) {
      Use *Passed = Each.argumentFor(*Parameter);
      if (!Passed)
        return 0;
      Sources.push_back(*Passed);
    }
  } else if (!I) {
    return 0;
  } else if (isDifferenceOfPointers(*I)) {
    for (Value *End : I->operands())
      unite(State.Base, Pointers.of(cast<User>(End)->getOperand(0)));
    return MostZeros;
  } else if (I->getOpcode() == Instruction::Mul) {
    return zerosOf(I->getOperand(0), Layout, State) +
           zerosOf(I->getOperand(1), Layout, State);
  } else if (isa<SExtInst, ZExtInst, TruncInst>(I) ||
             I->getOpcode() == Instruction::Shl) {
    Sources = {I->getOperand(0)};
  } else if (isa<PHINode>(I) || I->getOpcode() == Instruction::Add ||
             I->getOpcode() == Instruction::Sub) {
    append_range(Sources, I->operands());
  } else if (isa<SelectInst>(I)) {
    Sources = {I->getOperand(1), I->getOperand(2)};
  }
  unsigned Least = Sources.empty() ? 0 : MostZeros;
  for (Value *Source : Sources)
    Least = std::min(Least, zerosOf(Source, Layout, State));
  return Least;
}

void GroupFinder::visitStep(GEPOperator &Step, const PointerSet &Base,
                            const DataLayout &Layout) {
  unite(Base);
  if (!Step.getType()->isPointerTy() ||
      Step.getSourceElementType()->isScalableTy())
    return refuse(Base);
  for (auto It = gep_type_begin(Step); It != gep_type_end(Step); ++It) {
    if (StructType *Struct = It.getStructTypeOrNull()) {
      unsigned Member = cast<ConstantInt>(It.getOperand())->getZExtValue();
      limit(Base, countr_zero<uint64_t>(elementOffset(Struct, Member, Layout)));
      continue;
    }
    unsigned Known =
        countr_zero(It.getSequentialElementStride(Layout).getFixedValue());
    Proof State{Base};
    // Only steps by bytes count on their index.
    if (Known < 2 || isa<Constant>(It.getOperand()))
      Known += zerosOf(It.getOperand(), Layout, State);
    limit(Base, Known);
  }
}

void GroupFinder::visitMeasure(PtrToIntInst &Cast) {
  PointerSet Set = Pointers.of(Cast.getOperand(0));
  for (User *U : Cast.users())
    if (isDifferenceOfPointers(*U))
      for (Value *End : U->operands())
        unite(Set, Pointers.of(cast<User>(End)->getOperand(0)));
    else if (!isa<ICmpInst>(U) || !all_of(U->operands(), [](Value *Side) {
               return isa<PtrToIntInst, ConstantInt>(Side);
             }))
      refuse(Set);
}

/// \p Bases and \p Begins point to a construct's arrays of addresses.
bool GroupFinder::visitItems(Use &Types, const PointerSet &Bases,
                             const PointerSet &Begins) {
  using Flags = omp::OpenMPOffloadMappingFlags;
  auto *Table = dyn_cast<GlobalVariable>(Types.get());
  if (!Table || !Table->isConstant() || !Table->hasDefinitiveInitializer() ||
      !Table->getValueType()->isArrayTy() || Bases.size() != 1 ||
      Begins.size() != 1)
    return false;
  int64_t Width = Table->getDataLayout().getPointerSize();
  for (unsigned Index = 0;
       Constant *Entry = Table->getInitializer()->getAggregateElement(Index);
       ++Index) {
    auto ItemIn = [&](const Pointer &Array) {
      return Pointers.storedIn(Array.Target,
                               {Array.At.shifted(Index * Width), Width});
    };
    uint64_t Type = cast<ConstantInt>(Entry)->getZExtValue();
    if (hasFlag(Type, Flags::OMP_MAP_ATTACH) ||
        hasFlag(Type, Flags::OMP_MAP_PTR_AND_OBJ))
      refuse(ItemIn(Bases.front()));
    if (hasFlag(Type, Flags::OMP_MAP_ATTACH) ||
        hasFlag(Type, Flags::OMP_MAP_LITERAL))
      continue;
    PointerSet Data = ItemIn(Begins.front());
    // A strided section's address lies in the list of its dimensions.
    if (hasFlag(Type, Flags::OMP_MAP_NON_CONTIG))
      for (const Pointer &List : std::exchange(Data, {}))
        append_range(Data, Pointers.storedIn(List.Target, {List.At, Endless}));
    unite(Data);
    if (!Data.empty())
      Maps.push_back({Data.front().Target, {&Types, Index}});
  }
  return true;
}

/// Returns whether the construct has the form that Clang gives it.
bool GroupFinder::visitConstruct(CallBase &Site) {
  constexpr unsigned Bases = 3, Begins = 4, Types = 6, Arguments = 5;
  // Only our own runtime can be told of smaller elements.
  if (Whole.modules().size() == 1 || Site.arg_size() <= Arguments)
    return false;
  if (calleeName(Site).starts_with("__tgt_target_data_"))
    return Site.arg_size() > Types &&
           visitItems(Site.getArgOperandUse(Types),
                      Pointers.of(Site.getArgOperand(Bases)),
                      Pointers.of(Site.getArgOperand(Begins)));

  // A launch has them in a struct, after two 32-bit numbers.
  PointerSet Holder = Pointers.of(Site.getArgOperand(Arguments));
  if (calleeName(Site) != "__tgt_target_kernel" || Holder.size() != 1)
    return false;
  int64_t Width = Site.getDataLayout().getPointerSize();
  auto Field = [&](unsigned Argument) -> Region {
    return {Holder.front().At.shifted(8 + (Argument - Bases) * Width), Width};
  };
  ObjectId Id = Holder.front().Target;
  SmallVector<SlotId> Places = Memory.slotsIn(Id, Field(Types));
  if (Places.size() != 1)
    return false;
  const Slot &Place = Memory.slot(Places.front());
  return !Place.HasUnknownWriter && Place.CopiedFrom.empty() &&
         all_of(Place.Stores, [&](Instruction *Store) {
           return visitItems(Store->getOperandUse(0),
                             Pointers.storedIn(Id, Field(Bases)),
                             Pointers.storedIn(Id, Field(Begins)));
         });
}

void GroupFinder::refuseAllBehind(const PointerSet &Set, unsigned Depth) {
  refuse(Set);
  if (Depth != 0)
    for (const Pointer &P : Set)
      refuseAllBehind(Pointers.storedIn(P.Target, {Offsets::at(0), Endless}),
                      Depth - 1);
}

void GroupFinder::visitCall(CallBase &Site) {
  auto Argument = [&](unsigned Index) {
    return Pointers.of(Site.getArgOperand(Index));
  };
  StringRef Name = calleeName(Site);
  Effect Does = lookUpCall(Site).Does;
  bool IsKnown = !Whole.callsAt(Site).empty() || Does == Effect::Identity ||
                 Site.isLifetimeStartOrEnd() || Name.starts_with("taffo.") ||
                 Name.starts_with("llvm.prefetch");
  if (Name.starts_with("__tgt_") && !visitConstruct(Site)) {
    // A launch's struct, its arrays, a list of dimensions, and the data.
    for (Value *Passed : Site.args())
      refuseAllBehind(Pointers.of(Passed), 3);
  } else if (Does == Effect::Copy || Does == Effect::Fill) {
    PointerSet Set = Argument(0);
    append_range(Set, Argument(1));
    unite(Set);
    SmallVector<unsigned, 3> Lengths = lengthArgumentsOf(Site);
    IsKnown = !Lengths.empty();
    // All but the first are the strides of rows.
    for (unsigned Stride : drop_begin(Lengths, IsKnown ? 1 : 0)) {
      Proof State{Set};
      limit(Set,
            zerosOf(Site.getArgOperand(Stride), Site.getDataLayout(), State));
    }
  } else if (Does == Effect::Reallocate) {
    unite(Argument(0), Pointers.of(&Site));
    IsKnown = true;
  } else if (Does == Effect::Harmless && Name.starts_with("_Zd")) {
    unite(Argument(0));
    IsKnown = true;
  }
  IsKnown |= Does == Effect::Harmless && Name.ends_with("free");
  for (Use &Passed : Site.data_ops())
    if (!IsKnown || !Site.isArgOperand(&Passed) ||
        Site.isPassPointeeByValueArgument(Passed.getOperandNo()) ||
        Site.paramHasAttr(Passed.getOperandNo(), Attribute::StructRet))
      refuse(Pointers.of(Passed));
}

void GroupFinder::visit(Instruction &I) {
  for (Value *Operand : I.operands())
    if (Operand->getType()->isPointerTy())
      Addresses.insert(Operand);
  if (I.getType()->isPointerTy())
    Addresses.insert(&I);

  if (Value *Address = accessOf(I).first)
    unite(Pointers.of(Address));
  else if (auto *Step = dyn_cast<GEPOperator>(&I))
    visitStep(*Step, Pointers.of(Step->getPointerOperand()), I.getDataLayout());
  else if (auto *Cast = dyn_cast<PtrToIntInst>(&I))
    visitMeasure(*Cast);
  else if (auto *Site = dyn_cast<CallBase>(&I))
    visitCall(*Site);
}

void GroupFinder::visitConstant(Constant &Address, const PointerSet &Set,
                                const DataLayout &Layout) {
  Address.removeDeadConstantUsers();
  for (User *U : Address.users())
    if (auto *Step = dyn_cast<GEPOperator>(U); Step && isa<Constant>(U)) {
      if (!Step->hasAllConstantIndices())
        return refuse(Set);
      visitStep(*Step, Set, Layout);
      visitConstant(*cast<Constant>(U), Set, Layout);
    } else if (!isa<Instruction, ConstantAggregate, GlobalVariable>(U)) {
      refuse(Set);
    }
}

void GroupFinder::visitGlobal(GlobalVariable &Global, ObjectId Id) {
  PointerSet Set = {{Id, Offsets::at(0)}};
  if (!Global.hasDefinitiveInitializer())
    return refuse(Set);
  visitConstant(Global, Set, Global.getDataLayout());
}

bool GroupFinder::isScalable(const ScalableGroup &Group) const {
  bool HasArray = false;
  for (ObjectId Id : Group.Objects) {
    const Object &Each = Pointers.object(Id);
    if (Each.Is == Object::Code || Each.Is == Object::Foreign ||
        Each.EscapesAt || Each.InspectedAt ||
        (1U << Zeros[Id]) < Group.ElementBytes)
      return false;
    auto *Global = dyn_cast<GlobalVariable>(Each.Origin);
    auto *Local = dyn_cast<AllocaInst>(Each.Origin);
    Type *Ty = Global  ? Global->getValueType()
               : Local ? Local->getAllocatedType()
                       : nullptr;
    if (Ty && Ty->isScalableTy())
      return false;
    HasArray |= !Ty || !isReal(Ty) || (Local && Local->isArrayAllocation());
  }
  return HasArray && all_of(Group.Slots, [&](SlotId Id) {
           const Slot &Place = Memory.slot(Id);
           return isReal(Place.Ty) && !Place.Exposed &&
                  Place.Ty == Memory.slot(Group.Slots.front()).Ty;
         });
}

std::vector<ScalableGroup> GroupFinder::run() {
  for (Function *F : Whole.functions()) {
    for (Argument &Parameter : F->args())
      if (Parameter.getType()->isPointerTy())
        Addresses.insert(&Parameter);
    for (Instruction &I : instructions(*F))
      visit(I);
  }
  for (Module *Code : Whole.modules())
    for (GlobalVariable &Global : Code->globals())
      if (std::optional<ObjectId> Id = Pointers.objectOf(&Global))
        visitGlobal(Global, *Id);

  Groups.compress();
  std::vector<ScalableGroup> All(Groups.getNumClasses());
  for (ObjectId Id = 0; Id < Pointers.objectCount(); ++Id)
    All[Groups[Id]].Objects.push_back(Id);
  for (auto [Id, Place] : enumerate(Memory.slots())) {
    ScalableGroup &Group = All[Groups[Place.Owner]];
    Group.Slots.push_back(Id);
    Group.ElementBytes = Place.Ty->isDoubleTy() ? 8 : 4;
  }
  for (auto [Id, Item] : Maps)
    All[Groups[Id]].Maps.push_back(Item);
  for (Value *Address : Addresses)
    for (const Pointer &P : Pointers.of(Address))
      if (auto &Known = All[Groups[P.Target]].Addresses;
          Known.empty() || Known.back() != Address)
        Known.push_back(Address);
  erase_if(All, [&](const ScalableGroup &Group) {
    return Group.Slots.empty() || !isScalable(Group);
  });
  return All;
}

} // namespace

std::vector<ScalableGroup> findScalableGroups(const Program &Whole,
                                              const Cells &Memory) {
  return GroupFinder(Whole, Memory).run();
}

SmallVector<unsigned, 3> lengthArgumentsOf(const CallBase &Site) {
  constexpr unsigned ArgumentsOf2d = 6;
  StringRef Name = calleeName(Site);
  if (Name.starts_with("hero_memcpy2d_") && Site.arg_size() == ArgumentsOf2d)
    return {2, 3, 4};
  // The fortified forms also take the size of the destination.
  std::optional<unsigned> Length = lookUpCall(Site).Length;
  if (!Length || Name.ends_with("_chk"))
    return {};
  return {*Length};
}

} // namespace taffo
