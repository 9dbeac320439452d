// Keeps the promise that tuning never slows a program down. Each class saves or
// loses cycles by being converted, and each edge between a converted class and
// one that is not costs a conversion, as does each check that a converted class
// relies on. The best choice is a minimum cut.
//
// A function that computes with data is likely to matter more than its loops
// show. If the cut slows one down, it must be for the sake of other such work,
// and not to make or print the data more quickly.

#include "choose/Search.h"
#include "estimate/Pace.h"
#include "numeric/MinCut.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace taffo {
namespace {

/// The estimate is rough, so integers have to win by a margin.
constexpr double Caution = 1.1;
constexpr double CyclesPerCheck = 3;
/// Its bits have to leave the FPU, and its loop is not unrolled or vectorized.
constexpr double CyclesPerFloatCheck = 6;
constexpr double Prohibitive = 1e100;
/// What is left of the gains in making and printing data, where they don't
/// count.
constexpr double FringeWeight = 1.0 / 1024;
/// Data is likely to be read more often than the loops show, so gains in
/// filling an array hardly make up for slowing float code that computes with
/// it.
constexpr double ReaderWeight = 4;
/// The shares of a load that tiling, and unrolling alone, are counted on to
/// save.
constexpr double SharedLoads = 0.8, Unrolled = 0.3;
constexpr double FloatRegisters = 32;
/// Any FPU's quotient takes less than this.
constexpr double QuickCycles = 50;
/// With an FPU, a smaller share of the whole is within what merely simplifying
/// the code may cost.
constexpr double LeastGain = 0.01;
/// Settles a tie in favour of what the user annotated.
constexpr double Preference = 0.5;

/// A term of the total gain: Amount is won if Item is chosen and Unless is not.
struct Entry {
  NodeId At;
  unsigned Item;
  double Amount;
  std::optional<unsigned> Unless = std::nullopt;

  bool applies(const std::vector<bool> &Chosen) const {
    return Chosen[Item] && !(Unless && Chosen[*Unless]);
  }
};

/// Its items are the classes, and then for each node that its range is relied
/// on.
class Ledger {
public:
  Ledger(const Search &State, const Ranges &Proven, ArrayRef<Step> Steps)
      : State(State), Flow(State.Flow), Proven(Proven), Steps(Steps),
        Timing(Flow, State.From, State.Prices, Steps),
        FallsBack(Flow.Regions.size()) {
    for (NodeId Id = 0; Id < Flow.size(); ++Id)
      if (Steps[Id].Guarded.MayEscape && Flow[Id].InRegion != NoRegion)
        FallsBack[Flow[Id].InRegion] = true;
  }
  void addNode(NodeId Id, Price Own);
  void addEdge(NodeId Id, unsigned Index);
  void addChecks();
  std::vector<bool> choose();

private:
  double savedShareOf(NodeId Id) const;
  bool isNegligible(const std::vector<bool> &Chosen) const;
  unsigned relianceOn(NodeId Id) const { return State.Classes.size() + Id; }
  const Function *functionOf(NodeId Id) const {
    const Instruction *Place = Flow.placeOf(Id);
    return Place ? Place->getFunction() : nullptr;
  }
  std::vector<bool> downstreamOf(function_ref<bool(NodeId)> IsSource) const;
  std::vector<bool> solve(function_ref<double(const Entry &)> AmountOf) const;

  const Search &State;
  const Graph &Flow;
  const Ranges &Proven;
  ArrayRef<Step> Steps;
  Pace Timing;
  /// Indexed by region.
  std::vector<bool> FallsBack;
  std::vector<Entry> Entries;
};

/// What reshaping is counted on to save of the load \p Id. Only beside an FPU
/// does that matter, and an accelerator's float loops are reshaped too.
double Ledger::savedShareOf(NodeId Id) const {
  const Core &Processor = State.Prices.coreOf(Id);
  BasicBlock *Block = Flow.placeOf(Id)->getParent();
  const Loop *Inner =
      State.From.Whole.loops(*Block->getParent()).getLoopFor(Block);
  if (!Processor.HasFloatUnit || !Processor.isBareMetal() ||
      State.From.Whole.modules().size() > 1 || !Inner ||
      !Inner->getParentLoop())
    return 0;
  if (Inner->getParentLoop()->getSubLoops().size() == 1)
    return SharedLoads;
  // LLVM unrolls a short float loop in full, and keeps its row in registers.
  return State.From.Integers.trips(*Inner).Bound <= FloatRegisters ? 0
                                                                   : Unrolled;
}

void Ledger::addNode(NodeId Id, Price Own) {
  double Runs = State.Runs.of(Flow.placeOf(Id));
  double Gain =
      Runs * (Timing.inFloat(Id) - Caution * Timing.converted(Id, Own.Cycles));
  // Where floating point is quick, a float copy and its guards are never won
  // back.
  if (Steps[Id].Guarded.MayEscape && Flow.placeOf(Id) &&
      !State.Profile.Accelerator &&
      !isSlow(State.Prices.coreOf(Id), Flow[Id].Ty) &&
      State.Prices.floatCycles(Id) < QuickCycles && Flow[Id].Is != Op::Cast &&
      !isMove(Flow[Id].Is) && Flow[Id].Is != Op::Math)
    Gain = std::min(Gain, 0.0);
  Gain -= Runs * State.Prices.guardCycles(Id, Steps[Id]);
  if (!Flow[Id].Parts.empty() && !State.Prices.coreOf(Id).HasFloatUnit)
    Gain += Preference * std::max(Runs, 1.0);
  // A nest that may fall back is not tiled.
  if (Flow[Id].Is == Op::Load && !FallsBack[Flow[Id].InRegion])
    Gain += Runs * savedShareOf(Id) * State.Prices.coreOf(Id).Cycles.Load;
  Entries.push_back({Id, State.ClassIndex[Id], Gain});
}

std::vector<bool>
Ledger::downstreamOf(function_ref<bool(NodeId)> IsSource) const {
  std::vector<bool> Reached(Flow.size());
  std::vector<NodeId> Pending;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (IsSource(Id))
      Pending.push_back(Id);
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    if (Reached[Id])
      continue;
    Reached[Id] = true;
    for (Graph::User Use : Flow.Users[Id])
      Pending.push_back(Use.Of);
  }
  return Reached;
}

void Ledger::addChecks() {
  if (State.Profile.Overflow == OverflowMode::Unchecked)
    return;
  std::vector<bool> FollowsCheck =
      downstreamOf([&](NodeId Id) { return Proven.isChecked(Id); });
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    if (!FollowsCheck[Id])
      continue;
    if (Steps[Id].isConverted())
      Entries.push_back(
          {Id, State.ClassIndex[Id], -Prohibitive, relianceOn(Id)});
    for (NodeId Source : groundsOf(Flow, Proven, Id))
      if (FollowsCheck[Source])
        Entries.push_back(
            {Id, relianceOn(Id), -Prohibitive, relianceOn(Source)});
    if (!Proven.isChecked(Id))
      continue;
    double Alu = Caution * State.Runs.of(Flow.placeOf(Id)) *
                 State.Prices.coreOf(Id).Cycles.Alu;
    Entries.push_back({Id, relianceOn(Id), -Alu * CyclesPerFloatCheck});
    if (Steps[Id].isConverted())
      Entries.push_back(
          {Id, State.ClassIndex[Id],
           Alu * (CyclesPerFloatCheck - Timing.converted(Id, CyclesPerCheck))});
  }
}

void Ledger::addEdge(NodeId Id, unsigned Index) {
  const Input &In = Flow[Id].Inputs[Index];
  unsigned User = State.ClassIndex[Id], Source = State.ClassIndex[In.From];
  bool UserCan = Steps[Id].isConverted(),
       SourceCan = Steps[In.From].isConverted();
  Interval Range = Proven.at(In);
  if (!In.Operand || User == Source || Range.isPoint() ||
      (!UserCan && !SourceCan))
    return;
  if (!Range.isFinite())
    Range = Proven.of(SourceCan ? In.From : Id);

  // A conversion leaves the loops that its value does, and uses share it.
  double Runs = State.Runs.of(In.At);
  double Shared =
      std::min(Runs, State.Runs.of(Flow.placeOf(In.From)) /
                         static_cast<double>(Flow.Users[In.From].size()));
  auto Cycles = [&](Format From, Format To) {
    return Shared * Caution *
           State.Prices.conversionCycles(*In.At, Flow[In.From].Ty,
                                         {From, Range}, To);
  };
  if (UserCan) {
    Format Wanted = Steps[Id].Operands[Index];
    double Entering = Cycles(Format::ieee(), Wanted);
    if (!SourceCan)
      return Entries.push_back({Id, User, -Entering});
    double Rescaling = Timing.crossing(Id, Cycles(Steps[In.From].Form, Wanted));
    Entries.push_back({Id, User, -Rescaling});
    // A comparison or a cast is converted only along with its operands.
    Entries.push_back({Id, User,
                       givesReal(Flow[Id].Is)
                           ? std::min(Rescaling - Entering, 0.0)
                           : -2 * Runs * State.Prices.floatCycles(Id),
                       Source});
  }
  double Leaving = Cycles(Steps[In.From].Form, Format::ieee());
  if (Flow[In.From].Is == Op::Load && Flow[Id].Is != Op::Sink)
    Leaving *= State.From.Whole.isRecursive(*In.At->getFunction())
                   ? ReaderWeight * Count::unknown().Likely
                   : ReaderWeight;
  Entries.push_back(
      {Id, Source, -Leaving, UserCan ? std::optional(User) : std::nullopt});
}

std::vector<bool>
Ledger::solve(function_ref<double(const Entry &)> AmountOf) const {
  MinCut Cut(State.Classes.size() + Flow.size());
  for (const Entry &Each : Entries)
    if (Each.Unless)
      Cut.addPenalty(Each.Item, *Each.Unless, -Each.Amount);
    else
      Cut.addGain(Each.Item, AmountOf(Each));
  return Cut.solve();
}

bool Ledger::isNegligible(const std::vector<bool> &Chosen) const {
  if (!State.Profile.Main.HasFloatUnit || State.Profile.Accelerator)
    return false;
  double Total = 0, Gain = 0;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    Total += State.Runs.of(Flow.placeOf(Id)) * State.Prices.floatCycles(Id);
  for (const Entry &Each : Entries)
    Gain += Each.applies(Chosen) ? Each.Amount : 0;
  return Gain < LeastGain * Total;
}

std::vector<bool> Ledger::choose() {
  std::vector<bool> Best = solve([](const Entry &Each) { return Each.Amount; });
  std::vector<bool> IsData = downstreamOf([&](NodeId Id) {
    return Flow[Id].Is == Op::Load ||
           (Flow[Id].Is == Op::Parameter && !Proven.of(Id).isPoint());
  });
  auto Computes = [&](NodeId Id) {
    Op Is = Flow[Id].Is;
    return IsData[Id] && ((Is >= Op::Add && Is <= Op::Math) ||
                          Is == Op::Compare || Is == Op::ToInteger);
  };
  if (isNegligible(Best))
    return std::vector<bool>(Best.size());

  DenseMap<const Function *, double> Gains;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Computes(Id))
      Gains[functionOf(Id)] = 0;
  for (const Entry &Each : Entries)
    if (auto Found = Gains.find(functionOf(Each.At));
        Found != Gains.end() && Each.applies(Best))
      Found->second += Each.Amount;
  if (none_of(Gains, [](const auto &Each) { return Each.second < 0; }))
    return Best;

  auto Loses = [&](NodeId Id) { return Gains.lookup(functionOf(Id)) < 0; };
  std::vector<bool> Strict = solve([&](const Entry &Each) {
    bool IsFringe = Each.Amount > 0 && !Computes(Each.At) && !Loses(Each.At) &&
                    (!IsData[Each.At] || Flow[Each.At].Is == Op::Cast ||
                     !Gains.contains(functionOf(Each.At)));
    return IsFringe ? FringeWeight * Each.Amount : Each.Amount;
  });
  for (Entry &Each : Entries)
    if (!Each.Unless && Loses(Each.At) && !Strict[Each.Item])
      Each.Amount = -Prohibitive;
  return solve([](const Entry &Each) { return Each.Amount; });
}

} // namespace

SmallVector<NodeId> groundsOf(const Graph &Flow, const Ranges &Proven,
                              NodeId Id) {
  // After a check, the range does not depend on an unbounded source.
  if (Flow[Id].Assumed && Proven.isChecked(Id) &&
      Proven.arriving(Id) == Interval::unknown())
    return {};
  SmallVector<NodeId> Grounds;
  for (const Input &In : Flow[Id].Inputs) {
    Grounds.push_back(In.From);
    for (const Condition &Test : In.Conditions)
      Grounds.push_back(Test.Bound);
  }
  return Grounds;
}

bool pinWhatDoesNotPay(Search &State, const Ranges &Proven,
                       ArrayRef<Step> Steps, ArrayRef<Price> Own) {
  Ledger Accounts(State, Proven, Steps);
  for (NodeId Id = 0; Id < State.Flow.size(); ++Id) {
    if (Steps[Id].isConverted())
      Accounts.addNode(Id, Own[Id]);
    for (unsigned Index = 0; Index < State.Flow[Id].Inputs.size(); ++Index)
      Accounts.addEdge(Id, Index);
  }
  Accounts.addChecks();
  std::vector<bool> Pays = Accounts.choose();
  bool Pinned = false;
  for (auto [Index, Each] : enumerate(State.Classes))
    if (Each.Kind != Width::Ieee && !Each.Forced && !Pays[Index]) {
      Each.pin(Obstacle::NoGain, Each.Members.front());
      Pinned = true;
    }
  return Pinned;
}

} // namespace taffo
