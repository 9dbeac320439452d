#include "convert/Narrow.h"

#include "program/Catalogue.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TinyPtrVector.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Operator.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

/// Where a map type tells the offload runtime how many times to halve the
/// item's size and strides.
constexpr unsigned MapHalvingsBit = 40;

/// The integers that slot \p Id may hold.
Interval storedIntegers(const Graph &Flow, const Plan &Chosen, NodeId Id) {
  Interval Range = Chosen.Proven.of(Id).join(Flow[Id].Given);
  for (const Input &In : Flow[Id].Inputs)
    Range = Range.join(Chosen.Proven.of(In.From));
  Format Form = Chosen[Id].Form;
  Range = Range.meet(Form.span());
  if (Range.isEmpty())
    return Interval::point(0);
  return Interval::between(std::floor(Range.lo() / Form.step()),
                           std::ceil(Range.hi() / Form.step()));
}

bool isAtomic(const Instruction *Access) { return Access->isAtomic(); }

std::optional<Narrowing> choose(const ScalableGroup &Group,
                                ArrayRef<NodeId> Nodes, const Graph &Flow,
                                const Cells &Memory, const Plan &Chosen) {
  Interval Held = Interval::point(0);
  unsigned Bytes = 1;
  for (NodeId Id : Nodes) {
    if (!Chosen[Id].Form.isFixed() || Chosen[Id].Guarded.IsTagged)
      return std::nullopt;
    Held = Held.join(storedIntegers(Flow, Chosen, Id));
    // Shorter atomic updates need a reservation, which HERO's L1 lacks.
    if (any_of(Memory.slot(Flow[Id].InSlot).Stores, isAtomic))
      Bytes = 4;
  }
  for (; Bytes < Group.ElementBytes; Bytes *= 2)
    for (bool Signed : {true, false})
      if (Format::fixed(8 * Bytes, 0, Signed).span().contains(Held))
        return Narrowing{Group.ElementBytes, Bytes, Signed};
  return std::nullopt;
}

/// The arguments of an allocating call whose product is its size.
SmallVector<unsigned, 2> factorsOfSize(const CallBase &Site) {
  StringRef Name = Site.getCalledFunction()->getName();
  if (Name == "calloc")
    return {1, 0};
  if (Name == "reallocarray")
    return {2, 1};
  if (Name == "posix_memalign")
    return {2};
  if (Name == "realloc" || Name == "aligned_alloc" || Name == "memalign")
    return {1};
  return {0};
}

AttributeMask claimsOnBytes() {
  AttributeMask Claims;
  for (Attribute::AttrKind Kind :
       {Attribute::Dereferenceable, Attribute::DereferenceableOrNull,
        Attribute::Alignment, Attribute::Initializes})
    Claims.addAttribute(Kind);
  return Claims;
}

class Narrower {
public:
  Narrower(const Narrowing &Group, LLVMContext &Context)
      : Group(Group), Halvings(Log2_32(Group.FromBytes / Group.ToBytes)),
        Element(Type::getIntNTy(Context, 8 * Group.ToBytes)), Builder(Context) {
  }
  void run();

private:
  uint64_t scaled(uint64_t Bytes) const {
    return divideCeil(Bytes, uint64_t{1} << Halvings);
  }
  Align scaled(Align Old) const { return Align(scaled(Old.value())); }
  Type *arrayOf(uint64_t OldBytes) const {
    return ArrayType::get(Element, divideCeil(OldBytes, Group.FromBytes));
  }
  Value *scaledSize(Value *Bytes, bool Signed);

  void dropClaims(Value &Address);
  void rewriteAccess(Instruction &I);
  Value *stepAgain(GEPOperator &Step, Value *Base, const DataLayout &Layout);
  void rewriteDifference(Instruction &Difference);
  void rewriteCall(CallBase &Site);
  void rewriteUser(Instruction &I);
  void rewriteAllocation(CallBase &Site);
  void rewriteLocal(AllocaInst &Local);
  Constant *initialiserFor(GlobalVariable &Global) const;
  void rebase(Constant &Old, Constant &New, const DataLayout &Layout);
  void rewriteGlobal(GlobalVariable &Old);
  void rewriteMap(MappedItem Item) const;

  const Narrowing &Group;
  unsigned Halvings;
  IntegerType *Element;
  IRBuilder<> Builder;
};

/// Rounded up, so that an allocation that was not empty does not become so.
Value *Narrower::scaledSize(Value *Bytes, bool Signed) {
  Value *Whole = Signed ? Builder.CreateAShr(Bytes, Halvings)
                        : Builder.CreateLShr(Bytes, Halvings);
  Value *Rest = Builder.CreateAnd(Bytes, (1U << Halvings) - 1);
  return Builder.CreateAdd(
      Whole,
      Builder.CreateZExt(Builder.CreateIsNotNull(Rest), Bytes->getType()));
}

/// Forgets how many bytes lie behind \p Address, and how it is aligned. LLVM
/// infers both again.
void Narrower::dropClaims(Value &Address) {
  AttributeMask Claims = claimsOnBytes();
  if (auto *Parameter = dyn_cast<Argument>(&Address))
    Parameter->removeAttrs(Claims);
  if (auto *Site = dyn_cast<CallBase>(&Address))
    Site->removeRetAttrs(Claims);
  if (auto *Load = dyn_cast<LoadInst>(&Address))
    for (unsigned Kind :
         {LLVMContext::MD_dereferenceable,
          LLVMContext::MD_dereferenceable_or_null, LLVMContext::MD_align})
      Load->setMetadata(Kind, nullptr);
  for (Use &U : Address.uses()) {
    if (auto *Return = dyn_cast<ReturnInst>(U.getUser()))
      Return->getFunction()->removeRetAttrs(Claims);
    auto *Site = dyn_cast<CallBase>(U.getUser());
    if (!Site || !Site->isArgOperand(&U))
      continue;
    MaybeAlign Old = Site->getParamAlign(U.getOperandNo());
    Site->removeParamAttrs(U.getOperandNo(), Claims);
    if (Old && !lengthArgumentsOf(*Site).empty())
      Site->addParamAttr(
          U.getOperandNo(),
          Attribute::getWithAlignment(Site->getContext(), scaled(*Old)));
  }
}

void Narrower::rewriteAccess(Instruction &I) {
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
    Update->setAlignment(scaled(Update->getAlign()));
    Update->setOperand(1, Builder.CreateTrunc(Update->getOperand(1), Element));
  } else {
    setLoadStoreAlignment(&I, scaled(getLoadStoreAlignment(&I)));
  }
  if (isa<StoreInst>(I))
    return I.setOperand(0, Builder.CreateTrunc(I.getOperand(0), Element));
  if (I.getType() == Element)
    return;
  Instruction *New = Builder.Insert(I.clone());
  New->mutateType(Element);
  New->setMetadata(LLVMContext::MD_range, nullptr);
  I.replaceAllUsesWith(Builder.CreateIntCast(New, I.getType(), Group.Signed));
  I.eraseFromParent();
}

/// The address that \p Step gives from \p Base, one index at a time.
Value *Narrower::stepAgain(GEPOperator &Step, Value *Base,
                           const DataLayout &Layout) {
  Type *IndexType = Layout.getIndexType(Base->getType());
  for (auto It = gep_type_begin(Step); It != gep_type_end(Step); ++It) {
    Value *Index = Builder.CreateSExtOrTrunc(It.getOperand(), IndexType);
    uint64_t Stride = 0;
    if (StructType *Struct = It.getStructTypeOrNull()) {
      Stride = elementOffset(Struct, cast<ConstantInt>(Index)->getZExtValue(),
                             Layout);
      Index = ConstantInt::get(IndexType, 1);
    } else {
      Stride = It.getSequentialElementStride(Layout).getFixedValue();
    }
    Type *Unit = Stride == Group.FromBytes ? Element : arrayOf(Stride);
    if (Stride % Group.FromBytes != 0) {
      Unit = Builder.getInt8Ty();
      Index = Builder.CreateAShr(
          Builder.CreateMul(Index, ConstantInt::get(IndexType, Stride)),
          Halvings, "", true);
    }
    Base = Builder.CreateGEP(Unit, Base, Index, "", Step.getNoWrapFlags());
  }
  return Base;
}

void Narrower::rewriteDifference(Instruction &Difference) {
  // It can't wrap, since it is what the source's own pointers would give.
  Difference.replaceAllUsesWith(
      Builder.CreateShl(Builder.Insert(Difference.clone()), Halvings, "", false,
                        Difference.getType()->getIntegerBitWidth() >=
                            Difference.getDataLayout().getPointerSizeInBits()));
  Difference.eraseFromParent();
}

void Narrower::rewriteCall(CallBase &Site) {
  Effect Does = lookUpCall(Site).Does;
  if (Does == Effect::Copy || Does == Effect::Fill) {
    Site.setMetadata(LLVMContext::MD_tbaa_struct, nullptr);
    for (unsigned Index : lengthArgumentsOf(Site))
      Site.setArgOperand(
          Index, Builder.CreateShl(Builder.CreateLShr(Site.getArgOperand(Index),
                                                      Log2_32(Group.FromBytes)),
                                   Log2_32(Group.ToBytes)));
    return;
  }
  // A sized operator delete must be told what operator new was asked for.
  StringRef Name =
      Does == Effect::Harmless ? Site.getCalledFunction()->getName() : "";
  if ((Name.consume_front("_ZdlPv") || Name.consume_front("_ZdaPv")) &&
      (Name.starts_with("m") || Name.starts_with("j")))
    Site.setArgOperand(1, scaledSize(Site.getArgOperand(1), false));
}

void Narrower::rewriteUser(Instruction &I) {
  Builder.SetInsertPoint(&I);
  if (auto *Step = dyn_cast<GEPOperator>(&I)) {
    I.replaceAllUsesWith(
        stepAgain(*Step, Step->getPointerOperand(), I.getDataLayout()));
    I.eraseFromParent();
  } else if (auto *Site = dyn_cast<CallBase>(&I)) {
    rewriteCall(*Site);
  } else if (I.getOpcode() == Instruction::Sub) {
    rewriteDifference(I);
  } else {
    rewriteAccess(I);
  }
}

void Narrower::rewriteAllocation(CallBase &Site) {
  Builder.SetInsertPoint(&Site);
  StringRef Name = Site.getCalledFunction()->getName();
  SmallVector<unsigned, 2> Factors = factorsOfSize(Site);
  // Rounding either factor up is safe, and rounding sizeof wastes nothing.
  auto *Exact = find_if(Factors, [&](unsigned Index) {
    auto *Known = dyn_cast<ConstantInt>(Site.getArgOperand(Index));
    return Known && Known->getValue().countr_zero() >= Halvings;
  });
  unsigned Index = Exact == Factors.end() ? Factors.front() : *Exact;
  Value *Size =
      scaledSize(Site.getArgOperand(Index), Name.starts_with("hero_"));
  // Its size has to be a multiple of its alignment.
  if (Name == "aligned_alloc") {
    Value *Mask = Builder.CreateNeg(Site.getArgOperand(0));
    Size = Builder.CreateNeg(Builder.CreateAnd(Builder.CreateNeg(Size), Mask));
  }
  Site.setArgOperand(Index, Size);
}

void Narrower::rewriteLocal(AllocaInst &Local) {
  uint64_t Bytes =
      Local.getDataLayout().getTypeAllocSize(Local.getAllocatedType());
  if (Bytes % Group.FromBytes == 0 || !Local.isArrayAllocation())
    return Local.setAllocatedType(arrayOf(Bytes));
  Builder.SetInsertPoint(&Local);
  Local.setOperand(0, scaledSize(Local.getArraySize(), false));
}

/// A converted number is in the low bits of a float. Nothing ever reads the
/// other constants.
Constant *Narrower::initialiserFor(GlobalVariable &Global) const {
  const DataLayout &Layout = Global.getDataLayout();
  auto *Array =
      cast<ArrayType>(arrayOf(Layout.getTypeAllocSize(Global.getValueType())));
  if (isa<UndefValue>(Global.getInitializer()))
    return UndefValue::get(Array);
  if (Global.getInitializer()->isNullValue())
    return Constant::getNullValue(Array);
  std::vector<Constant *> Elements(Array->getNumElements(),
                                   Constant::getNullValue(Element));
  forEachLeaf(*Global.getInitializer(), Layout,
              [&](int64_t Offset, Constant &Leaf) {
                if (auto *Real = dyn_cast<ConstantFP>(&Leaf);
                    Real && Offset % Group.FromBytes == 0)
                  Elements[Offset / Group.FromBytes] = ConstantInt::get(
                      Element, Real->getValueAPF().bitcastToAPInt().zextOrTrunc(
                                   Element->getBitWidth()));
              });
  return ConstantArray::get(Array, Elements);
}

void Narrower::rebase(Constant &Old, Constant &New, const DataLayout &Layout) {
  for (User *U : SmallVector<User *>(Old.users()))
    if (isa<ConstantExpr>(U))
      rebase(*cast<Constant>(U),
             *cast<Constant>(stepAgain(*cast<GEPOperator>(U), &New, Layout)),
             Layout);
  Old.removeDeadConstantUsers();
  Old.replaceAllUsesWith(&New);
}

void Narrower::rewriteGlobal(GlobalVariable &Old) {
  const DataLayout &Layout = Old.getDataLayout();
  Constant *Initial = initialiserFor(Old);
  auto *New = new GlobalVariable(
      *Old.getParent(), Initial->getType(), Old.isConstant(), Old.getLinkage(),
      Initial, "", &Old, Old.getThreadLocalMode(), Old.getAddressSpace());
  New->copyAttributesFrom(&Old);
  New->setAlignment(Layout.getPreferredAlign(&Old));
  New->setComdat(Old.getComdat());
  New->copyMetadata(&Old, 0);
  New->takeName(&Old);
  Old.removeDeadConstantUsers();
  rebase(Old, *New, Layout);
  Old.eraseFromParent();
}

/// Copies of one construct share their table, so each gets one of its own.
void Narrower::rewriteMap(MappedItem Item) const {
  auto &Old = *cast<GlobalVariable>(Item.Types->get());
  SmallVector<uint64_t> Types;
  for (unsigned Index = 0;
       Constant *Entry = Old.getInitializer()->getAggregateElement(Index);
       ++Index)
    Types.push_back(cast<ConstantInt>(Entry)->getZExtValue());
  Types[Item.Index] |= uint64_t{Halvings} << MapHalvingsBit;
  auto *New = new GlobalVariable(
      *Old.getParent(), Old.getValueType(), true, GlobalValue::PrivateLinkage,
      ConstantDataArray::get(Old.getContext(), Types), ".offload_maptypes");
  New->copyAttributesFrom(&Old);
  Item.Types->set(New);
}

void Narrower::run() {
  SetVector<Instruction *> Users;
  for (Value *Address : Group.Addresses) {
    if (!Address)
      continue;
    dropClaims(*Address);
    for (User *U : Address->users()) {
      auto *I = dyn_cast<Instruction>(U);
      if (!I)
        continue;
      if (isa<GetElementPtrInst, CallBase>(I) || accessOf(*I).first == Address)
        Users.insert(I);
      if (isa<PtrToIntInst>(I))
        for (User *Measure : I->users())
          if (!isa<ICmpInst>(Measure))
            Users.insert(cast<Instruction>(Measure));
    }
  }
  // Globals come first, or a step that folds to a constant would shrink twice.
  for (Value *Origin : Group.Origins)
    if (auto *Global = dyn_cast<GlobalVariable>(Origin))
      rewriteGlobal(*Global);
    else if (auto *Local = dyn_cast<AllocaInst>(Origin))
      rewriteLocal(*Local);
    else
      rewriteAllocation(*cast<CallBase>(Origin));
  for (Instruction *I : Users)
    rewriteUser(*I);
  for (MappedItem Item : Group.Maps)
    rewriteMap(Item);
}

} // namespace

std::vector<Narrowing> chooseNarrowings(const Graph &Flow, const Subject &From,
                                        Plan &Chosen) {
  DenseMap<SlotId, NodeId> NodeOf;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Flow[Id].Is == Op::Slot)
      NodeOf.try_emplace(Flow[Id].InSlot, Id);
  const PointsTo &Pointers = From.Memory.pointers();
  DenseMap<ObjectId, TinyPtrVector<GlobalVariable *>> Globals;
  for (Module *Code : From.Whole.modules())
    for (GlobalVariable &Global : Code->globals())
      if (std::optional<ObjectId> Id = Pointers.objectOf(&Global))
        Globals[*Id].push_back(&Global);

  std::vector<Narrowing> All;
  for (ScalableGroup &Group : findScalableGroups(From.Whole, From.Memory)) {
    SmallVector<NodeId> Nodes;
    for (SlotId Id : Group.Slots)
      Nodes.push_back(NodeOf.at(Id));
    std::optional<Narrowing> Found =
        choose(Group, Nodes, Flow, From.Memory, Chosen);
    if (!Found)
      continue;
    for (NodeId Id : Nodes)
      Chosen.Steps[Id].NarrowedBits = 8 * Found->ToBytes;
    for (ObjectId Id : Group.Objects)
      if (Globals.contains(Id))
        append_range(Found->Origins, Globals[Id]);
      else
        Found->Origins.push_back(Pointers.object(Id).Origin);
    Found->Addresses.assign(Group.Addresses.begin(), Group.Addresses.end());
    Found->Maps = std::move(Group.Maps);
    All.push_back(std::move(*Found));
  }
  return All;
}

void applyNarrowings(MutableArrayRef<Narrowing> All,
                     const FloatCopies &Copies) {
  if (All.empty())
    return;
  DenseMap<Value *, Value *> Clones;
  for (const FloatCopy &Each : make_second_range(Copies.all()))
    Clones.insert(Each.Clones.begin(), Each.Clones.end());
  for (Narrowing &Group : All) {
    // The float copies have addresses of their own, which phis merge again.
    SetVector<Value *> Addresses(Group.Addresses.begin(),
                                 Group.Addresses.end());
    Addresses.remove(nullptr);
    for (size_t Next = 0; Next < Addresses.size(); ++Next) {
      if (Value *Clone = Clones.lookup(Addresses[Next]))
        Addresses.insert(Clone);
      for (User *Each : Addresses[Next]->users())
        if (isa<PHINode>(Each))
          Addresses.insert(Each);
    }
    Group.Addresses.assign(Addresses.begin(), Addresses.end());
  }
  for (const Narrowing &Group : All)
    Narrower(Group, Group.Origins.front()->getContext()).run();
}

} // namespace taffo
