#include "program/Catalogue.h"
#include "program/Lower.h"
#include "program/Program.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace taffo {
namespace {

/// The most elements in which a calling convention passes one struct.
constexpr unsigned LargestGroup = 8;

/// The halves may be fused again if both stay float.
void splitMultiplyAdd(IntrinsicInst &Fused) {
  IRBuilder<> Builder(&Fused);
  FastMathFlags Flags = Fused.getFastMathFlags();
  Flags.setAllowContract();
  Builder.setFastMathFlags(Flags);
  // Clang writes c - a * b with a negated factor, which would cost a step.
  auto *Negated = dyn_cast<UnaryOperator>(Fused.getArgOperand(0));
  Value *Product = Builder.CreateFMul(Negated ? Negated->getOperand(0)
                                              : Fused.getArgOperand(0),
                                      Fused.getArgOperand(1));
  Value *Rest = Fused.getArgOperand(2);
  Fused.replaceAllUsesWith(Negated ? Builder.CreateFSub(Rest, Product)
                                   : Builder.CreateFAdd(Product, Rest));
  Fused.eraseFromParent();
}

/// Small whole powers are products, which have tighter ranges and cost less.
void expandPower(CallInst &Site) {
  constexpr int LargestPower = 4;
  const auto *Exponent = dyn_cast<ConstantFP>(Site.getArgOperand(1));
  for (int Power = 2; Exponent && Power <= LargestPower; ++Power) {
    if (!Exponent->isExactlyValue(Power))
      continue;
    IRBuilder<> Builder(&Site);
    Value *Base = Site.getArgOperand(0);
    Value *Result = Builder.CreateFMul(Base, Base);
    if (Power > 2)
      Result = Builder.CreateFMul(Result, Power == 3 ? Base : Result);
    Site.replaceAllUsesWith(Result);
    Site.eraseFromParent();
    return;
  }
}

bool isSineAndCosine(const CallInst &Site) {
  const Function *Callee = Site.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Site.arg_size() != 3 ||
      !Site.getType()->isVoidTy())
    return false;
  Type *Ty = Site.getArgOperand(0)->getType();
  return isReal(Ty) &&
         Callee->getName() == (Ty->isFloatTy() ? "sincosf" : "sincos");
}

/// The back end joins the two again if they stay float.
void splitSineAndCosine(CallInst &Site) {
  IRBuilder<> Builder(&Site);
  for (auto [Index, Function] :
       {std::pair{1, Intrinsic::sin}, {2, Intrinsic::cos}})
    Builder.CreateStore(
        Builder.CreateUnaryIntrinsic(Function, Site.getArgOperand(0)),
        Site.getArgOperand(Index));
  Site.eraseFromParent();
}

/// The number of elements, if \p Ty is how a small struct is passed by value.
unsigned groupSize(Type *Ty) {
  uint64_t Size = 0;
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty))
    Size = Vector->getNumElements() == 2 && Ty->getScalarType()->isFloatTy()
               ? 2
               : 0;
  else if (Ty->isArrayTy())
    Size = Ty->getArrayNumElements();
  else if (Ty->isStructTy())
    Size = Ty->getStructNumElements();
  return Size <= LargestGroup ? Size : 0;
}

Value *elementAddress(IRBuilder<> &Builder, Type *Ty, Value *Address,
                      unsigned Index) {
  if (Ty->isVectorTy())
    return Builder.CreateConstGEP1_32(Ty->getScalarType(), Address, Index);
  return Builder.CreateConstGEP2_32(Ty, Address, 0, Index);
}

Align elementAlignment(const Instruction &Access, Type *Element) {
  return std::min(getLoadStoreAlignment(&Access),
                  Access.getDataLayout().getABITypeAlign(Element));
}

void splitAccess(Instruction &Access) {
  Type *Ty = getLoadStoreType(&Access);
  unsigned Size = groupSize(Ty);
  if (Size == 0 || Access.isVolatile() || Access.isAtomic())
    return;
  IRBuilder<> Builder(&Access);
  Value *Loaded = PoisonValue::get(Ty);
  for (unsigned Index = 0; Index < Size; ++Index) {
    Type *Element = GetElementPtrInst::getTypeAtIndex(Ty, Index);
    Value *Address =
        elementAddress(Builder, Ty, getLoadStorePointerOperand(&Access), Index);
    Align Alignment = elementAlignment(Access, Element);
    if (auto *Store = dyn_cast<StoreInst>(&Access)) {
      Value *Whole = Store->getValueOperand();
      splitAccess(*Builder.CreateAlignedStore(
          Ty->isVectorTy() ? Builder.CreateExtractElement(Whole, Index)
                           : Builder.CreateExtractValue(Whole, Index),
          Address, Alignment));
      continue;
    }
    LoadInst *Part = Builder.CreateAlignedLoad(Element, Address, Alignment);
    Loaded = Ty->isVectorTy() ? Builder.CreateInsertElement(Loaded, Part, Index)
                              : Builder.CreateInsertValue(Loaded, Part, Index);
    splitAccess(*Part);
  }
  if (isa<LoadInst>(Access))
    Access.replaceAllUsesWith(Loaded);
  Access.eraseFromParent();
}

/// The modulus and the angle of a complex number are functions of two reals.
void expandPolarPart(CallInst &Site) {
  Function *Callee = Site.getCalledFunction();
  Type *Ty = Site.getType();
  StringRef Name = Callee && Callee->isDeclaration() ? Callee->getName() : "";
  StringRef Suffix = Ty->isFloatTy() ? "f" : "";
  if (!isReal(Ty) || !Name.consume_back(Suffix) ||
      (Name != "cabs" && Name != "carg") || Site.arg_empty())
    return;
  IRBuilder<> Builder(&Site);
  SmallVector<Value *, 2> Parts(Site.args());
  // Each calling convention packs the pair in its own way, but as it lies in
  // memory.
  if (Parts.size() == 1) {
    Value *Address = Parts.front();
    if (!Address->getType()->isPointerTy()) {
      Address = IRBuilder<>(&Site.getFunction()->front().front())
                    .CreateAlloca(Address->getType());
      splitAccess(*Builder.CreateStore(Parts.front(), Address));
    }
    Parts = {Builder.CreateAlignedLoad(Ty, Address, Align(4)),
             Builder.CreateAlignedLoad(
                 Ty, Builder.CreateConstGEP1_32(Ty, Address, 1), Align(4))};
  }
  if (Parts.size() != 2 || Parts[0]->getType() != Ty ||
      Parts[1]->getType() != Ty)
    return;
  FunctionCallee Real = Site.getModule()->getOrInsertFunction(
      ((Name == "cabs" ? "hypot" : "atan2") + Suffix).str(), Ty, Ty, Ty);
  CallInst *New =
      Builder.CreateCall(Real, {Parts[Name == "carg"], Parts[Name == "cabs"]});
  New->setCallingConv(Site.getCallingConv());
  Site.replaceAllUsesWith(New);
  Site.eraseFromParent();
}

/// A struct passed by value is an object of its own, which the caller's
/// annotations don't describe.
void copyValueParameters(Function &F) {
  for (Argument &Parameter : F.args()) {
    if (F.isDeclaration() || !Parameter.hasByValAttr())
      continue;
    IRBuilder<> Builder(&F.getEntryBlock().front());
    Type *Ty = Parameter.getParamByValType();
    AllocaInst *Own = Builder.CreateAlloca(Ty);
    Own->setAlignment(
        std::max(Own->getAlign(), Parameter.getParamAlign().valueOrOne()));
    Parameter.replaceAllUsesWith(Own);
    Builder.SetInsertPoint(F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Builder.CreateMemCpy(Own, Own->getAlign(), &Parameter,
                         Parameter.getParamAlign(),
                         F.getDataLayout().getTypeAllocSize(Ty));
  }
}

} // namespace

void lowerCompoundOperations(Module &Code) {
  for (Function &F : Code) {
    copyValueParameters(F);
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (isa<LoadInst, StoreInst>(I))
        splitAccess(I);
      else if (auto *Fused = dyn_cast<IntrinsicInst>(&I);
               Fused && Fused->getIntrinsicID() == Intrinsic::fmuladd &&
               isReal(I.getType()))
        splitMultiplyAdd(*Fused);
      else if (auto *Site = dyn_cast<CallInst>(&I);
               Site && mathNameOf(*Site) == "pow" && Site->arg_size() == 2 &&
               isReal(I.getType()))
        expandPower(*Site);
      else if (Site && isSineAndCosine(*Site))
        splitSineAndCosine(*Site);
      else if (Site)
        expandPolarPart(*Site);
    }
  }
}

void fuseMultiplyAdds(Module &Code) {
  using namespace PatternMatch;
  for (Function &F : Code)
    for (Instruction &Sum : make_early_inc_range(instructions(F))) {
      Value *A = nullptr, *B = nullptr, *Rest = nullptr;
      Instruction *Product = nullptr;
      auto IsProduct = m_CombineAnd(m_OneUse(m_FMul(m_Value(A), m_Value(B))),
                                    m_Instruction(Product));
      bool Subtracts = match(&Sum, m_FSub(m_Value(Rest), IsProduct));
      if ((!Subtracts && !match(&Sum, m_FAdd(IsProduct, m_Value(Rest)))) ||
          !Sum.hasAllowContract() || !Product->hasAllowContract() ||
          Product->getParent() != Sum.getParent())
        continue;
      IRBuilder<> Builder(&Sum);
      FastMathFlags Flags =
          Sum.getFastMathFlags() & Product->getFastMathFlags();
      Builder.setFastMathFlags(Flags);
      Sum.replaceAllUsesWith(Builder.CreateIntrinsic(
          Intrinsic::fmuladd, Sum.getType(),
          {Subtracts ? Builder.CreateFNeg(A) : A, B, Rest}));
      Sum.eraseFromParent();
      Product->eraseFromParent();
    }
}

} // namespace taffo
