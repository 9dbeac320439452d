// Each node gets one inequality, which bounds its error by those of its inputs.
// They are solved in the graph's order, and a cycle's in closed form: if each
// edge that closes it turns an error M into at most G * M + C and is passed at
// most K times, the error follows whatever K is. No error exceeds the width of
// its range.
//
// That holds while both programs take the same path. So the decisions that
// these errors could flip are then followed to all that they may change, and
// the whole is solved again until no more turn up.

#include "estimate/Bounds.h"

#include "estimate/Divergence.h"
#include "estimate/Filters.h"
#include "estimate/Ties.h"
#include "numeric/Slope.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

/// After this many, every decision is taken to flip anywhere.
constexpr unsigned MostRounds = 8;
constexpr unsigned NarrowingRounds = 2;
constexpr unsigned SplitsPerFormula = 32;
constexpr unsigned MostSplitFormulas = 32;
constexpr unsigned LongestWayOut = 5;
/// A count this large only says that its integer has 64 bits.
constexpr double EndlessPasses = 0x1p60;
/// Covers the rounding of the doubles in which a bound is worked out.
constexpr double Safety = 1 + 0x1p-20;

/// An error of at most Gain * M + Rest, where M bounds a cycle's heads.
struct Linear {
  double Gain = 0;
  double Rest = 0;
};

bool isWholeNumberStep(const Node &Each) {
  return Each.Is == Op::Math && Each.Function >= MathFunction::Floor &&
         Each.Function <= MathFunction::Rint;
}

} // namespace

class BoundSolver {
public:
  BoundSolver(ErrorBounds &Result, const Subject &From, const Plan &Chosen,
              const Board &Profile)
      : Result(Result), Errors(Result.Errors), Flow(*Result.Flow), From(From),
        Chosen(Chosen), Profile(Profile), Steps(Flow, From, Chosen, Profile),
        Paths(Flow, From), Reach(Flow.size()), Forms(Flow.size()) {}
  void run();

private:
  bool isSolved(NodeId Id, NodeId For) const {
    return Flow[Id].InComponent != Flow[For].InComponent;
  }
  bool expands(NodeId Id) const;
  ErrorEquation equationOfFormula(NodeId Id);
  ErrorEquation equationOfMove(NodeId Id) const;
  ErrorEquation equationOf(NodeId Id);
  void tighten(NodeId Id, ErrorEquation &Plain);
  double evaluate(NodeId Id);
  Linear formAt(NodeId Id, NodeId For) const;
  Linear formOf(NodeId Id) const;
  double boundInClosedForm(const Component &Cycle);
  void boundAsFilter(const Component &Cycle);
  void solve();

  double reachOf(NodeId Id) const;
  bool findFlips(bool GivesUp);
  bool findLeaks(bool GivesUp);
  double wayOut(NodeId Id, unsigned Depth) const;
  void findTargets();

  ErrorBounds &Result;
  std::vector<double> &Errors;
  const Graph &Flow;
  const Subject &From;
  const Plan &Chosen;
  const Board &Profile;
  StepErrors Steps;
  Divergence Paths;
  /// For a decision that may flip: the error that it is taken to see.
  std::vector<double> Reach;
  std::vector<Linear> Forms;
  std::vector<bool> LeadsToTarget;
  unsigned SplitFormulas = 0;
};

bool BoundSolver::expands(NodeId Id) const {
  if (!Steps.isFormula(Id) || Paths.causeOf(Id))
    return false;
  return Flow[Id].Is != Op::Math ||
         Steps.slopes(Id, 0, Steps.operandsOf(Id)).isFinite();
}

ErrorEquation BoundSolver::equationOfFormula(NodeId Id) {
  const Node &Each = Flow[Id];
  const StepErrors::Operands &Given = Steps.operandsOf(Id);
  ErrorEquation New;
  double Added = Steps.own(Id).at(Steps.of(Id).magnitude()) + Steps.stated(Id);
  for (auto [Index, In] : enumerate(Each.Inputs)) {
    double Gain = Steps.slopes(Id, Index, Given).magnitude();
    double Entry = Steps.onEntry(Id, Index);
    if (std::isinf(Gain) && Each.Is == Op::Math && Index == 0 &&
        isSolved(In.From, Id))
      if (double Error = Errors[In.From] + Entry;
          Error > 0 && std::isfinite(Error))
        Gain = changeAtTangent(Each.Function, {Given.data(), Given.size()},
                               Error) /
               Error;
    if (isWholeNumberStep(Each)) {
      Gain = Reach[Id] > 0 ? 1 : 0;
      New.Least = {Id, ErrorCause::Decision, Gain};
    }
    New.Form.Operands.push_back({In.From, Gain});
    Added += scaledBy(Entry, Gain);
  }
  New.Form.Roundings.push_back({Id, 1, Added});
  tighten(Id, New);
  return New;
}

/// Looks at a whole formula where its value leaves for some other kind of node.
void BoundSolver::tighten(NodeId Id, ErrorEquation &Plain) {
  if (!LeadsToTarget[Id] || !expands(Id) ||
      (Flow[Id].Parts.empty() && all_of(Flow.Users[Id], [&](Graph::User Use) {
         return expands(Use.Of);
       })))
    return;
  bool IsCycle = Flow.Components[Flow[Id].InComponent].IsCycle;
  bool Splits = !IsCycle && SplitFormulas < MostSplitFormulas;
  std::optional<AffineError> Whole = expandFormula(
      Flow, Steps, Id,
      [&](NodeId Part) {
        return expands(Part) && (!IsCycle || !isSolved(Part, Id));
      },
      Errors, Splits ? SplitsPerFormula : 0);
  SplitFormulas += Whole && Splits;
  if (Whole && (IsCycle || Whole->total(Errors) < Plain.Form.total(Errors)))
    Plain.Form = std::move(*Whole);
}

ErrorEquation BoundSolver::equationOfMove(NodeId Id) const {
  const Node &Each = Flow[Id];
  ErrorEquation New;
  double Own = Steps.own(Id).at(Steps.of(Id).magnitude()), Added = Own;
  if (Each.Is == Op::Slot || Each.Inputs.empty()) {
    New.Least = {Id, ErrorCause::Rounding, Own + Steps.stated(Id)};
    if (Each.Is != Op::FromInteger)
      New.Least.Cause = Each.Is == Op::Unknown ? ErrorCause::Hidden
                        : Steps.stated(Id) > 0 ? ErrorCause::Input
                                               : ErrorCause::Constant;
    Added = 0;
  }
  for (NodeId Comparison : Paths.choosersOf(Id)) {
    Jump Flipped =
        jumpAtTie(Flow, From.Whole, Steps, Id, Comparison, Reach[Comparison]);
    Added += Flipped.Added;
    if (Flipped.Least > New.Least.Error)
      New.Least = {Comparison, ErrorCause::Decision, Flipped.Least};
  }
  for (auto [Index, In] : enumerate(Each.Inputs)) {
    if (Steps.operandsOf(Id)[Index].isEmpty())
      continue;
    // The mark on a stored value has added its stated error already.
    bool IsInput = !Flow.closesCycle(Id, In) &&
                   !(Flow[In.From].Is == Op::Store &&
                     Steps.stated(Flow[In.From].Inputs.front().From) > 0);
    New.Options.push_back(
        {In.From,
         Added + Steps.onEntry(Id, Index) + (IsInput ? Steps.stated(Id) : 0),
         In.Iterations.Bound < EndlessPasses ? In.Iterations.Bound : Infinity});
  }
  return New;
}

ErrorEquation BoundSolver::equationOf(NodeId Id) {
  const Node &Each = Flow[Id];
  std::optional<NodeId> Cause = Paths.causeOf(Id);
  ErrorEquation New;
  if (!givesReal(Each.Is) || Steps.of(Id).isEmpty())
    return New;
  if (Each.Is == Op::FromInteger) {
    double Own = Steps.own(Id).at(Steps.of(Id).magnitude());
    New.Form.Roundings.push_back({Id, 1, Own});
    if (!Cause)
      return New;
    // A number that is cast straight back is at most one whole further off.
    if (!Each.Inputs.empty() && Flow[*Cause].Is == Op::ToInteger &&
        Flow[*Cause].Origin == cast<User>(Each.Origin)->getOperand(0) &&
        !Flow.Components[Each.InComponent].IsCycle) {
      New.Least = {*Cause, ErrorCause::Decision, 1 + std::floor(Reach[*Cause])};
      return New;
    }
  }
  if (Cause) {
    New.Least = {*Cause, ErrorCause::Decision, Steps.widthOf(Id)};
    return New;
  }
  New = Steps.isFormula(Id) ? equationOfFormula(Id) : equationOfMove(Id);
  // Saturation stops at the last value of the format inside the range.
  if (Profile.Overflow == OverflowMode::Saturate && Chosen.checks(Id) &&
      Chosen[Id].Form.isFixed() && Each.Assumed) {
    Format Checked = Chosen[Each.Inputs.front().From].Form;
    New.Form.Roundings.push_back(
        {Id, 1, Checked.isFixed() ? Checked.step() : Chosen[Id].Form.step()});
  }
  return New;
}

double BoundSolver::evaluate(NodeId Id) {
  ErrorEquation &Own = Result.Equations[Id];
  double Largest = Own.Least.Error;
  for (const ErrorEquation::Option &Each : Own.Options)
    Largest = std::max(Largest, Errors[Each.From] + Each.Added);
  double Error = Own.Form.total(Errors) + Largest;
  Own.IsCapped = Error > Steps.widthOf(Id);
  return std::min(Error, Steps.widthOf(Id));
}

Linear BoundSolver::formAt(NodeId Id, NodeId For) const {
  if (isSolved(Id, For))
    return {0, Errors[Id]};
  return Flow[Id].IsHead ? Linear{1, 0} : Forms[Id];
}

Linear BoundSolver::formOf(NodeId Id) const {
  const ErrorEquation &Own = Result.Equations[Id];
  Linear Form{0, Own.Least.Error};
  for (const ErrorEquation::Option &Each : Own.Options) {
    Linear In = formAt(Each.From, Id);
    Form = {std::max(Form.Gain, In.Gain),
            std::max(Form.Rest, In.Rest + Each.Added)};
  }
  Form.Rest += Own.Form.rest();
  for (Term Each : Own.Form.Operands) {
    Linear In = formAt(Each.Of, Id);
    Form.Gain += scaledBy(In.Gain, Each.Factor);
    Form.Rest += scaledBy(In.Rest, Each.Factor);
  }
  // A step that is too steep to follow cuts the cycle at its range.
  if (std::isinf(Form.Gain) && std::isfinite(Steps.widthOf(Id)))
    return {0, Steps.widthOf(Id)};
  return Form;
}

double BoundSolver::boundInClosedForm(const Component &Cycle) {
  for (NodeId Id : Cycle.Members)
    if (!Flow[Id].IsHead)
      Forms[Id] = formOf(Id);

  double Start = 0, Added = 0, Growth = 1;
  SmallVector<std::pair<ErrorEquation::Option *, double>> Starts;
  SmallVector<ErrorEquation::Option *> All;
  for (NodeId Id : Cycle.Members) {
    if (!Flow[Id].IsHead)
      continue;
    ErrorEquation &Own = Result.Equations[Id];
    Start = std::max(Start, Own.Least.Error + Own.Form.rest());
    for (ErrorEquation::Option &Each : Own.Options) {
      auto [Gain, Rest] = formAt(Each.From, Id);
      Rest += Each.Added + Own.Form.rest();
      All.push_back(&Each);
      if (Gain == 0 || (Gain < 1 && 1 / (1 - Gain) < Each.Passes)) {
        Each.Times = 1 / (1 - Gain);
        Starts.emplace_back(&Each, Rest * Each.Times);
        Start = std::max(Start, Starts.back().second);
        continue;
      }
      Each.Times = Each.Passes;
      Added += scaledBy(Rest, Each.Passes);
      Growth *= std::pow(std::max(Gain, 1.0), Each.Passes);
    }
  }
  for (auto [Each, Error] : Starts)
    Each->Counts = Error == Start;
  for (ErrorEquation::Option *Each : All)
    Each->Times = scaledBy(Each->Times, Growth);
  return scaledBy(Start + Added, Growth);
}

void BoundSolver::boundAsFilter(const Component &Cycle) {
  if (any_of(Cycle.Members, [&](NodeId Id) {
        return Paths.causeOf(Id) || !Paths.choosersOf(Id).empty() ||
               Steps.mayClamp(Id);
      }))
    return;
  for (StateError Each :
       boundFilter(Flow, From, Steps, Cycle, Result.Equations, Errors)) {
    if (Each.Bound >= Errors[Each.Head])
      continue;
    Errors[Each.Head] = Each.Bound;
    for (ErrorEquation::Option &In : Result.Equations[Each.Head].Options) {
      In.Times = isSolved(In.From, Each.Head) ? 1 : Each.Times;
      In.Counts = true;
    }
  }
}

void BoundSolver::solve() {
  SplitFormulas = 0;
  for (const Component &Each : Flow.Components) {
    for (NodeId Id : Each.Members)
      Result.Equations[Id] = equationOf(Id);
    if (!Each.IsCycle) {
      Errors[Each.Members.front()] = evaluate(Each.Members.front());
      continue;
    }
    double Bound = boundInClosedForm(Each);
    for (NodeId Id : Each.Members)
      Errors[Id] = Flow[Id].IsHead ? std::min(Bound, Steps.widthOf(Id))
                                   : Steps.widthOf(Id);
    boundAsFilter(Each);
    auto Unnarrowed =
        map_to_vector(Each.Members, [&](NodeId Id) { return Errors[Id]; });
    for (unsigned Round = 0; Round < NarrowingRounds; ++Round)
      for (bool Heads : {false, true})
        for (NodeId Id : Each.Members)
          if (Flow[Id].IsHead == Heads)
            Errors[Id] = std::min(Errors[Id], evaluate(Id));
    for (auto [Id, Error] : zip(Each.Members, Unnarrowed))
      Result.Equations[Id].IsCapped =
          Flow[Id].IsHead && Error >= Steps.widthOf(Id) &&
          Result.Equations[Id].Least.Error < Errors[Id];
  }
}

/// The error that the decision \p Id sees; zero if that can't change it.
double BoundSolver::reachOf(NodeId Id) const {
  const Node &Each = Flow[Id];
  const StepErrors::Operands &Given = Steps.operandsOf(Id);
  if (any_of(Given, [](Interval Range) { return Range.isEmpty(); }))
    return 0;
  double Error = 0;
  for (auto [Index, In] : enumerate(Each.Inputs))
    Error += Steps.onEntry(Id, Index) +
             (Flow[In.From].Is == Op::Constant ? 0 : Errors[In.From]);
  if (Each.Is == Op::Compare) {
    Interval Gap = (Given[0] - Given[1]).widenedBy(Error);
    CmpInst::Predicate Test = cast<FCmpInst>(Each.Origin)->getPredicate();
    bool AsksForNaN = Test == CmpInst::FCMP_ORD || Test == CmpInst::FCMP_UNO;
    return Gap.mayBeNaN() || (Gap.contains(0) && !AsksForNaN) ? Error : 0;
  }
  if (Each.Is == Op::Sink) {
    // A real that is packed into another type is followed as Op::Unpacked.
    bool IsPacked =
        isa<BitCastInst, InsertElementInst, InsertValueInst>(Each.Origin) &&
        any_of(Flow.Users[Each.Inputs.front().From], [&](Graph::User Use) {
          return Flow[Use.Of].Is == Op::Unpacked;
        });
    return IsPacked ? 0 : Error;
  }
  Interval Seen = Given.front().widenedBy(Error);
  return rangeOf(Each.Function, {&Seen, 1}).isPoint() ? 0 : Error;
}

/// Follows the errors in memory that is also read as bits, or by unseen code.
bool BoundSolver::findLeaks(bool GivesUp) {
  bool Changed = false;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    if (Flow[Id].Is != Op::Slot || !From.Memory.slot(Flow[Id].InSlot).Exposed)
      continue;
    if (GivesUp || Steps.stated(Id) > 0 || Steps.own(Id).Absolute > 0)
      Changed |= Paths.leak(Id, nullptr);
    for (auto [Index, In] : enumerate(Flow[Id].Inputs))
      if (In.At && Errors[In.From] + Steps.onEntry(Id, Index) > 0)
        Changed |= Paths.leak(Id, In.At);
  }
  return Changed;
}

bool BoundSolver::findFlips(bool GivesUp) {
  constexpr double Room = 1.25;
  bool Changed = findLeaks(GivesUp);
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    if (givesReal(Flow[Id].Is) && !isWholeNumberStep(Flow[Id]))
      continue;
    double Error = GivesUp ? Infinity : reachOf(Id);
    if (Error <= Reach[Id])
      continue;
    if (Reach[Id] == 0 && !givesReal(Flow[Id].Is))
      Paths.add(Id);
    // Only these two kinds of jump depend on how large the error is.
    bool IsMeasured =
        Flow[Id].Is == Op::Compare || Flow[Id].Is == Op::ToInteger;
    Reach[Id] = IsMeasured ? Room * Error : Infinity;
    Changed = true;
  }
  return Changed;
}

/// The roundings between \p Id and the code that reads it as a float.
double BoundSolver::wayOut(NodeId Id, unsigned Depth) const {
  if (!Chosen[Id].isConverted())
    return 0;
  double Most = -Infinity;
  for (Graph::User Use : Flow.Users[Id]) {
    Op Is = Flow[Use.Of].Is;
    if (Depth > 0 && (Is == Op::Sink || (isMove(Is) && Is != Op::Slot)))
      Most = std::max(Most, Steps.onEntry(Use.Of, Use.Index) +
                                wayOut(Use.Of, Depth - 1));
  }
  return Most;
}

void BoundSolver::findTargets() {
  for (const Seed &Each : From.Annotations.sources())
    if (Each.Target)
      Result.Targets[*Each.Target];
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    for (const Part *Of : Flow[Id].Parts)
      if (Of->Origin->Target)
        Result.Targets[*Of->Origin->Target].Nodes.push_back(Id);

  std::vector<NodeId> Pending;
  for (TargetError &Target : make_second_range(Result.Targets)) {
    // Which assignment a variable holds is decided where the paths meet.
    DenseSet<NodeId> Seen(from_range, Target.Nodes);
    for (size_t Next = 0; Next < Target.Nodes.size(); ++Next)
      for (Graph::User Use : Flow.Users[Target.Nodes[Next]])
        if (const Node &Each = Flow[Use.Of];
            (Each.Is == Op::Phi || Each.Is == Op::Select) &&
            all_of(Each.Inputs,
                   [&](const Input &In) {
                     return Seen.contains(In.From) ||
                            is_contained({Op::Constant, Op::Phi},
                                         Flow[In.From].Is);
                   }) &&
            Seen.insert(Use.Of).second)
          Target.Nodes.push_back(Use.Of);
    append_range(Pending, Target.Nodes);
  }
  LeadsToTarget.resize(Flow.size());
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    if (LeadsToTarget[Id])
      continue;
    LeadsToTarget[Id] = true;
    for (const Input &In : Flow[Id].Inputs)
      Pending.push_back(In.From);
  }
}

void BoundSolver::run() {
  findTargets();
  solve();
  for (unsigned Round = 0; findFlips(Round >= MostRounds); ++Round)
    solve();
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    Result.Stated.push_back(Steps.stated(Id));
    if (Reach[Id] > 0 && Flow[Id].Is != Op::Sink && reachOf(Id) > 0)
      Result.Flips.push_back(Id);
  }
  for (TargetError &Target : make_second_range(Result.Targets))
    for (auto [Index, Id] : enumerate(Target.Nodes)) {
      double Error =
          Safety * (Errors[Id] + std::max(wayOut(Id, LongestWayOut), 0.0));
      if (Index == 0 || Error > Target.Bound)
        std::tie(Target.Worst, Target.Bound) = std::pair(Id, Error);
    }
}

ErrorBounds::ErrorBounds(const Graph &Flow, const Subject &From,
                         const Plan &Chosen, const Board &Profile)
    : Flow(&Flow), Equations(Flow.size()), Errors(Flow.size()) {
  if (&From.Integers == &From.Claimed) {
    BoundSolver(*this, From, Chosen, Profile).run();
    return;
  }
  // The plan allows for loops that run longer than their annotations say. A
  // bound takes those to be true.
  Subject Trusting{From.Whole,   From.Annotations, From.Memory, From.SlotParts,
                   From.Claimed, From.Claimed,     From.May};
  Graph Counted = Flow;
  countIterations(Counted, Trusting);
  if (Flow.Cut) {
    auto Cut = std::make_shared<Graph>(*Flow.Cut);
    countIterations(*Cut, Trusting);
    Counted.Cut = Cut;
  }
  std::vector<Inexactness> Roundings;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    Roundings.push_back(Chosen.Proven.roundingOf(Id));
  Plan Tighter = Chosen;
  Tighter.Proven = Ranges(Counted, Ranges(Counted), std::move(Roundings));
  this->Flow = &Counted;
  BoundSolver(*this, Trusting, Tighter, Profile).run();
  this->Flow = &Flow;
}

} // namespace taffo
