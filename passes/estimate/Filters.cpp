// The state is the phis or the loads of one block. It is followed back through
// copies, other phis and memory, where all its lanes must move together, to the
// arithmetic that renews it. That step takes errors e to A e + d, with A in a
// matrix of intervals. For the midpoint of A, e is at most W d, where W sums
// the magnitudes of its powers: the filter's worst-case peak gain. The rest of
// A is fed back as a further disturbance, and has to contract.

#include "estimate/Filters.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

#include <set>

using namespace llvm;

namespace taffo {
namespace {

constexpr size_t MostLanes = 8;
constexpr size_t MostMembers = 256;
constexpr size_t MostTuples = 64;
constexpr double MostProducts = 0x1p19;
/// Once a power is this small, the rest of the sum is bounded as a series.
constexpr double Settled = 0x1p-6;
/// Covers the rounding of the powers.
constexpr double Safety = 1 + 0x1p-10;

using Tuple = SmallVector<NodeId, 2>;
using Vector = std::array<double, MostLanes>;
using Matrix = std::array<Vector, MostLanes>;

double largestOf(const Vector &Values) { return std::ranges::max(Values); }

class Filter {
public:
  Filter(const Graph &Flow, const Subject &From, const StepErrors &Steps,
         const Component &Cycle, ArrayRef<ErrorEquation> Equations,
         ArrayRef<double> Errors)
      : Flow(Flow), From(From), Steps(Steps), Cycle(Cycle),
        Equations(Equations), Errors(Errors) {}
  SmallVector<StateError> run();

private:
  bool isInside(NodeId Id) const {
    return Flow[Id].InComponent == Flow[Cycle.Members.front()].InComponent;
  }
  bool isFormula(NodeId Id) const { return Steps.isFormula(Id); }
  bool areTogether(const Tuple &Lanes, Op Is) const;
  bool findState();
  void pass(NodeId Id, unsigned Lane);
  bool follow(Tuple Lanes);
  bool followPhis(const Tuple &Phis);
  bool liesAlike(const Tuple &Loads, const Tuple &Stores) const;
  bool followLoads(const Tuple &Loads);
  void addStep(NodeId Next, unsigned Lane);
  bool sumPowers(Matrix &Sum, Matrix &Peak) const;

  const Graph &Flow;
  const Subject &From;
  const StepErrors &Steps;
  const Component &Cycle;
  ArrayRef<ErrorEquation> Equations;
  ArrayRef<double> Errors;

  Tuple State;
  std::set<Tuple> Seen;
  /// The moves that each lane goes through.
  std::set<std::pair<NodeId, unsigned>> Passed;
  /// The heads that are nearest to the state, by lane.
  SmallDenseMap<unsigned, NodeId> Nearest;
  SmallDenseMap<std::pair<unsigned, unsigned>, Interval> Slopes;
  /// By lane: the error at the start, of one step, and of the moves. Rounding
  /// again changes nothing, so each move counts once for a step.
  Vector Start{}, Added{}, Moved{};
};

bool Filter::areTogether(const Tuple &Lanes, Op Is) const {
  return all_of(Lanes, [&](NodeId Id) {
    return Flow[Id].Is == Is && isInside(Id) &&
           Flow.placeOf(Id)->getParent() ==
               Flow.placeOf(Lanes.front())->getParent();
  });
}

bool Filter::findState() {
  for (NodeId Id : Cycle.Members) {
    if (Flow[Id].Is == Op::Math)
      return false;
    if (!isFormula(Id) || isMove(Flow[Id].Is))
      continue;
    for (const Input &In : Flow[Id].Inputs) {
      NodeId Source = In.From;
      while (isInside(Source) && isFormula(Source) && isMove(Flow[Source].Is))
        Source = Flow[Source].Inputs.front().From;
      if (isInside(Source) && !isFormula(Source) &&
          !is_contained(State, Source))
        State.push_back(Source);
    }
  }
  if (State.empty() ||
      !(areTogether(State, Op::Phi) || areTogether(State, Op::Load)))
    return false;
  // A delay that only feeds the next one is state too.
  const BasicBlock *Block = Flow.placeOf(State.front())->getParent();
  for (NodeId Id : Cycle.Members)
    if (Flow[Id].Is == Flow[State.front()].Is && !is_contained(State, Id) &&
        Flow.placeOf(Id)->getParent() == Block)
      State.push_back(Id);
  return State.size() > 1 && State.size() <= MostLanes;
}

void Filter::pass(NodeId Id, unsigned Lane) {
  if (!Passed.insert({Id, Lane}).second)
    return;
  if (Flow[Id].IsHead)
    Nearest.try_emplace(Lane, Id);
  const ErrorEquation &Own = Equations[Id];
  double Most = isFormula(Id) ? Steps.added(Id, Steps.operandsOf(Id)) : 0;
  Start[Lane] = std::max(Start[Lane], Own.Least.Error);
  for (const ErrorEquation::Option &Each : Own.Options)
    if (isInside(Each.From))
      Most = std::max(Most, Each.Added);
    else
      Start[Lane] = std::max(Start[Lane], Errors[Each.From] + Each.Added);
  Moved[Lane] += Most;
}

/// Whether \p Lanes always hold a start, or the state after some whole step.
bool Filter::follow(Tuple Lanes) {
  for (auto [Lane, Id] : enumerate(Lanes))
    while (isInside(Id) && (Flow[Id].Is == Op::Store ||
                            (isFormula(Id) && isMove(Flow[Id].Is)))) {
      pass(Id, Lane);
      Id = Flow[Id].Inputs.front().From;
    }
  if (!Seen.insert(Lanes).second)
    return true;
  if (none_of(Lanes, [&](NodeId Id) { return isInside(Id); })) {
    for (auto [Lane, Id] : enumerate(Lanes))
      Start[Lane] = std::max(Start[Lane], Errors[Id]);
    return true;
  }
  if (Lanes != State && all_of(Lanes, [&](NodeId Id) {
        return !isInside(Id) || isFormula(Id) || is_contained(State, Id);
      })) {
    for (auto [Lane, Id] : enumerate(Lanes))
      addStep(Id, Lane);
    return true;
  }
  for (auto [Lane, Id] : enumerate(Lanes))
    pass(Id, Lane);
  return Seen.size() <= MostTuples &&
         (areTogether(Lanes, Op::Phi)
              ? followPhis(Lanes)
              : areTogether(Lanes, Op::Load) && followLoads(Lanes));
}

bool Filter::followPhis(const Tuple &Phis) {
  return all_of(Flow[Phis.front()].Inputs, [&](const Input &Way) {
    Tuple Arriving;
    for (NodeId Id : Phis)
      Arriving.push_back(find_if(Flow[Id].Inputs, [&](const Input &In) {
                           return In.At == Way.At;
                         })->From);
    return follow(Arriving);
  });
}

/// Whether the loads read one filter's state just as the stores write it, and
/// never a state that is half renewed.
bool Filter::liesAlike(const Tuple &Loads, const Tuple &Stores) const {
  using Offsets = SmallVector<const SCEV *>;
  auto OffsetsOf = [&](const Tuple &Lanes) -> std::optional<Offsets> {
    Instruction *First = Flow.placeOf(Lanes.front());
    ScalarEvolution &Evolution = From.Whole.evolution(*First->getFunction());
    const SCEV *Anchor = Evolution.getSCEV(accessOf(*First).first);
    Offsets Found;
    for (NodeId Id : Lanes) {
      Value *Address = accessOf(*Flow.placeOf(Id)).first;
      const SCEV *Own = Evolution.getSCEV(Address);
      if (Own->getType() != Anchor->getType() ||
          (Evolution.getPointerBase(Own) != Evolution.getPointerBase(Anchor) &&
           !isa<GlobalVariable, AllocaInst>(getUnderlyingObject(Address))))
        return std::nullopt;
      Found.push_back(
          Evolution.getMinusSCEV(Evolution.removePointerBase(Own),
                                 Evolution.removePointerBase(Anchor)));
    }
    return Found;
  };
  std::optional<Offsets> Read = OffsetsOf(Loads), Written = OffsetsOf(Stores);
  if (!Read || !Written)
    return false;
  bool IsOneBlock = Flow.placeOf(Loads.front())->getParent() ==
                    Flow.placeOf(Stores.front())->getParent();
  for (auto [Load, Store, A, B] : zip(Loads, Stores, *Read, *Written))
    if (!isa<SCEVConstant>(A) || !isa<SCEVConstant>(B) ||
        !APInt::isSameValue(cast<SCEVConstant>(A)->getAPInt(),
                            cast<SCEVConstant>(B)->getAPInt()) ||
        (IsOneBlock && !Flow.placeOf(Load)->comesBefore(Flow.placeOf(Store))))
      return false;
  return true;
}

bool Filter::followLoads(const Tuple &Loads) {
  MapVector<const BasicBlock *, Tuple> Writes;
  for (auto [Lane, Load] : enumerate(Loads))
    for (const Input &Place : Flow[Load].Inputs) {
      if (!isInside(Place.From))
        continue;
      pass(Place.From, Lane);
      for (const Input &In : Flow[Place.From].Inputs) {
        // What unseen code leaves there is a start.
        if (Flow[In.From].Is == Op::Unknown)
          continue;
        if (Flow[In.From].Is != Op::Store || !isa<StoreInst>(In.At))
          return false;
        Tuple &Stores = Writes[In.At->getParent()];
        if (Stores.size() == Lane)
          Stores.push_back(In.From);
        else if (Stores.size() != Lane + 1 || Stores.back() != In.From)
          return false;
      }
    }
  return all_of(make_second_range(Writes), [&](const Tuple &Stores) {
    return Stores.size() == Loads.size() && liesAlike(Loads, Stores) &&
           follow(Stores);
  });
}

/// Finds the row of A and the entry of d that give \p Next.
void Filter::addStep(NodeId Next, unsigned Lane) {
  SmallDenseMap<NodeId, Interval> Weights{{Next, Interval::point(1)}};
  double Noise = isInside(Next) ? 0 : Errors[Next];
  for (NodeId Id : reverse(Cycle.Members)) {
    if (!isFormula(Id) || !Weights.contains(Id))
      continue;
    Interval Weight = Weights.at(Id);
    const StepErrors::Operands &Given = Steps.operandsOf(Id);
    Noise += scaledBy(Steps.added(Id, Given), Weight.magnitude());
    for (auto [Index, In] : enumerate(Flow[Id].Inputs)) {
      Interval Part = Weight * Steps.slopes(Id, Index, Given);
      if (!isInside(In.From))
        Noise += scaledBy(Errors[In.From], Part.magnitude());
      else if (auto [Sum, IsNew] = Weights.try_emplace(In.From, Part); !IsNew)
        Sum->second = Sum->second + Part;
    }
  }
  Added[Lane] = std::max(Added[Lane], Noise);
  for (auto [Column, Id] : enumerate(State)) {
    Interval Slope = Weights.lookup_or(Id, Interval::point(0));
    Interval &All = Slopes.try_emplace({Lane, Column}, Slope).first->second;
    All = All.join(Slope);
  }
}

/// The sum and the largest of the magnitudes of the powers of A's midpoint.
bool Filter::sumPowers(Matrix &Sum, Matrix &Peak) const {
  size_t Lanes = State.size();
  double MostSteps = 1;
  for (NodeId Id : Cycle.Members)
    for (const ErrorEquation::Option &Each : Equations[Id].Options)
      MostSteps += Each.Passes;
  Matrix Middle{}, Power{};
  for (auto [At, Slope] : Slopes) {
    Middle[At.first][At.second] = Slope.lo() / 2 + Slope.hi() / 2;
    Power[At.first][At.first] = 1;
  }
  double Limit = MostProducts / std::pow(Lanes, 3), Norm = 1;
  for (unsigned Step = 0; Step < Limit && Norm > Settled; ++Step) {
    if (Step >= MostSteps)
      return true;
    Matrix Next{};
    Vector Rows{};
    for (size_t Row = 0; Row < Lanes; ++Row)
      for (size_t Column = 0; Column < Lanes; ++Column) {
        double Size = std::abs(Power[Row][Column]);
        Sum[Row][Column] += Size;
        Peak[Row][Column] = std::max(Peak[Row][Column], Size);
        for (size_t Via = 0; Via < Lanes; ++Via)
          Next[Row][Column] += Power[Row][Via] * Middle[Via][Column];
        Rows[Row] += std::abs(Next[Row][Column]);
      }
    Power = Next;
    Norm = largestOf(Rows);
    if (!(Norm < 0x1p100))
      return false;
  }
  if (Norm >= 1)
    return false;
  for (size_t Column = 0; Column < Lanes; ++Column) {
    double Total = 0, Top = 0;
    for (size_t Row = 0; Row < Lanes; ++Row) {
      Total = std::max(Total, Sum[Row][Column]);
      Top = std::max(Top, Peak[Row][Column]);
    }
    for (size_t Row = 0; Row < Lanes; ++Row) {
      Sum[Row][Column] += Total * Norm / (1 - Norm);
      Peak[Row][Column] = std::max(Peak[Row][Column], Top * Norm);
    }
  }
  return true;
}

SmallVector<StateError> Filter::run() {
  Matrix Sum{}, Peak{};
  if (Cycle.Members.size() > MostMembers || !findState() || !follow(State) ||
      Slopes.empty() ||
      any_of(Slopes,
             [](const auto &Each) { return !Each.second.isFinite(); }) ||
      !sumPowers(Sum, Peak))
    return {};
  Vector Direct{}, FedBack{}, Times{};
  for (auto [At, Slope] : Slopes) {
    auto [Row, Column] = At;
    Direct[Row] += scaledBy(Added[Column] + Moved[Column], Sum[Row][Column]) +
                   scaledBy(Start[Column], Peak[Row][Column]);
    Times[Column] = std::max(Times[Column], Sum[Row][Column]);
    for (size_t Lane = 0; Lane < State.size(); ++Lane)
      FedBack[Lane] += Sum[Lane][Row] * (Slope.hi() - Slope.lo()) / 2;
  }
  double Gain = Safety * largestOf(FedBack);
  if (Gain >= 1)
    return {};
  SmallVector<StateError> Found;
  for (auto [Id, Lane] : Passed) {
    if (!Flow[Id].IsHead)
      continue;
    if (Found.empty() || Found.back().Head != Id)
      Found.push_back({Id, 0, 0});
    StateError &Own = Found.back();
    Own.Bound = std::max(
        Own.Bound,
        Safety * (Direct[Lane] +
                  scaledBy(largestOf(Direct), FedBack[Lane]) / (1 - Gain)));
    if (Nearest.at(Lane) == Id)
      Own.Times += Times[Lane] / (1 - Gain);
  }
  return Found;
}

} // namespace

SmallVector<StateError> boundFilter(const Graph &Flow, const Subject &From,
                                    const StepErrors &Steps,
                                    const Component &Cycle,
                                    ArrayRef<ErrorEquation> Equations,
                                    ArrayRef<double> Errors) {
  return Filter(Flow, From, Steps, Cycle, Equations, Errors).run();
}

} // namespace taffo
