// Each attempt changes the demands, plans anew and proves the new bounds; only
// that proof decides. The errors' sensitivities tell which demands to change.
//
// A plan that misses its budget is tightened step by step. What is then left of
// the budget is spent in stages, each kept only if it saves cycles. Values that
// also matter to some other result keep their usual precision.

#include "choose/Budget.h"

#include "choose/Choose.h"
#include "estimate/Bounds.h"
#include "estimate/Frequency.h"

using namespace llvm;

namespace taffo {
namespace {

/// The shares of what is left that a stage tries to spend, in turn.
constexpr double Boldness[] = {1, 0.4, 0.1};
constexpr unsigned StepsOfTightening = 4;
/// Rarer operations than this share of the most frequent are not worth errors.
constexpr double LeastFrequency = 1.0 / 64;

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
  Plan run();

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
  void allowApproximations(std::vector<Demand> &Needs, double Room) const;
  void spend(Stage Change);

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
    if (std::optional<double> Budget = budgetOf(Profile, Name);
        Budget && !Target.Nodes.empty() && Target.Bound > 0)
      Used = std::max(Used, Target.Bound / *Budget);
  return {std::move(Steer), std::move(Chosen), std::move(Bounds), Used};
}

void BudgetSearch::weigh() {
  std::vector<double> Seeds(Flow.size());
  for (const auto &[Name, Target] : Best.Bounds.targets())
    if (std::optional<double> Budget = budgetOf(Profile, Name))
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
      if (budgetOf(Profile, Name))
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

/// Allows products that drop their factors' low bits, and shorter polynomials
/// and tables.
void BudgetSearch::allowApproximations(std::vector<Demand> &Needs,
                                       double Room) const {
  StepPrices Prices(Flow, From.Whole, Profile);
  auto PriceAt = [&](NodeId Id, double Tolerance) {
    Step Changed = Best.Chosen[Id];
    Changed.Wanted.Absolute = std::max(Changed.Wanted.Absolute, Tolerance);
    return Prices.price(Id, Changed, Best.Chosen.Proven);
  };
  std::vector<NodeId> Steps = frequentSteps();
  auto Calls = static_cast<double>(
      count_if(Steps, [&](NodeId Id) { return Flow[Id].Is == Op::Math; }));
  for (NodeId Id : Steps) {
    // A call can use any allowance, but a product has one cheap form.
    double Share = Flow[Id].Is == Op::Math ? Room / (Calls-- + 0.25) : Room;
    double Tolerance = std::min(Share / Weights[Id],
                                Best.Chosen.Proven.of(Id).magnitude() * 0x1p-8);
    std::optional<Price> Before = PriceAt(Id, 0),
                         After = PriceAt(Id, Tolerance);
    if (!Before || !After || After->Cycles >= Before->Cycles)
      continue;
    Needs[Id].Tolerance =
        Flow[Id].Is == Op::Math ? Tolerance : After->AbsoluteError * 1.02;
    Room -= Weights[Id] * (After->AbsoluteError - Before->AbsoluteError);
  }
}

void BudgetSearch::spend(Stage Change) {
  weigh();
  std::vector<Demand> Tried = Best.Steer.Needs;
  for (double Share : Boldness) {
    Steering Steer = Best.Steer;
    (this->*Change)(Steer.Needs, Share * (1 - Best.Used));
    if (Steer.Needs == Best.Steer.Needs)
      return;
    if (Steer.Needs == std::exchange(Tried, Steer.Needs))
      continue;
    Attempt New = attempt(std::move(Steer));
    if (New.Used > 1 || !keepsChecksQuiet(New))
      continue;
    if (New.Chosen.TunedCycles < Best.Chosen.TunedCycles)
      Best = std::move(New);
    return;
  }
}

Plan BudgetSearch::run() {
  if (Best.Used <= 1 || tighten()) {
    findCovered();
    for (Stage Change :
         {&BudgetSearch::relaxFormats, &BudgetSearch::fitProducts,
          &BudgetSearch::allowApproximations, &BudgetSearch::alignProducts})
      spend(Change);
  }
  return std::move(Best.Chosen);
}

} // namespace

std::optional<double> budgetOf(const Board &Profile, const std::string &Name) {
  for (const std::string &Key : {Name, std::string()})
    if (auto Found = Profile.MaxError.find(Key);
        Found != Profile.MaxError.end())
      return Found->second;
  return std::nullopt;
}

void fitToBudget(const Graph &Flow, const Subject &From, const Board &Profile,
                 Plan &Chosen) {
  if (any_of(From.Annotations.sources(), [&](const Seed &Each) {
        return Each.Target && budgetOf(Profile, *Each.Target);
      }))
    Chosen = BudgetSearch(Flow, From, Profile).run();
}

} // namespace taffo
