// Attaches to each use of a real the comparisons that must have held for
// control to reach it, or for a select to choose it.

#include "graph/Graph.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace taffo {
namespace {

/// Keeps the work linear where one value is compared over and over.
constexpr unsigned MaxComparisonsOfValue = 32;
constexpr unsigned MaxLogicDepth = 4;

/// A branch or a select, and the side of it on which a comparison has an
/// outcome.
struct Choice {
  Instruction *At;
  bool Side;
  bool Outcome;
};

/// A debug build must get the formats of a release build.
bool isAssertion(const User &Branch) {
  return any_of(Branch.operands(), [](const Value *Operand) {
    const auto *Block = dyn_cast<BasicBlock>(Operand);
    const auto *Site = Block ? dyn_cast<CallBase>(&Block->front()) : nullptr;
    return Site && Site->getCalledOperand()->getName().starts_with("__assert");
  });
}

/// \p Condition being \p Side implies \p Outcome of the comparison behind it.
void findChoices(Value *Condition, bool Side, bool Outcome, unsigned Depth,
                 SmallVectorImpl<Choice> &Found) {
  for (User *U : Condition->users()) {
    if (match(U, m_Not(m_Value()))) {
      if (Depth < MaxLogicDepth)
        findChoices(U, !Side, Outcome, Depth + 1, Found);
    } else if (Side ? match(U, m_LogicalAnd()) : match(U, m_LogicalOr())) {
      if (Depth < MaxLogicDepth)
        findChoices(U, Side, Outcome, Depth + 1, Found);
    } else if (isa<BranchInst, SelectInst>(U) &&
               U->getOperand(0) == Condition && !isAssertion(*U)) {
      Found.push_back({cast<Instruction>(U), Side, Outcome});
    }
  }
}

bool covers(const Choice &Made, const Use &Operand, const DominatorTree &Tree) {
  if (auto *Branch = dyn_cast<BranchInst>(Made.At))
    return Tree.dominates(
        BasicBlockEdge(Branch->getParent(),
                       Branch->getSuccessor(Made.Side ? 0 : 1)),
        Operand);
  return &Operand == &Made.At->getOperandUse(Made.Side ? 1 : 2);
}

class ConditionPlacer {
public:
  ConditionPlacer(Graph &Flow, const Program &Whole)
      : Flow(Flow), Whole(Whole), Comparisons(Flow.size()) {}
  void place(NodeId Id);

private:
  void refineUses(NodeId Of, Condition Test, ArrayRef<Choice> Choices);

  Graph &Flow;
  const Program &Whole;
  std::vector<unsigned> Comparisons;
};

void ConditionPlacer::refineUses(NodeId Of, Condition Test,
                                 ArrayRef<Choice> Choices) {
  if (++Comparisons[Of] > MaxComparisonsOfValue)
    return;
  const DominatorTree &Tree =
      Whole.dominators(*Choices.front().At->getFunction());
  for (Graph::User Use : Flow.Users[Of]) {
    Input &In = Flow.Nodes[Use.Of].Inputs[Use.Index];
    for (const Choice &Made : Choices)
      if (In.Operand && covers(Made, *In.Operand, Tree)) {
        In.Conditions.push_back(Test);
        if (!Made.Outcome)
          In.Conditions.back().Holds = CmpInst::getInversePredicate(Test.Holds);
      }
  }
}

void ConditionPlacer::place(NodeId Id) {
  auto *Comparison = cast<FCmpInst>(Flow[Id].Origin);
  SmallVector<Choice> Choices;
  for (bool Outcome : {true, false})
    findChoices(Comparison, Outcome, Outcome, 0, Choices);
  if (Choices.empty())
    return;

  for (unsigned Side : {0U, 1U}) {
    Condition Test{Side == 0 ? Comparison->getPredicate()
                             : Comparison->getSwappedPredicate(),
                   Flow[Id].Inputs[Side].From, Flow[Id].Inputs[1 - Side].From,
                   false};
    for (NodeId Of = Test.Tested; Flow[Of].Is != Op::Constant;) {
      refineUses(Of, Test, Choices);
      const Node &Derived = Flow[Of];
      Test.OnMagnitude |= Derived.Is == Op::Absolute;
      if (Derived.Is != Op::Absolute &&
          !(Derived.Is == Op::Cast && isa<FPExtInst>(Derived.Origin)))
        break;
      Of = Derived.Inputs.front().From;
    }
  }
}

} // namespace

void addConditions(Graph &Flow, const Subject &From) {
  ConditionPlacer Placer(Flow, From.Whole);
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Flow[Id].Is == Op::Compare)
      Placer.place(Id);
}

} // namespace taffo
