// Formats are chosen for the ranges that exact arithmetic gives, and the ranges
// are then proven again under the roundings of those formats. A class that no
// longer fits gets more room, and in the end is left in float.

#include "choose/Choose.h"

#include "choose/Search.h"
#include "precision/Constants.h"
#include "speculate/Speculate.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr unsigned RoundsOfWidening = 5;
constexpr unsigned MostRounds = 32;

/// Pins what has no integer form, and returns whether there was any such.
bool priceSteps(Search &State, const Ranges &Proven,
                MutableArrayRef<Step> Steps, std::vector<Price> &Own) {
  bool Pinned = false;
  Own.assign(Steps.size(), Price());
  for (NodeId Id = 0; Id < Steps.size(); ++Id) {
    if (!Steps[Id].isConverted())
      continue;
    std::optional<Price> Found = State.Prices.price(Id, Steps[Id], Proven);
    // A function that misses its aim only makes a guard fail more often.
    while (!Found && Steps[Id].Wanted.Absolute > 0 &&
           8 * Steps[Id].Wanted.Absolute < State.Needs[Id].Noise &&
           Steps[Id].Wanted.Absolute < Proven.of(Id).magnitude() * 0x1p-16) {
      Steps[Id].Wanted.Absolute *= 4;
      Found = State.Prices.price(Id, Steps[Id], Proven);
    }
    if (Found) {
      Own[Id] = *Found;
    } else {
      State.classOf(Id).pin(State.lackOfBits(Id), Id);
      Pinned = true;
    }
  }
  return Pinned;
}

/// Whether the converted access or slot \p Id can deal with escapes.
bool canBeTagged(const Search &State, ArrayRef<Step> Steps, NodeId Id) {
  const Class &Own = State.classOf(Id);
  Format Form = Steps[Id].Form;
  auto *Access = dyn_cast_or_null<Instruction>(State.Flow[Id].Origin);
  return Form.Signed && !(Access && Access->isAtomic()) &&
         Format::fixed(Form.Bits <= 32 ? 31 : 63, Form.Fraction)
             .span()
             .contains(Own.Range);
}

/// What may be done for a guard that fails too often, from the cheapest.
enum class Remedy : uint8_t { RoundToNearest, WidenSums, MeetAims };

/// Asks more of what the guards at \p Id judge. Returns whether that is new.
bool improve(Search &State, ArrayRef<Step> Steps, NodeId Id, Remedy By) {
  const Graph &Flow = State.Flow;
  SetVector<NodeId> Cone;
  Cone.insert(Id);
  bool IsNew = false;
  for (size_t Next = 0; Next < Cone.size(); ++Next) {
    NodeId At = Cone[Next];
    const Node &Each = Flow[At];
    for (const Input &In : Each.Inputs)
      if (In.Operand && Flow[In.From].InRegion == In.InRegion &&
          Steps[In.From].isConverted() && Flow[In.From].Is != Op::Load)
        Cone.insert(In.From);
    Class &Own = State.classOf(At);
    Demand &Needs = State.Needs[At];
    Format Form = Steps[At].Form;
    double Runs = Each.InEnclosedLoop
                      ? State.From.Integers.trips(*Each.InEnclosedLoop).Bound
                      : 1;
    if (Own.Forced || !givesReal(Each.Is) || !Form.isFixed() ||
        Steps[At].IsExact)
      continue;
    if (By == Remedy::RoundToNearest) {
      if (Steps[At].Mode == Rounding::Down && !Each.InEnclosedLoop &&
          State.Required.of(Id).Repeats > 1 && Needs.Bias > Form.step() / 4) {
        Own.Needs.Bias = Needs.Bias = Form.step() / 4;
        IsNew = true;
      }
      continue;
    }
    if (Form.step() * Runs <= 2 * Needs.Aim)
      continue;
    bool CanWiden =
        Own.IsCell
            ? By == Remedy::MeetAims && Each.Ty->isDoubleTy() &&
                  State.Profile.MaxBits >= 64
            : isSum(Each.Is) || (isMove(Each.Is) && Each.InRegion != NoRegion &&
                                 Each.InEnclosedLoop);
    if (Form.Bits == 32 && CanWiden)
      IsNew |= !std::exchange(Own.WantsTwoWords, true);
    if (By == Remedy::MeetAims && !Own.IsCell &&
        Own.Needs.Noise > 2 * Needs.Aim) {
      Own.Needs.Noise = Needs.Noise = 2 * Needs.Aim;
      IsNew = true;
    }
  }
  return IsNew;
}

/// The converted arithmetic of regions that have a guard, and are mostly float.
/// They gain little, and would do their float work twice where it fails.
std::vector<NodeId> findPoorBets(const Search &State, ArrayRef<Step> Steps) {
  const Graph &Flow = State.Flow;
  std::vector<double> Balance(Flow.Regions.size());
  std::vector<bool> IsGuarded(Flow.Regions.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    RegionId Region = Flow[Id].InRegion;
    if (Region == NoRegion || !Flow.placeOf(Id))
      continue;
    double Cycles =
        State.Runs.of(Flow.placeOf(Id)) * State.Prices.floatCycles(Id);
    Balance[Region] += Steps[Id].isConverted() ? Cycles : -Cycles;
    if (Steps[Id].Guarded.count() != 0)
      IsGuarded[Region] = true;
  }
  std::vector<NodeId> Poor;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (RegionId Region = Flow[Id].InRegion;
        IsGuarded[Region] && Balance[Region] < 0 && Steps[Id].isConverted() &&
        !isMove(Flow[Id].Is) && !State.classOf(Id).IsCell &&
        !State.classOf(Id).Forced)
      Poor.push_back(Id);
  return Poor;
}

/// Improves or pins what its guards would not let through, and returns whether
/// there was any.
bool placeGuards(Search &State, const Draft &Plan, bool WeighsPayoff,
                 std::vector<bool> &FallsBack) {
  const Graph &Flow = State.Flow;
  bool Pinned = false;
  auto Pin = [&](NodeId Id, Obstacle Cause) {
    State.classOf(Id).pin(Cause, Id);
    Pinned = true;
  };
  for (NodeId Id : guardRanges(Plan))
    Pin(Id, Obstacle::Unverified);
  for (NodeId Id : guardPrecision(Plan))
    Pin(Id, State.lackOfBits(Id));
  FallsBack = findSpeculativeSet(Plan);
  bool HasImproved = false;
  SmallPtrSet<const Class *, 4> NewlyTagged;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const Step &Own = Plan.Steps[Id];
    if (Own.Guarded.IsTagged && !canBeTagged(State, Plan.Steps, Id)) {
      Class &Cell = State.classOf(Id);
      // A class that has only now learnt of its tag gets a round to make room.
      if (!std::exchange(Cell.MayBeTagged, true))
        NewlyTagged.insert(&Cell);
      else if (!NewlyTagged.contains(&Cell))
        Cell.pin(Obstacle::Untaggable, Id);
      Pinned = true;
    }
    double Failures = Own.Guarded.Failures;
    if (Failures > ShareToWiden &&
        (improve(State, Plan.Steps, Id, Remedy::RoundToNearest) ||
         improve(State, Plan.Steps, Id, Remedy::WidenSums) ||
         (Failures > ShareToInsist &&
          improve(State, Plan.Steps, Id, Remedy::MeetAims)))) {
      Pinned = true;
      HasImproved = true;
    }
  }
  // What is improved may be the cause of other guards' failures too.
  for (NodeId Id = 0; Id < Flow.size() && !HasImproved; ++Id) {
    const Step &Own = Plan.Steps[Id];
    bool IsStore = Flow[Id].Is == Op::Store && Own.isConverted();
    if (Own.Guarded.Failures <=
        (IsStore ? HopelessShareInMemory : HopelessShare))
      continue;
    if (Own.isConverted()) {
      Pin(Id, State.lackOfBits(Id));
      continue;
    }
    for (auto [Index, In] : enumerate(Flow[Id].Inputs))
      if (Own.Guarded.at(Index).Size)
        Pin(In.From, State.lackOfBits(In.From));
  }
  if (!Pinned && WeighsPayoff)
    for (NodeId Id : findPoorBets(State, Plan.Steps))
      Pin(Id, Obstacle::NoGain);
  return Pinned;
}

/// Whether the step \p Id can be carried out on all that \p Proven allows.
bool fits(const Search &State, ArrayRef<Step> Steps, const Ranges &Proven,
          NodeId Id) {
  auto Holds = [](Format Form, Interval Range) {
    return Range.isFinite() && (!Form.isFixed() || Form.span().contains(Range));
  };
  const Node &Each = State.Flow[Id];
  const Step &Chosen = Steps[Id];
  if (givesReal(Each.Is) && !Holds(Chosen.Form, Proven.of(Id)))
    return false;
  // What a move takes is what it gives, however wide its input's own range.
  if (isMove(Each.Is))
    return true;
  for (auto [Index, Form] : enumerate(Chosen.Operands))
    if (Interval Range = Proven.at(Each.Inputs[Index]);
        !Holds(Form, Range) && !(Chosen.thresholdAt(Index) && Range.isPoint()))
      return false;
  if (Each.Is != Op::Math)
    return true;
  // For these ranges the recipe may be another than the one that they assume.
  std::optional<Price> Final = State.Prices.price(Id, Chosen, Proven);
  Inexactness Assumed = Proven.roundingOf(Id);
  auto IsCovered = [&](double Size) {
    return Final->AbsoluteError + Final->RelativeError * Size <=
           Assumed.Absolute + Assumed.Relative * Size;
  };
  return Final &&
         (Chosen.IsExact || (IsCovered(Proven.of(Id).leastMagnitude()) &&
                             IsCovered(Proven.of(Id).magnitude())));
}

/// A check matters only if converted code relies on what follows from it.
void markReliance(const Graph &Flow, Plan &Result) {
  std::vector<NodeId> Pending;
  auto Rely = [&](NodeId Id) {
    if (!std::exchange(Result.Steps[Id].IsReliedOn, true))
      Pending.push_back(Id);
  };
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Result[Id].isConverted())
      Rely(Id);
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    for_each(groundsOf(Flow, Result.Proven, Id), Rely);
  }
}

void addUpCycles(const Search &State, ArrayRef<Price> Own, Plan &Result) {
  const Graph &Flow = State.Flow;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    double Runs = State.Runs.of(Flow.placeOf(Id));
    Step &Each = Result.Steps[Id];
    Each.FloatCycles = Runs * State.Prices.floatCycles(Id);
    Each.TunedCycles =
        (Each.isConverted() ? Runs * Own[Id].Cycles : Each.FloatCycles) +
        Runs * State.Prices.guardCycles(Id, Each);
    for (auto [Index, In] : enumerate(Flow[Id].Inputs)) {
      Interval Range = Result.Proven.at(In);
      if (In.Operand && Range.isFinite() && !Range.isPoint())
        Each.TunedCycles +=
            std::min(State.Runs.of(In.At),
                     State.Runs.of(Flow.placeOf(In.From))) *
            State.Prices.conversionCycles(
                *In.At, Flow[In.From].Ty, {Result[In.From].Form, Range},
                Result[Id].isConverted() ? Result[Id].Operands[Index]
                                         : Format::ieee());
    }
    Result.FloatCycles += Each.FloatCycles;
    Result.TunedCycles += Each.TunedCycles;
  }
}

} // namespace

std::vector<Typical> typicalSizes(const Graph &Flow, const Subject &From,
                                  const Ranges &Exact, const Board &Profile) {
  std::vector<Typical> Sizes = estimateTypical(Flow, Exact, From.Memory);
  if (Profile.ScrambleEstimates != 0)
    scramble(Sizes, Profile.ScrambleEstimates);
  return Sizes;
}

std::vector<Demand> usualDemands(const Graph &Flow, const Subject &From,
                                 const Board &Profile) {
  Ranges Exact(Flow);
  return findDemands(Flow, From, Exact,
                     typicalSizes(Flow, From, Exact, Profile),
                     Requirements(Flow, From, Exact, Profile), Profile);
}

Plan choosePlan(const Graph &Flow, const Subject &From, const Board &Profile,
                const Steering &Steer) {
  Ranges Exact(Flow);
  Ranges Proven(Flow, Exact,
                std::vector(Flow.size(), Inexactness{0, 0, 0, false}));
  StepPrices Prices(Flow, From.Whole, Profile);
  Frequencies Runs(From);
  Requirements Required(Flow, From, Exact, Profile);
  Search State{Flow, From, Profile, Prices, Runs, Required};
  State.Sizes = typicalSizes(Flow, From, Exact, Profile);
  State.Needs =
      Steer.Needs.empty()
          ? findDemands(Flow, From, Exact, State.Sizes, Required, Profile)
          : Steer.Needs;
  formClasses(State, Proven);

  std::vector<bool> FallsBack;
  std::vector<Step> Steps;
  std::vector<Price> Own;
  bool IsWeighed = false;
  unsigned Widenings = 0;
  for (unsigned Round = 0;; ++Round) {
    if (Round == MostRounds)
      for (Class &Each : State.Classes)
        Each.pin(Obstacle::Unverified, Each.Members.front());
    chooseKinds(State, Proven);
    Steps = chooseFormats(State, Proven);
    chooseOperands(State, Proven, Steps);
    if (priceSteps(State, Proven, Steps, Own))
      continue;
    auto Guard = [&] {
      for (Step &Each : Steps)
        Each.Guarded = {};
      return placeGuards(State,
                         {Flow, From, Profile, Required, State.Needs,
                          State.Sizes, Proven, Own, Steps},
                         Steer.WeighsPayoff, FallsBack);
    };
    if (!IsWeighed && Guard())
      continue;
    if (Steer.WeighsPayoff && !std::exchange(IsWeighed, true) &&
        pinWhatDoesNotPay(State, Proven, Steps, Own))
      continue;

    std::vector<Inexactness> Roundings;
    for (NodeId Id = 0; Id < Flow.size(); ++Id)
      Roundings.push_back(Prices.inexactness(Id, Steps, Own[Id], Proven));
    Ranges Before =
        std::exchange(Proven, Ranges(Flow, Exact, std::move(Roundings)));
    bool AllFit = true;
    for (NodeId Id = 0; Id < Flow.size(); ++Id) {
      if (!Steps[Id].isConverted() || fits(State, Steps, Proven, Id))
        continue;
      AllFit = false;
      if (Widenings >= RoundsOfWidening || !Proven.of(Id).isFinite())
        State.classOf(Id).pin(Obstacle::Unverified, Id);
      IsWeighed &= State.classOf(Id).Kind != Width::Ieee;
    }
    if (!AllFit) {
      ++Widenings;
      continue;
    }
    if (Guard()) {
      IsWeighed = false;
      continue;
    }
    // Roundings may call for checks that exact arithmetic doesn't.
    bool HasNewChecks = any_of(seq(Flow.size()), [&](NodeId Id) {
      return Proven.isChecked(Id) && !Before.isChecked(Id);
    });
    if (!Steer.WeighsPayoff || !HasNewChecks ||
        !pinWhatDoesNotPay(State, Proven, Steps, Own))
      break;
  }

  Plan Result{std::move(Steps), State.Sizes, std::move(Proven),
              std::move(FallsBack)};
  markReliance(Flow, Result);
  addUpCycles(State, Own, Result);
  return Result;
}

} // namespace taffo
