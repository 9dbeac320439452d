#include "profile/Guide.h"

#include "choose/Choose.h"
#include "precision/Constants.h"
#include "profile/Assume.h"
#include "profile/Observe.h"

#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

namespace taffo {

struct Profiled {
  explicit Profiled(const Program &Whole) : Known(Whole) {}

  Sites Known;
  Recording Runs;
};

namespace {

/// In the last round, nothing waits for what comes before it.
constexpr unsigned MostRounds = 12, MostRoundsOfGuesses = 4;

Graph analyse(const Subject &From) {
  Graph Flow = buildGraph(From);
  addCeilings(Flow);
  return Flow;
}

/// Gives the nodes whose proven ranges are useless what a profile might have
/// seen of them. Returns whether there are any.
bool pretendToObserve(Graph &Flow, const Subject &From, const Board &Profile) {
  Ranges Exact(Flow);
  std::vector<Typical> Sizes = typicalSizes(Flow, From, Exact, Profile);
  Requirements Required(Flow, From, Exact, Profile);
  bool Found = false;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    Node &Each = Flow.Nodes[Id];
    double Size = Sizes[Id].size(), Proven = Exact.of(Id).magnitude();
    // The estimate of a merge is that of its smallest member.
    if (isMove(Each.Is))
      for (const Input &In : Each.Inputs)
        Size = std::max(Size, Sizes[In.From].size());
    if (!Each.IsConnected || !givesReal(Each.Is) || Sizes[Id].IsGuess ||
        !std::isnormal(Size) || Required.of(Id).IsDouble ||
        (Each.Is == Op::Slot && Flow.Users[Id].empty()))
      continue;
    // In registers, a wide range costs only a second word or an exponent.
    double Widest =
        WidestUnguessed *
        (Required.of(Id).For < Purpose::Operand ? 1 << BitsBelowSource : 1);
    bool IsUseless = !Exact.of(Id).isFinite() ||
                     Proven >= LargestQuotient / 2 ||
                     (Each.Is == Op::Slot && Proven > Widest * Size);
    if (!IsUseless)
      continue;
    double Most =
        Size * (Each.Is == Op::Divide ? GuessedQuotientSpan : GuessedSpan);
    Each.Seen = {Interval::between(-Most, Most), Size, Size};
    Found = true;
  }
  return Found;
}

Graph buildWithGuesses(const Subject &From, Seeds &Annotations,
                       const Board &Profile) {
  Tried Before;
  for (unsigned Number = 1;; ++Number) {
    Graph Flow = analyse(From);
    if (!From.May.Guess || !Profile.fallsBack() ||
        Number > MostRoundsOfGuesses ||
        !pretendToObserve(Flow, From, Profile) ||
        !assumeRanges(Flow, From, Annotations, {}, Before,
                      Number == MostRoundsOfGuesses)) {
      for (Node &Each : Flow.Nodes)
        Each.Seen.reset();
      return Flow;
    }
  }
}

} // namespace

Guide::Guide(double Headroom) : Headroom(Headroom) {}
Guide::~Guide() = default;

Error Guide::read(const Program &Whole, ArrayRef<std::string> Files) {
  if (Files.empty())
    return Error::success();
  Data = std::make_unique<Profiled>(Whole);
  if (Error Problem = Recording::read(Files, Data->Known).moveInto(Data->Runs))
    return Problem;
  for (const std::string &Text : Data->Runs.warnings())
    Whole.modules().front()->getContext().diagnose(
        DiagnosticInfoGeneric(Text, DS_Warning));
  return Error::success();
}

void Guide::keepLocations() {
  if (Data)
    Data->Known.keepLocations();
}

Graph Guide::build(const Subject &From, Seeds &Annotations,
                   const Board &Profile) {
  if (!Data)
    return buildWithGuesses(From, Annotations, Profile);
  Tried Before;
  for (unsigned Number = 1;; ++Number) {
    Graph Flow = analyse(From);
    observe(Flow, Data->Known, Data->Runs);
    if (Number <= MostRounds &&
        assumeRanges(Flow, From, Annotations, {&Data->Known, Headroom}, Before,
                     Number == MostRounds))
      continue;
    Coverage = describeCoverage(Flow, Data->Known);
    Data->Known.keepOperands();
    return Flow;
  }
}

Graph Guide::rebuild(const Subject &From) {
  Graph Flow = analyse(From);
  if (Data) {
    Data->Known.forgetRewritten();
    observe(Flow, Data->Known, Data->Runs);
  }
  return Flow;
}

} // namespace taffo
