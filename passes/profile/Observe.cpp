#include "profile/Observe.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"

#include <cmath>
#include <set>

using namespace llvm;

namespace taffo {
namespace {

double meanExponent(const profile::Tally &Of) {
  return static_cast<double>(Of.SumOfExponents) / static_cast<double>(Of.Count);
}

/// A few outliers make the mean too large, and a decaying tail makes the
/// geometric mean too small.
double typicalSize(const profile::Tally &Of) {
  double Mean = Of.SumOfMagnitudes / static_cast<double>(Of.Count);
  double Geometric = std::exp2(meanExponent(Of) + 0.5);
  return std::min(Mean, std::max(8 * Geometric, Mean / 1024));
}

/// The size of the small values among many sizes. For a signal that crosses
/// zero, or for its square, it is no less than the typical size.
double smallSize(const profile::Tally &Of) {
  constexpr double UsualReach = 8;
  double Variance = static_cast<double>(Of.SumOfSquaredExponents) /
                        static_cast<double>(Of.Count) -
                    meanExponent(Of) * meanExponent(Of);
  return std::max(Of.LeastMagnitude,
                  std::exp2(meanExponent(Of) + 0.5 + UsualReach -
                            2 * std::sqrt(std::max(Variance, 0.0))));
}

Observed summarise(const profile::Tally &Of) {
  Observed Seen;
  if (Of.Count != 0) {
    Interval Range = Interval::between(Of.Lo, Of.Hi);
    Seen = {Range, Of.LeastMagnitude,
            std::min(typicalSize(Of), Range.magnitude())};
  }
  if (Of.Flags & profile::Tally::SawZero)
    Seen.include({Interval::point(0), 0, 0});
  Seen.Range = Seen.Range.withNaN(Of.Flags & profile::Tally::SawNonFinite);
  return Seen;
}

bool passesOn(const Node &Each) {
  return isMove(Each.Is) || Each.Is == Op::Unpacked;
}

/// Visits \p Pending, and the users of each node for which \p Visit is true.
void spread(const Graph &Flow, std::vector<NodeId> Pending,
            function_ref<bool(NodeId)> Visit) {
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    if (Visit(Id))
      for (Graph::User Use : Flow.Users[Id])
        Pending.push_back(Use.Of);
  }
}

class Observer {
public:
  Observer(Graph &Flow, const Sites &Known, const Recording &Runs)
      : Flow(Flow), Known(Known), Runs(Runs), IsOwn(Flow.size()),
        Small(Flow.size()) {}
  void run();

private:
  void lookUp(NodeId Id);
  bool mayMixUnits(NodeId Id) const;
  void keepSmallValues();
  bool derive(NodeId Id);
  void dropStale();
  void connect();

  Graph &Flow;
  const Sites &Known;
  const Recording &Runs;
  /// Whether the profile has a tally for the node itself.
  std::vector<bool> IsOwn;
  /// For those, the size of the small values.
  std::vector<double> Small;
  std::vector<NodeId> Stale;
};

void Observer::lookUp(NodeId Id) {
  Node &Each = Flow.Nodes[Id];
  if (!Each.Origin || !givesReal(Each.Is) || Each.Is == Op::Slot ||
      (isa<AtomicRMWInst>(Each.Origin) && Each.Is != Op::Load))
    return;
  std::optional<Place> At = Known.placeOf(*Each.Origin);
  if (!At)
    return;
  if (Runs.isStale(At->Function) ||
      (At->GainedConstant && any_of(At->Context, [&](Frame Call) {
         return Runs.isStale(Call.Caller);
       })))
    Stale.push_back(Id);
  profile::Tally Values = Runs.at(*At);
  IsOwn[Id] = !Values.isEmpty();
  Small[Id] = Values.Count != 0 ? smallSize(Values) : 0;
  if (IsOwn[Id])
    Each.Seen = summarise(Values);
  else
    Each.IsUnreached = !passesOn(Each);
}

/// Whether \p Id is an input, or reads a table or what was stored with sizes
/// far apart.
bool Observer::mayMixUnits(NodeId Id) const {
  constexpr double FarApart = 0x1p10;
  if (Flow[Id].Is != Op::Load)
    return Flow[Id].Is == Op::Unknown;
  double Least = Infinity, Most = 0;
  for (const Input &Place : Flow[Id].Inputs) {
    if (Interval Initial = Flow[Place.From].Given;
        Initial.hasNumbers() && !Initial.isPoint())
      return true;
    for (const Input &In : Flow[Place.From].Inputs) {
      const Node &Source = Flow[In.From];
      if (Source.Is == Op::Unknown)
        return true;
      if (Source.Seen && Source.Seen->Size != 0) {
        Least = std::min(Least, Source.Seen->Size);
        Most = std::max(Most, Source.Seen->Size);
      }
    }
  }
  return Least * FarApart < Most;
}

/// One loop may handle a pressure and a strain, and both need their digits.
/// Small values that arithmetic makes by itself are rounding noise or the end
/// of a decay, so only those that come in as data count.
void Observer::keepSmallValues() {
  constexpr double MuchSmaller = 64;
  std::vector<NodeId> Sources;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (IsOwn[Id] && Small[Id] * MuchSmaller < Flow[Id].Seen->Size &&
        mayMixUnits(Id))
      Sources.push_back(Id);
  std::vector<bool> IsPassed(Flow.size());
  spread(Flow, Sources, [&](NodeId Id) {
    std::optional<Observed> &Seen = Flow.Nodes[Id].Seen;
    if (IsPassed[Id] || (IsOwn[Id] && Small[Id] >= Seen->Size))
      return false;
    if (IsOwn[Id])
      Seen->Size = Small[Id];
    IsPassed[Id] = true;
    return true;
  });
}

/// A move without a tally has had the values of its inputs. Memory has also had
/// those that were read from it.
bool Observer::derive(NodeId Id) {
  Node &Each = Flow.Nodes[Id];
  if (IsOwn[Id] || !passesOn(Each))
    return false;
  double MostPasses = 1;
  for (const Input &In : Each.Inputs)
    if (Flow[In.From].Seen)
      MostPasses = std::max(MostPasses, In.Iterations.Likely);
  Observed All;
  // A head's precision is set for the roundings of all its passes. A value that
  // has been through fewer may be that much smaller, as a sum's first term is.
  auto Include = [&](Observed Seen, double Passes) {
    Seen.Size *= std::sqrt(MostPasses / std::max(Passes, 1.0));
    All.include(Seen);
  };
  Interval Constants = Each.Given;
  bool HasUnreached = false;
  for (const Input &In : Each.Inputs) {
    const Node &Source = Flow[In.From];
    if (Source.Seen)
      Include(*Source.Seen, In.Iterations.Likely);
    else if (std::optional<double> Constant = Flow.constantOf(In.From))
      Constants = Constants.join(Interval::point(*Constant));
    HasUnreached |= Source.IsUnreached;
  }
  if (Each.Is == Op::Slot)
    for (Graph::User Use : Flow.Users[Id])
      if (IsOwn[Use.Of])
        Include(*Flow[Use.Of].Seen, 1);
  if (All.Range.isEmpty())
    return HasUnreached && !std::exchange(Each.IsUnreached, true);
  // A sum's first zero says nothing of how small it is when it is used.
  All.Range = All.Range.join(Constants);
  All.Size = std::min(All.Size, All.Range.magnitude());
  Each.IsUnreached = false;
  return std::exchange(Each.Seen, All) != All;
}

void Observer::dropStale() {
  std::vector<bool> IsDropped(Flow.size());
  spread(Flow, Stale, [&](NodeId Id) {
    Flow.Nodes[Id].Seen.reset();
    bool IsNew = !IsDropped[Id];
    IsDropped[Id] = true;
    return IsNew;
  });
}

void Observer::connect() {
  std::vector<NodeId> Pending;
  auto Reach = [&](NodeId Id) {
    Node &Each = Flow.Nodes[Id];
    if (Each.Is != Op::Constant && Each.Is != Op::Sink &&
        !std::exchange(Each.IsConnected, true))
      Pending.push_back(Id);
  };
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Flow[Id].Seen)
      Reach(Id);
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    for (const Input &In : Flow[Id].Inputs)
      Reach(In.From);
    for (Graph::User Use : Flow.Users[Id])
      Reach(Use.Of);
  }
}

void Observer::run() {
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    lookUp(Id);
  keepSmallValues();
  for (const Component &Each : Flow.Components)
    for (bool Changed = true; Changed;) {
      Changed = false;
      for (NodeId Id : Each.Members)
        Changed |= derive(Id) && Each.IsCycle;
    }
  dropStale();
  connect();
}

/// Scaling the inputs by h scales a product of n of them by h to the n.
class GrowthFinder {
public:
  GrowthFinder(const Graph &Flow, const Ranges &Proven, double Headroom)
      : Growth(Flow.size(), 1), Flow(Flow), Proven(Proven), Headroom(Headroom) {
  }
  void find(const Component &Each);

  std::vector<double> Growth;

private:
  double seen(NodeId Id) const {
    return Flow[Id].Seen ? Flow[Id].Seen->Range.magnitude() : 0;
  }
  double ofInputs(NodeId Id) const;
  double ofSum(NodeId Id) const;
  double ofMath(NodeId Id) const;
  double evaluate(NodeId Id) const;

  const Graph &Flow;
  const Ranges &Proven;
  double Headroom;
};

double GrowthFinder::ofInputs(NodeId Id) const {
  double Most = 1;
  for (const Input &In : Flow[Id].Inputs) {
    Most = std::max(Most, Growth[In.From]);
    // What a path that never ran brings must fit too.
    if (Interval Range = Proven.at(In);
        Flow[In.From].IsUnreached && isMove(Flow[Id].Is) && seen(Id) > 0 &&
        Flow[In.From].InComponent != Flow[Id].InComponent)
      Most = std::max(Most, Range.isFinite() ? Range.magnitude() / seen(Id)
                                             : Infinity);
  }
  return Most;
}

/// Terms that cancel go on doing so only as far as they grow alike.
double GrowthFinder::ofSum(NodeId Id) const {
  NodeId A = Flow[Id].Inputs[0].From, B = Flow[Id].Inputs[1].From;
  if (Growth[A] < Growth[B])
    std::swap(A, B);
  if (Flow.Components[Flow[Id].InComponent].IsCycle || seen(Id) == 0 ||
      std::isinf(Growth[A]))
    return Growth[A];
  return std::max(Growth[A],
                  Growth[B] + seen(A) * (Growth[A] - Growth[B]) / seen(Id));
}

double GrowthFinder::ofMath(NodeId Id) const {
  SmallVector<Interval, 2> Arguments;
  for (const Input &In : Flow[Id].Inputs)
    Arguments.push_back(Flow[In.From].Seen
                            ? Flow[In.From].Seen->Range *
                                  Interval::between(1, Growth[In.From])
                            : Proven.at(In));
  if (seen(Id) == 0 || any_of(Arguments, [](Interval Each) {
        return !Each.hasNumbers() || !Each.isFinite();
      }))
    return ofInputs(Id);
  double Most = rangeOf(Flow[Id].Function, {Arguments.data(), Arguments.size()})
                    .magnitude();
  return std::isfinite(Most) ? Most / seen(Id) : ofInputs(Id);
}

double GrowthFinder::evaluate(NodeId Id) const {
  const Node &Each = Flow[Id];
  auto Of = [&](unsigned Index) { return Growth[Each.Inputs[Index].From]; };
  // Whatever an annotation allows may come.
  if (isAnnotated(Each) && seen(Id) > 0)
    return Proven.of(Id).magnitude() / seen(Id);
  switch (Each.Is) {
  case Op::Unknown:
  case Op::FromInteger:
    return Headroom;
  case Op::Add:
  case Op::Subtract:
    return ofSum(Id);
  case Op::Multiply:
    return Of(0) * Of(1);
  case Op::Divide:
    return Of(0) * std::min(Of(1), Headroom);
  case Op::Math:
    return ofMath(Id);
  case Op::Mark:
    return std::max(Of(0), Each.Assumed ? Headroom : 1);
  case Op::Store:
    // Or one option that was never given would keep all the data in float.
    return std::isinf(Of(0)) && Each.Seen ? Headroom : Of(0);
  default:
    return ofInputs(Id);
  }
}

void GrowthFinder::find(const Component &Each) {
  // One pass round a cycle shows its degree; more would compound it.
  double Most = 1;
  auto Update = [&](bool Heads, double Cap) {
    for (NodeId Id : Each.Members) {
      if (Flow[Id].IsHead != Heads)
        continue;
      // What a function such as exp makes of its argument is passed on whole.
      double Own = evaluate(Id);
      if (Heads || Flow[Id].Is != Op::Math)
        Own = std::min(Own, Heads ? Cap : std::max(Cap, ofInputs(Id)));
      if (Proven.of(Id).isFinite())
        Own = std::min(Own, seen(Id) > 0 ? Proven.of(Id).magnitude() / seen(Id)
                                         : Headroom);
      Growth[Id] = std::max(Own, 1.0);
      Most = std::max(Most, std::min(Growth[Id], Cap));
    }
  };
  Update(true, Infinity);
  double Entering = Most;
  for (NodeId Id : Each.Members)
    for (const Input &In : Flow[Id].Inputs)
      Entering = std::max(Entering, Growth[In.From]);
  Update(false, Each.IsCycle ? Entering * Entering * Headroom : Infinity);
  if (Each.IsCycle) {
    Update(true, Most);
    Update(false, Most);
  }
}

} // namespace

bool isAnnotated(const Node &Each) {
  return Each.Assumed && Each.Assumed->Of->Origin->Is == Seed::Annotation;
}

std::vector<bool> findUnannotated(const Graph &Flow) {
  std::vector<NodeId> Sources;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Flow[Id].Is == Op::Unknown || Flow[Id].Assumed ||
        Flow[Id].Is == Op::FromInteger)
      Sources.push_back(Id);
  std::vector<bool> Found(Flow.size());
  spread(Flow, Sources, [&](NodeId Id) {
    if (Found[Id] || isAnnotated(Flow[Id]))
      return false;
    Found[Id] = true;
    return true;
  });
  return Found;
}

void observe(Graph &Flow, const Sites &Known, const Recording &Runs) {
  Observer(Flow, Known, Runs).run();
  if (!Flow.Cut)
    return;
  auto Cut = std::make_shared<Graph>(*Flow.Cut);
  for (auto [Own, Copy] : zip(Flow.Nodes, Cut->Nodes))
    Copy.Seen = Own.Seen;
  Flow.Cut = Cut;
}

std::vector<double> findGrowth(const Graph &Flow, const Ranges &Proven,
                               double Headroom) {
  GrowthFinder Finder(Flow, Proven, Headroom);
  for (const Component &Each : Flow.Components)
    Finder.find(Each);
  return std::move(Finder.Growth);
}

CoverageReport describeCoverage(const Graph &Flow, const Sites &Known) {
  struct Operation {
    const DILocation *Where = nullptr;
    bool IsReached = false;
  };
  std::map<std::pair<unsigned, unsigned>, Operation> Operations;
  for (const Node &Each : Flow.Nodes) {
    const auto *I = dyn_cast_or_null<Instruction>(Each.Origin);
    if (!I || Each.Is > Op::Math)
      continue;
    if (std::optional<Place> At = Known.placeOf(*I)) {
      Operation &Own = Operations[{At->Function, At->Site}];
      Own = {Known.locationOf(*I), Own.IsReached || Each.Seen};
    }
  }
  CoverageReport Result;
  std::set<std::pair<std::string, unsigned>> Lines;
  for (auto [Where, IsReached] : make_second_range(Operations)) {
    ++Result.Operations;
    Result.Reached += IsReached;
    if (!IsReached)
      Lines.emplace(Where->getFilename(), Where->getLine());
  }
  Result.Unreached.assign(Lines.begin(), Lines.end());
  return Result;
}

} // namespace taffo
