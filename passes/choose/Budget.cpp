// Each attempt changes the demands, plans anew and proves the new bounds; only
// that proof decides. The errors' sensitivities tell which demands to change.
//
// A plan that misses its budget is tightened step by step. What is then left of
// the budget is spent in stages, each kept only if it saves cycles. Values that
// also matter to some other result keep their usual precision.

#include "choose/Budget.h"

#include "choose/Choose.h"
#include "choose/Search.h"
#include "estimate/Bounds.h"
#include "estimate/Frequency.h"
#include "graph/Footprints.h"
#include "program/Demotion.h"

using namespace llvm;

namespace taffo {
namespace {

/// The sensitivities err on the high side, so a stage first tries to spend this
/// many times what is left.
constexpr double Boldness = 6;
constexpr unsigned TriesPerStage = 8;
constexpr unsigned StepsOfTightening = 4;
/// Rarer operations than this share of the most frequent are not worth errors.
constexpr double LeastFrequency = 1.0 / 64;

/// Each allows a quarter of the error of the next.
constexpr int LevelsOfTolerance = 7;

/// A cheaper form of a step: the share of a budget that it takes, and the
/// cycles that it saves.
struct Offer {
  double Tolerance = 0;
  double Spent = 0;
  double Saved = 0;
};

struct Attempt {
  Steering Steer;
  Plan Chosen;
  ErrorBounds Bounds;
  /// The largest share of its budget that a target uses.
  double Used = 0;
};

/// How far a value may be off before it could fail its check without cause.
double slackOf(const Assumption &Assumed, Interval Arriving) {
  Interval Allowed = checkedBounds(Assumed);
  double Below = Assumed.Declared.lo() - Allowed.lo();
  double Above = Allowed.hi() - Assumed.Declared.hi();
  return std::max(0.0,
                  std::min(Arriving.lo() < Allowed.lo() ? Below : Infinity,
                           Arriving.hi() > Allowed.hi() ? Above : Infinity));
}

class BudgetSearch {
public:
  BudgetSearch(const Graph &Flow, const Subject &From, const Board &Profile)
      : Flow(Flow), From(From), Profile(Profile), Runs(From),
        Best(attempt({usualDemands(Flow, From, Profile)})) {}
  const Attempt &run();
  std::vector<Instruction *> findDemotable();

private:
  using Stage = void (BudgetSearch::*)(std::vector<Demand> &, double) const;

  Attempt attempt(Steering Steer) const;
  void weigh();
  void findCovered();
  bool keepsChecksQuiet(const Attempt &New) const;

  Steering tightened(Steering Steer, double Share, bool KeepsCells) const;
  bool tighten();

  double runsOf(NodeId Id) const { return Runs.of(Flow.placeOf(Id)); }
  std::vector<NodeId> frequentSteps() const;
  SmallVector<NodeId> copiesBehind(NodeId Id) const;
  void shortenFactors(std::vector<Demand> &Needs, double Room,
                      bool Aligns) const;
  void relaxFormats(std::vector<Demand> &Needs, double Room) const;
  void fitProducts(std::vector<Demand> &Needs, double Room) const {
    shortenFactors(Needs, Room, false);
  }
  void alignProducts(std::vector<Demand> &Needs, double Room) const {
    shortenFactors(Needs, Room, true);
  }
  SmallVector<Offer> offersOf(NodeId Id, double Room) const;
  void allowApproximations(std::vector<Demand> &Needs, double Room) const;
  void narrowArrays(std::vector<Demand> &Needs, double Room) const;
  /// Keeps the change if it takes less than \p Limit times the cycles.
  void spend(Stage Change, double Limit = 1);

  const Graph &Flow;
  const Subject &From;
  const Board &Profile;
  Frequencies Runs;
  Attempt Best;
  /// The share of a budget that an error of one at each node takes.
  std::vector<double> Weights;
  /// Whether a node matters only through targets that have budgets.
  std::vector<bool> Covered;
};

Attempt BudgetSearch::attempt(Steering Steer) const {
  Plan Chosen = choosePlan(Flow, From, Profile, Steer);
  ErrorBounds Bounds(Flow, From, Chosen, Profile);
  double Used = 0;
  for (const auto &[Name, Target] : Bounds.targets())
    if (std::optional<double> Budget = Profile.budgetOf(Name);
        Budget && !Target.Nodes.empty() && Target.Bound > 0)
      Used = std::max(Used, Target.Bound / *Budget);
  return {std::move(Steer), std::move(Chosen), std::move(Bounds), Used};
}

void BudgetSearch::weigh() {
  std::vector<double> Seeds(Flow.size());
  for (const auto &[Name, Target] : Best.Bounds.targets())
    if (std::optional<double> Budget = Profile.budgetOf(Name))
      for (NodeId Id : Target.Nodes)
        // A variable's lesser assignments mostly flow into its worst.
        Seeds[Id] += (Id == Target.Worst ? 1 : 0.125) / *Budget;
  Weights = Best.Bounds.sensitivities(std::move(Seeds));
  for (double &Weight : Weights)
    Weight = std::isfinite(Weight) ? Weight : 0;
}

void BudgetSearch::findCovered() {
  std::vector<bool> HasBudget(Flow.size());
  std::vector<NodeId> Pending;
  for (const auto &[Name, Target] : Best.Bounds.targets())
    for (NodeId Id : Target.Nodes)
      if (Profile.budgetOf(Name))
        HasBudget[Id] = true;
      else
        Pending.push_back(Id);
  for (NodeId Id : Pending)
    HasBudget[Id] = false;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (const Node &Each = Flow[Id];
        !givesReal(Each.Is) || (Best.Chosen.checks(Id) && !Each.Assumed) ||
        (Each.Is == Op::Slot && From.Memory.slot(Each.InSlot).Exposed))
      Pending.push_back(Id);

  Covered.assign(Flow.size(), true);
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    if (!Covered[Id] || HasBudget[Id])
      continue;
    Covered[Id] = false;
    for (const Input &In : Flow[Id].Inputs)
      Pending.push_back(In.From);
  }
}

bool BudgetSearch::keepsChecksQuiet(const Attempt &New) const {
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const std::optional<Assumption> &Assumed = Flow[Id].Assumed;
    if (Assumed && New.Chosen.checks(Id) &&
        New.Bounds.of(Id) >
            std::max(Best.Bounds.of(Id),
                     slackOf(*Assumed, New.Chosen.Proven.arriving(Id))))
      return false;
  }
  return true;
}

/// Lets no rounding take more than \p Share of a budget.
Steering BudgetSearch::tightened(Steering Steer, double Share,
                                 bool KeepsCells) const {
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    if (Weights[Id] == 0)
      continue;
    Demand &Needs = Steer.Needs[Id];
    double Error = Share / Weights[Id];
    Needs.Bias = std::min(Needs.Bias, Error / 2);
    bool IsCell = Flow[Id].Is >= Op::Load && Flow[Id].Is <= Op::Slot;
    if (std::optional<Format> Finest =
            Format::fit(Best.Chosen.Proven.of(Id), Profile.MaxBits);
        Finest && IsCell && KeepsCells)
      Error = std::max(Error, Finest->step());
    Needs.Noise = std::min(Needs.Noise, Error);
  }
  return Steer;
}

/// From cheap remedies to dear ones. Returns whether one met the budgets.
bool BudgetSearch::tighten() {
  auto Try = [&](Steering Steer) {
    Attempt New = attempt(std::move(Steer));
    if (New.Used < Best.Used)
      Best = std::move(New);
    return Best.Used <= 1;
  };
  weigh();
  Steering Usual = Best.Steer, Forced = Usual, Float = Usual;
  Forced.WeighsPayoff = false;
  bool MayForce = any_of(seq(Flow.size()), [&](NodeId Id) {
    return Weights[Id] > 0 && Best.Chosen[Id].Why == Obstacle::NoGain;
  });
  double Finest = 0.25 / (1 + static_cast<double>(count_if(
                                  Weights, [](double W) { return W > 0; })));
  for (unsigned Step = 1; Step <= StepsOfTightening; ++Step)
    if (Try(tightened(Usual, std::pow(Finest, 1.0 * Step / StepsOfTightening),
                      true)))
      return true;
  if (Try(tightened(Usual, Finest, false)))
    return true;
  if (MayForce && Try(tightened(Forced, Finest, true)))
    return true;
  for (Demand &Needs : Float.Needs)
    Needs.NeedsIeee = true;
  if (Try(std::move(Float)))
    return true;
  // Only to say how near it can get.
  return std::isfinite(Best.Used) &&
         Try(tightened(Forced, Finest * Best.Used / 16, true));
}

/// The products and calls that a budget may be spent on, most frequent first.
std::vector<NodeId> BudgetSearch::frequentSteps() const {
  std::vector<NodeId> Found;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if ((Flow[Id].Is == Op::Multiply || Flow[Id].Is == Op::Math) &&
        Covered[Id] && Weights[Id] > 0 && Best.Chosen[Id].isConverted())
      Found.push_back(Id);
  std::ranges::sort(Found, {},
                    [&](NodeId Id) { return std::pair(-runsOf(Id), Id); });
  while (!Found.empty() &&
         runsOf(Found.back()) < LeastFrequency * runsOf(Found.front()))
    Found.pop_back();
  return Found;
}

/// \p Id and the nodes that it is only a copy of, the original last.
SmallVector<NodeId> BudgetSearch::copiesBehind(NodeId Id) const {
  SmallVector<NodeId> Chain{Id};
  while (isMove(Flow[Id].Is) && Flow[Id].Is != Op::Slot && !Flow[Id].IsHead &&
         Flow[Id].Inputs.size() == 1 && Covered[Flow[Id].Inputs.front().From]) {
    Id = Flow[Id].Inputs.front().From;
    Chain.push_back(Id);
  }
  return Chain;
}

/// Rounds factors where they are made, so that their product fits one word and
/// takes one instruction. With \p Aligns it also needs no shift.
void BudgetSearch::shortenFactors(std::vector<Demand> &Needs, double Room,
                                  bool Aligns) const {
  const Plan &Chosen = Best.Chosen;
  DenseMap<SlotId, double> Writes;
  for (const Node &Each : Flow.Nodes)
    if (Each.Is == Op::Slot)
      for (const Input &Store : Each.Inputs)
        Writes[Each.InSlot] = std::max(Writes[Each.InSlot], Runs.of(Store.At));
  for (NodeId Id : frequentSteps()) {
    ArrayRef<Input> In = Flow[Id].Inputs;
    if (Flow[Id].Is != Op::Multiply || !Chosen[Id].Form.isFixed() ||
        any_of(In, [&](const Input &Factor) {
          return !Chosen[Factor.From].Form.isFixed() || !Covered[Factor.From] ||
                 Chosen.Proven.at(Factor).isPoint();
        }))
      continue;
    SmallVector<NodeId> Chains[] = {copiesBehind(In[0].From),
                                    copiesBehind(In[1].From)};
    // A sum in that memory would have to be rounded at each of its stores.
    if (any_of(Chains, [&](ArrayRef<NodeId> Chain) {
          const Node &Source = Flow[Chain.back()];
          return Source.Is == Op::Slot &&
                 Writes.lookup(Source.InSlot) > 2 * runsOf(Id);
        }))
      continue;
    auto Has = [&](unsigned Side) {
      return std::min(Chosen[In[Side].From].Form.Fraction,
                      Needs[In[Side].From].MostFraction);
    };
    auto Cost = [&](unsigned Side, int Fraction) {
      return Weights[Chains[Side].back()] *
             (std::ldexp(0.5, -Fraction) - std::ldexp(0.5, -Has(Side)));
    };
    double Size = Chosen.Proven.at(In[0]).magnitude() *
                  Chosen.Proven.at(In[1]).magnitude();
    if (!std::isnormal(Size))
      continue;
    int Total = 30 - std::ilogb(Size * (1 + 0x1p-8));
    Total = Aligns ? std::min(Total, Chosen[Id].Form.Fraction) : Total;
    int First = Has(0);
    if (First + Has(1) <= Total)
      continue;
    for (int Other = Total - Has(1); Other < Has(0); ++Other)
      if (Cost(0, Other) + Cost(1, Total - Other) <
          Cost(0, First) + Cost(1, Total - First))
        First = Other;
    int Fractions[] = {First, Total - First};
    if (Chains[0].back() == Chains[1].back())
      Fractions[0] = Fractions[1] = Total >> 1;
    double Spent = Cost(0, Fractions[0]) + Cost(1, Fractions[1]);
    if (Spent > Room)
      continue;
    Room -= Spent;
    for (auto [Chain, Fraction] : zip(Chains, Fractions)) {
      if (const Node &Source = Flow[Chain.back()]; Source.Is == Op::Slot)
        for (const Input &Store : Source.Inputs)
          Chain.push_back(Store.From);
      for (NodeId Each : Chain) {
        Needs[Each].MostFraction = std::min(Needs[Each].MostFraction, Fraction);
        Needs[Each].Bias = std::ldexp(0.125, -Fraction);
      }
    }
  }
}

/// Allows 32 bits for 64, fixed point for mantissas or float, and truncation.
void BudgetSearch::relaxFormats(std::vector<Demand> &Needs, double Room) const {
  auto Counts = [&](NodeId Id) { return Covered[Id] && Weights[Id] > 0; };
  auto Steps = static_cast<double>(count_if(seq(Flow.size()), Counts));
  for (NodeId Id : make_filter_range(seq(Flow.size()), Counts)) {
    double Error = Room / (4 * Steps * Weights[Id]);
    Needs[Id].Noise = std::max(Needs[Id].Noise, Error);
    Needs[Id].Bias = std::max(Needs[Id].Bias, Error);
    Needs[Id].Leading = Relative::No;
  }
}

/// Rounds the elements of arrays to 8 or 16 bits, in which they are then
/// stored.
void BudgetSearch::narrowArrays(std::vector<Demand> &Needs, double Room) const {
  constexpr int64_t LeastBytes = 256;
  std::map<unsigned, SmallVector<NodeId>> ByCell;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Flow[Id].Is == Op::Slot && Best.Chosen[Id].Form.isFixed() &&
        !Best.Chosen[Id].Guarded.IsTagged)
      ByCell[From.Memory.slot(Flow[Id].InSlot).Cell].push_back(Id);
  for (const auto &[Cell, Slots] : ByCell) {
    Interval Range = Interval::empty();
    double Weight = 0;
    bool IsLarge = false;
    for (NodeId Id : Slots) {
      Range = Range.join(Best.Chosen.Proven.of(Id));
      Weight += Weights[Id];
      IsLarge |=
          constantSizeOf(*Flow[Id].Origin).value_or(LeastBytes) >= LeastBytes;
    }
    if (!IsLarge || Weight == 0 ||
        !all_of(Slots, [&](NodeId Id) { return Covered[Id]; }))
      continue;
    for (unsigned Bits : {8U, 16U}) {
      Format Form = fitWithRoom(Range, Bits);
      if (Weight * Form.step() / 2 > Room)
        continue;
      Room -= Weight * Form.step() / 2;
      for (NodeId Id : Slots) {
        Needs[Id].MostFraction =
            std::min(Needs[Id].MostFraction, Form.Fraction);
        Needs[Id].Bias = Form.step() / 8;
      }
      break;
    }
  }
}

/// The cheaper forms of the step \p Id, from the most accurate.
SmallVector<Offer> BudgetSearch::offersOf(NodeId Id, double Room) const {
  StepPrices Prices(Flow, From.Whole, Profile);
  const Plan &Chosen = Best.Chosen;
  std::optional<Price> Usual = Prices.price(Id, Chosen[Id], Chosen.Proven);
  double Most =
      std::min(Room / Weights[Id], Chosen.Proven.of(Id).magnitude() * 0x1p-8);
  SmallVector<Offer> Found{{}};
  for (int Level = LevelsOfTolerance; Usual && Level-- > 0;) {
    Step Changed = Chosen[Id];
    double Tolerance = std::ldexp(Most, -2 * Level);
    if (Tolerance <= Changed.Wanted.Absolute)
      continue;
    Changed.Wanted.Absolute = Tolerance;
    std::optional<Price> Cost = Prices.price(Id, Changed, Chosen.Proven);
    if (!Cost)
      continue;
    Offer New{Flow[Id].Is == Op::Math ? Tolerance : Cost->AbsoluteError * 1.02,
              Weights[Id] *
                  std::max(Cost->AbsoluteError - Usual->AbsoluteError, 0.0),
              runsOf(Id) * (Usual->Cycles - Cost->Cycles)};
    if (New.Saved > Found.back().Saved)
      Found.push_back(New);
  }
  return Found;
}

/// Allows products that drop their factors' low bits, and shorter polynomials
/// and tables: first those that save the most cycles for their error.
void BudgetSearch::allowApproximations(std::vector<Demand> &Needs,
                                       double Room) const {
  struct Upgrade {
    double Cost;
    NodeId Id;
    double Spent;
    double Tolerance;
  };
  std::vector<Upgrade> Upgrades;
  for (NodeId Id : frequentSteps()) {
    SmallVector<Offer> Offers = offersOf(Id, Room);
    for (auto [Before, After] : zip(Offers, drop_begin(Offers)))
      Upgrades.push_back(
          {(After.Spent - Before.Spent) / (After.Saved - Before.Saved), Id,
           After.Spent, After.Tolerance});
  }
  std::ranges::sort(Upgrades, {}, [](const Upgrade &Each) {
    return std::tuple(Each.Cost, Each.Id, Each.Tolerance);
  });
  DenseMap<NodeId, double> Spent;
  for (const Upgrade &Each : Upgrades)
    if (double More = Each.Spent - Spent[Each.Id];
        More <= Room && Each.Tolerance > Needs[Each.Id].Tolerance) {
      Needs[Each.Id].Tolerance = Each.Tolerance;
      Spent[Each.Id] = Each.Spent;
      Room -= More;
    }
}

/// The steps in double that a float unit could take over within the budgets.
std::vector<Instruction *> BudgetSearch::findDemotable() {
  constexpr double Largest = 0x1p100;
  StepPrices Prices(Flow, From.Whole, Profile);
  weigh();
  std::vector<std::pair<double, NodeId>> Ranked;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const Core &Processor = Prices.coreOf(Id);
    auto *I = dyn_cast_or_null<Instruction>(Flow[Id].Origin);
    double Size = Best.Chosen.Proven.of(Id).magnitude();
    if (Processor.HasFloatUnit && !Processor.HasDoubleUnit && Covered[Id] &&
        Weights[Id] > 0 && I && Flow[Id].Is >= Op::FromInteger &&
        Flow[Id].Is <= Op::Select && Size < Largest &&
        !Best.Steer.Needs[Id].NeedsIeee && Demotion::applies(*I))
      Ranked.emplace_back(
          isMove(Flow[Id].Is) ? 0 : Weights[Id] * Size * 0x1p-23, Id);
  }
  sort(Ranked);
  std::vector<Instruction *> Found;
  double Room = 1;
  for (auto [Error, Id] : Ranked)
    if (Room -= Error; Room > 0)
      Found.push_back(cast<Instruction>(Flow[Id].Origin));
  return Found;
}

void BudgetSearch::spend(Stage Change, double Limit) {
  weigh();
  std::vector<Demand> Tried = Best.Steer.Needs;
  double Share = Boldness;
  for (unsigned Try = 0; Try < TriesPerStage; ++Try, Share *= 0.7) {
    Steering Steer = Best.Steer;
    (this->*Change)(Steer.Needs, Share * (1 - Best.Used));
    if (Steer.Needs == Best.Steer.Needs)
      return;
    if (Steer.Needs == std::exchange(Tried, Steer.Needs))
      continue;
    Attempt New = attempt(std::move(Steer));
    if (New.Used > 1 || !keepsChecksQuiet(New)) {
      Share /= std::clamp(0.5 * New.Used, 1.0, 3.0);
      continue;
    }
    if (New.Chosen.TunedCycles < Limit * Best.Chosen.TunedCycles)
      Best = std::move(New);
    return;
  }
}

const Attempt &BudgetSearch::run() {
  if (Best.Used > 1 && !tighten())
    return Best;
  findCovered();
  spend(&BudgetSearch::relaxFormats);
  // One product in a single word may take what would make many a bit cheaper.
  Attempt Other = Best;
  spend(&BudgetSearch::fitProducts);
  if (Best.Steer.Needs != Other.Steer.Needs) {
    spend(&BudgetSearch::allowApproximations);
    std::swap(Best, Other);
  }
  spend(&BudgetSearch::allowApproximations);
  if (Other.Chosen.TunedCycles <= Best.Chosen.TunedCycles)
    Best = std::move(Other);
  spend(&BudgetSearch::alignProducts);
  // Half the memory and the transfers are worth the rounding of the stores.
  spend(&BudgetSearch::narrowArrays, 1.005);
  return Best;
}

} // namespace

void fitToBudget(Graph &Flow, const Subject &From, const Board &Profile,
                 Plan &Chosen, function_ref<Graph()> Rebuild) {
  if (none_of(From.Annotations.sources(), [&](const Seed &Each) {
        return Each.Target && Profile.budgetOf(*Each.Target);
      }))
    return;
  BudgetSearch Search(Flow, From, Profile);
  const Attempt &Found = Search.run();
  Chosen = Found.Chosen;
  std::vector<Instruction *> Steps;
  if (Found.Used <= 1)
    Steps = Search.findDemotable();
  if (Steps.empty())
    return;

  // Plans refer to the graph by its address, so the two take turns there.
  Demotion Trial(Steps);
  Graph Before = std::exchange(Flow, Rebuild());
  BudgetSearch Again(Flow, From, Profile);
  const Attempt &Demoted = Again.run();
  if (Demoted.Used <= 1 && Demoted.Chosen.TunedCycles < Chosen.TunedCycles) {
    Plan Usual = std::exchange(Chosen, Demoted.Chosen);
    // The baseline is still the source's double.
    for (auto [Id, Each] : enumerate(Chosen.Steps))
      if (auto Old = Before.Numbers.find(Flow[Id].Origin);
          Old != Before.Numbers.end())
        Each.FloatCycles = Usual[Old->second].FloatCycles;
      else if (Flow[Id].Is == Op::Cast)
        Each.FloatCycles = 0;
    return;
  }
  Trial.undo();
  Flow = std::move(Before);
}

} // namespace taffo
