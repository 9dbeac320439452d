// A web is a set of roots and constants, with the choices among them and the
// comparisons between them, as in the search for a nearest point. A root is
// monotone, so the web can hold squares instead. Any other use of one of its
// values then takes a root of its own, which pays if those are fewer.

#include "rewrite/Squares.h"

#include "estimate/Frequency.h"
#include "precision/Demand.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

constexpr size_t LargestWeb = 256;

/// None if the root of the square would be another number.
Constant *squareOf(const ConstantFP &Root) {
  double X = Root.getValueAPF().convertToDouble();
  auto *Square = cast<ConstantFP>(ConstantFP::get(Root.getType(), X * X));
  double Back = std::sqrt(Square->getValueAPF().convertToDouble());
  return ConstantFP::get(Root.getType(), Back) == &Root ? Square : nullptr;
}

bool isConvertedRoot(const Graph &Flow, const Plan &Chosen, NodeId Id) {
  const Node &Each = Flow[Id];
  return Each.Is == Op::Math && Each.Function == MathFunction::Sqrt &&
         isa<CallInst>(Each.Origin) && Chosen[Id].isConverted() &&
         !Chosen.Proven.isChecked(Id) &&
         Chosen.Proven.at(Each.Inputs.front()).lo() >= 0;
}

class Web {
public:
  Web(const Graph &Flow, const Plan &Chosen) : Flow(Flow), Chosen(Chosen) {}
  /// Gathers all that is tied to the root \p First.
  void grow(NodeId First);
  bool pays(const Frequencies &Runs) const;
  /// Adds to \p Roots the calls that are to give way to their arguments.
  void rewrite(SmallVectorImpl<Instruction *> &Roots);

  SmallSetVector<NodeId, 8> Members;

private:
  bool isRoot(NodeId Id) const { return isConvertedRoot(Flow, Chosen, Id); }
  bool holdsOnlyRoots(NodeId Id) const;

  const Graph &Flow;
  const Plan &Chosen;
  /// The uses that need the root itself.
  SmallVector<const Input *> Exits;
};

/// Whether all that reaches the choice or comparison \p Id has a square.
bool Web::holdsOnlyRoots(NodeId Id) const {
  SmallSetVector<NodeId, 8> Seen;
  Seen.insert(Id);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    const Node &Each = Flow[Seen[Next]];
    if (Members.contains(Seen[Next]) || isRoot(Seen[Next]))
      continue;
    if (const auto *Known = dyn_cast_or_null<ConstantFP>(Each.Origin);
        Known && squareOf(*Known))
      continue;
    if (!is_contained({Op::Phi, Op::Select, Op::Compare}, Each.Is) ||
        Next > LargestWeb)
      return false;
    for (const Input &In : Each.Inputs)
      Seen.insert(In.From);
  }
  return true;
}

void Web::grow(NodeId First) {
  if (isRoot(First))
    Members.insert(First);
  for (size_t Next = 0; Next < Members.size(); ++Next) {
    NodeId Id = Members[Next];
    for (const Input &In : Flow[Id].Inputs)
      if (!isRoot(Id) && Flow[In.From].Is != Op::Constant)
        Members.insert(In.From);
    for (Graph::User Use : Flow.Users[Id])
      if (Flow[Use.Of].Is != Op::Math && holdsOnlyRoots(Use.Of))
        Members.insert(Use.Of);
      else
        Exits.push_back(&Flow[Use.Of].Inputs[Use.Index]);
  }
}

bool Web::pays(const Frequencies &Runs) const {
  double Before = 0, After = 0;
  for (NodeId Id : Members)
    Before += isRoot(Id) ? Runs.of(Flow.placeOf(Id)) : 0;
  for (const Input *In : Exits) {
    // A use that a comparison guards would lose the range that this gives it.
    if (!In->Operand || isa<PHINode>(In->Operand->getUser()) ||
        Chosen.Proven.at(*In) != Chosen.Proven.of(In->From))
      return false;
    After += Runs.of(In->At);
  }
  return After * 2 < Before;
}

void Web::rewrite(SmallVectorImpl<Instruction *> &Roots) {
  Instruction *Pattern = Flow.placeOf(Members.front());
  for (const Input *In : Exits) {
    Instruction *Root = Pattern->clone();
    Root->setOperand(0, In->Operand->get());
    Root->insertBefore(In->At->getIterator());
    In->Operand->set(Root);
  }
  for (NodeId Id : Members) {
    auto *I = cast<Instruction>(Flow[Id].Origin);
    if (isRoot(Id)) {
      Roots.push_back(I);
      continue;
    }
    replaceDbgUsesWithUndef(I);
    for (Use &Operand : I->operands())
      if (auto *Known = dyn_cast<ConstantFP>(Operand.get()))
        Operand.set(squareOf(*Known));
    if (isa<FCmpInst>(I))
      I->setMetadata(SquaresKind, MDNode::get(I->getContext(), {}));
  }
}

/// Whether \p Id is a root that only divides, where no exact quotient is lost.
bool onlyDivides(const Graph &Flow, const Plan &Chosen, NodeId Id) {
  constexpr double WidestSpan = 32;
  Interval Range = Chosen.Proven.of(Id);
  return isConvertedRoot(Flow, Chosen, Id) &&
         Chosen.Proven.at(Flow[Id].Inputs.front()).lo() > 0 &&
         all_of(Flow.Users[Id], [&](Graph::User Use) {
           const Node &User = Flow[Use.Of];
           return User.Is == Op::Divide && Use.Index == 1 &&
                  Chosen[Use.Of].isConverted() &&
                  (Flow.constantOf(User.Inputs[0].From) == 1.0 ||
                   (Chosen[Use.Of].Share > 0 &&
                    Range.lo() * WidestSpan >= Range.hi()));
         });
}

} // namespace

bool invertRoots(const Graph &Flow, const Subject &, const Plan &Chosen) {
  SmallVector<Instruction *> Roots;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (onlyDivides(Flow, Chosen, Id))
      Roots.push_back(Flow.placeOf(Id));
  for (Instruction *Root : Roots) {
    IRBuilder<> Builder(Root);
    Value *Inverse =
        Builder.CreateBinaryIntrinsic(Intrinsic::pow, Root->getOperand(0),
                                      ConstantFP::get(Root->getType(), -0.5));
    for (User *Each : make_early_inc_range(Root->users())) {
      auto *Quotient = cast<Instruction>(Each);
      auto *Known = dyn_cast<ConstantFP>(Quotient->getOperand(0));
      Builder.SetInsertPoint(Quotient);
      Quotient->replaceAllUsesWith(
          Known && Known->isExactlyValue(1)
              ? Inverse
              : Builder.CreateFMul(Quotient->getOperand(0), Inverse));
      Quotient->eraseFromParent();
    }
    Root->eraseFromParent();
  }
  return !Roots.empty();
}

bool compareSquares(const Graph &Flow, const Subject &From,
                    const Plan &Chosen) {
  std::optional<Frequencies> Runs;
  DenseSet<NodeId> Seen;
  SmallVector<Instruction *> Roots;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    if (Seen.contains(Id))
      continue;
    Web Each(Flow, Chosen);
    Each.grow(Id);
    if (Each.Members.empty())
      continue;
    Seen.insert_range(Each.Members);
    if (Each.pays(Runs ? *Runs : Runs.emplace(From)))
      Each.rewrite(Roots);
  }
  for (Instruction *Root : Roots) {
    replaceDbgUsesWithUndef(Root);
    Root->replaceAllUsesWith(Root->getOperand(0));
    Root->eraseFromParent();
  }
  return !Roots.empty();
}

} // namespace taffo
