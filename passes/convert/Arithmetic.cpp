// Each operation builds its recipe and emits it. Only what an FPU does better
// is written here as IR.

#include "convert/Arithmetic.h"

#include "convert/arithmetic/Emit.h"
#include "program/Program.h"
#include "recipes/Functions.h"

#include "llvm/IR/IRBuilder.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

using recipes::Real;
using recipes::Word;

/// A recipe, and the IR values that are its inputs.
class Operation {
public:
  Operation(IRBuilderBase &Builder, const Core &Processor, const Board &Profile,
            bool IsCompact)
      : Builder(Builder), Code(Processor, Profile.LutEntries),
        IsCompact(IsCompact) {}

  Real input(const Number &X) {
    Inputs.push_back(X.Bits);
    if (X.Form.isScaled())
      Inputs.push_back(X.Exponent);
    return recipes::input(Code, X.Form, X.Range);
  }
  std::pair<Real, Real> inputs(const Number &A, const Number &B) {
    Real First = input(A);
    return {First, input(B)};
  }
  /// The bits of an integer or of a floating-point value.
  Word input(Value *X) {
    unsigned Width = X->getType()->getScalarSizeInBits();
    Inputs.push_back(Builder.CreateBitCast(X, Builder.getIntNTy(Width)));
    return Code.input(Width);
  }
  recipes::Recipe &recipe() { return Code; }

  Number finish(StringRef Name, const Real &X) {
    auto Values = emit(Builder, Name, Inputs, {X.Bits, X.Exponent}, IsCompact);
    return {X.Form, Values[0], Values[1], X.Range};
  }
  Value *finish(StringRef Name, Word X) {
    return emit(Builder, Name, Inputs, X, IsCompact).front();
  }

private:
  IRBuilderBase &Builder;
  recipes::Recipe Code;
  bool IsCompact;
  SmallVector<Value *, 4> Inputs;
};

/// To the nearest integer, with the FPU.
Value *roundInHardware(IRBuilderBase &Builder, const Core &Processor, Value *X,
                       Interval Range, Type *To) {
  Type *Float = X->getType();
  if (Processor.Triple.starts_with("riscv"))
    return Builder.CreateIntrinsic(Intrinsic::lrint, {To, Float}, {X});
  // Elsewhere lrint is a call. A whole half would round some sums up twice.
  Value *Half = ConstantFP::get(Float, Float->isFloatTy() ? 0.5 - 0x1p-25
                                                          : 0.5 - 0x1p-54);
  if (Range.lo() < 0)
    Half = Builder.CreateBinaryIntrinsic(Intrinsic::copysign, Half, X);
  return Builder.CreateFreeze(
      Builder.CreateFPToSI(Builder.CreateFAdd(X, Half), To));
}

} // namespace

Arithmetic::Arithmetic(IRBuilderBase &Builder, const Core &Processor,
                       const Board &Profile)
    : Builder(Builder), Processor(Processor), Profile(Profile) {}

Number Arithmetic::constant(double X, Format To) {
  Operation Op(Builder, Processor, Profile, IsCompact);
  return Op.finish("constant", recipes::constant(Op.recipe(), X, To));
}

Number Arithmetic::fromFloat(Value *X, Interval Range, Format To) {
  if (auto *Known = dyn_cast<ConstantFP>(X))
    return constant(Known->getValueAPF().convertToDouble(), To);
  if (!recipes::convertsInHardware(Processor, To,
                                   X->getType()->getScalarSizeInBits())) {
    Operation Op(Builder, Processor, Profile, IsCompact);
    return Op.finish("fromFloat", recipes::fromIeee(Op.input(X), Range, To));
  }
  IRBuilderBase::FastMathFlagGuard Guard(Builder);
  Builder.clearFastMathFlags();
  Value *Steps =
      Builder.CreateFMul(X, ConstantFP::get(X->getType(), 1 / To.step()));
  return {To,
          roundInHardware(Builder, Processor, Steps, Range,
                          Builder.getIntNTy(To.Bits)),
          nullptr,
          recipes::widened(Range, recipes::roundingTo(To, Rounding::Nearest))};
}

Value *Arithmetic::toFloat(Number X, Type *To) {
  unsigned Width = To->getScalarSizeInBits();
  if (recipes::convertsInHardware(Processor, X.Form, Width))
    return Builder.CreateFMul(Builder.CreateSIToFP(X.Bits, To),
                              ConstantFP::get(To, X.Form.step()));
  Operation Op(Builder, Processor, Profile, IsCompact);
  return Builder.CreateBitCast(
      Op.finish("toFloat", recipes::toIeee(Op.input(X), Width)), To);
}

Number Arithmetic::fromInteger(Value *X, bool Signed, Interval Range,
                               Format To) {
  unsigned Width = X->getType()->getIntegerBitWidth();
  Operation Op(Builder, Processor, Profile, IsCompact);
  Value *Wide =
      Builder.CreateIntCast(X, Builder.getIntNTy(Width > 32 ? 64 : 32), Signed);
  Word Bits = Op.input(Wide);
  if (Width < Bits.width())
    Bits = Signed ? recipes::assume(Bits, minIntN(Width), maxIntN(Width))
                  : recipes::assume(Bits, 0,
                                    static_cast<int64_t>(maxUIntN(Width)));
  return Op.finish("fromInteger",
                   recipes::fromInteger(Bits, Signed, Range, To));
}

Value *Arithmetic::toInteger(Number X, Type *To) {
  Operation Op(Builder, Processor, Profile, IsCompact);
  Word Whole =
      recipes::toInteger(Op.input(X), To->getIntegerBitWidth() > 32 ? 64 : 32);
  return Builder.CreateSExtOrTrunc(Op.finish("toInteger", Whole), To);
}

Number Arithmetic::convert(Number X, Format To, Rounding Mode) {
  if (X.Form == To)
    return X;
  Operation Op(Builder, Processor, Profile, IsCompact);
  return Op.finish("convert", recipes::convert(Op.input(X), To, Mode));
}

Number Arithmetic::negate(Number X) {
  Operation Op(Builder, Processor, Profile, IsCompact);
  return Op.finish("negate", recipes::negate(Op.input(X)));
}

Number Arithmetic::absolute(Number X) {
  Operation Op(Builder, Processor, Profile, IsCompact);
  return Op.finish("absolute", recipes::absolute(Op.input(X)));
}

Number Arithmetic::add(Number A, Number B, Format To, Rounding Mode) {
  Operation Op(Builder, Processor, Profile, IsCompact);
  auto [First, Second] = Op.inputs(A, B);
  return Op.finish("add", recipes::add(First, Second, To, Mode));
}

Number Arithmetic::subtract(Number A, Number B, Format To, Rounding Mode) {
  Operation Op(Builder, Processor, Profile, IsCompact);
  auto [First, Second] = Op.inputs(A, B);
  return Op.finish("subtract", recipes::subtract(First, Second, To, Mode));
}

Number Arithmetic::multiply(Number A, Number B, Format To, Rounding Mode,
                            double Tolerance) {
  Operation Op(Builder, Processor, Profile, IsCompact);
  bool IsSquare = A.Bits == B.Bits && A.Exponent == B.Exponent &&
                  A.Form == B.Form && A.Range == B.Range;
  Real First = Op.input(A);
  Real Second = IsSquare ? First : Op.input(B);
  return Op.finish("multiply",
                   recipes::multiply(First, Second, To, Mode, Tolerance));
}

Number Arithmetic::multiplyOrSaturate(Number A, Number B, Format To) {
  Operation Op(Builder, Processor, Profile, IsCompact);
  auto [First, Second] = Op.inputs(A, B);
  return Op.finish("multiply", recipes::multiplyOrSaturate(First, Second, To));
}

Number Arithmetic::divide(Number A, Number B, Format To, double Share,
                          Rounding Mode) {
  Operation Op(Builder, Processor, Profile, IsCompact);
  auto [First, Second] = Op.inputs(A, B);
  return Op.finish("divide", recipes::divide(First, Second, To, Share, Mode));
}

Value *Arithmetic::compare(CmpInst::Predicate Test, Number A, Number B) {
  Operation Op(Builder, Processor, Profile, IsCompact);
  auto [First, Second] = Op.inputs(A, B);
  // The predicate's bits say which of equal, greater and less satisfy it.
  unsigned Outcomes = Test & CmpInst::FCMP_ORD;
  bool Inverted = popcount(Outcomes) > 1;
  if (Inverted)
    Outcomes ^= CmpInst::FCMP_ORD;
  Word Holds = Outcomes == CmpInst::FCMP_OEQ   ? recipes::equal(First, Second)
               : Outcomes == CmpInst::FCMP_OLT ? recipes::less(First, Second)
               : Outcomes == CmpInst::FCMP_OGT ? recipes::less(Second, First)
                                               : Op.recipe().constant(1, 0);
  return Op.finish("compare", Inverted ? ~Holds : Holds);
}

Value *Arithmetic::isWithin(Number X, Interval Bounds) {
  Operation Op(Builder, Processor, Profile, IsCompact);
  // A check must not trust the range that it may be there to verify.
  X.Range = Interval::unbounded();
  return Op.finish("isWithin", recipes::isWithin(Op.input(X), Bounds));
}

Value *Arithmetic::isWithin(Value *Float, Interval Bounds) {
  // Integer tests also hold under -ffinite-math-only, and are no slower.
  Operation Op(Builder, Processor, Profile, IsCompact);
  return Op.finish("isWithin", recipes::ieeeIsWithin(Op.input(Float), Bounds));
}

Value *Arithmetic::compareBits(const FCmpInst &Comparison) {
  bool Swaps = isa<Constant>(Comparison.getOperand(0));
  Value *X = Comparison.getOperand(Swaps);
  auto *Bound = dyn_cast<ConstantFP>(Comparison.getOperand(!Swaps));
  if (!Bound || !Bound->getValue().isFinite() ||
      !isSlow(Processor, X->getType()))
    return nullptr;
  CmpInst::Predicate Test =
      Swaps ? Comparison.getSwappedPredicate() : Comparison.getPredicate();
  // What holds for NaN is the opposite of something that doesn't.
  bool Inverts = CmpInst::isUnordered(Test);
  if (Inverts)
    Test = CmpInst::getInversePredicate(Test);
  bool Below = Test & CmpInst::FCMP_OLT, Above = Test & CmpInst::FCMP_OGT;
  if (Below == Above && Test != CmpInst::FCMP_OEQ)
    return nullptr;
  double End = Bound->getValue().convertToDouble();
  if (!(Test & CmpInst::FCMP_OEQ))
    End = std::nextafter(End, Below ? -Infinity : Infinity);
  Value *Holds = isWithin(
      X, Interval::between(Below ? -Infinity : End, Above ? Infinity : End));
  return Inverts ? Builder.CreateNot(Holds) : Holds;
}

Number Arithmetic::call(MathFunction Function, ArrayRef<Number> Arguments,
                        Format To, Accuracy Wanted) {
  Operation Op(Builder, Processor, Profile, IsCompact);
  SmallVector<Real, 2> Inputs;
  for (const Number &Argument : Arguments)
    Inputs.push_back(Op.input(Argument));
  std::optional<Real> Result = recipes::call(Function, Inputs, To, Wanted);
  if (!Result)
    reportFatalInternalError("no fixed-point form of " +
                             StringRef(nameOf(Function)) +
                             " for these arguments; priceCall said so");
  return Op.finish(nameOf(Function), *Result);
}

} // namespace taffo
