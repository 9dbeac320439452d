#include "convert/Guarding.h"

#include "tuned/Fallback.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace taffo {
namespace {

/// The numbers that are kept in registers to show that a zero is exact.
constexpr unsigned MostLeaves = 10;
constexpr unsigned MostRoundedEscapes = 3;

/// \p X, rounded up to three significant bits, which one instruction loads.
double shortened(double X) {
  int Power = 0;
  double Steps = std::ceil(8 * std::frexp(X, &Power));
  return std::ldexp(Steps, Power - 3);
}

} // namespace

BasicBlock *Guarding::floatCopy() const {
  const FloatCopy *Copy = State.Copies.of(Current);
  if (!Copy)
    reportFatalInternalError("a guard lies in a region without a float copy");
  return Copy->Entry;
}

void Guarding::branchUnless(Value *Holds, BasicBlock *Else) {
  DebugLoc Where = Builder.getCurrentDebugLocation();
  BasicBlock *Head = Builder.GetInsertBlock();
  // A branch on a value that the source never initialised must not be
  // undefined.
  Holds = Builder.CreateFreeze(Holds);
  BasicBlock *Tail = Head->splitBasicBlock(Builder.GetInsertPoint());
  Head->getTerminator()->eraseFromParent();
  Builder.SetInsertPoint(Head);
  Builder.CreateCondBr(
      Holds, Tail, Else,
      MDBuilder(Head->getContext()).createLikelyBranchWeights());
  Builder.SetInsertPoint(&Tail->front());
  Builder.SetCurrentDebugLocation(Where);
}

void Guarding::require(Value *Holds) {
  if (Holds == Builder.getTrue())
    return;
  if (Enabled)
    Holds = Builder.CreateLogicalOr(Builder.CreateNot(Enabled), Holds);
  if (unsigned Period = State.Profile.ForceFallback)
    Holds = Builder.CreateAnd(
        Holds, Builder.CreateIsNull(Builder.CreateCall(
                   Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                       "__taffo_force_fallback", Builder.getInt32Ty(),
                       Builder.getInt32Ty()),
                   Builder.getInt32(Period))));
  branchUnless(Holds, floatCopy());
}

Number Guarding::take(NodeId Id) {
  if (Flow[Id].InRegion == Current && Current != NoRegion)
    return State.Numbers[Id];
  BoxLayout Layout = BoxLayout::inRegisters(Flow, State.Chosen, Id);
  Pieces Box = State.boxOf(Builder, Id);
  require(Layout.isFixed(Builder, Box));
  return Layout.unpack(Builder, Box, State.rangeOf(Id));
}

void Guarding::remember(NodeId Id, unsigned Index, Number X, Number Given,
                        Value *Float) {
  Operands[{Id, Index}] = {X, Given, Float};
}

Value *Guarding::isSmall(Number X, double Least) {
  if (!std::isfinite(Least))
    return Builder.getTrue();
  Least = shortened(Least);
  Interval Range = X.Range;
  // The high word decides, where it has bits enough.
  if (X.Form.isFixed() && X.Form.Bits == 64 && Least >= 0x1p35 * X.Form.step())
    X = {Format::fixed(32, X.Form.Fraction - 32),
         Builder.CreateTrunc(Builder.CreateLShr(X.Bits, 32),
                             Builder.getInt32Ty())};
  double Below = X.Form.isFixed() && Least > 8 * X.Form.step()
                     ? Least - X.Form.step()
                     : Least;
  if (X.Form.isFixed() && Least <= X.Form.step())
    return isZero(X);
  return Out.Compute.isWithin(
      X, Interval::between(Range.lo() >= -Least ? -Infinity : -Least,
                           Range.hi() <= Below ? Infinity : Below));
}

Value *Guarding::isZero(Number X) { return Builder.CreateIsNull(X.Bits); }

/// Whether the source has a zero for operand \p Index of \p Id.
Value *Guarding::isExactZero(NodeId Id, unsigned Index, unsigned &Leaves) {
  const Input &In = Flow[Id].Inputs[Index];
  Interval Range = State.Chosen.Proven.at(In);
  if (!Range.contains(0) || Range.isPoint())
    return Builder.getInt1(Range.contains(0));
  auto Found = Operands.find({Id, Index});
  if (Found == Operands.end() || Leaves == MostLeaves)
    return Builder.getFalse();
  if (Value *Float = Found->second.Float) {
    ++Leaves;
    return Out.Compute.isWithin(Float, Interval::point(0));
  }
  if (Flow[In.From].InRegion == Current)
    return isExactZero(In.From, Leaves);
  ++Leaves;
  return isZero(Found->second.Given);
}

Value *Guarding::isExactZero(NodeId Id, unsigned &Leaves) {
  const Node &Each = Flow[Id];
  if (State.Chosen[Id].Guarded.HasExactZero) {
    ++Leaves;
    return isZero(State.Numbers[Id]);
  }
  auto Of = [&](unsigned Index) { return isExactZero(Id, Index, Leaves); };
  double Zero[] = {0, 0};
  switch (Each.Is) {
  case Op::Multiply: {
    Value *First = Of(0);
    return Builder.CreateOr(First, Of(1));
  }
  case Op::Math:
    if (evaluate(Each.Function, {Zero, Each.Inputs.size()}) != 0)
      return Builder.getFalse();
    [[fallthrough]];
  case Op::Add:
  case Op::Subtract:
  case Op::Negate:
  case Op::Absolute:
  case Op::Cast:
  case Op::Mark: {
    Value *First = Of(0);
    return Each.Inputs.size() == 1 || First == Builder.getFalse()
               ? First
               : Builder.CreateAnd(First, Of(1));
  }
  case Op::Divide:
    return Of(0);
  default:
    return Builder.getFalse();
  }
}

Value *Guarding::addSignal(SizeGuard::Credit Kind) {
  Function &F = *Builder.GetInsertBlock()->getParent();
  // No sample is let through before a large one has been seen.
  Constant *First = Builder.getInt32(FirstCredit * OneCredit);
  if (Kind == SizeGuard::Static)
    return new GlobalVariable(*F.getParent(), First->getType(), false,
                              GlobalValue::InternalLinkage, First,
                              "taffo.signal");
  AllocaInst *Signal = State.Copies.addTemporary(F, First->getType());
  IRBuilder<>(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca())
      .CreateStore(First, Signal);
  return Signal;
}

Value *afterLargeSample(IRBuilderBase &Builder, Value *Signal) {
  return Builder.CreateAdd(Builder.CreateOr(Signal, LongestQuietRun),
                           Builder.getInt32(OneCredit));
}

Value *admitSample(Emitter &Out, Value *Signal, Number X, double Least,
                   double LeastSample) {
  X.Range = Interval::between(-2 * Least, 2 * Least).meet(X.Form.span());
  Format Share =
      Format::fixed(32, ShareBits - std::ilogb(LeastSample * std::sqrt(2.0)));
  return callRuntime(
      Out.Builder, "__taffo_admit_sample",
      {Signal, Out.Compute.convert(X, Share, Rounding::Down).Bits});
}

Value *Guarding::roundEscape(Value *Word, Value *IsFixed, Format Form,
                             Interval Range) {
  Instruction *Next = &*Builder.GetInsertPoint();
  BasicBlock *Head = Builder.GetInsertBlock();
  Instruction *End = SplitBlockAndInsertIfThen(
      Builder.CreateNot(Builder.CreateFreeze(IsFixed)), Next,
      /*Unreachable=*/false,
      MDBuilder(Builder.getContext()).createUnlikelyBranchWeights());
  DebugLoc Where = Builder.getCurrentDebugLocation();
  Builder.SetInsertPoint(End);
  // More of them are a quiet signal, whose result would fail after all that
  // work.
  AllocaInst *&Left = Roundings[Current];
  if (!Left) {
    Left = State.Copies.addTemporary(*Head->getParent(), Word->getType());
    IRBuilder<>(&State.Copies.of(Current)->Original->front())
        .CreateStore(Builder.getInt32(MostRoundedEscapes), Left);
  }
  Value *Count = Builder.CreateLoad(Word->getType(), Left);
  require(Builder.CreateIsNotNull(Count));
  Builder.CreateStore(Builder.CreateSub(Count, Builder.getInt32(1)), Left);
  Number X{Form,
           callRuntime(
               Builder, "__taffo_round_escape",
               {Word, Builder.getInt32(static_cast<uint32_t>(Form.Fraction))})};
  require(Out.Compute.isWithin(X, Range));
  Builder.SetInsertPoint(Next);
  Builder.SetCurrentDebugLocation(Where);
  PHINode *Either = Builder.CreatePHI(Word->getType(), 2);
  Either->addIncoming(Word, Head);
  Either->addIncoming(X.Bits, End->getParent());
  return Either;
}

void Guarding::requireSize(const SizeGuard &Guard, Number X, NodeId Id,
                           std::optional<unsigned> Index) {
  Type *Word = Builder.getInt32Ty();
  Value *Signal = nullptr, *Before = nullptr;
  if (Guard.Signal != SizeGuard::None) {
    Signal = State.Signals[Id] = addSignal(Guard.Signal);
    Before = Builder.CreateLoad(Word, Signal);
    Builder.CreateStore(afterLargeSample(Builder, Before), Signal);
  }
  Value *IsLarge = Builder.CreateNot(isSmall(X, Guard.Least));
  if (Enabled)
    IsLarge = Builder.CreateLogicalOr(Builder.CreateNot(Enabled), IsLarge);
  if (State.Profile.ForceFallback != 0)
    require(Builder.CreateFreeze(Builder.getTrue()));
  auto *Rare = BasicBlock::Create(Builder.getContext(), "",
                                  Builder.GetInsertBlock()->getParent());
  branchUnless(IsLarge, Rare);
  BasicBlock *Passed = Builder.GetInsertBlock();
  IRBuilderBase::InsertPointGuard Back(Builder);
  DebugLoc Where = Builder.getCurrentDebugLocation();
  Builder.SetInsertPoint(BranchInst::Create(floatCopy(), Rare));
  Builder.SetCurrentDebugLocation(Where);
  auto PassIf = [&](Value *Holds) {
    if (Holds == Builder.getFalse())
      return;
    Value *Fails = Builder.CreateNot(Holds);
    BasicBlock *Head = Builder.GetInsertBlock();
    branchUnless(Fails, Passed);
    Head->getTerminator()->setMetadata(LLVMContext::MD_prof, nullptr);
  };

  if (Signal) {
    // This is the usual case of admitSample(), without the call.
    Value *MayBeQuiet =
        Builder.CreateIsNotNull(Builder.CreateAnd(Before, LongestQuietRun));
    Builder.CreateStore(
        Builder.CreateSub(
            Builder.CreateAdd(Before, Builder.getInt32(OneCredit)),
            Builder.CreateZExt(MayBeQuiet, Word)),
        Signal);
    if (Guard.LeastSample < Guard.Least)
      PassIf(Builder.CreateAnd(
          MayBeQuiet, Builder.CreateNot(isSmall(X, Guard.LeastSample))));
  }
  for (const Witness &Each : Guard.Witnesses) {
    Number Other = Each.Index ? Operands.at({Each.Of, *Each.Index}).Fixed
                   : Flow[Each.Of].InRegion == Current ? State.Numbers[Each.Of]
                                                       : take(Each.Of);
    PassIf(Builder.CreateNot(isSmall(Other, Each.Least)));
  }
  unsigned Leaves = 0;
  if (Value *Float = Index ? Operands.at({Id, *Index}).Float : nullptr)
    PassIf(fitsExactly(Builder, Float, X.Form, Guard.KeepsSignOfZero));
  else if (Guard.AllowsExact)
    PassIf(Index ? isExactZero(Id, *Index, Leaves) : isExactZero(Id, Leaves));
  if (!Signal)
    return;
  // The float copy comes to this sample again, and decides for itself.
  Value *After = admitSample(Out, Before, X, Guard.Least, Guard.LeastSample);
  Value *IsAdmitted = Builder.CreateIsNotNull(After);
  Builder.CreateStore(Builder.CreateSelect(IsAdmitted, After, Before), Signal);
  PassIf(IsAdmitted);
}

void Guarding::requireApart(Number A, Number B, double Margin) {
  if (A.Range.isPoint())
    std::swap(A, B);
  if (B.Range.isPoint()) {
    double Room = Margin + (A.Form.isFixed() ? A.Form.step() : 0);
    return require(
        Builder.CreateNot(Out.Compute.isWithin(A, B.Range.widenedBy(Room))));
  }
  Interval Span = (A.Range - B.Range).widenedBy(Margin);
  Format Form = Format::scaled();
  if (A.Form.isFixed() && B.Form.isFixed())
    for (unsigned Bits : {64U, 32U})
      if (std::optional<Format> Fitting =
              Format::fit(Span.widenedBy(Span.magnitude() / 64), Bits)) {
        Fitting->Fraction =
            std::min({Fitting->Fraction, A.Form.Fraction, B.Form.Fraction});
        Form = Bits == 64 || Fitting->step() <= 4 * Margin ? *Fitting : Form;
      }
  Number Difference = Out.Compute.subtract(A, B, Form, Rounding::Down);
  require(Builder.CreateNot(isSmall(
      Difference, Margin + (Form.isFixed() ? 3 * Form.step() : Margin))));
}

void Guarding::requireOffStep(Number X, MathFunction Rounds, double Margin) {
  assert(X.Form.isFixed() && "a step is taken on fixed point");
  int Fraction = X.Form.Fraction, Width = static_cast<int>(X.Form.Bits);
  bool AtHalves = Rounds == MathFunction::Round || Rounds == MathFunction::Rint;
  double Steps = std::ceil(Margin / X.Form.step());
  if (Fraction < 2 || Margin > 0.125)
    return require(Builder.getFalse());
  if (Fraction >= Width)
    return require(Builder.CreateNot(Out.Compute.isWithin(
        Out.Compute.absolute(X),
        Interval::point(AtHalves ? 0.5 : 0).widenedBy(Margin))));
  Type *Ty = X.Bits->getType();
  auto Near = static_cast<uint64_t>(Steps);
  uint64_t Half = uint64_t{1} << (Fraction - 1);
  Value *Moved = Builder.CreateAdd(
      X.Bits, ConstantInt::get(Ty, Near + (AtHalves ? Half : 0)));
  Value *IsOff = Builder.CreateICmpUGT(Builder.CreateAnd(Moved, 2 * Half - 1),
                                       ConstantInt::get(Ty, 2 * Near));
  // Truncation has no step at zero.
  if (Rounds == MathFunction::Trunc && X.Range.leastMagnitude() < 0.5)
    IsOff = Builder.CreateLogicalOr(IsOff, isSmall(X, 0.5));
  require(IsOff);
}

Value *fitsExactly(IRBuilderBase &Builder, Value *Float, Format Form,
                   bool KeepsSignOfZero) {
  unsigned Width = Float->getType()->getScalarSizeInBits();
  int FractionBits = Float->getType()->getFPMantissaWidth() - 1;
  int Bias = (1 << (Width - 2 - FractionBits)) - 1;
  Type *Ty = Builder.getIntNTy(Width);
  Value *Bits = Builder.CreateBitCast(Float, Ty),
        *Unsigned = Builder.CreateShl(Bits, 1);
  Value *IsZero = Builder.CreateIsNull(KeepsSignOfZero ? Bits : Unsigned);
  if (!Form.isFixed())
    return IsZero;
  Value *Field = Builder.CreateLShr(Unsigned, FractionBits + 1);
  // Of the fraction's bits, these many lie above the format's step.
  Value *Kept = Builder.CreateAdd(
      Field, ConstantInt::getSigned(Ty, Form.Fraction - Bias));
  Value *Rest = Builder.CreateShl(
      Builder.CreateShl(Bits, Width - FractionBits),
      Builder.CreateBinaryIntrinsic(Intrinsic::umin, Kept,
                                    ConstantInt::get(Ty, FractionBits)));
  return Builder.CreateOr(IsZero,
                          Builder.CreateAnd({Builder.CreateIsNotNeg(Kept),
                                             Builder.CreateIsNull(Rest),
                                             Builder.CreateIsNotNull(Field)}));
}

} // namespace taffo
