// A comparison flips only where its sides nearly tie, so the choice is
// evaluated there. If all that can be chosen is the sides themselves, as in a
// maximum or a clamp, nothing jumps. Otherwise the error is the spread of what
// can be chosen, which is small wherever the choice is continuous.

#include "estimate/Ties.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr unsigned MostVisits = 96;
constexpr size_t MostBlocks = 24;

class Tie {
public:
  Tie(const Graph &Flow, const Program &Whole, const StepErrors &Steps,
      NodeId Comparison, double Reach);
  Jump at(NodeId Choice);

private:
  NodeId withoutCopies(NodeId Id);
  bool isChoice(NodeId Id) const;
  std::optional<bool> outcomeOf(Value *Condition);
  SmallVector<unsigned> possibleInputs(NodeId Choice);
  Interval valueOf(NodeId Id);
  bool givesOnlySides(NodeId Id);

  const Graph &Flow;
  const Program &Whole;
  const StepErrors &Steps;
  double Reach;
  SmallVector<NodeId, 2> Sides;
  SmallDenseMap<NodeId, Interval> Known;
  /// Of the copies between the sides and the choice, and of the comparison.
  double Roundings = 0;
  unsigned Visits = 0;
};

Tie::Tie(const Graph &Flow, const Program &Whole, const StepErrors &Steps,
         NodeId Comparison, double Reach)
    : Flow(Flow), Whole(Whole), Steps(Steps), Reach(Reach) {
  for (auto [Index, In] : enumerate(Flow[Comparison].Inputs)) {
    Sides.push_back(withoutCopies(In.From));
    Roundings += Steps.onEntry(Comparison, Index);
  }
  for (unsigned Side : {0U, 1U})
    Known.try_emplace(
        Sides[Side],
        Steps.of(Sides[Side])
            .meet(Steps.of(Sides[1 - Side]).widenedBy(Reach + Roundings)));
}

NodeId Tie::withoutCopies(NodeId Id) {
  while (isMove(Flow[Id].Is) && Steps.isFormula(Id)) {
    Roundings += Steps.added(Id, Steps.operandsOf(Id));
    Id = Flow[Id].Inputs.front().From;
  }
  return Id;
}

bool Tie::isChoice(NodeId Id) const {
  if (Flow[Id].Is != Op::Phi)
    return Flow[Id].Is == Op::Select;
  BasicBlock *Block = Flow.placeOf(Id)->getParent();
  return !Flow[Id].IsHead &&
         !Whole.loops(*Block->getParent()).isLoopHeader(Block);
}

/// The outcome in both programs, if the tie decides it.
std::optional<bool> Tie::outcomeOf(Value *Condition) {
  auto *Test = dyn_cast<FCmpInst>(Condition);
  if (!Test || !isReal(Test->getOperand(0)->getType()))
    return std::nullopt;
  Interval A = valueOf(Flow.Numbers.at(Test->getOperand(0)));
  Interval B = valueOf(Flow.Numbers.at(Test->getOperand(1)));
  // That comparison rounds as well, though by far less than this.
  Interval Gap = (A - B).widenedBy(
      8 * Reach + std::max(A.magnitude(), B.magnitude()) * 0x1p-3);
  if (!Gap.isFinite() || !Gap.hasNumbers() || Gap.contains(0))
    return std::nullopt;
  return (Test->getPredicate() &
          (Gap.lo() > 0 ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT)) != 0;
}

SmallVector<unsigned> Tie::possibleInputs(NodeId Choice) {
  Instruction *At = Flow.placeOf(Choice);
  if (isa<SelectInst>(At)) {
    std::optional<bool> Outcome = outcomeOf(At->getOperand(0));
    return Outcome ? SmallVector<unsigned>{*Outcome ? 0U : 1U}
                   : SmallVector<unsigned>{0, 1};
  }
  SmallSetVector<BasicBlock *, 8> Reached;
  SmallPtrSet<BasicBlock *, 4> Arrivals;
  Reached.insert(Whole.dominators(*At->getFunction())
                     .getNode(At->getParent())
                     ->getIDom()
                     ->getBlock());
  for (size_t Next = 0; Next < std::min(Reached.size(), MostBlocks); ++Next) {
    Instruction *End = Reached[Next]->getTerminator();
    auto *Branch = dyn_cast<BranchInst>(End);
    // In a loop, a test could be of another iteration's values.
    LoopInfo &Loops = Whole.loops(*At->getFunction());
    std::optional<bool> Outcome;
    if (Branch && Branch->isConditional() &&
        Loops.getLoopFor(Reached[Next]) == Loops.getLoopFor(At->getParent()))
      Outcome = outcomeOf(Branch->getCondition());
    for (unsigned Way = 0; Way < End->getNumSuccessors(); ++Way) {
      if (Outcome && *Outcome != (Way == 0))
        continue;
      if (End->getSuccessor(Way) == At->getParent())
        Arrivals.insert(End->getParent());
      else
        Reached.insert(End->getSuccessor(Way));
    }
  }
  SmallVector<unsigned> Possible;
  for (auto [Index, In] : enumerate(Flow[Choice].Inputs))
    if (Reached.size() > MostBlocks || Arrivals.contains(In.At->getParent()))
      Possible.push_back(Index);
  return Possible;
}

Interval Tie::valueOf(NodeId Id) {
  if (auto Found = Known.find(Id); Found != Known.end())
    return Found->second;
  if (++Visits > MostVisits || (!Steps.isFormula(Id) && !isChoice(Id)))
    return Steps.of(Id);
  auto Operand = [&](unsigned Index) {
    return valueOf(Flow[Id].Inputs[Index].From)
        .meet(Steps.operandsOf(Id)[Index]);
  };
  Interval Result = Interval::empty();
  if (Steps.isFormula(Id)) {
    StepErrors::Operands Given;
    for (unsigned Index = 0; Index < Flow[Id].Inputs.size(); ++Index)
      Given.push_back(Operand(Index));
    Result = Steps.apply(Id, Given);
  } else {
    for (unsigned Index : possibleInputs(Id))
      Result = Result.join(Operand(Index).widenedBy(Steps.onEntry(Id, Index)));
  }
  Known.try_emplace(Id, Result);
  return Result;
}

bool Tie::givesOnlySides(NodeId Id) {
  Id = withoutCopies(Id);
  if (any_of(Sides, [&](NodeId Side) {
        return Side == Id ||
               (Flow[Id].Is == Op::Constant && Flow[Side].Is == Op::Constant &&
                Flow[Id].Given == Flow[Side].Given);
      }))
    return true;
  return isChoice(Id) && ++Visits <= MostVisits &&
         all_of(possibleInputs(Id), [&](unsigned Index) {
           Roundings += Steps.onEntry(Id, Index);
           return givesOnlySides(Flow[Id].Inputs[Index].From);
         });
}

Jump Tie::at(NodeId Choice) {
  if (givesOnlySides(Choice))
    return {0, Roundings};
  Interval Spread = valueOf(Choice);
  if (!Spread.isFinite())
    return {Infinity};
  return {Spread.isEmpty()
              ? 0
              : Spread.hi() - Spread.lo() + Spread.magnitude() * 0x1p-22};
}

} // namespace

Jump jumpAtTie(const Graph &Flow, const Program &Whole, const StepErrors &Steps,
               NodeId Choice, NodeId Comparison, double Reach) {
  return Tie(Flow, Whole, Steps, Comparison, Reach).at(Choice);
}

} // namespace taffo
