// Visits each instruction after its operands, and puts the integer code for it
// just before it. A value that crosses between float and integers is converted
// at each use, where the guards tell most about it; LLVM hoists and shares
// those conversions afterwards. The replaced instructions are deleted at the
// end.

#include "convert/Convert.h"

#include "convert/Checks.h"
#include "convert/Interfaces.h"
#include "convert/Rare.h"
#include "convert/Shortcuts.h"
#include "estimate/Steps.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"

using namespace llvm;

namespace taffo {
namespace {

/// What the rewriters of all modules share.
struct Progress {
  const Graph &Flow;
  const Plan &Chosen;
  const Board &Profile;
  DenseSet<const Instruction *> Rare;
  MapVector<Function *, Function *> Changed{};
  DenseMap<const Use *, Graph::User> Consumers{};
  std::vector<Number> Numbers{};
  std::vector<Instruction *> Replaced{};
};

/// Gives each invoke a block of its own to continue in, where code that uses
/// its result can go.
void separateInvokes(Function &F) {
  for (BasicBlock &Block : F)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator());
        Invoke && isReal(Invoke->getType())) {
      BasicBlock *Next = Invoke->getNormalDest();
      BasicBlock *Own = BasicBlock::Create(F.getContext(), "", &F, Next);
      BranchInst::Create(Next, Own);
      Next->replacePhiUsesWith(&Block, Own);
      Invoke->setNormalDest(Own);
    }
}

Instruction *after(Instruction &I) {
  if (auto *Invoke = dyn_cast<InvokeInst>(&I))
    return &Invoke->getNormalDest()->front();
  return isa<PHINode>(I) ? &*I.getParent()->getFirstInsertionPt()
                         : I.getNextNode();
}

class Rewriter {
public:
  Rewriter(Progress &State, Module &Code, const Core &Processor)
      : State(State), Flow(State.Flow), Chosen(State.Chosen),
        Builder(Code.getContext()), Compute(Builder, Processor, State.Profile),
        Check(Code, Builder, Compute, State.Profile.Overflow) {}

  void checkInteger(Value &Integer, const IntegerRanges::Fact &Claim);
  void rewrite(Function &Old);

private:
  Interval rangeOf(NodeId Id) const {
    return usableRange(Chosen.Proven.of(Id));
  }
  Number arrive(NodeId Id, unsigned Index);
  Number operand(NodeId Id, unsigned Index);
  Value *passed(Use &Operand);
  void define(NodeId Id, Number X, Instruction &At);

  Number computeMath(NodeId Id);
  Number checkedProduct(NodeId Id, Number A, Number B);
  Number checkedQuotient(NodeId Id, Number A, Number B);
  Number compute(NodeId Id, Instruction &I);
  Number access(NodeId Id, Instruction &I);
  Value *finish(NodeId Id, Instruction &I);
  void keepFloat(NodeId Id, Instruction &I);
  void rewriteCall(CallBase &Site, Function &Callee);
  void rewriteInstruction(Instruction &I);
  void completePhi(PHINode &Old, PHINode *New);

  Progress &State;
  const Graph &Flow;
  const Plan &Chosen;
  IRBuilder<> Builder;
  Arithmetic Compute;
  Checks Check;
  /// Each phi of reals, and its replacement if it has one.
  SmallVector<std::pair<PHINode *, PHINode *>> Phis;
};

/// Input \p Index of \p Id, in the format that it has or is cheapest to get in.
Number Rewriter::arrive(NodeId Id, unsigned Index) {
  const Input &In = Flow[Id].Inputs[Index];
  const Step &Own = Chosen[Id];
  Interval Range = usableRange(Chosen.Proven.at(In));
  Format Form = Own.Operands[Index];
  const std::optional<Assumption> &Assumed = Flow[Id].Assumed;
  bool IsChecked = Assumed && Chosen.checks(Id);
  if (Chosen.Proven.at(In).isEmpty() ||
      (Chosen.Proven.at(In).isPoint() && !IsChecked))
    return Compute.constant(Own.thresholdAt(Index).value_or(Range.lo()), Form);
  if (isMove(Flow[Id].Is) && !IsChecked)
    Range = usableRange(Range.meet(rangeOf(Id).widenedBy(
        Form.isFixed() ? Form.step() : rangeOf(Id).magnitude() * 0x1p-20)));
  if (Chosen[In.From].isConverted()) {
    Number X = State.Numbers[In.From];
    X.Range = Range;
    return IsChecked ? Check.enforce(X, *Assumed) : X;
  }
  Value *Float = In.Operand->get();
  if (IsChecked) {
    Float = Check.enforce(Float, Chosen.Proven.at(In), *Assumed);
    Range = rangeOf(Id);
  }
  return Compute.fromFloat(Float, Range, Form);
}

Number Rewriter::operand(NodeId Id, unsigned Index) {
  Number X = arrive(Id, Index);
  Format Form = Chosen[Id].Operands[Index];
  if (X.Form == Form)
    return X;
  return Compute.convert(
      X, Form, isMove(Flow[Id].Is) ? Chosen[Id].Mode : Rounding::Nearest);
}

/// What to give, for the real \p Operand, to the node that consumes it.
Value *Rewriter::passed(Use &Operand) {
  auto [Id, Index] = State.Consumers.at(&Operand);
  if (Chosen[Id].isConverted())
    return pack(Builder, operand(Id, Index));
  const Input &In = Flow[Id].Inputs[Index];
  if (!Chosen[In.From].isConverted())
    return Operand.get();
  Number X = State.Numbers[In.From];
  X.Range = usableRange(Chosen.Proven.at(In));
  if (X.Range.isPoint())
    return ConstantFP::get(Operand->getType(), X.Range.lo());
  return Compute.toFloat(X, Operand->getType());
}

void Rewriter::define(NodeId Id, Number X, Instruction &At) {
  if (State.Profile.VerifyRanges && !isa<PHINode>(At) &&
      !rangeOf(Id).isPoint()) {
    X.Range = X.Form.isFixed()
                  ? X.Form.span()
                  : rangeOf(Id).widenedBy(4 * rangeOf(Id).magnitude());
    Check.verify(Compute.isWithin(X, rangeOf(Id)), At, rangeOf(Id));
  }
  X.Range = rangeOf(Id);
  State.Numbers[Id] = X;
}

Number Rewriter::computeMath(NodeId Id) {
  const Node &Each = Flow[Id];
  SmallVector<Number, 2> Arguments;
  for (unsigned Index = 0; Index < Each.Inputs.size(); ++Index)
    Arguments.push_back(operand(Id, Index));
  if (Chosen.checks(Id)) {
    // Rounding may leave a little less than nothing under a root.
    double Stray = Chosen.Sizes[Each.Inputs.front().From].size() * 0x1p-14;
    Check.require(
        Compute.isWithin(Arguments.front(),
                         Interval::between(-Stray, Infinity)),
        *Each.LeadsToCheck,
        Each.LeadsToCheck->Says.Range.value_or(Interval::unbounded()));
  }
  Arguments.front().Range =
      rangeToCover(Each, Chosen[Id], Arguments.front().Range);
  return Compute.call(Each.Function, Arguments, Chosen[Id].Form.inRegister(),
                      Chosen[Id].Wanted);
}

/// Its range assumes that it is below its ceiling.
Number Rewriter::checkedProduct(NodeId Id, Number A, Number B) {
  const Node &Each = Flow[Id];
  Number Product =
      Compute.multiplyOrSaturate(A, B, Chosen[Id].Form.inRegister());
  Interval Allowed = Interval::between(-Each.Ceiling, Each.Ceiling);
  const Part &Of = *Each.LeadsToCheck;
  Check.require(Compute.isWithin(Product, Allowed), Of,
                Of.Says.Range.value_or(Interval::unbounded()));
  return Check.mode() == OverflowMode::Saturate ? Check.clamp(Product, Allowed)
                                                : Product;
}

/// Its range assumes that it is finite, or that it is below a power of two.
Number Rewriter::checkedQuotient(NodeId Id, Number A, Number B) {
  Format To = Chosen[Id].Form.inRegister();
  int Power = std::ilogb(rangeOf(Id).magnitude());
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
  const Part &Of = *Flow[Id].LeadsToCheck;
  Check.require(Holds, Of, Of.Says.Range.value_or(Interval::unbounded()));
  Number Quotient = Compute.divide(A, B, To, Chosen[Id].Share, Chosen[Id].Mode);
  if (Check.mode() != OverflowMode::Saturate || Limit >= LargestQuotient)
    return Quotient;
  Value *IsNegative =
      Builder.CreateXor(Is(A, CmpInst::FCMP_OLT), Is(B, CmpInst::FCMP_OLT));
  return select(Builder, Holds, Quotient,
                select(Builder, IsNegative, Compute.constant(-Limit, To),
                       Compute.constant(Limit, To)));
}

Number Rewriter::compute(NodeId Id, Instruction &I) {
  const Node &Each = Flow[Id];
  const Step &Own = Chosen[Id];
  Format To = Own.Form.inRegister();
  if (Each.Is == Op::FromInteger)
    return Compute.fromInteger(I.getOperand(0), isa<SIToFPInst>(I),
                               usableRange(Each.Given.meet(rangeOf(Id))), To);
  if (Each.Is == Op::Math)
    return computeMath(Id);

  Number A = operand(Id, 0), B;
  if (Each.Inputs.size() > 1)
    B = Each.Is == Op::Multiply && Each.Inputs[0].From == Each.Inputs[1].From
            ? A
            : operand(Id, 1);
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
Number Rewriter::access(NodeId Id, Instruction &I) {
  Format Form = Chosen[Id].Form;
  IntegerType *Stored = storedType(Form, I.getContext());
  Instruction *New = nullptr;
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
    Value *Amount = passed(I.getOperandUse(1));
    New = Builder.CreateAtomicRMW(
        Update->getOperation() == AtomicRMWInst::FAdd ? AtomicRMWInst::Add
                                                      : AtomicRMWInst::Sub,
        I.getOperand(0), Amount, Update->getAlign(), Update->getOrdering(),
        Update->getSyncScopeID());
  } else if (auto *Load = dyn_cast<LoadInst>(&I)) {
    New = Builder.Insert(new LoadInst(Stored, I.getOperand(0), "", false,
                                      Load->getAlign(), Load->getOrdering(),
                                      Load->getSyncScopeID()));
  } else {
    Value *Bits = Builder.CreateTrunc(passed(I.getOperandUse(0)), Stored);
    New = Builder.Insert(I.clone());
    New->setOperand(0, Bits);
    return {};
  }
  New->setAAMetadata(I.getAAMetadata());
  New->copyMetadata(I, {LLVMContext::MD_access_group});
  Number X{
      Form.inRegister(),
      Builder.CreateIntCast(New, packedType(Form, I.getContext()), Form.Signed),
      nullptr, usableRange(Chosen.Proven.arriving(Id))};
  const std::optional<Assumption> &Assumed = Flow[Id].Assumed;
  return Assumed && Chosen.checks(Id) ? Check.enforce(X, *Assumed) : X;
}

/// A comparison, or a cast to an integer.
Value *Rewriter::finish(NodeId Id, Instruction &I) {
  Number A = operand(Id, 0);
  if (Flow[Id].Is == Op::Compare) {
    CmpInst::Predicate Test = cast<FCmpInst>(I).getOrderedPredicate();
    if (Test == CmpInst::FCMP_FALSE || Test == CmpInst::FCMP_ORD)
      return Builder.getInt1(Test == CmpInst::FCMP_ORD);
    return Compute.compare(Test, A, operand(Id, 1));
  }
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
  const Node &Each = Flow[Id];
  if (Chosen.Proven.isClamped(Id) &&
      (Chosen[Id].IsReliedOn || Chosen[Each.Inputs.front().From].isConverted()))
    I.setOperand(0, Check.clamp(I.getOperand(0), domainOf(Each.Function)));
  Interval Range = Chosen.Proven.of(Id);
  bool Verifies = State.Profile.VerifyRanges && Chosen[Id].IsReliedOn &&
                  Range.isFinite() && !I.getType()->isVoidTy();
  if (!Chosen.checks(Id) && !Verifies)
    return;
  if (Chosen.checks(Id) && Each.Assumed && Each.Is != Op::Load) {
    I.setOperand(0, Check.enforce(I.getOperand(0), Chosen.Proven.arriving(Id),
                                  *Each.Assumed));
    return;
  }

  SmallVector<Use *> Uses(make_pointer_range(I.uses()));
  Builder.SetInsertPoint(after(I));
  Value *Kept = &I;
  if (!Chosen.checks(Id)) {
    Check.verify(
        Compute.isWithin(Kept, Range.widenedBy(Range.magnitude() * 0x1p-22)), I,
        Range);
  } else if (Each.Assumed) {
    Kept = Check.enforce(Kept, Chosen.Proven.arriving(Id), *Each.Assumed);
  } else if (Check.mode() == OverflowMode::Saturate) {
    Kept = Check.clamp(Kept, Range);
  } else {
    Check.require(
        Compute.isWithin(Kept, Range), *Each.LeadsToCheck,
        Each.LeadsToCheck->Says.Range.value_or(Interval::unbounded()));
  }
  for (Use *U : Uses)
    U->set(Kept);
}

void Rewriter::rewriteCall(CallBase &Site, Function &Callee) {
  SmallVector<Value *> Arguments;
  for (Use &Argument : Site.args())
    Arguments.push_back(isReal(Argument->getType()) ? passed(Argument)
                                                    : Argument.get());
  CallBase *New = callAgain(Site, Callee, Arguments);
  State.Replaced.push_back(&Site);
  if (New->getType() == Site.getType())
    return Site.replaceAllUsesWith(New);
  NodeId Id = Flow.Numbers.at(&Site);
  Builder.SetInsertPoint(after(*New));
  State.Numbers[Id] = unpack(Builder, New, Chosen[Id].Form, rangeOf(Id));
}

void Rewriter::rewriteInstruction(Instruction &I) {
  Builder.SetInsertPoint(&I);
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
  if (auto *Phi = dyn_cast<PHINode>(&I); Phi && HasNode) {
    PHINode *New =
        IsConverted
            ? Builder.CreatePHI(packedType(Chosen[Id].Form, I.getContext()), 2)
            : nullptr;
    Builder.SetInsertPoint(after(I));
    if (New)
      define(Id, unpack(Builder, New, Chosen[Id].Form, rangeOf(Id)), I);
    return Phis.push_back({Phi, New});
  }
  if (IsConverted) {
    if (isa<StoreInst>(I))
      access(Id, I);
    else
      define(Id, Flow[Id].Is == Op::Load ? access(Id, I) : compute(Id, I), I);
    return;
  }

  for (Use &Operand : I.operands()) {
    auto Consumer = State.Consumers.find(&Operand);
    if (Consumer == State.Consumers.end())
      continue;
    NodeId User = Consumer->second.Of;
    if (Chosen[User].isConverted() && !givesReal(Flow[User].Is)) {
      I.replaceAllUsesWith(finish(User, I));
      return State.Replaced.push_back(&I);
    }
    Operand.set(passed(Operand));
  }
  if (auto *Comparison = dyn_cast<FCmpInst>(&I))
    if (Value *Outcome = Compute.compareBits(*Comparison)) {
      I.replaceAllUsesWith(Outcome);
      return State.Replaced.push_back(&I);
    }
  if (HasNode && Flow[Id].Is != Op::Unknown)
    keepFloat(Id, I);
}

void Rewriter::completePhi(PHINode &Old, PHINode *New) {
  SmallDenseMap<BasicBlock *, Value *> Known;
  for (Use &Incoming : Old.incoming_values()) {
    BasicBlock *Block = Old.getIncomingBlock(Incoming);
    Builder.SetInsertPoint(Block->getTerminator());
    Compute.IsCompact = State.Rare.contains(Block->getTerminator());
    Value *&Passed = Known[Block];
    Passed = Passed ? Passed : passed(Incoming);
    if (New)
      New->addIncoming(Passed, Block);
    else
      Incoming.set(Passed);
  }
}

void Rewriter::rewrite(Function &Old) {
  Function &F = State.Changed.contains(&Old) ? *State.Changed[&Old] : Old;
  separateInvokes(F);
  std::vector<Instruction *> Order;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    append_range(Order, make_pointer_range(*Block));

  Builder.SetInsertPoint(F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (auto [Before, After] : zip(Old.args(), F.args()))
    if (Before.getType() != After.getType()) {
      NodeId Id = Flow.Numbers.at(&Before);
      State.Numbers[Id] = unpack(Builder, &After, Chosen[Id].Form, rangeOf(Id));
    }
  Phis.clear();
  for (Instruction *I : Order)
    rewriteInstruction(*I);
  for (auto [Before, After] : Phis)
    completePhi(*Before, After);
}

void Rewriter::checkInteger(Value &Integer, const IntegerRanges::Fact &Claim) {
  SmallVector<Use *> Uses(make_pointer_range(Integer.uses()));
  if (auto *I = dyn_cast<Instruction>(&Integer))
    Builder.SetInsertPoint(after(*I));
  else
    Builder.SetInsertPoint(cast<Argument>(Integer)
                               .getParent()
                               ->getEntryBlock()
                               .getFirstNonPHIOrDbgOrAlloca());
  Value *Kept = Check.enforce(&Integer, Claim);
  for (Use *U : Uses)
    U->set(Kept);
}

/// A check splits its block, and locals must stay in the first one.
void gatherLocals(Function &F) {
  BasicBlock &Entry = F.getEntryBlock();
  for (Instruction &I : make_early_inc_range(Entry))
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && Local->isStaticAlloca() && Local != &Entry.front())
      Local->moveBefore(Entry.begin());
}

} // namespace

void applyPlan(const Graph &Flow, const Subject &From, const Plan &Chosen,
               const Board &Profile) {
  if (!Chosen.changesCode())
    return;
  Progress State{Flow, Chosen, Profile, findRareCode(Flow, From, Chosen)};
  State.Numbers.resize(Flow.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    for (auto [Index, In] : enumerate(Flow[Id].Inputs))
      if (In.Operand)
        State.Consumers[In.Operand] = {Id, static_cast<unsigned>(Index)};
  convertInitialisers(Flow, From, Chosen);

  std::map<const Module *, Rewriter> Rewriters;
  for (Module *Code : From.Whole.modules())
    Rewriters.try_emplace(Code, State, *Code, From.Whole.coreOf(*Code));
  for (Function *F : From.Whole.functions())
    gatherLocals(*F);
  for (const auto &[Integer, Claim] : From.Integers.factsUsed()) {
    auto *I = dyn_cast<Instruction>(Integer);
    Function *In = I ? I->getFunction() : cast<Argument>(Integer)->getParent();
    Rewriters.at(In->getParent()).checkInteger(*Integer, Claim);
  }
  State.Changed = changeSignatures(Flow, Chosen);
  for (Function *F : From.Whole.functions())
    Rewriters.at(F->getParent()).rewrite(*F);

  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (const std::optional<Shortcut> &Way = Chosen[Id].Quicker) {
      auto &Site = *cast<CallInst>(Flow[Id].Origin);
      takeShortcut(Site, Flow[Id].Function, *Way,
                   From.Whole.coreOf(*Site.getModule()), Profile);
    }

  for (Instruction *I : State.Replaced) {
    if (!I->getType()->isVoidTy())
      I->replaceAllUsesWith(PoisonValue::get(I->getType()));
    I->eraseFromParent();
  }
  for (auto [Old, New] : State.Changed)
    Old->eraseFromParent();
  if (!State.Rare.empty())
    for_each(From.Whole.modules(), inlineUnshared);
}

} // namespace taffo
