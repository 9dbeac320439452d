// Keeps the promise that tuning never slows a program down. Each class saves or
// loses cycles by being converted, and each edge between a converted class and
// one that is not costs a conversion. The best choice is a minimum cut.

#include "choose/Search.h"
#include "estimate/Pace.h"
#include "numeric/MinCut.h"

using namespace llvm;

namespace taffo {
namespace {

/// The estimate is rough, so integers have to win by a margin.
constexpr double Caution = 1.1;
constexpr double CyclesPerCheck = 3;
/// Data is likely to be read more often than the loops show, so gains in
/// filling an array hardly make up for slowing float code that computes with
/// it.
constexpr double ReaderWeight = 4;
/// Settles a tie in favour of what the user annotated.
constexpr double Preference = 0.5;

class Ledger {
public:
  Ledger(const Search &State, const Ranges &Proven, ArrayRef<Step> Steps)
      : Cut(State.Classes.size()), State(State), Flow(State.Flow),
        Proven(Proven), Steps(Steps),
        Timing(Flow, State.From, State.Prices, Steps) {}
  void addNode(NodeId Id, Price Own);
  void addEdge(NodeId Id, unsigned Index);

  MinCut Cut;

private:
  const Search &State;
  const Graph &Flow;
  const Ranges &Proven;
  ArrayRef<Step> Steps;
  Pace Timing;
};

void Ledger::addNode(NodeId Id, Price Own) {
  const Core &Processor = State.Prices.coreOf(Id);
  double Cycles = Own.Cycles;
  if (Proven.isChecked(Id) && State.Profile.Overflow != OverflowMode::Unchecked)
    Cycles += CyclesPerCheck * Processor.Cycles.Alu;
  double Runs = State.Runs.of(Flow.placeOf(Id));
  double Gain =
      Runs * (Timing.inFloat(Id) - Caution * Timing.converted(Id, Cycles));
  if (!Flow[Id].Parts.empty() && !Processor.HasFloatUnit)
    Gain += Preference * std::max(Runs, 1.0);
  Cut.addGain(State.ClassIndex[Id], Gain);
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
      return Cut.addGain(User, -Entering);
    double Rescaling = Timing.crossing(Id, Cycles(Steps[In.From].Form, Wanted));
    Cut.addGain(User, -Rescaling);
    // A comparison or a cast is converted only along with its operands.
    Cut.addPenalty(User, Source,
                   givesReal(Flow[Id].Is)
                       ? std::max(Entering - Rescaling, 0.0)
                       : 2 * Runs * State.Prices.floatCycles(Id));
  }
  double Leaving = Cycles(Steps[In.From].Form, Format::ieee());
  if (Flow[In.From].Is == Op::Load && Flow[Id].Is != Op::Sink)
    Leaving *= State.From.Whole.isRecursive(*In.At->getFunction())
                   ? ReaderWeight * Count::unknown().Likely
                   : ReaderWeight;
  if (UserCan)
    Cut.addPenalty(Source, User, Leaving);
  else
    Cut.addGain(Source, -Leaving);
}

} // namespace

bool pinWhatDoesNotPay(Search &State, const Ranges &Proven,
                       ArrayRef<Step> Steps, ArrayRef<Price> Own) {
  Ledger Accounts(State, Proven, Steps);
  for (NodeId Id = 0; Id < State.Flow.size(); ++Id) {
    if (Steps[Id].isConverted())
      Accounts.addNode(Id, Own[Id]);
    for (unsigned Index = 0; Index < State.Flow[Id].Inputs.size(); ++Index)
      Accounts.addEdge(Id, Index);
  }
  std::vector<bool> Pays = Accounts.Cut.solve();
  bool Pinned = false;
  for (auto [Index, Each] : enumerate(State.Classes))
    if (Each.Kind != Width::Ieee && !Each.Forced && !Pays[Index]) {
      Each.pin(Obstacle::NoGain, Each.Members.front());
      Pinned = true;
    }
  return Pinned;
}

} // namespace taffo
