#include "convert/Checks.h"

#include "convert/arithmetic/Emit.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

/// Gives up a trifle of the slack, so that each constant of the test takes one
/// instruction to load.
Interval withShortEnds(Interval Allowed, Interval Declared, double Step) {
  double Grid = 4096 * Step;
  auto Shorten = [&](double End, double Needed) {
    return End - Needed > 16 * Grid ? std::floor(End / Grid) * Grid - Step
                                    : End;
  };
  return Interval::between(-Shorten(-Allowed.lo(), -Declared.lo()),
                           Shorten(Allowed.hi(), Declared.hi()));
}

} // namespace

Number select(IRBuilderBase &Builder, Value *Condition, Number IfTrue,
              Number IfFalse) {
  return {
      IfTrue.Form, Builder.CreateSelect(Condition, IfTrue.Bits, IfFalse.Bits),
      IfTrue.Form.isScaled()
          ? Builder.CreateSelect(Condition, IfTrue.Exponent, IfFalse.Exponent)
          : nullptr,
      IfTrue.Range.join(IfFalse.Range)};
}

Function *Checks::declare(StringRef Name, ArrayRef<Type *> Parameters) {
  Function *New = Function::Create(
      FunctionType::get(Builder.getVoidTy(), Parameters, false),
      GlobalValue::InternalLinkage, Name, Code);
  inheritTarget(*New, *Builder.GetInsertBlock()->getParent());
  New->addFnAttr(Attribute::NoInline);
  New->setDoesNotThrow();
  BasicBlock::Create(Code.getContext(), "", New);
  return New;
}

/// The arguments of the handler, as one constant.
Constant *Checks::messageFor(StringRef File, unsigned Line, StringRef Variable,
                             Interval Range) {
  auto TextOf = [&](StringRef Text) {
    Constant *&Known = Texts[Text];
    return Known = Known ? Known : Builder.CreateGlobalString(Text);
  };
  Constant *Arguments =
      ConstantStruct::getAnon({TextOf(File), Builder.getInt32(Line),
                               TextOf(Variable), TextOf(Range.str())});
  GlobalVariable *&Message = Messages[Arguments];
  if (!Message)
    Message = new GlobalVariable(Code, Arguments->getType(), true,
                                 GlobalValue::PrivateLinkage, Arguments,
                                 "taffo.message");
  return Message;
}

void Checks::branchUnless(IRBuilderBase &At, Value *Holds, Value *Message) {
  if (!Failure) {
    Type *Text = At.getPtrTy();
    Failure = declare("taffo.failure", Text);
    Failure->addFnAttr(Attribute::Cold);
    Failure->setDoesNotReturn();
    IRBuilder<> Body(&Failure->front());
    auto *Layout = StructType::get(Text, Body.getInt32Ty(), Text, Text);
    SmallVector<Value *, 4> Arguments;
    for (auto [Index, Ty] : enumerate(Layout->elements()))
      Arguments.push_back(Body.CreateLoad(
          Ty, Body.CreateStructGEP(Layout, Failure->getArg(0), Index)));
    Body.CreateCall(
        Code.getOrInsertFunction(
            "taffo_range_failure",
            FunctionType::get(Body.getVoidTy(), Layout->elements(), false)),
        Arguments);
    Body.CreateCall(Code.getOrInsertFunction("abort", Body.getVoidTy()));
    Body.CreateUnreachable();
  }
  Instruction *Next = &*At.GetInsertPoint();
  DebugLoc Where = At.getCurrentDebugLocation();
  Instruction *End = SplitBlockAndInsertIfThen(
      At.CreateNot(Holds), Next, /*Unreachable=*/true,
      MDBuilder(Code.getContext()).createUnlikelyBranchWeights());
  CallInst::Create(Failure, Message, "", End->getIterator())
      ->setDebugLoc(Where);
  At.SetInsertPoint(Next);
}

void Checks::failUnless(Value *Holds, StringRef File, unsigned Line,
                        StringRef Variable, Interval Range) {
  Constant *Message = messageFor(File, Line, Variable, Range);
  if (!Compute.IsCompact)
    return branchUnless(Builder, Holds, Message);
  if (!Require) {
    Require = declare("taffo.require", {Holds->getType(), Message->getType()});
    IRBuilder<> Body(ReturnInst::Create(Code.getContext(), &Require->front()));
    branchUnless(Body, Require->getArg(0), Require->getArg(1));
  }
  Builder.CreateCall(Require, {Holds, Message});
}

void Checks::noticeUnless(Value *Holds, Constant *Message) {
  GlobalVariable *&Flag = Reported[Message];
  if (!Flag)
    Flag = new GlobalVariable(Code, Builder.getInt8Ty(), false,
                              GlobalValue::InternalLinkage, Builder.getInt8(0),
                              "taffo.reported");
  Instruction *Next = &*Builder.GetInsertPoint();
  DebugLoc Where = Builder.getCurrentDebugLocation();
  Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      Builder.CreateNot(Builder.CreateFreeze(Holds)), Next,
      /*Unreachable=*/false,
      MDBuilder(Code.getContext()).createUnlikelyBranchWeights()));
  CallInst *Call = Builder.CreateCall(
      Code.getOrInsertFunction("__taffo_false_annotation", Builder.getVoidTy(),
                               Builder.getPtrTy(), Builder.getPtrTy()),
      {Message, Flag});
  Call->setDoesNotThrow();
  Call->setDebugLoc(Where);
  Builder.SetInsertPoint(Next);
}

void Checks::require(Value *Holds, const Part &Of,
                     std::optional<Interval> Declared) {
  Interval Range =
      Declared.value_or(Of.Says.Range.value_or(Interval::unbounded()));
  if (Mode == OverflowMode::Trap)
    failUnless(Holds, Of.Origin->File, Of.Origin->Line, Of.Name, Range);
  else if (Mode == OverflowMode::Float && Of.Origin->Is == Seed::Annotation &&
           !Of.Origin->IsSilent)
    noticeUnless(Holds,
                 messageFor(Of.Origin->File, Of.Origin->Line, Of.Name, Range));
}

void Checks::stopUnless(Value *Holds, const Node &Of, const Instruction &At,
                        Interval Range) {
  if (const std::optional<Assumption> &Assumed = Of.Assumed)
    return failUnless(Holds, Assumed->Of->Origin->File,
                      Assumed->Of->Origin->Line, Assumed->Of->Name,
                      Assumed->Declared);
  const DILocation *Where = At.getDebugLoc();
  failUnless(Holds, Where ? Where->getFilename() : "",
             Where ? Where->getLine() : 0, "a value in memory", Range);
}

void Checks::verify(Value *Holds, const Instruction &At, Interval Proven) {
  const DILocation *Where = At.getDebugLoc();
  failUnless(Holds, Where ? Where->getFilename() : "",
             Where ? Where->getLine() : 0,
             ("a proven " + Twine(At.getOpcodeName())).str(), Proven);
}

/// Saturation stops at the declared ends. Otherwise only an end at zero is
/// restored, since signs matter to what follows.
Interval Checks::clampedTo(const Assumption &Assumed) const {
  Interval Declared = Assumed.Declared.meet(Assumed.Limit);
  if (Mode == OverflowMode::Saturate)
    return Declared;
  return Interval::between(Declared.lo() == 0 ? 0 : -Infinity,
                           Declared.hi() == 0 ? 0 : Infinity);
}

Value *Checks::isAllowed(Number X, Interval Allowed, Interval Declared) {
  // The high word decides, where the slack is many of its steps.
  if (X.Form.isFixed() && X.Form.Bits == 64) {
    Format High = Format::fixed(32, X.Form.Fraction - 32);
    if (Allowed.contains(Declared.widenedBy(16 * High.step()))) {
      X = {High,
           Builder.CreateTrunc(Builder.CreateLShr(X.Bits, 32),
                               Builder.getInt32Ty()),
           nullptr, X.Range};
      Allowed = Interval::between(Allowed.lo(), Allowed.hi() - High.step());
    }
  }
  if (X.Form.isFixed())
    Allowed = withShortEnds(Allowed, Declared, X.Form.step());
  return Compute.isWithin(X, Allowed);
}

Number Checks::enforce(Number X, const Assumption &Assumed) {
  assert(Mode != OverflowMode::Float &&
         "a guard takes the place of this check");
  if (Mode == OverflowMode::Trap)
    require(isAllowed(X, checkedBounds(Assumed), Assumed.Declared), *Assumed.Of,
            Assumed.Declared);
  X = clamp(X, clampedTo(Assumed));
  Interval Inside = X.Range.meet(keptBounds(Assumed));
  X.Range =
      Inside.isEmpty() ? Interval::point(keptBounds(Assumed).lo()) : Inside;
  return X;
}

Number Checks::clamp(Number X, Interval Bounds) {
  Interval Arriving = X.Range;
  for (auto [End, Beyond] : {std::pair(Bounds.lo(), CmpInst::FCMP_OLT),
                             std::pair(Bounds.hi(), CmpInst::FCMP_OGT)}) {
    if (Beyond == CmpInst::FCMP_OLT ? Arriving.lo() >= End
                                    : Arriving.hi() <= End)
      continue;
    // The end may lie outside the format, or between two of its values.
    if (X.Form.isFixed()) {
      double Steps = End / X.Form.step();
      End = std::clamp(
          (Beyond == CmpInst::FCMP_OLT ? std::ceil(Steps) : std::floor(Steps)) *
              X.Form.step(),
          X.Form.span().lo(), X.Form.span().hi());
    }
    Number Limit = Compute.constant(End, X.Form);
    X = select(Builder, Compute.compare(Beyond, X, Limit), Limit, X);
  }
  return X;
}

Value *Checks::clamp(Value *Float, Interval Bounds) {
  for (auto [End, Within] : {std::pair(Bounds.lo(), CmpInst::FCMP_OGE),
                             std::pair(Bounds.hi(), CmpInst::FCMP_OLE)})
    if (std::isfinite(End)) {
      Constant *Limit = ConstantFP::get(Float->getType(), End);
      Value *Holds =
          Compute.isWithin(Float, Within == CmpInst::FCMP_OGE
                                      ? Interval::between(End, Infinity)
                                      : Interval::between(-Infinity, End));
      Float = Builder.CreateSelect(Holds, Float, Limit);
    }
  return Float;
}

Value *Checks::enforce(Value *Float, Interval Arriving,
                       const Assumption &Assumed) {
  if (Assumed.Of->Origin->Is == Seed::Guess)
    return Float;
  require(Compute.isWithin(Float, checkedBounds(Assumed)), *Assumed.Of,
          Assumed.Declared);
  if (Mode == OverflowMode::Float)
    return Float;
  Interval Bounds = clampedTo(Assumed);
  return Bounds.contains(Arriving) ? Float : clamp(Float, Bounds);
}

Value *Checks::enforce(Value *Integer, const IntegerRanges::Fact &Claim) {
  Type *Ty = Integer->getType();
  bool Signed = !Claim.Of->IsUnsigned;
  ConstantRange Allowed =
      toIntegers(Claim.Range, Ty->getIntegerBitWidth(), Signed);
  Value *Lo = ConstantInt::get(Ty, Allowed.getLower());
  Value *Hi = ConstantInt::get(Ty, Allowed.getUpper() - 1);
  if (Mode == OverflowMode::Saturate)
    return Builder.CreateBinaryIntrinsic(
        Signed ? Intrinsic::smin : Intrinsic::umin,
        Builder.CreateBinaryIntrinsic(
            Signed ? Intrinsic::smax : Intrinsic::umax, Integer, Lo),
        Hi);
  require(Builder.CreateICmpULE(Builder.CreateSub(Integer, Lo),
                                Builder.CreateSub(Hi, Lo)),
          *Claim.Of, Claim.Range);
  return Integer;
}

} // namespace taffo
