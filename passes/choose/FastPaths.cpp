// Ranges often can't show that a divisor stays away from zero, or an argument
// inside its domain, and then all that follows would stay float. So the operand
// is tested, and a harmless one stands in for it where the test fails:
//
//   ok = |d| > gap
//   y = atan(n / (ok ? d : gap))
//   if (!ok) y = atan(n / d)
//
// The formula is now finite, and needs no leading bits of a tiny d. Wherever
// one of its values is put to any other use, a rare branch first repairs it
// with a copy of the formula as it was, infinities and NaNs included.

#include "choose/FastPaths.h"

#include "estimate/Frequency.h"
#include "estimate/Steps.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace taffo {
namespace {

/// Of an operand's typical size. Below it the operand needs its leading bits.
constexpr double GapShare = 0x1p-6;
/// Of the largest value of an operand that has its leading bits anyway.
constexpr double SumGapShare = 0x1p-20;
/// A formula with less of the program's float time is not worth its copy.
constexpr double LeastShare = 1.0 / 256;
constexpr unsigned MostOperations = 256;
/// How far back a copy starts, to get the leading bits of an operand.
constexpr unsigned LongestRecomputation = 12;

/// Operand \p Index is harmless where it, or its magnitude, passes this test.
struct Test {
  unsigned Index;
  bool OnMagnitude;
  CmpInst::Predicate Holds;
  double Bound;
  double StandIn;
};

bool isSumOfInputs(const Graph &Flow, NodeId Id, unsigned Depth = 0) {
  constexpr unsigned Deepest = 6;
  const Node &Each = Flow[Id];
  bool Scales =
      Each.Is == Op::Multiply && any_of(Each.Inputs, [&](const Input &In) {
        return Flow.constantOf(In.From).has_value();
      });
  if (!Scales && !isSum(Each.Is) &&
      !is_contained({Op::Negate, Op::Absolute, Op::Cast, Op::Mark}, Each.Is))
    return Each.Is < Op::Add || isMove(Each.Is);
  return Depth < Deepest &&
         all_of(
             Each.Inputs,
             [&](const Input &In) {
               return isSumOfInputs(Flow, In.From, Depth + 1);
             });
}

std::optional<Test> testFor(const Graph &Flow, const Node &Each,
                            const Plan &Chosen) {
  if (Each.Is != Op::Divide && Each.Is != Op::Math)
    return std::nullopt;
  unsigned Index = Each.Is == Op::Divide ? 1 : 0;
  Interval Range = Chosen.Proven.at(Each.Inputs[Index]).withNaN(false);
  double Size = Chosen.Sizes[Each.Inputs[Index].From].size();
  if (!Range.hasNumbers() || Range.isPoint() || !(Size > 0x1p-100) ||
      Size > 0x1p100)
    return std::nullopt;
  double Gap = std::ldexp(GapShare, std::ilogb(Size * std::sqrt(2.0)));
  // Sizes rest on annotations, which may be generous. After sums alone, no gain
  // would make up for a rare branch that is always taken.
  if (isSumOfInputs(Flow, Each.Inputs[Index].From) && Range.isFinite())
    Gap = std::min(Gap, std::ldexp(SumGapShare, std::ilogb(Range.magnitude())));
  // A whole number has all its bits, however small it is.
  if (Flow[Each.Inputs[Index].From].Is == Op::FromInteger)
    Gap = 0.5;
  if (Each.Is == Op::Divide) {
    if (!Range.contains(0))
      return std::nullopt;
    return Range.hi() > Gap
               ? Test{1, Range.lo() < -Gap, CmpInst::FCMP_OGT, Gap, Gap}
               : Test{1, false, CmpInst::FCMP_OLT, -Gap, -Gap};
  }
  auto Unless = [](bool IsHarmless, Test Found) {
    return IsHarmless ? std::nullopt : std::optional(Found);
  };
  switch (Each.Function) {
  case MathFunction::Sqrt:
    return Unless(Range.lo() >= 0, {0, false, CmpInst::FCMP_OGT, Gap, Gap});
  // These are asked about numbers of every size.
  case MathFunction::Log:
  case MathFunction::Log2:
  case MathFunction::Log10:
    return Unless(Range.lo() > 0, {0, false, CmpInst::FCMP_OGT, 0, Size});
  case MathFunction::Pow: {
    // A whole power takes a base of either sign.
    std::optional<double> Power = Flow.constantOf(Each.Inputs[1].From);
    if (Power && *Power == std::trunc(*Power))
      return std::nullopt;
    return Unless(Range.lo() > 0, {0, false, CmpInst::FCMP_OGT, 0, Size});
  }
  case MathFunction::Asin:
  case MathFunction::Acos:
    return Unless(Range.magnitude() <= 1,
                  {0, Range.lo() < -1, CmpInst::FCMP_OLE, 1, 0});
  default:
    return std::nullopt;
  }
}

class PathMaker {
public:
  PathMaker(Function &F, const Graph &Flow, const Program &Whole,
            const Plan &Chosen)
      : F(F), Flow(Flow), Loops(Whole.loops(F)), Chosen(Chosen) {}

  void findFormulas();
  void keepWhatPays(const Frequencies &Runs, const StepPrices &Prices);
  bool rewrite();

private:
  /// One rare branch.
  struct Copies {
    const Loop *Around;
    DenseMap<Value *, Value *> Of{};
  };

  struct Member {
    NodeId Id;
    std::optional<Test> Guard;
    const Loop *Around;
    /// Whether all the tests before it have passed.
    Value *IsValid = nullptr;
    /// Its value in any case, once that is known.
    Value *Repaired = nullptr;
  };

  bool isMember(Value *V) const {
    return isa<Instruction>(V) && Members.contains(cast<Instruction>(V));
  }
  bool isRefined(NodeId Id) const;
  bool joins(NodeId Id) const;
  bool isCheck(Instruction &I) const {
    auto Found = Flow.Numbers.find(&I);
    return Found != Flow.Numbers.end() && Flow[Found->second].Is == Op::Mark &&
           Flow[Found->second].Assumed;
  }
  bool needsRepair(Instruction &I) const;
  void guard(Instruction &I);
  Value *copyOf(Value *V, IRBuilder<> &Builder, Copies &Made, unsigned Depth);
  void repair(ArrayRef<Instruction *> Values, Instruction &Before);
  void sinkOperands(Instruction &I);

  Function &F;
  const Graph &Flow;
  const LoopInfo &Loops;
  const Plan &Chosen;
  /// The operations that depend on a test, each after its operands.
  MapVector<Instruction *, Member> Members;
  /// The operand that each choice of a stand-in replaces.
  DenseMap<Value *, Value *> Replaced;
  /// The operations that may be done again, for a copy that needs their leading
  /// bits, with their loops.
  DenseMap<Value *, const Loop *> Repeatable;
  /// The users of members that are none themselves.
  DenseSet<Value *> Outsiders;
  /// The checks that were moved into a repair, and what they now give.
  SmallVector<std::pair<Instruction *, PHINode *>> Moved;
};

/// Whether the program's own comparisons give \p Id a bound at some use.
bool PathMaker::isRefined(NodeId Id) const {
  return !Chosen.Proven.of(Id).isFinite() &&
         any_of(Flow.Users[Id], [&](Graph::User Use) {
           return Chosen.Proven.at(Flow[Use.Of].Inputs[Use.Index]).isFinite();
         });
}

/// Whether \p Id is an operation without effects that only the lack of a bound
/// keeps in float.
bool PathMaker::joins(NodeId Id) const {
  const Node &Each = Flow[Id];
  // Such a comparison must go on testing the very value that is used.
  if (is_contained({Op::Compare, Op::Absolute, Op::Cast}, Each.Is) &&
      any_of(Each.Inputs, [&](const Input &In) { return isRefined(In.From); }))
    return false;
  bool IsPlainMark =
      Each.Is == Op::Mark && !Each.Assumed &&
      none_of(Each.Parts, [](const Part *Of) { return Of->Origin->Target; });
  return ((Each.Is >= Op::Add && Each.Is <= Op::Math) || Each.Is == Op::Cast ||
          Each.Is == Op::Select || Each.Is == Op::Compare || IsPlainMark) &&
         !Flow.placeOf(Id)->isTerminator() &&
         Chosen[Id].Why == Obstacle::Unbounded &&
         all_of(Each.Inputs, [&](const Input &In) {
           // No NaN passes a test.
           std::optional<Test> Guard = testFor(Flow, Each, Chosen);
           Interval Range = Chosen.Proven.at(In);
           if (Guard && &In == &Each.Inputs[Guard->Index])
             Range = Range.withNaN(false);
           return isMember(Flow[In.From].Origin) || Range.isFinite();
         });
}

void PathMaker::findFormulas() {
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block) {
      auto Found = Flow.Numbers.find(isa<FCmpInst>(I) ? I.getOperand(0) : &I);
      if (Found == Flow.Numbers.end())
        continue;
      NodeId Id = Found->second;
      if (isa<FCmpInst>(I))
        for (Graph::User Use : Flow.Users[Found->second])
          Id = Flow[Use.Of].Origin == &I ? Use.Of : Id;
      const Node &Each = Flow[Id];
      if (Each.Origin != &I)
        continue;
      if (Chosen[Id].Wanted.Relative && !I.isTerminator() &&
          ((Each.Is >= Op::Add && Each.Is <= Op::Math) || Each.Is == Op::Cast ||
           (Each.Is == Op::Mark && !Each.Assumed)))
        Repeatable[&I] = Loops.getLoopFor(Block);
      if (!joins(Id))
        continue;
      std::optional<Test> Guard = testFor(Flow, Each, Chosen);
      if (Guard || any_of(I.operands(), [&](Value *V) { return isMember(V); }))
        Members.insert({&I, {Id, Guard, Loops.getLoopFor(Block)}});
    }
}

/// Whether anything takes \p I that must not see a stand-in's result, or whose
/// own repair would have to compute it again.
bool PathMaker::needsRepair(Instruction &I) const {
  return any_of(I.users(), [&](User *U) {
    return !isMember(U) || cast<Instruction>(U)->getParent() != I.getParent();
  });
}

void PathMaker::keepWhatPays(const Frequencies &Runs,
                             const StepPrices &Prices) {
  IntEqClasses Formulas(Members.size());
  auto IndexOf = [&](Value *V) {
    return static_cast<unsigned>(Members.find(cast<Instruction>(V)) -
                                 Members.begin());
  };
  for (Instruction *I : make_first_range(Members))
    for (Value *Operand : I->operands())
      if (isMember(Operand))
        Formulas.join(IndexOf(I), IndexOf(Operand));
  std::vector<double> Gains(Members.size());
  std::vector<unsigned> Lengths(Members.size());
  for (auto &[I, Own] : Members) {
    // A repaired value goes on as a float, and getting one is about a sum.
    double Leaving = needsRepair(*I) && isReal(I->getType())
                         ? Prices.coreOf(Own.Id).Cycles.Float.Add
                         : 0;
    unsigned Formula = Formulas.findLeader(IndexOf(I));
    Gains[Formula] += Runs.of(I) * (Prices.floatCycles(Own.Id) - Leaving);
    Lengths[Formula] +=
        isSlow(Prices.coreOf(Own.Id), Flow[Own.Id].Ty) ? 1 : MostOperations + 1;
  }
  DenseSet<Instruction *> Dropped;
  for (Instruction *I : make_first_range(Members))
    if (unsigned Formula = Formulas.findLeader(IndexOf(I));
        Gains[Formula] <= LeastShare * Chosen.FloatCycles ||
        Lengths[Formula] > MostOperations)
      Dropped.insert(I);
  Members.remove_if([&](auto &Each) { return Dropped.contains(Each.first); });
}

Value *both(IRBuilder<> &Builder, Value *A, Value *B) {
  return !A || A == B ? B : Builder.CreateAnd(A, B);
}

void PathMaker::guard(Instruction &I) {
  Member &Own = Members[&I];
  IRBuilder<> Builder(&I);
  for (Value *Operand : I.operands())
    if (isMember(Operand))
      Own.IsValid = both(Builder, Own.IsValid,
                         Members[cast<Instruction>(Operand)].IsValid);
  if (!Own.Guard)
    return;
  Value *X = I.getOperand(Own.Guard->Index);
  Value *Passes = Builder.CreateFCmp(
      Own.Guard->Holds,
      Own.Guard->OnMagnitude ? Builder.CreateUnaryIntrinsic(Intrinsic::fabs, X)
                             : X,
      ConstantFP::get(X->getType(), Own.Guard->Bound));
  Value *Harmless = Builder.CreateSelect(
      Passes, X, ConstantFP::get(X->getType(), Own.Guard->StandIn));
  cast<Instruction>(Harmless)->setMetadata(
      LLVMContext::MD_prof,
      MDBuilder(I.getContext()).createLikelyBranchWeights());
  Replaced[Harmless] = X;
  I.setOperand(Own.Guard->Index, Harmless);
  // An undefined operand must not decide the branch.
  Own.IsValid = both(Builder, Own.IsValid, Builder.CreateFreeze(Passes));
}

/// \p V as the source computes it.
Value *PathMaker::copyOf(Value *V, IRBuilder<> &Builder, Copies &Made,
                         unsigned Depth) {
  V = Replaced.lookup_or(V, V);
  if (!isMember(V) &&
      (!Repeatable.contains(V) || Repeatable[V] != Made.Around ||
       Depth > LongestRecomputation))
    return V;
  auto *I = cast<Instruction>(V);
  if (isMember(I) && Members[I].Repaired)
    return Members[I].Repaired;
  if (Value *Known = Made.Of.lookup(I))
    return Known;
  Depth += isMember(I) ? 0 : 1;
  if (isReal(I->getType()) && Flow[Flow.Numbers.at(I)].Is == Op::Mark)
    return copyOf(I->getOperand(0), Builder, Made, Depth);
  Instruction *Copy = I->clone();
  for (Use &Operand : Copy->operands())
    Operand.set(copyOf(Operand, Builder, Made, Depth));
  Copy->insertBefore(Builder.GetInsertPoint());
  return Made.Of[I] = Copy;
}

void PathMaker::repair(ArrayRef<Instruction *> Values, Instruction &Before) {
  IRBuilder<> Builder(&Before);
  Value *IsValid = nullptr;
  SmallVector<SmallVector<Use *>> Uses;
  for (Instruction *I : Values) {
    IsValid = both(Builder, IsValid, Members[I].IsValid);
    Uses.emplace_back(make_pointer_range(I->uses()));
  }
  Instruction *Fast = nullptr;
  Instruction *Slow = nullptr;
  SplitBlockAndInsertIfThenElse(
      IsValid, Before.getIterator(), &Fast, &Slow,
      MDBuilder(F.getContext()).createLikelyBranchWeights());
  Builder.SetInsertPoint(Slow);
  Copies Made{Members[Values.front()].Around};
  SmallVector<Value *> Copied;
  for (Instruction *I : Values)
    Copied.push_back(copyOf(I, Builder, Made, 0));
  Builder.SetInsertPoint(&Before);
  for (auto [I, Copy, Own] : zip(Values, Copied, Uses)) {
    PHINode *Phi = Builder.CreatePHI(I->getType(), 2);
    Phi->setDebugLoc(I->getDebugLoc());
    // Checked on each way, the two meet in the narrow format of the check.
    if (Own.size() == 1 && Own.front()->getUser() == &Before &&
        isCheck(Before)) {
      for (auto [Way, X] :
           {std::pair<Instruction *, Value *>(Fast, I), {Slow, Copy}}) {
        Instruction *Check = Before.clone();
        Check->insertBefore(Way->getIterator());
        Check->setOperand(0, X);
        Phi->addIncoming(Check, Way->getParent());
      }
      Moved.emplace_back(&Before, Phi);
      continue;
    }
    Phi->addIncoming(I, Fast->getParent());
    Phi->addIncoming(Copy, Slow->getParent());
    Members[I].Repaired = Phi;
    for (Use *U : Own)
      if (Outsiders.contains(U->getUser()))
        U->set(Phi);
  }
}

/// Moves to the fast side of a repair what is computed for \p I alone. It is
/// then sure to meet the check there, and never sees a stand-in.
void PathMaker::sinkOperands(Instruction &I) {
  for (Value *Operand : I.operands())
    if (auto *Source = dyn_cast<Instruction>(Operand);
        isMember(Operand) && Source->hasOneUse() &&
        Source->getParent() == I.getParent()->getSinglePredecessor()) {
      Source->moveBefore(I.getParent()->begin());
      sinkOperands(*Source);
    }
}

bool PathMaker::rewrite() {
  // The values of a block share a branch, as late as their uses allow.
  SmallVector<std::pair<SmallVector<Instruction *>, Instruction *>> Repairs;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    SmallVector<Instruction *> Pending;
    for (Instruction &I : *Block) {
      if (isMember(&I)) {
        Pending.push_back(&I);
        continue;
      }
      if (any_of(I.operands(), [&](Value *V) { return isMember(V); }))
        Outsiders.insert(&I);
      if (!I.isTerminator() && none_of(I.operands(), [&](Value *Operand) {
            return is_contained(Pending, Operand);
          }))
        continue;
      erase_if(Pending, [&](Instruction *Each) {
        return !needsRepair(*Each) && none_of(Each->users(), [&](User *U) {
          return I.comesBefore(cast<Instruction>(U));
        });
      });
      if (!Pending.empty())
        Repairs.emplace_back(std::exchange(Pending, {}), &I);
    }
  }
  for (Instruction *I : make_first_range(Members))
    guard(*I);
  for (auto &[Values, Before] : Repairs)
    repair(Values, *Before);
  for (auto [Check, Phi] : Moved) {
    Check->replaceAllUsesWith(Phi);
    Check->eraseFromParent();
    sinkOperands(*cast<Instruction>(Phi->getIncomingValue(0)));
  }
  return !Members.empty();
}

} // namespace

bool addFastPaths(const Graph &Flow, const Subject &From, const Plan &Chosen,
                  const Board &Profile) {
  if (none_of(Chosen.Steps,
              [](const Step &Each) { return Each.Why == Obstacle::Unbounded; }))
    return false;
  Frequencies Runs(From);
  StepPrices Prices(Flow, From.Whole, Profile);
  bool Changed = false;
  for (Function *F : From.Whole.functions()) {
    if (F->hasOptSize())
      continue;
    PathMaker Maker(*F, Flow, From.Whole, Chosen);
    Maker.findFormulas();
    Maker.keepWhatPays(Runs, Prices);
    Changed |= Maker.rewrite();
  }
  return Changed;
}

} // namespace taffo
