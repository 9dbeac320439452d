// The code that stays in floating point: the float copies, and what the plan has
// left alone. A float copy decodes what it takes, computes as the source does,
// and encodes what it leaves: in fixed point if that loses nothing that matters.

#include "convert/Conversion.h"
#include "convert/Guarding.h"
#include "convert/arithmetic/Emit.h"
#include "speculate/Speculate.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace taffo {
namespace {

/// Of an argument's range: how far rounding may take it out of a domain.
constexpr double RoundingStray = 0x1p-18;

class CopyRewriter {
public:
  CopyRewriter(Conversion &State, Emitter &Out)
      : State(State), Flow(State.Flow), Chosen(State.Chosen), Out(Out),
        Builder(Out.Builder) {}
  void run(const FloatCopy &Copy);

private:
  Pieces callShared(const Twine &Name, Type *Result, const Pieces &Arguments,
                    function_ref<void(const Pieces &)> Define);
  void returnEither(Value *Test, function_ref<Pieces()> Then, function_ref<Pieces()> Else);
  Value *decode(const BoxLayout &Layout, const Pieces &Box);
  Pieces encode(const BoxLayout &Layout, Value *Float, Interval Range,
                double Least, bool KeepsSignOfZero);
  Pieces confine(const BoxLayout &Layout, Value *Float, NodeId Id, Instruction &At);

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
Pieces CopyRewriter::callShared(const Twine &Name, Type *Result, const Pieces &Arguments,
                                function_ref<void(const Pieces &)> Define) {
  Function &Caller = *Builder.GetInsertBlock()->getParent();
  Function *Shared = Caller.getParent()->getFunction(Name.str());
  if (!Shared) {
    Shared = Function::Create(
        FunctionType::get(Result, to_vector(map_range(Arguments, std::mem_fn(&Value::getType))), false),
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

void CopyRewriter::returnEither(Value *Test, function_ref<Pieces()> Then,
                                function_ref<Pieces()> Else) {
  Function *F = Builder.GetInsertBlock()->getParent();
  BasicBlock *Arms[] = {BasicBlock::Create(F->getContext(), "", F),
                        BasicBlock::Create(F->getContext(), "", F)};
  Builder.CreateCondBr(Test, Arms[0], Arms[1]);
  for (auto [Arm, Make] : zip(Arms, std::array{Then, Else})) {
    Builder.SetInsertPoint(Arm);
    Builder.CreateRet(join(Builder, Make()));
  }
}

Value *CopyRewriter::decode(const BoxLayout &Layout, const Pieces &Box) {
  auto Define = [&](const Pieces &Own) {
    Interval Any = Layout.Form.isFixed() ? Layout.Form.span()
                                         : Interval::between(-0x1p1023, 0x1p1023);
    auto Convert = [&] {
      return Pieces{Out.Compute.toFloat(Layout.unpack(Builder, Own, Any), Layout.Real)};
    };
    if (!Layout.mayEscape())
      Builder.CreateRet(Convert().front());
    else
      returnEither(Layout.isFixed(Builder, Own), Convert,
                   [&] { return Pieces{Layout.unescape(Builder, Own)}; });
  };
  return callShared("taffo.decode." + Layout.str(), Layout.Real, Box, Define).front();
}

Pieces CopyRewriter::encode(const BoxLayout &Layout, Value *Float, Interval Range,
                            double Least, bool KeepsSignOfZero) {
  auto Define = [&](const Pieces &Own) {
    Value *X = Own.front();
    auto Convert = [&] {
      return Layout.pack(Builder, Out.Compute.fromFloat(X, usableRange(Range), Layout.Form.inRegister()));
    };
    Value *Fits = Out.Compute.isWithin(X, Range);
    if (Layout.Form.isFixed() ? Least > 0 : KeepsSignOfZero)
      Fits = Builder.CreateAnd(
          Fits, Builder.CreateOr(
                    Builder.CreateNot(Out.Compute.isWithin(X, Interval::between(-Least, Least))),
                    fitsExactly(Builder, X, Layout.Form, KeepsSignOfZero)));
    returnEither(Fits, Convert, [&] { return Layout.escape(Builder, X); });
  };
  uint64_t Key = xxh3_64bits(formatv("{0:e17} {1:e17} {2:e17} {3}", Range.lo(), Range.hi(), Least, KeepsSignOfZero).str());
  return callShared("taffo.encode." + Layout.str() + "." + utohexstr(Key),
                    joinedType(Layout.types()), {Float}, Define);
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
  uint64_t Key = xxh3_64bits(formatv("{0:e17} {1:e17}", Range.lo(), Range.hi()).str());
  return callShared("taffo.confine." + Layout.str() + "." + utohexstr(Key),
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
    Instruction *At = Phi ? Phi->getIncomingBlock(Operand)->getTerminator() : &Clone;
    Builder.SetInsertPoint(At);
    Instruction *&Float = Decoded[{At->getParent(), Id}];
    if (!Float || Float->getParent() != At->getParent() || !Float->comesBefore(At))
      Float = cast<Instruction>(decode(BoxLayout::inRegisters(Flow, Chosen, Id), State.boxOf(Builder, Id)));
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
    const InputGuards &Tests = Chosen[Id].Guarded.at(Index);
    BoxLayout Layout = State.layoutFor(Id);
    // A load that expects no escape doesn't test for one.
    Box = Layout.mayEscape() && Chosen[Id].Guarded.MayEscape
              ? encode(Layout, Float,
                       Chosen.Proven.of(Id).meet(Tests.Within.value_or(Interval::unbounded())),
                       Tests.LeastToReturn, Tests.KeepsSignOfZero)
              : confine(Layout, Float, Id, Clone);
  }
  State.store(Builder, Box, State.Passed[&Operand]);
}

/// What to use for \p Clone, if there is something quicker.
Value *CopyRewriter::quicken(Instruction &Clone) {
  using namespace PatternMatch;
  Builder.SetInsertPoint(&Clone);
  // This was the reciprocal of a root in the source.
  if (Value *X = nullptr; match(&Clone, m_Intrinsic<Intrinsic::pow>(m_Value(X), m_SpecificFP(-0.5))))
    return Builder.CreateFDiv(ConstantFP::get(X->getType(), 1),
                              Builder.CreateUnaryIntrinsic(Intrinsic::sqrt, X));
  if (auto *Comparison = dyn_cast<FCmpInst>(&Clone))
    return Out.Compute.compareBits(*Comparison);
  unsigned Does = Clone.getOpcode();
  if (!Clone.getType()->isFloatTy() || Out.Processor.HasFloatUnit || !Out.Processor.isBareMetal() ||
      !is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul}, Does))
    return nullptr;
  Value *Second = Clone.getOperand(1);
  if (Does == Instruction::FSub)
    Second = Builder.CreateFNeg(Second);
  return Builder.CreateBitCast(
      callRuntime(Builder, Does == Instruction::FMul ? "__taffo_multiply32" : "__taffo_add32",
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
    if (auto *Load = dyn_cast<LoadInst>(&Clone); Load && Chosen[Id].isConverted()) {
      Builder.SetInsertPoint(Load);
      BoxLayout Layout = BoxLayout::inMemory(Flow, Chosen, Id);
      Load->replaceAllUsesWith(decode(
          Layout, {Builder.CreateAlignedLoad(Layout.types().front(), Load->getPointerOperand(), Load->getAlign())}));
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
  for (Instruction *Original : make_first_range(Copy.Clones))
    if (DebugLoc Where = Original->getDebugLoc(); Where && Where.getLine() != 0) {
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
void clampArgument(const Conversion &State, Emitter &Out, NodeId Id, Instruction &I) {
  const Input &In = State.Flow[Id].Inputs.front();
  Interval Domain = domainOf(State.Flow[Id].Function);
  Value *X = I.getOperand(0), *Inside = Out.Check.clamp(X, Domain);
  if (State.Chosen[In.From].Guarded.MayStray)
    Inside = Out.Builder.CreateSelect(
        Out.Compute.isWithin(X, Domain.widenedBy(State.rangeOf(In.From).magnitude() * RoundingStray)),
        Inside, X);
  I.setOperand(0, Inside);
}

} // namespace

void checkFloat(const Conversion &State, Emitter &Out, NodeId Id, Instruction &I) {
  const Node &Each = State.Flow[Id];
  const Plan &Chosen = State.Chosen;
  Out.Builder.SetInsertPoint(&I);
  if (Chosen.Proven.isClamped(Id) &&
      (Chosen[Id].IsReliedOn || Chosen[Each.Inputs.front().From].isConverted()))
    clampArgument(State, Out, Id, I);
  if (!Chosen.checks(Id))
    return;
  Interval Arriving = Chosen[Id].Guarded.MayStray ? Interval::unknown() : Chosen.Proven.arriving(Id);
  if (Each.Assumed && Each.Is != Op::Load)
    return I.setOperand(0, Out.Check.enforce(I.getOperand(0), Arriving, *Each.Assumed));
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
