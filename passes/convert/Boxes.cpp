#include "convert/Boxes.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace taffo {

BoxLayout BoxLayout::inRegisters(const Graph &Flow, const Plan &Chosen,
                                 NodeId Id) {
  assert(Chosen[Id].isConverted() && "a float needs no box");
  return {Flow[Id].Ty, Chosen[Id].Form.inRegister(), false,
          Chosen[Id].Guarded.MayEscape};
}

BoxLayout BoxLayout::inMemory(const Graph &Flow, const Plan &Chosen,
                              NodeId Id) {
  assert(Chosen[Id].Form.isFixed() && "memory holds only fixed point");
  return {Flow[Id].Ty, Chosen[Id].Form, true, Chosen[Id].Guarded.IsTagged};
}

IntegerType *BoxLayout::bitsType() const {
  return Type::getIntNTy(Real->getContext(), Real->getScalarSizeInBits());
}

SmallVector<Type *, 3> BoxLayout::types() const {
  LLVMContext &Context = Real->getContext();
  if (IsWord)
    return {MayEscape ? bitsType()
                      : Type::getIntNTy(Context, Form.Bits <= 32 ? 32 : 64)};
  SmallVector<Type *, 3> Types(Form.isScaled() ? 2 : 1,
                               Type::getIntNTy(Context, Form.Bits));
  if (MayEscape)
    Types.push_back(bitsType());
  return Types;
}

Pieces BoxLayout::pack(IRBuilderBase &Builder, Number X) const {
  if (IsWord) {
    Type *Word = types().front();
    Value *Bits = Builder.CreateZExtOrTrunc(X.Bits, Word);
    // The tag of a double's word is in its upper half.
    return {Word->isIntegerTy(64) && Form.Bits <= 32
                ? Builder.CreateShl(Bits, 32)
                : Bits};
  }
  Pieces Box{X.Bits};
  if (Form.isScaled())
    Box.push_back(X.Exponent);
  if (MayEscape)
    Box.push_back(ConstantInt::get(bitsType(), 0));
  return Box;
}

Number BoxLayout::unpack(IRBuilderBase &Builder, const Pieces &Box,
                         Interval Range) const {
  if (!IsWord)
    return {Form, Box[0], Form.isScaled() ? Box[1] : nullptr, Range};
  Value *Bits = Box.front();
  if (Bits->getType()->isIntegerTy(64) && Form.Bits <= 32)
    Bits =
        Builder.CreateTrunc(Builder.CreateLShr(Bits, 32), Builder.getInt32Ty());
  return {Form.inRegister(),
          Builder.CreateIntCast(Bits, Builder.getIntNTy(Form.inRegister().Bits),
                                Form.Signed),
          nullptr, Range};
}

Value *BoxLayout::isFixed(IRBuilderBase &Builder, const Pieces &Box) const {
  if (!MayEscape)
    return Builder.getTrue();
  if (!IsWord)
    return Builder.CreateIsNull(Box.back());
  Value *Top = Box.front();
  if (Top->getType()->isIntegerTy(64))
    Top =
        Builder.CreateTrunc(Builder.CreateLShr(Top, 32), Builder.getInt32Ty());
  return Builder.CreateIsNotNeg(
      Builder.CreateAdd(Top, Builder.getInt32(1U << 30)));
}

Pieces BoxLayout::escape(IRBuilderBase &Builder, Value *Float) const {
  assert(MayEscape && "the box has no room for a float");
  Value *Bits = Builder.CreateBitCast(Float, bitsType());
  if (IsWord)
    return {callRuntime(
        Builder, "__taffo_escape" + Twine(bitsType()->getBitWidth()), Bits)};
  Pieces Box;
  for (Type *Ty : drop_end(types()))
    Box.push_back(Constant::getNullValue(Ty));
  // The one NaN whose complement is zero becomes another NaN.
  Box.push_back(Builder.CreateBinaryIntrinsic(Intrinsic::umax,
                                              Builder.CreateNot(Bits),
                                              ConstantInt::get(bitsType(), 1)));
  return Box;
}

Value *BoxLayout::unescape(IRBuilderBase &Builder, const Pieces &Box) const {
  return Builder.CreateBitCast(
      IsWord ? callRuntime(
                   Builder,
                   "__taffo_unescape" + Twine(bitsType()->getBitWidth()), Box)
             : Builder.CreateNot(Box.back()),
      Real);
}

std::string BoxLayout::str() const {
  return (Twine(Real->isFloatTy() ? "float." : "double.") +
          (IsWord ? "word." : "") + (MayEscape ? "tagged." : "") +
          (Form.Signed ? "" : "unsigned.") +
          (Form.isScaled() ? "scaled"
                           : Twine(Form.Bits) + "." + Twine(Form.Fraction)))
      .str();
}

Type *joinedType(ArrayRef<Type *> Types) {
  return Types.size() == 1
             ? Types.front()
             : StructType::get(Types.front()->getContext(), Types);
}

Value *join(IRBuilderBase &Builder, const Pieces &All) {
  if (All.size() == 1)
    return All.front();
  Value *Joined = PoisonValue::get(
      joinedType(to_vector(map_range(All, std::mem_fn(&Value::getType)))));
  for (auto [Index, Each] : enumerate(All))
    Joined = Builder.CreateInsertValue(Joined, Each, Index);
  return Joined;
}

Pieces split(IRBuilderBase &Builder, Value *Joined) {
  auto *Struct = dyn_cast<StructType>(Joined->getType());
  if (!Struct)
    return {Joined};
  Pieces All;
  for (unsigned Index = 0; Index < Struct->getNumElements(); ++Index)
    All.push_back(Builder.CreateExtractValue(Joined, Index));
  return All;
}

Value *callRuntime(IRBuilderBase &Builder, const Twine &Name,
                   ArrayRef<Value *> Arguments) {
  Type *Ty = Arguments.front()->getType();
  FunctionCallee Callee =
      Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          Name.str(),
          FunctionType::get(Ty, SmallVector<Type *>(Arguments.size(), Ty),
                            false));
  auto *F = cast<Function>(Callee.getCallee());
  F->setDoesNotAccessMemory();
  F->setDoesNotThrow();
  F->setWillReturn();
  return Builder.CreateCall(Callee, Arguments);
}

} // namespace taffo
