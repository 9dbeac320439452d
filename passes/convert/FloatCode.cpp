// The code that stays in floating point: the float copies, and what the plan
// has left alone. A float copy decodes what it takes, computes as the source
// does, and encodes what it leaves: in fixed point if that loses nothing that
// matters.

#include "convert/Conversion.h"
#include "convert/Guarding.h"
#include "convert/arithmetic/Emit.h"
#include "speculate/Speculate.h"
#include "tuned/Fallback.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace taffo {
namespace {

/// Of an argument's range: how far rounding may take it out of a domain.
constexpr double RoundingStray = 0x1p-18;

/// Tells apart functions that differ in these numbers.
std::string suffixFor(ArrayRef<double> Numbers) {
  return "." + utohexstr(xxh3_64bits(
                   ArrayRef(reinterpret_cast<const uint8_t *>(Numbers.data()),
                            Numbers.size() * sizeof(double))));
}

class CopyRewriter {
public:
  CopyRewriter(Conversion &State, Emitter &Out)
      : State(State), Flow(State.Flow), Chosen(State.Chosen), Out(Out),
        Builder(Out.Builder) {}
  void run(const FloatCopy &Copy);

private:
  Pieces callShared(const Twine &Name, Type *Result, const Pieces &Arguments,
                    function_ref<void(const Pieces &)> Define);
  void returnIf(Value *Test, function_ref<Pieces()> Make);
  Value *toFloat(Number X, Type *To);
  Value *decode(const BoxLayout &Layout, const Pieces &Box);
  void defineEncoder(const BoxLayout &Layout, Interval Range,
                     const InputGuards &Tests, const Pieces &Arguments);
  Pieces encode(const BoxLayout &Layout, Value *Float, NodeId Id,
                unsigned Index);
  Pieces confine(const BoxLayout &Layout, Value *Float, NodeId Id,
                 Instruction &At);

  void decodeOperands(Instruction &Clone);
  void rewritePort(Use &Operand, Instruction &Clone);
  Value *quicken(Instruction &Clone);
  void rewrite(Instruction &Original, Instruction &Clone);

  Conversion &State;
  const Graph &Flow;
  const Plan &Chosen;
  Emitter &Out;
  IRBuilder<> &Builder;
  DenseMap<std::pair<BasicBlock *, NodeId>, Instruction *> Decoded;
};

/// Calls the function \p Name, which \p Define fills in at its first use.
Pieces CopyRewriter::callShared(const Twine &Name, Type *Result,
                                const Pieces &Arguments,
                                function_ref<void(const Pieces &)> Define) {
  Function &Caller = *Builder.GetInsertBlock()->getParent();
  Function *Shared = Caller.getParent()->getFunction(Name.str());
  if (!Shared) {
    Shared = Function::Create(
        FunctionType::get(
            Result,
            to_vector(map_range(Arguments, std::mem_fn(&Value::getType))),
            false),
        GlobalValue::InternalLinkage, Name, Caller.getParent());
    inheritTarget(*Shared, Caller);
    Shared->addFnAttr(Attribute::NoInline);
    Shared->setDoesNotThrow();
    IRBuilderBase::InsertPointGuard Back(Builder);
    Builder.SetInsertPoint(BasicBlock::Create(Caller.getContext(), "", Shared));
    Builder.SetCurrentDebugLocation({});
    Define(Pieces(make_pointer_range(Shared->args())));
  }
  return split(Builder, Builder.CreateCall(Shared, Arguments));
}

void CopyRewriter::returnIf(Value *Test, function_ref<Pieces()> Make) {
  Function *F = Builder.GetInsertBlock()->getParent();
  auto *Then = BasicBlock::Create(F->getContext(), "", F);
  auto *Else = BasicBlock::Create(F->getContext(), "", F);
  Builder.CreateCondBr(Test, Then, Else);
  Builder.SetInsertPoint(Then);
  Builder.CreateRet(join(Builder, Make()));
  Builder.SetInsertPoint(Else);
}

Value *CopyRewriter::toFloat(Number X, Type *To) {
  // Beyond this, a word may be too large or too small for a normal float.
  constexpr int MostFraction = 90;
  if (Out.Processor.Cycles.LeadingZeros != 0 || Out.Processor.HasFloatUnit ||
      !To->isFloatTy() || !X.Form.isFixed() || X.Form.Bits != 32 ||
      std::abs(X.Form.Fraction) > MostFraction)
    return Out.Compute.toFloat(X, To);
  return Builder.CreateBitCast(
      callRuntime(
          Builder, "__taffo_to_float",
          {X.Bits, Builder.getInt32(static_cast<uint32_t>(X.Form.Fraction))}),
      To);
}

Value *CopyRewriter::decode(const BoxLayout &Layout, const Pieces &Box) {
  auto Define = [&](const Pieces &Own) {
    Interval Any = Layout.Form.isFixed()
                       ? Layout.Form.span()
                       : Interval::between(-0x1p1023, 0x1p1023);
    if (Layout.mayEscape())
      returnIf(Builder.CreateNot(Layout.isFixed(Builder, Own)),
               [&] { return Pieces{Layout.unescape(Builder, Own)}; });
    Builder.CreateRet(toFloat(Layout.unpack(Builder, Own, Any), Layout.Real));
  };
  auto *Call = cast<CallInst>(
      callShared("taffo.decode." + Layout.str(), Layout.Real, Box, Define)
          .front());
  // What only chooses between two calls is quicker in place.
  if (Layout.Real->isFloatTy() && Layout.Form.Bits == 32 &&
      Layout.Form.isFixed() && Out.Processor.Cycles.LeadingZeros == 0) {
    Call->getCalledFunction()->removeFnAttr(Attribute::NoInline);
    Call->getCalledFunction()->addFnAttr(Attribute::AlwaysInline);
  }
  return Call;
}

/// Defines the encoder of operand \p Tests. It takes the float, and passes on
/// the word of its signal if it is given one.
void CopyRewriter::defineEncoder(const BoxLayout &Layout, Interval Range,
                                 const InputGuards &Tests,
                                 const Pieces &Arguments) {
  Value *X = Arguments.front(),
        *Signal = Arguments.size() > 1 ? Arguments.back() : nullptr;
  auto With = [&](Pieces Box, Value *After) {
    if (Signal)
      Box.push_back(After);
    return Box;
  };
  double Least = Tests.LeastToReturn;
  returnIf(Builder.CreateNot(Out.Compute.isWithin(X, Range)),
           [&] { return With(Layout.escape(Builder, X), Signal); });
  auto Convert = [&] {
    return Out.Compute.fromFloat(X, usableRange(Range),
                                 Layout.Form.inRegister());
  };
  Value *IsLarge =
      Least > 0 || (Tests.KeepsSignOfZero && Layout.Form.isScaled())
          ? Builder.CreateNot(
                Out.Compute.isWithin(X, Interval::between(-Least, Least)))
          : Builder.getTrue();
  returnIf(IsLarge, [&] {
    return With(Layout.pack(Builder, Convert()),
                Signal ? afterLargeSample(Builder, Signal) : nullptr);
  });
  returnIf(fitsExactly(Builder, X, Layout.Form, Tests.KeepsSignOfZero),
           [&] { return With(Layout.pack(Builder, Convert()), Signal); });
  if (Signal) {
    returnIf(Builder.CreateIsNull(Builder.CreateAnd(Signal, LongestQuietRun)),
             [&] { return With(Layout.escape(Builder, X), Signal); });
    Number Sample = Convert();
    Value *After =
        admitSample(Out, Signal, Sample, Least,
                    Least * Tests.Size->LeastSample / Tests.Size->Least);
    returnIf(Builder.CreateIsNotNull(After),
             [&] { return With(Layout.pack(Builder, Sample), After); });
    Signal = Builder.CreateSub(Signal, Builder.getInt32(1));
  }
  Builder.CreateRet(join(Builder, With(Layout.escape(Builder, X), Signal)));
}

Pieces CopyRewriter::encode(const BoxLayout &Layout, Value *Float, NodeId Id,
                            unsigned Index) {
  const InputGuards &Tests = Chosen[Id].Guarded.at(Index);
  Interval Range =
      Chosen.Proven.of(Id).meet(Tests.Within.value_or(Interval::unbounded()));
  Value *Signal = Tests.LeastToReturn > 0 ? State.Signals.lookup(Id) : nullptr;
  Pieces Arguments{Float};
  SmallVector<Type *, 3> Results = Layout.types();
  if (Signal) {
    Arguments.push_back(Builder.CreateLoad(Builder.getInt32Ty(), Signal));
    Results.push_back(Builder.getInt32Ty());
  }
  double Key[] = {Range.lo(), Range.hi(), Tests.LeastToReturn,
                  Tests.KeepsSignOfZero ? 1.0 : 0,
                  Signal ? Tests.Size->LeastSample / Tests.Size->Least : 0};
  Pieces Box =
      callShared("taffo.encode." + Layout.str() + suffixFor(Key),
                 joinedType(Results), Arguments, [&](const Pieces &Own) {
                   defineEncoder(Layout, Range, Tests, Own);
                 });
  if (Signal)
    Builder.CreateStore(Box.pop_back_val(), Signal);
  return Box;
}

/// For a box with no room for a float. Only rounding can have taken the value
/// out of its range, unless the memory is short or a check has been passed by.
Pieces CopyRewriter::confine(const BoxLayout &Layout, Value *Float, NodeId Id,
                             Instruction &At) {
  Interval Range = State.rangeOf(Id);
  if (Layout.Form.isFixed())
    Range = usableRange(Range.meet(Layout.Form.span()));
  if (Chosen[Id].Guarded.MayStray || Out.Check.mode() == OverflowMode::Trap)
    Out.Check.stopUnless(
        Out.Compute.isWithin(Float, Range.widenedBy(Range.magnitude() / 64)),
        Flow[Id], At, Range);
  auto Define = [&](const Pieces &Own) {
    Number X = Out.Compute.fromFloat(Out.Check.clamp(Own.front(), Range), Range,
                                     Layout.Form.inRegister());
    Builder.CreateRet(join(Builder, Layout.pack(Builder, X)));
  };
  return callShared("taffo.confine." + Layout.str() +
                        suffixFor({Range.lo(), Range.hi()}),
                    joinedType(Layout.types()), {Float}, Define);
}

/// An operand that is still a converted instruction comes from another region.
void CopyRewriter::decodeOperands(Instruction &Clone) {
  for (Use &Operand : Clone.operands()) {
    auto Found = Flow.Numbers.find(Operand);
    if (Found == Flow.Numbers.end() || !Chosen[Found->second].isConverted())
      continue;
    NodeId Id = Found->second;
    auto *Phi = dyn_cast<PHINode>(&Clone);
    Instruction *At =
        Phi ? Phi->getIncomingBlock(Operand)->getTerminator() : &Clone;
    Builder.SetInsertPoint(At);
    Instruction *&Float = Decoded[{At->getParent(), Id}];
    if (!Float || Float->getParent() != At->getParent() ||
        !Float->comesBefore(At))
      Float = cast<Instruction>(decode(BoxLayout::inRegisters(Flow, Chosen, Id),
                                       State.boxOf(Builder, Id)));
    Operand.set(Float);
  }
}

void CopyRewriter::rewritePort(Use &Operand, Instruction &Clone) {
  auto [Id, Index] = State.Consumers.at(&Operand);
  if (Chosen[Id].isConverted())
    checkFloat(State, Out, Id, Clone);
  Builder.SetInsertPoint(&Clone);
  Value *Float = Clone.getOperand(0);
  Pieces Box{Float};
  if (Chosen[Id].isConverted()) {
    BoxLayout Layout = State.layoutFor(Id);
    // A load that expects no escape doesn't test for one.
    Box = Layout.mayEscape() && Chosen[Id].Guarded.MayEscape
              ? encode(Layout, Float, Id, Index)
              : confine(Layout, Float, Id, Clone);
  }
  State.store(Builder, Box, State.Passed[&Operand]);
}

/// What to use for \p Clone, if there is something quicker.
Value *CopyRewriter::quicken(Instruction &Clone) {
  using namespace PatternMatch;
  Builder.SetInsertPoint(&Clone);
  // This was the reciprocal of a root in the source.
  if (Value *X = nullptr; match(
          &Clone, m_Intrinsic<Intrinsic::pow>(m_Value(X), m_SpecificFP(-0.5))))
    return Builder.CreateFDiv(ConstantFP::get(X->getType(), 1),
                              Builder.CreateUnaryIntrinsic(Intrinsic::sqrt, X));
  if (auto *Comparison = dyn_cast<FCmpInst>(&Clone))
    return Out.Compute.compareBits(*Comparison);
  unsigned Does = Clone.getOpcode();
  if (!Clone.getType()->isFloatTy() || Out.Processor.HasFloatUnit ||
      !Out.Processor.isBareMetal() ||
      !is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul},
                    Does))
    return nullptr;
  Value *Second = Clone.getOperand(1);
  if (Does == Instruction::FSub)
    Second = Builder.CreateFNeg(Second);
  return Builder.CreateBitCast(
      callRuntime(
          Builder,
          Does == Instruction::FMul ? "__taffo_multiply32" : "__taffo_add32",
          {Builder.CreateBitCast(Clone.getOperand(0), Builder.getInt32Ty()),
           Builder.CreateBitCast(Second, Builder.getInt32Ty())}),
      Clone.getType());
}

void CopyRewriter::rewrite(Instruction &Original, Instruction &Clone) {
  decodeOperands(Clone);
  if (Use *Operand = State.Copies.useBehind(Original)) {
    State.Replaced.push_back(&Clone);
    return rewritePort(*Operand, Clone);
  }
  auto Found = Flow.Numbers.find(&Original);
  if (Found != Flow.Numbers.end()) {
    NodeId Id = Found->second;
    if (auto Homes = State.Leaving.find(Id); Homes != State.Leaving.end()) {
      Builder.SetInsertPoint(after(Clone));
      BoxLayout Layout = BoxLayout::inRegisters(Flow, Chosen, Id);
      State.store(Builder,
                  Layout.mayEscape() ? Layout.escape(Builder, &Clone)
                                     : confine(Layout, &Clone, Id, Clone),
                  Homes->second);
    }
    checkFloat(State, Out, Id, Clone);
    if (auto *Load = dyn_cast<LoadInst>(&Clone);
        Load && Chosen[Id].isConverted()) {
      Builder.SetInsertPoint(Load);
      BoxLayout Layout = BoxLayout::inMemory(Flow, Chosen, Id);
      Load->replaceAllUsesWith(
          decode(Layout, {Builder.CreateAlignedLoad(Layout.types().front(),
                                                    Load->getPointerOperand(),
                                                    Load->getAlign())}));
      return State.Replaced.push_back(Load);
    }
  }
  if (Value *Quicker = quicken(Clone)) {
    Clone.replaceAllUsesWith(Quicker);
    State.Replaced.push_back(&Clone);
  }
}

void CopyRewriter::run(const FloatCopy &Copy) {
  Out.Compute.IsCompact = false;
  Builder.SetInsertPoint(Copy.Entry->getTerminator());
  for (Instruction *Clone : make_second_range(Copy.Clones))
    if (DebugLoc Where = Clone->getDebugLoc();
        Where && Where.getLine() != 0 && isReal(Clone->getType())) {
      Builder.SetCurrentDebugLocation(Where);
      break;
    }
  FunctionCallee Count = Copy.Entry->getModule()->getOrInsertFunction(
      "__taffo_fall_back", Builder.getVoidTy());
  cast<Function>(Count.getCallee())->setOnlyAccessesInaccessibleMemory();
  cast<Function>(Count.getCallee())->setDoesNotThrow();
  cast<Function>(Count.getCallee())->setWillReturn();
  Builder.CreateCall(Count);
  for (auto [Original, Clone] : Copy.Clones)
    rewrite(*Original, *Clone);
}

/// The exact analysis kept the argument of \p I in its domain. Rounding may not
/// have, but a value that has strayed far must give its NaN.
void clampArgument(const Conversion &State, Emitter &Out, NodeId Id,
                   Instruction &I) {
  const Input &In = State.Flow[Id].Inputs.front();
  Interval Domain = domainOf(State.Flow[Id].Function);
  Value *X = I.getOperand(0), *Inside = Out.Check.clamp(X, Domain);
  if (State.Chosen[In.From].Guarded.MayStray)
    Inside = Out.Builder.CreateSelect(
        Out.Compute.isWithin(
            X, Domain.widenedBy(State.rangeOf(In.From).magnitude() *
                                RoundingStray)),
        Inside, X);
  I.setOperand(0, Inside);
}

} // namespace

void checkFloat(const Conversion &State, Emitter &Out, NodeId Id,
                Instruction &I) {
  const Node &Each = State.Flow[Id];
  const Plan &Chosen = State.Chosen;
  Out.Builder.SetInsertPoint(&I);
  if (Chosen.Proven.isClamped(Id) &&
      (Chosen[Id].IsReliedOn || Chosen[Each.Inputs.front().From].isConverted()))
    clampArgument(State, Out, Id, I);
  if (!Chosen.checks(Id))
    return;
  Interval Arriving = Chosen[Id].Guarded.MayStray ? Interval::unknown()
                                                  : Chosen.Proven.arriving(Id);
  if (Each.Assumed && Each.Is != Op::Load)
    return I.setOperand(
        0, Out.Check.enforce(I.getOperand(0), Arriving, *Each.Assumed));
  if (!Each.Assumed && (checkFallsBack(State.Flow, Id) || !givesReal(Each.Is)))
    return;

  SmallVector<Use *> Uses(make_pointer_range(I.uses()));
  Out.Builder.SetInsertPoint(after(I));
  Value *Kept = &I;
  Interval Range = Chosen.Proven.of(Id);
  if (Each.Assumed)
    Kept = Out.Check.enforce(Kept, Arriving, *Each.Assumed);
  else if (Out.Check.mode() == OverflowMode::Saturate)
    Kept = Out.Check.clamp(Kept, Range);
  else
    Out.Check.require(Out.Compute.isWithin(Kept, Range), *Each.LeadsToCheck);
  for (Use *U : Uses)
    U->set(Kept);
}

void rewriteFloatCopy(Conversion &State, Emitter &Out, const FloatCopy &Copy) {
  CopyRewriter(State, Out).run(Copy);
}

} // namespace taffo
