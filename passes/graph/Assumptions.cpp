// Decides which marks, loads and stores may assume an annotated range.
//
// A range covers the stores that don't depend on the variable's own earlier
// contents, or all of them if it is final. It covers a load where it covers
// every store, which is how data from unseen code gets a range. A constant that
// is assigned widens it, and a program that tests for NaN is left its NaNs.

#include "graph/Scopes.h"
#include "numeric/Components.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/IntrinsicInst.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

/// What the annotations of a mark or a slot say together.
struct Declaration {
  const Part *Of = nullptr;
  Interval Range = Interval::empty();
  Interval Limit = Interval::unbounded();
  bool Final = false;
};

bool testsForNonFinite(const Graph &Flow, const Node &Use) {
  if (Use.Is == Op::Compare) {
    CmpInst::Predicate Test = cast<FCmpInst>(Use.Origin)->getPredicate();
    return Test == CmpInst::FCMP_ORD || Test == CmpInst::FCMP_UNO ||
           Use.Inputs[0].From == Use.Inputs[1].From ||
           any_of(Use.Inputs, [&](const Input &In) {
             return std::isinf(Flow[In.From].Given.magnitude());
           });
  }
  auto *Site = Use.Is == Op::Sink ? dyn_cast<CallBase>(Use.Origin) : nullptr;
  StringRef Name = Site && Site->getCalledFunction()
                       ? Site->getCalledFunction()->getName()
                       : "";
  return Name.contains("fpclass") || Name.contains("isnan") ||
         Name.contains("isinf") || Name.contains("finite");
}

std::vector<unsigned> numberComponents(const Adjacency &Edges) {
  std::vector<unsigned> Numbers(Edges.size());
  std::vector<std::vector<unsigned>> Components = findComponents(Edges);
  for (auto [Index, Members] : enumerate(Components))
    for (NodeId Id : Members)
      Numbers[Id] = Index;
  return Numbers;
}

class Assumer {
public:
  Assumer(Graph &Flow, const Subject &From)
      : Flow(Flow), From(From), Declarations(Flow.size()) {}
  void run();

private:
  void declare();
  std::optional<Mark> markAt(NodeId Id) const;
  void findCycles();
  bool onlyAccumulates(NodeId Id) const;
  void assumeAtStoredValues();
  void spreadConstants();
  void findNonFiniteTests();
  bool failsAtZero(NodeId Id, unsigned Depth = 0) const;
  void declareCopies();
  void assumeAtMark(NodeId Id);
  void assumeAtAccess(NodeId Id, ArrayRef<NodeId> Slots);
  void findLeadsToChecks();

  Graph &Flow;
  const Subject &From;
  std::vector<Declaration> Declarations;
  /// Components, with a variable's assignments all depending on each other.
  std::vector<unsigned> Cycle;
  Adjacency Edges;
  std::vector<bool> FeedsItself;
  /// The constants that may be moved into each node.
  std::vector<Interval> Constants;
  std::vector<bool> IsTested;
};

void Assumer::declare() {
  StringMap<Declaration> Buffers;
  auto Include = [](Declaration &Into, const Part &Of) {
    const Facts &Says = Of.Says;
    if (Says.Type)
      Into.Limit = Into.Limit.meet(Says.Type->span());
    if (!Says.Range && !Says.Type)
      return;
    Into.Of = Into.Of ? Into.Of : &Of;
    Into.Range = Into.Range.join(Says.Range.value_or(Interval::empty()));
    Into.Final |= Says.Final && Says.Range;
  };
  for (const Part &Each : From.Annotations.parts())
    if (Each.Says.Buffer && Each.Says.Range)
      Include(Buffers[*Each.Says.Buffer], Each);
  for (auto [Each, Declared] : zip(Flow.Nodes, Declarations))
    for (const Part *Of : Each.Parts) {
      Include(Declared, *Of);
      Declared.Final |= Each.IsWrittenFirst && Of->Says.Range;
      if (auto Shared = Buffers.find(Of->Says.Buffer.value_or(""));
          Of->Says.Buffer && Shared != Buffers.end()) {
        Declared.Of = Declared.Of ? Declared.Of : Of;
        Declared.Range = Declared.Range.join(Shared->second.Range);
      }
    }
}

std::optional<Mark> Assumer::markAt(NodeId Id) const {
  return Flow[Id].Is == Op::Mark ? From.Annotations.markOf(*Flow[Id].Origin)
                                 : std::nullopt;
}

void Assumer::findCycles() {
  Edges.resize(Flow.size());
  DenseMap<std::pair<const Function *, unsigned>, NodeId> Lives;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    for (const Input &In : Flow[Id].Inputs)
      Edges[Id].push_back(In.From);
    if (std::optional<Mark> Found = markAt(Id); Found && Found->Life != 0) {
      NodeId First =
          Lives.try_emplace({Flow.placeOf(Id)->getFunction(), Found->Life}, Id)
              .first->second;
      Edges[First].push_back(Id);
      Edges[Id].push_back(First);
    }
  }
  Cycle = numberComponents(Edges);
  FeedsItself.resize(Flow.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    FeedsItself[Id] = any_of(Flow[Id].Inputs, [&](const Input &In) {
      return Cycle[In.From] == Cycle[Id];
    });
}

void Assumer::spreadConstants() {
  std::vector<NodeId> Pending;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    bool IsLiteral = Flow[Id].Is == Op::Constant || Flow[Id].Is == Op::Slot;
    Constants.push_back(IsLiteral ? Flow[Id].Given : Interval::empty());
    if (!Constants.back().isEmpty())
      Pending.push_back(Id);
  }
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    // What is read from there is an input, whoever wrote it.
    if (Flow[Id].Is == Op::Slot &&
        From.Memory.slot(Flow[Id].InSlot).Exposed.Why == Exposure::Volatile)
      continue;
    for (Graph::User Use : Flow.Users[Id]) {
      // A condition may be there just to keep this constant out.
      if (!isMove(Flow[Use.Of].Is) ||
          Constants[Use.Of].contains(Constants[Id]) ||
          !Flow[Use.Of].Inputs[Use.Index].Conditions.empty())
        continue;
      Constants[Use.Of] = Constants[Use.Of].join(Constants[Id]);
      Pending.push_back(Use.Of);
    }
  }
}

void Assumer::findNonFiniteTests() {
  IsTested.resize(Flow.size());
  std::vector<NodeId> Pending;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (testsForNonFinite(Flow, Flow[Id]))
      Pending.push_back(Id);
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    for (const Input &In : Flow[Id].Inputs) {
      Op Is = Flow[In.From].Is;
      if (!IsTested[In.From] && (isMove(Is) || Is == Op::Absolute)) {
        IsTested[In.From] = Flow.Nodes[In.From].IsTested = true;
        Pending.push_back(In.From);
      }
    }
  }
}

/// A buffer that is filled by copies of annotated arrays, as a tile in L1 is,
/// has their range. It may have stores of its own if it is also copied back.
void Assumer::declareCopies() {
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    if (Flow[Id].Is != Op::Slot || !Flow[Id].Parts.empty())
      continue;
    bool IsStored = !From.Memory.slot(Flow[Id].InSlot).Stores.empty();
    Declaration Copied{.Final = true};
    auto Passes = [&](const Input &In) {
      const Declaration &Source = Declarations[In.From];
      if (Flow[In.From].Is != Op::Slot || In.From == Id)
        return Flow[In.From].Is != Op::Unknown;
      bool Returns = any_of(Flow[In.From].Inputs,
                            [&](const Input &Back) { return Back.From == Id; });
      Copied.Of = Source.Of;
      Copied.Range = Copied.Range.join(Source.Range);
      return !Source.Range.isEmpty() && !IsTested[In.From] &&
             (IsStored ? Source.Final && Returns
                       : Source.Final || !FeedsItself[In.From]);
    };
    // One that also goes elsewhere is scratch, and may hold anything.
    auto Stays = [&](Graph::User Use) {
      return Flow[Use.Of].Is != Op::Slot ||
             Declarations[Use.Of].Of == Copied.Of;
    };
    if (all_of(Flow[Id].Inputs, Passes) &&
        (!IsStored || all_of(Flow.Users[Id], Stays)))
      Declarations[Id] = Copied;
  }
}

void Assumer::assumeAtMark(NodeId Id) {
  const Declaration &Declared = Declarations[Id];
  if (!Declared.Of || IsTested[Id])
    return;
  std::optional<Mark> Found = markAt(Id);
  bool Depends = Found && Found->Life != 0 && FeedsItself[Id];
  Interval Range = Declared.Range.isEmpty() || (Depends && !Declared.Final)
                       ? Declared.Limit
                       : Declared.Range.join(Constants[Id]);
  if (Range.isFinite())
    Flow.Nodes[Id].Assumed = {Range, Declared.Of, Declared.Limit};
}

/// Whether a zero in \p Id goes straight on to be a divisor or to a logarithm.
bool Assumer::failsAtZero(NodeId Id, unsigned Depth) const {
  constexpr unsigned Deepest = 6;
  return Depth < Deepest &&
         any_of(
             Flow.Users[Id],
             [&](Graph::User Use) {
               const Node &User = Flow[Use.Of];
               const Input &In = User.Inputs[Use.Index];
               if (!In.At ||
                   In.At->getParent() != Flow.placeOf(Id)->getParent())
                 return false;
               double Zero = 0;
               double AtZero = User.Is == Op::Math && User.Inputs.size() == 1
                                   ? evaluate(User.Function, {&Zero, 1})
                                   : 1;
               if (std::isinf(AtZero) ||
                   (User.Is == Op::Divide && Use.Index == 1))
                 return true;
               return (AtZero == 0 || is_contained({Op::Multiply, Op::Divide,
                                                    Op::Cast, Op::Mark},
                                                   User.Is)) &&
                      failsAtZero(Use.Of, Depth + 1);
             });
}

void Assumer::assumeAtAccess(NodeId Id, ArrayRef<NodeId> Slots) {
  Assumption Together{Interval::empty(), nullptr, Interval::empty()};
  for (NodeId Place : Slots) {
    const Declaration &Declared = Declarations[Place];
    if (!Declared.Of || IsTested[Place])
      return;
    bool Depends = Flow[Id].Is == Op::Load ? FeedsItself[Place]
                                           : Cycle[Id] == Cycle[Place];
    Interval Range = Declared.Range.isEmpty() || (Depends && !Declared.Final)
                         ? Declared.Limit
                         : Declared.Range.join(Constants[Place]);
    // The zero that static memory starts with is no divisor that anyone meant.
    if (Flow[Id].Is == Op::Load && Range != Declared.Limit && failsAtZero(Id) &&
        From.Memory.slot(Flow[Place].InSlot).Fills.empty() &&
        Range == Declared.Range.join(Interval::point(0)))
      Range = Declared.Range;
    // A store can't be blamed for the constants that others store.
    if (Flow[Id].Is == Op::Store && Declared.Range.isFinite() &&
        !Declared.Range.isEmpty() && Range.isFinite() &&
        Range != Declared.Limit)
      Range = Declared.Range.join(Constants[Id]);
    Together = {Together.Declared.join(Range), Declared.Of,
                Together.Limit.join(Declared.Limit)};
  }
  if (Together.Of && Together.Declared.isFinite())
    Flow.Nodes[Id].Assumed = Together;
}

/// Whether the mark \p Id is on a loop's running sum of terms that don't depend
/// on it. Such a sum has a bound anyway, and is checked once, when it is
/// stored.
bool Assumer::onlyAccumulates(NodeId Id) const {
  if (any_of(Flow.Users[Id], [&](Graph::User Use) {
        return Flow[Use.Of].Is == Op::Store &&
               Flow.placeOf(Use.Of)->getParent() ==
                   Flow.placeOf(Id)->getParent();
      }))
    return false;
  constexpr unsigned MostVisited = 64;
  unsigned Visited = 0, Paths = 0;
  bool OnlyAdds = true;
  DenseSet<NodeId> Phis;
  auto Walk = [&](auto &Self, NodeId At, bool Adds) -> void {
    const Node &Each = Flow[At];
    if (Cycle[At] != Cycle[Id] || Each.Is == Op::Load ||
        ++Visited > MostVisited)
      return;
    if (At == Id) {
      ++Paths;
      OnlyAdds &= Adds;
    } else if (Each.Is != Op::Phi || Phis.insert(At).second) {
      for (const Input &In : Each.Inputs)
        Self(Self, In.From, Adds && (isSum(Each.Is) || isMove(Each.Is)));
    } else {
      OnlyAdds &= Adds;
    }
  };
  Walk(Walk, Flow[Id].Inputs.front().From, true);
  return Paths != 0 && OnlyAdds && Visited <= MostVisited;
}

void Assumer::assumeAtStoredValues() {
  // All the slots of a part stand for the one that a value was meant for.
  DenseMap<const Part *, NodeId> Homes;
  Adjacency Together = Edges;
  auto Tie = [&](NodeId A, NodeId B) {
    Together[A].push_back(B);
    Together[B].push_back(A);
  };
  DenseSet<const Part *> Tested;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Flow[Id].Is == Op::Slot)
      for (const Part *Of : Flow[Id].Parts) {
        Tie(Id, Homes.try_emplace(Of, Id).first->second);
        if (IsTested[Id])
          Tested.insert(Of);
      }
  SmallVector<std::pair<NodeId, NodeId>> Marks;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (std::optional<Mark> Found = markAt(Id);
        Found && Found->Is == Mark::Stored && Homes.contains(Found->Of) &&
        !IsTested[Id] && !Tested.contains(Found->Of)) {
      Marks.emplace_back(Id, Homes[Found->Of]);
      Tie(Id, Homes[Found->Of]);
    }

  std::vector<unsigned> Joint = numberComponents(Together);
  for (auto [Id, Home] : Marks) {
    const Declaration &Declared = Declarations[Home];
    bool Depends = Joint[Flow[Id].Inputs.front().From] == Joint[Id];
    Interval Range = Declared.Range.join(Constants[Id]);
    if ((!Depends || Declared.Final) && Range.isFinite() &&
        !onlyAccumulates(Id))
      Flow.Nodes[Id].Assumed = {Range, Declared.Of, Declared.Limit};
  }
}

/// An infinity or a NaN survives these operations, so one that is sure to meet
/// a check may as well fail where it arises.
void Assumer::findLeadsToChecks() {
  DenseMap<Function *, PostDominatorTree> Trees;
  std::vector<const Part *> Check(Flow.size());
  std::vector<NodeId> Pending;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (const auto &Assumed = Flow[Id].Assumed;
        Assumed && Flow[Id].Is != Op::Load) {
      Check[Id] = Assumed->Of;
      Pending.push_back(Id);
    }
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    Node &Each = Flow.Nodes[Id];
    bool IsRoot = Each.Is == Op::Math && Each.Function == MathFunction::Sqrt;
    if (IsRoot || Each.Is == Op::Divide)
      Each.LeadsToCheck = Check[Id];
    else if (!isSum(Each.Is) && Each.Is != Op::Phi &&
             !is_contained({Op::Multiply, Op::Negate, Op::Absolute, Op::Cast,
                            Op::Mark, Op::Store},
                           Each.Is))
      continue;
    for (const Input &In :
         drop_end(Each.Inputs, Each.Is == Op::Divide ? 1 : 0)) {
      Instruction *Source = Flow.placeOf(In.From);
      if (Check[In.From] || !Source || !In.At)
        continue;
      // A phi takes a value for sure only from a block that leads nowhere else.
      if (Each.Is == Op::Phi && Each.Inputs.size() > 1 &&
          (In.At->getNumSuccessors() != 1 ||
           Source->getParent() != In.At->getParent() ||
           From.Whole.loops(*Source->getFunction())
               .isLoopHeader(In.At->getSuccessor(0))))
        continue;
      Function *F = Source->getFunction();
      if (Trees.try_emplace(F, *F).first->second.dominates(In.At, Source)) {
        Check[In.From] = Check[Id];
        Pending.push_back(In.From);
      }
    }
  }
}

void Assumer::run() {
  declare();
  findCycles();
  spreadConstants();
  findNonFiniteTests();
  declareCopies();
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    SmallVector<NodeId> Slots;
    if (Flow[Id].Is == Op::Mark)
      assumeAtMark(Id);
    if (Flow[Id].Is == Op::Load)
      for (const Input &In : Flow[Id].Inputs)
        Slots.push_back(In.From);
    if (Flow[Id].Is == Op::Store)
      for (Graph::User Use : Flow.Users[Id])
        Slots.push_back(Use.Of);
    // Nothing can be checked in the middle of an atomic update.
    if (!Slots.empty() && !isa<AtomicRMWInst>(Flow[Id].Origin))
      assumeAtAccess(Id, Slots);
  }
  assumeAtStoredValues();
  for (NodeId Id : findOutOfScope(Flow, From.Whole))
    Flow.Nodes[Id].Assumed.reset();
  findLeadsToChecks();
}

} // namespace

void addAssumptions(Graph &Flow, const Subject &From) {
  Assumer(Flow, From).run();
}

} // namespace taffo
