#include "convert/Interfaces.h"

#include "tuned/Escape.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace taffo {
namespace {

/// \p List without what it says of the values whose type differs in \p New.
AttributeList withoutChanged(AttributeList List, FunctionType *Old,
                             FunctionType *New) {
  LLVMContext &Context = Old->getContext();
  if (Old->getReturnType() != New->getReturnType())
    List = List.removeAttributesAtIndex(Context, AttributeList::ReturnIndex);
  for (unsigned Index = 0; Index < Old->getNumParams(); ++Index)
    List = Old->getParamType(Index) != New->getParamType(Index)
               ? List.removeParamAttributes(Context, Index)
               : List.removeParamAttribute(Context, Index, Attribute::Returned);
  return List;
}

using Patches = std::map<int64_t, const Step *>;

/// The float or double whose bytes are the word for \p Old in the cell \p In.
Constant *encode(ConstantFP &Old, const Step &In) {
  Format Form = In.Form;
  double X = Old.getValueAPF().convertToDouble();
  APInt Word = Old.getValueAPF().bitcastToAPInt();
  unsigned Width = Word.getBitWidth();
  if (In.InitialBits != 0 && !keepsBits(X, Form, In.InitialBits)) {
    uint64_t Bits = Word.getZExtValue();
    Word = Width == 32 ? FloatEscape::encode(Bits) : DoubleEscape::encode(Bits);
  } else {
    APSInt Bits(Form.Bits <= 32 ? 32 : 64, !Form.Signed);
    bool Exact = false;
    scalbn(APFloat(X), Form.Fraction, RoundingMode::NearestTiesToEven)
        .convertToInteger(Bits, RoundingMode::NearestTiesToEven, &Exact);
    Word = Bits.zext(Width)
           << (In.Guarded.IsTagged ? Width - Bits.getBitWidth() : 0);
  }
  return ConstantFP::get(Old.getContext(),
                         APFloat(Old.getValueAPF().getSemantics(), Word));
}

Constant *patch(Constant &Old, int64_t Offset, const Patches &Changes,
                const DataLayout &Layout) {
  Type *Ty = Old.getType();
  auto First = Changes.lower_bound(Offset);
  if (First == Changes.end() || Old.isNullValue() ||
      First->first - Offset >=
          static_cast<int64_t>(Layout.getTypeStoreSize(Ty)))
    return &Old;
  if (auto *Real = dyn_cast<ConstantFP>(&Old))
    return encode(*Real, *First->second);
  SmallVector<Constant *> Elements;
  for (unsigned Index = 0; Constant *Element = Old.getAggregateElement(Index);
       ++Index)
    Elements.push_back(patch(
        *Element, Offset + elementOffset(Ty, Index, Layout), Changes, Layout));
  if (auto *Struct = dyn_cast<StructType>(Ty))
    return ConstantStruct::get(Struct, Elements);
  if (auto *Array = dyn_cast<ArrayType>(Ty))
    return ConstantArray::get(Array, Elements);
  return Elements.empty() ? &Old : ConstantVector::get(Elements);
}

} // namespace

MapVector<Function *, Function *> changeSignatures(const Graph &Flow,
                                                   const Plan &Chosen) {
  // The result's type comes first.
  MapVector<Function *, SmallVector<Type *>> Types;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    if (!Chosen[Id].isConverted() ||
        (Flow[Id].Is != Op::Parameter && Flow[Id].Is != Op::Result))
      continue;
    Function *F = Flow.placeOf(Id)->getFunction();
    SmallVector<Type *> &Own = Types[F];
    if (Own.empty())
      append_range(Own, F->getFunctionType()->subtypes());
    auto *Parameter = dyn_cast<Argument>(Flow[Id].Origin);
    Own[Parameter ? Parameter->getArgNo() + 1 : 0] =
        joinedType(BoxLayout::inRegisters(Flow, Chosen, Id).types());
  }

  MapVector<Function *, Function *> Changed;
  for (auto &[Old, Own] : Types) {
    auto *Type =
        FunctionType::get(Own.front(), ArrayRef(Own).drop_front(), false);
    Function *New =
        Function::Create(Type, Old->getLinkage(), Old->getAddressSpace());
    Old->getParent()->getFunctionList().insert(Old->getIterator(), New);
    New->copyAttributesFrom(Old);
    New->setAttributes(
        withoutChanged(Old->getAttributes(), Old->getFunctionType(), Type));
    New->copyMetadata(Old, 0);
    Old->clearMetadata();
    New->takeName(Old);
    New->splice(New->begin(), Old);
    for (auto [Before, After] : zip(Old->args(), New->args()))
      if (Before.getType() == After.getType())
        Before.replaceAllUsesWith(&After);
    Changed[Old] = New;
  }
  return Changed;
}

CallBase *callAgain(CallBase &Old, Function &Callee,
                    ArrayRef<Value *> Arguments) {
  SmallVector<OperandBundleDef> Bundles;
  Old.getOperandBundlesAsDefs(Bundles);
  CallBase *New = nullptr;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Old))
    New = InvokeInst::Create(&Callee, Invoke->getNormalDest(),
                             Invoke->getUnwindDest(), Arguments, Bundles, "",
                             Old.getIterator());
  else
    New = CallInst::Create(&Callee, Arguments, Bundles, "", Old.getIterator());
  New->setCallingConv(Old.getCallingConv());
  New->setAttributes(withoutChanged(Old.getAttributes(), Old.getFunctionType(),
                                    Callee.getFunctionType()));
  New->setDebugLoc(Old.getDebugLoc());
  return New;
}

void convertInitialisers(const Graph &Flow, const Subject &From,
                         const Plan &Chosen) {
  DenseMap<ObjectId, Patches> Changes;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Flow[Id].Is == Op::Slot && Chosen[Id].isConverted()) {
      const Slot &Place = From.Memory.slot(Flow[Id].InSlot);
      for (auto [Offset, Initial] : Place.Initial)
        if (const Step *&In = Changes[Place.Owner][Offset];
            !In || In->InitialBits < Chosen[Id].InitialBits)
          In = &Chosen[Id];
    }
  for (Module *Code : From.Whole.modules())
    for (GlobalVariable &Global : Code->globals())
      if (std::optional<ObjectId> Id = From.Memory.pointers().objectOf(&Global);
          Id && Changes.contains(*Id) && Global.hasInitializer())
        Global.setInitializer(patch(*Global.getInitializer(), 0, Changes[*Id],
                                    Code->getDataLayout()));
}

} // namespace taffo
