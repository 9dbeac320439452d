// Visits each instruction after its operands, and puts the integer code for it
// just before it. A value that crosses between float and integers is converted
// at each use, where the conditions tell most about it; LLVM hoists and shares
// those conversions afterwards. The replaced instructions are deleted at the
// end.

#include "convert/Convert.h"

#include "convert/Guarding.h"
#include "convert/Interfaces.h"
#include "convert/Rare.h"
#include "speculate/Speculate.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"

using namespace llvm;

namespace taffo {
namespace {

class Rewriter {
public:
  Rewriter(Conversion &State, Emitter &Out)
      : State(State), Flow(State.Flow), Chosen(State.Chosen), Out(Out),
        Builder(Out.Builder), Compute(Out.Compute), Check(Out.Check),
        Guard(State, Out) {}

  void rewrite(Function &Old);

private:
  Interval rangeOf(NodeId Id) const { return State.rangeOf(Id); }
  /// The value of an operand, which a port may have taken over.
  Value *valueOf(const Input &In) const {
    return Port ? Port->getOperand(0) : In.Operand->get();
  }
  Number enforce(NodeId Id, Number X);
  Number arriveFixed(NodeId Id, unsigned Index, Interval Range);
  Number arriveAsFloat(NodeId Id, unsigned Index, Interval Range);
  Number operand(NodeId Id, unsigned Index);
  Pieces passed(Use &Operand);
  void define(NodeId Id, Number X, Instruction &At);

  Number computeMath(NodeId Id);
  Number checkedProduct(NodeId Id, Number A, Number B);
  Number checkedQuotient(NodeId Id, Number A, Number B);
  void requireFinite(NodeId Id, Value *Holds);
  Number fromInteger(NodeId Id, Instruction &I);
  Number compute(NodeId Id, Instruction &I);
  void access(NodeId Id, Instruction &I);
  Value *finish(NodeId Id, Instruction &I);
  void keepFloat(NodeId Id, Instruction &I);
  void rewriteCall(CallBase &Site, Function &Callee);
  void startPhi(NodeId Id, PHINode &Old);
  void completePhi(PHINode &Old, const Pieces &New);
  void rewriteInstruction(Instruction &I);

  Conversion &State;
  const Graph &Flow;
  const Plan &Chosen;
  Emitter &Out;
  IRBuilder<> &Builder;
  Arithmetic &Compute;
  Checks &Check;
  Guarding Guard;
  /// The port that is being rewritten.
  Instruction *Port = nullptr;
  /// Each phi of reals, and its replacements if it has any.
  SmallVector<std::pair<PHINode *, Pieces>> Phis;
};

/// Checks the range that is assumed at \p Id, if one is.
Number Rewriter::enforce(NodeId Id, Number X) {
  const std::optional<Assumption> &Assumed = Flow[Id].Assumed;
  if (!Assumed || !Chosen.checks(Id))
    return X;
  if (!checkFallsBack(Flow, Id))
    return Check.enforce(X, *Assumed);
  Guard.require(Check.isAllowed(X, keptBounds(*Assumed), Assumed->Declared));
  X.Range = usableRange(X.Range.meet(keptBounds(*Assumed)));
  return X;
}

Number Rewriter::arriveFixed(NodeId Id, unsigned Index, Interval Range) {
  Number X = Guard.take(Flow[Id].Inputs[Index].From);
  if (const std::optional<Interval> &Within =
          Chosen[Id].Guarded.at(Index).Within)
    Guard.require(Compute.isWithin(X, *Within));
  X.Range = Range;
  return X;
}

Number Rewriter::arriveAsFloat(NodeId Id, unsigned Index, Interval Range) {
  const Input &In = Flow[Id].Inputs[Index];
  Value *Float = valueOf(In);
  if (const std::optional<Interval> &Within =
          Chosen[Id].Guarded.at(Index).Within)
    Guard.require(Compute.isWithin(Float, *Within));
  if (const std::optional<Assumption> &Assumed = Flow[Id].Assumed;
      Assumed && Chosen.checks(Id)) {
    Range = rangeOf(Id);
    if (checkFallsBack(Flow, Id))
      Guard.require(Compute.isWithin(
          Float, Chosen.Proven.of(Id).meet(keptBounds(*Assumed))));
    else
      Float = Check.enforce(Float, Chosen.Proven.at(In), *Assumed);
  }
  Format Form = Chosen[Id].Operands[Index];
  return Range.isPoint()
             ? Compute.constant(
                   Chosen[Id].thresholdAt(Index).value_or(Range.lo()), Form)
             : Compute.fromFloat(Float, Range, Form);
}

/// Input \p Index of \p Id in the format that it is taken in, past its guards.
Number Rewriter::operand(NodeId Id, unsigned Index) {
  const Input &In = Flow[Id].Inputs[Index];
  const Step &Own = Chosen[Id];
  const InputGuards &Tests = Own.Guarded.at(Index);
  Guard.Current = In.InRegion;
  Interval Range =
      Chosen.Proven.at(In).meet(Tests.Within.value_or(Interval::unknown()));
  Format Form = Own.Operands[Index];
  bool IsChecked = Flow[Id].Assumed && Chosen.checks(Id);
  bool IsConstant = Range.isEmpty() || (Range.isPoint() && !IsChecked);
  if (isMove(Flow[Id].Is) && !IsChecked && !IsConstant)
    Range = Range.meet(rangeOf(Id).widenedBy(
        Form.isFixed() ? Form.step() : rangeOf(Id).magnitude() * 0x1p-20));
  Range = usableRange(Range);

  Number X, Given;
  bool IsFloat = !Chosen[In.From].isConverted();
  if (IsFloat) {
    X = arriveAsFloat(Id, Index, Range);
  } else {
    X = Given = arriveFixed(Id, Index, Range);
    X = IsConstant ? Compute.constant(
                         Own.thresholdAt(Index).value_or(Range.lo()), Form)
                   : Compute.convert(enforce(Id, X), Form,
                                     isMove(Flow[Id].Is) ? Own.Mode
                                                         : Rounding::Nearest);
  }
  Guard.remember(Id, Index, X, Given, IsFloat ? valueOf(In) : nullptr);
  if (Tests.Size)
    Guard.requireSize(*Tests.Size, X, Id, Index);
  return X;
}

/// What to give, for the real \p Operand, to the node that consumes it.
Pieces Rewriter::passed(Use &Operand) {
  if (auto Ready = State.Passed.find(&Operand);
      !Port && Ready != State.Passed.end())
    return load(Builder, Ready->second);
  auto [Id, Index] = State.Consumers.at(&Operand);
  if (Chosen[Id].isConverted())
    return State.layoutFor(Id).pack(Builder, operand(Id, Index));
  const Input &In = Flow[Id].Inputs[Index];
  if (!Chosen[In.From].isConverted())
    return {Operand.get()};
  Guard.Current = In.InRegion;
  Number X = arriveFixed(Id, Index, usableRange(Chosen.Proven.refined(In)));
  Guard.remember(Id, Index, X, X, nullptr);
  if (const std::optional<SizeGuard> &Size = Chosen[Id].Guarded.at(Index).Size)
    Guard.requireSize(*Size, X, Id, Index);
  if (X.Range.isPoint())
    return {ConstantFP::get(Operand->getType(), X.Range.lo())};
  return {Compute.toFloat(X, Operand->getType())};
}

/// For a value that is computed in a region.
void Rewriter::define(NodeId Id, Number X, Instruction &At) {
  const Guards &Tests = Chosen[Id].Guarded;
  Guard.Current = Flow[Id].InRegion;
  if (Tests.ResultWithin && Flow[Id].Is != Op::FromInteger)
    Guard.require(Compute.isWithin(X, *Tests.ResultWithin));
  if (State.Profile.VerifyRanges && !isa<PHINode>(At) && !rangeOf(Id).isPoint())
    Check.verify(Compute.isWithin(X, rangeOf(Id)), At, rangeOf(Id));
  X.Range = rangeOf(Id);
  State.Numbers[Id] = X;
  if (Tests.Leaving)
    Guard.requireSize(*Tests.Leaving, X, Id, std::nullopt);
  if (State.Copies.of(Flow[Id].InRegion) && leavesRegion(Flow, Id))
    State.store(Builder,
                BoxLayout::inRegisters(Flow, Chosen, Id).pack(Builder, X),
                State.Leaving[Id]);
}

Number Rewriter::computeMath(NodeId Id) {
  const Node &Each = Flow[Id];
  SmallVector<Number, 2> Arguments;
  for (unsigned Index = 0; Index < Each.Inputs.size(); ++Index)
    Arguments.push_back(operand(Id, Index));
  if (Chosen.checks(Id) && !checkFallsBack(Flow, Id)) {
    // Rounding may leave a little less than nothing under a root.
    double Stray = Chosen.Sizes[Each.Inputs.front().From].size() * 0x1p-14;
    Check.require(Compute.isWithin(Arguments.front(),
                                   Interval::between(-Stray, Infinity)),
                  *Each.LeadsToCheck);
  }
  double Margin = Chosen[Id].Guarded.Margin;
  bool IsRemainder = Each.Function == MathFunction::Fmod;
  if (Margin > 0 && !IsRemainder)
    Guard.requireOffStep(Arguments.front(), Each.Function, Margin);
  Arguments.front().Range =
      rangeToCover(Each, Chosen[Id], Arguments.front().Range);
  Number Result = Compute.call(Each.Function, Arguments,
                               Chosen[Id].Form.inRegister(), Chosen[Id].Wanted);
  if (Margin > 0 && IsRemainder)
    Guard.require(Compute.isWithin(
        Compute.absolute(Result),
        Interval::between(2 * Margin, Arguments.back().Range.leastMagnitude() -
                                          2 * Margin)));
  return Result;
}

/// For the test that keeps a product or a quotient in its range.
void Rewriter::requireFinite(NodeId Id, Value *Holds) {
  if (checkFallsBack(Flow, Id))
    Guard.require(Holds);
  else
    Check.require(Holds, *Flow[Id].LeadsToCheck);
}

/// Its range assumes that it is below a ceiling.
Number Rewriter::checkedProduct(NodeId Id, Number A, Number B) {
  Number Product =
      Compute.multiplyOrSaturate(A, B, Chosen[Id].Form.inRegister());
  double Most = std::min(Flow[Id].Ceiling, rangeOf(Id).magnitude());
  Interval Allowed = Interval::between(-Most, Most);
  requireFinite(Id, Compute.isWithin(Product, Allowed));
  return Check.mode() == OverflowMode::Saturate && !checkFallsBack(Flow, Id)
             ? Check.clamp(Product, Allowed)
             : Product;
}

/// Its range assumes that it is finite, or that it is below a power of two.
Number Rewriter::checkedQuotient(NodeId Id, Number A, Number B) {
  Format To = Chosen[Id].Form.inRegister();
  int Power =
      rangeOf(Id).magnitude() > 0 ? std::ilogb(rangeOf(Id).magnitude()) : 0;
  double Limit = std::ldexp(1.0, Power);
  auto Is = [&](Number X, CmpInst::Predicate Than) {
    return Compute.compare(Than, X, Compute.constant(0, X.Form));
  };
  Value *Holds = nullptr;
  if (Limit >= LargestQuotient) {
    Holds = Is(B, CmpInst::FCMP_ONE);
  } else {
    Number Most = Compute.absolute(B);
    if (Most.Form.isFixed()) {
      Most.Form.Fraction -= Power;
      Most.Range = Most.Range * Interval::point(Limit);
    } else {
      Most = Compute.multiply(Most, Compute.constant(Limit, Most.Form),
                              Most.Form, Rounding::Down, 0);
    }
    Holds = Compute.compare(CmpInst::FCMP_OLT, Compute.absolute(A), Most);
  }
  requireFinite(Id, Holds);
  Number Quotient = Compute.divide(A, B, To, Chosen[Id].Share, Chosen[Id].Mode);
  if (Check.mode() != OverflowMode::Saturate || Limit >= LargestQuotient ||
      checkFallsBack(Flow, Id))
    return Quotient;
  Value *IsNegative =
      Builder.CreateXor(Is(A, CmpInst::FCMP_OLT), Is(B, CmpInst::FCMP_OLT));
  return select(Builder, Holds, Quotient,
                select(Builder, IsNegative, Compute.constant(-Limit, To),
                       Compute.constant(Limit, To)));
}

Number Rewriter::fromInteger(NodeId Id, Instruction &I) {
  Value *Integer = I.getOperand(0);
  bool Signed = isa<SIToFPInst>(I);
  Interval Range = usableRange(Flow[Id].Given.meet(rangeOf(Id)));
  if (Chosen[Id].Guarded.ResultWithin) {
    Range = usableRange(
        Interval::between(std::ceil(Range.lo()), std::floor(Range.hi())));
    ConstantRange Allowed =
        toIntegers(Range, Integer->getType()->getIntegerBitWidth(), Signed);
    Guard.Current = Flow[Id].InRegion;
    Guard.require(Builder.CreateICmpULE(
        Builder.CreateSub(Integer, Builder.getInt(Allowed.getLower())),
        Builder.getInt(Allowed.getUpper() - Allowed.getLower() - 1)));
  }
  return Compute.fromInteger(Integer, Signed, Range,
                             Chosen[Id].Form.inRegister());
}

Number Rewriter::compute(NodeId Id, Instruction &I) {
  const Node &Each = Flow[Id];
  const Step &Own = Chosen[Id];
  Format To = Own.Form.inRegister();
  if (Each.Is == Op::FromInteger)
    return fromInteger(Id, I);
  if (Each.Is == Op::Math)
    return computeMath(Id);

  // The arm that is not taken may be anything.
  bool HasArms = Each.Is == Op::Select;
  Guard.Enabled = HasArms ? I.getOperand(0) : nullptr;
  Number A = operand(Id, 0), B = A;
  Guard.Enabled = HasArms ? Builder.CreateNot(I.getOperand(0)) : nullptr;
  if (Each.Inputs.size() > 1 &&
      (Each.Is != Op::Multiply || Each.Inputs[0].From != Each.Inputs[1].From))
    B = operand(Id, 1);
  Guard.Enabled = nullptr;
  switch (Each.Is) {
  case Op::Add:
    return Compute.add(A, B, To, Own.Mode);
  case Op::Subtract:
    return Compute.subtract(A, B, To, Own.Mode);
  case Op::Multiply:
    return Chosen.checks(Id)
               ? checkedProduct(Id, A, B)
               : Compute.multiply(A, B, To, Own.Mode, Own.Wanted.Absolute);
  case Op::Divide:
    return Chosen.checks(Id) ? checkedQuotient(Id, A, B)
                             : Compute.divide(A, B, To, Own.Share, Own.Mode);
  case Op::Negate:
    return Compute.convert(Compute.negate(A), To, Own.Mode);
  case Op::Absolute:
    return Compute.convert(Compute.absolute(A), To, Own.Mode);
  case Op::Minimum:
  case Op::Maximum: {
    Value *TakeA = Compute.compare(
        Each.Is == Op::Minimum ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, A, B);
    // The operand that is not taken may well lie outside the format.
    for (Number *X : {&A, &B}) {
      X->Range = usableRange(X->Range.meet(rangeOf(Id)));
      *X = Compute.convert(*X, To, Own.Mode);
    }
    return select(Builder, TakeA, A, B);
  }
  case Op::Select:
    return select(Builder, I.getOperand(0), A, B);
  default:
    return A;
  }
}

/// A load, a store or an atomic sum in a converted cell.
void Rewriter::access(NodeId Id, Instruction &I) {
  BoxLayout Layout = BoxLayout::inMemory(Flow, Chosen, Id);
  Instruction *New = nullptr;
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
    Value *Amount = passed(I.getOperandUse(1)).front();
    New = Builder.CreateAtomicRMW(
        Update->getOperation() == AtomicRMWInst::FAdd ? AtomicRMWInst::Add
                                                      : AtomicRMWInst::Sub,
        I.getOperand(0), Amount, Update->getAlign(), Update->getOrdering(),
        Update->getSyncScopeID());
  } else if (auto *Load = dyn_cast<LoadInst>(&I)) {
    New = Builder.Insert(new LoadInst(
        Layout.types().front(), I.getOperand(0), "", false, Load->getAlign(),
        Load->getOrdering(), Load->getSyncScopeID()));
  } else {
    Value *Word = passed(I.getOperandUse(0)).front();
    return Builder.Insert(I.clone())->setOperand(0, Word);
  }
  New->setAAMetadata(I.getAAMetadata());
  New->copyMetadata(I, {LLVMContext::MD_access_group});
  Guard.Current = Flow[Id].InRegion;
  Interval Range = usableRange(Chosen.Proven.arriving(Id));
  Value *Word = New;
  if (const Guards &Tests = Chosen[Id].Guarded;
      Tests.MayEscape && Tests.RoundsEscapes)
    Word = Guard.roundEscape(Word, Layout.isFixed(Builder, {Word}), Layout.Form,
                             Range);
  else if (Tests.MayEscape)
    Guard.require(Layout.isFixed(Builder, {Word}));
  define(Id, enforce(Id, Layout.unpack(Builder, {Word}, Range)), I);
}

/// A comparison, or a cast to an integer.
Value *Rewriter::finish(NodeId Id, Instruction &I) {
  Number A = operand(Id, 0);
  double Margin = Chosen[Id].Guarded.Margin;
  if (Flow[Id].Is == Op::Compare) {
    CmpInst::Predicate Test = cast<FCmpInst>(I).getOrderedPredicate();
    if (Test == CmpInst::FCMP_FALSE || Test == CmpInst::FCMP_ORD)
      return Builder.getInt1(Test == CmpInst::FCMP_ORD);
    Number B = operand(Id, 1);
    if (Margin > 0)
      Guard.requireApart(A, B, Margin);
    return Compute.compare(Test, A, B);
  }
  if (Margin > 0)
    Guard.requireOffStep(A, Flow[Id].Function, Margin);
  if (Flow[Id].Function != MathFunction::Trunc) {
    Format Whole = Format::fit(A.Range.widenedBy(1), 32).value_or(A.Form);
    A = Compute.call(
        Flow[Id].Function, A,
        Whole.Fraction >= 0 ? Format::fixed(32, 0) : Format::fixed(64, 0), {});
  }
  return Compute.toInteger(A, I.getType());
}

/// A node that stays float may still owe converted code a check.
void Rewriter::keepFloat(NodeId Id, Instruction &I) {
  checkFloat(State, Out, Id, I);
  Interval Range = Chosen.Proven.of(Id);
  // A float copy upstream has other roundings than those of the proof.
  if (State.Profile.VerifyRanges && Chosen[Id].IsReliedOn && Range.isFinite() &&
      !Chosen.checks(Id) && !I.getType()->isVoidTy() &&
      State.Copies.all().empty()) {
    Builder.SetInsertPoint(after(I));
    Check.verify(
        Compute.isWithin(&I, Range.widenedBy(Range.magnitude() * 0x1p-22)), I,
        Range);
  }
}

void Rewriter::rewriteCall(CallBase &Site, Function &Callee) {
  SmallVector<Value *> Arguments;
  for (Use &Argument : Site.args())
    Arguments.push_back(isReal(Argument->getType())
                            ? join(Builder, passed(Argument))
                            : Argument.get());
  CallBase *New = callAgain(Site, Callee, Arguments);
  State.Replaced.push_back(&Site);
  if (New->getType() == Site.getType())
    return Site.replaceAllUsesWith(New);
  Builder.SetInsertPoint(after(*New));
  State.Boxes[Flow.Numbers.at(&Site)] = split(Builder, New);
}

void Rewriter::startPhi(NodeId Id, PHINode &Old) {
  Pieces &New = Phis.emplace_back(&Old, Pieces()).second;
  if (!Chosen[Id].isConverted())
    return;
  // Inside a region, what has passed its guards is fixed point.
  bool IsInside = Flow[Id].InRegion != NoRegion;
  BoxLayout Layout = BoxLayout::inRegisters(Flow, Chosen, Id);
  SmallVector<Type *, 3> Types = Layout.types();
  for (Type *Ty : drop_end(Types, IsInside && Layout.mayEscape()))
    New.push_back(Builder.CreatePHI(Ty, 2));
  Builder.SetInsertPoint(after(Old));
  if (IsInside)
    define(Id, Layout.unpack(Builder, New, rangeOf(Id)), Old);
  else
    State.Boxes[Id] = New;
}

void Rewriter::completePhi(PHINode &Old, const Pieces &New) {
  // Guards split blocks, so an edge is known by the branch that takes it.
  SmallDenseMap<Instruction *, Pieces> Known;
  for (Use &Incoming : Old.incoming_values()) {
    Instruction *Branch = Old.getIncomingBlock(Incoming)->getTerminator();
    Builder.SetInsertPoint(Branch);
    Compute.IsCompact = State.Rare.contains(Branch);
    if (!Known.contains(Branch))
      Known[Branch] = passed(Incoming);
    for (auto [Phi, Piece] : zip(New, Known[Branch]))
      cast<PHINode>(Phi)->addIncoming(Piece, Branch->getParent());
    if (New.empty())
      Incoming.set(Known[Branch].front());
  }
}

void Rewriter::rewriteInstruction(Instruction &I) {
  Builder.SetInsertPoint(&I);
  if (Use *Operand = State.Copies.useBehind(I)) {
    Port = &I;
    Pieces Box = passed(*Operand);
    State.store(Builder, Box, State.Passed[Operand]);
    Port = nullptr;
    return State.Replaced.push_back(&I);
  }
  Compute.IsCompact = State.Rare.contains(&I);
  auto *Site = dyn_cast<CallBase>(&I);
  if (Function *Callee =
          Site ? State.Changed.lookup(Site->getCalledFunction()) : nullptr)
    return rewriteCall(*Site, *Callee);

  auto Found = Flow.Numbers.find(&I);
  bool HasNode = Found != Flow.Numbers.end();
  NodeId Id = HasNode ? Found->second : 0;
  bool IsConverted = HasNode && Chosen[Id].isConverted();
  if (IsConverted)
    State.Replaced.push_back(&I);
  if (auto *Phi = dyn_cast<PHINode>(&I); Phi && HasNode)
    return startPhi(Id, *Phi);
  if (IsConverted)
    return Flow[Id].Is == Op::Load || Flow[Id].Is == Op::Store
               ? access(Id, I)
               : define(Id, compute(Id, I), I);

  for (Use &Operand : I.operands()) {
    auto Consumer = State.Consumers.find(&Operand);
    if (Consumer == State.Consumers.end())
      continue;
    NodeId User = Consumer->second.Of;
    if (Chosen[User].isConverted() && !givesReal(Flow[User].Is)) {
      I.replaceAllUsesWith(finish(User, I));
      return State.Replaced.push_back(&I);
    }
    Operand.set(join(Builder, passed(Operand)));
  }
  if (auto *Comparison = dyn_cast<FCmpInst>(&I))
    if (Value *Outcome = Compute.compareBits(*Comparison)) {
      I.replaceAllUsesWith(Outcome);
      return State.Replaced.push_back(&I);
    }
  if (HasNode && Flow[Id].Is != Op::Unknown)
    keepFloat(Id, I);
}

void Rewriter::rewrite(Function &Old) {
  Function &F = State.Changed.contains(&Old) ? *State.Changed[&Old] : Old;
  // Nothing leads to the float copies yet, so this leaves them out.
  std::vector<Instruction *> Order;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    append_range(Order, make_pointer_range(*Block));

  Builder.SetInsertPoint(F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (auto [Before, After] : zip(Old.args(), F.args()))
    if (Before.getType() != After.getType())
      State.Boxes[Flow.Numbers.at(&Before)] = split(Builder, &After);
  Phis.clear();
  for (Instruction *I : Order)
    rewriteInstruction(*I);
  for (const auto &[Before, After] : Phis)
    completePhi(*Before, After);
}

void checkInteger(Emitter &Out, Value &Integer,
                  const IntegerRanges::Fact &Claim) {
  SmallVector<Use *> Uses(make_pointer_range(Integer.uses()));
  if (auto *I = dyn_cast<Instruction>(&Integer))
    Out.Builder.SetInsertPoint(after(*I));
  else
    Out.Builder.SetInsertPoint(cast<Argument>(Integer)
                                   .getParent()
                                   ->getEntryBlock()
                                   .getFirstNonPHIOrDbgOrAlloca());
  Value *Kept = Out.Check.enforce(&Integer, Claim);
  for (Use *U : Uses)
    U->set(Kept);
}

void checkIntegers(const Subject &From, const FloatCopies &Copies,
                   std::map<const Module *, Emitter> &Emitters) {
  const auto &Claims = From.Claimed.factsUsed();
  for (const auto &[Integer, Claim] : Claims) {
    auto *I = dyn_cast<Instruction>(Integer);
    Function *In = I ? I->getFunction() : cast<Argument>(Integer)->getParent();
    checkInteger(Emitters.at(In->getParent()), *Integer, Claim);
  }
  for (const FloatCopy &Each : make_second_range(Copies.all()))
    for (auto [Original, Clone] : Each.Clones)
      if (const auto *Found = Claims.find(Original); Found != Claims.end())
        checkInteger(Emitters.at(Clone->getModule()), *Clone, Found->second);
}

} // namespace

Instruction *after(Instruction &I) {
  if (auto *Invoke = dyn_cast<InvokeInst>(&I))
    return &Invoke->getNormalDest()->front();
  return isa<PHINode>(I) ? &*I.getParent()->getFirstInsertionPt()
                         : I.getNextNode();
}

Pieces load(IRBuilderBase &Builder, const Temporaries &From) {
  return Pieces(map_range(From, [&](AllocaInst *Each) -> Value * {
    return Builder.CreateLoad(Each->getAllocatedType(), Each);
  }));
}

Pieces Conversion::boxOf(IRBuilderBase &Builder, NodeId Id) const {
  if (auto Homes = Leaving.find(Id); Homes != Leaving.end())
    return load(Builder, Homes->second);
  return Boxes[Id].empty() ? BoxLayout::inRegisters(Flow, Chosen, Id)
                                 .pack(Builder, Numbers[Id])
                           : Boxes[Id];
}

void Conversion::store(IRBuilderBase &Builder, const Pieces &Box,
                       Temporaries &Into) const {
  for (auto [Index, Piece] : enumerate(Box)) {
    if (Index == Into.size())
      Into.push_back(Copies.addTemporary(*Builder.GetInsertBlock()->getParent(),
                                         Piece->getType()));
    Builder.CreateStore(Piece, Into[Index]);
  }
}

void applyPlan(const Graph &Flow, const Subject &From, const Plan &Chosen,
               const Board &Profile, MutableArrayRef<Narrowing> Narrowed) {
  if (!Chosen.changesCode())
    return;
  DenseSet<const Instruction *> Rare = findRareCode(Flow, From, Chosen);
  FloatCopies Copies(Flow, Chosen);
  Conversion State{Flow, Chosen, Profile, Copies, std::move(Rare)};
  State.Numbers.resize(Flow.size());
  State.Boxes.resize(Flow.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    for (auto [Index, In] : enumerate(Flow[Id].Inputs))
      if (In.Operand)
        State.Consumers[In.Operand] = {Id, static_cast<unsigned>(Index)};
  convertInitialisers(Flow, From, Chosen);

  std::map<const Module *, Emitter> Emitters;
  for (Module *Code : From.Whole.modules())
    Emitters.try_emplace(Code, *Code, From.Whole.coreOf(*Code), Profile);
  checkIntegers(From, Copies, Emitters);
  // What LLVM has inferred of a function's effects knows of no guard.
  if (Profile.fallsBack() || !Copies.all().empty())
    for (Function *F : From.Whole.functions())
      F->removeFnAttr(Attribute::Memory);
  State.Changed = changeSignatures(Flow, Chosen);
  for (Function *F : From.Whole.functions())
    Rewriter(State, Emitters.at(F->getParent())).rewrite(*F);
  for (const FloatCopy &Each : make_second_range(Copies.all()))
    rewriteFloatCopy(State, Emitters.at(Each.Entry->getModule()), Each);

  for (Instruction *I : State.Replaced) {
    if (!I->getType()->isVoidTy())
      I->replaceAllUsesWith(PoisonValue::get(I->getType()));
    I->eraseFromParent();
  }
  for (auto [Old, New] : State.Changed)
    Old->eraseFromParent();
  Copies.promoteTemporaries();
  applyNarrowings(Narrowed, Copies);
  Copies.outline();
  if (!State.Rare.empty())
    for_each(From.Whole.modules(), inlineUnshared);
}

} // namespace taffo
