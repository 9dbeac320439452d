// A check costs cycles, so a profiled or guessed range is assumed only where
// the proven one is unbounded or far too wide, and only at the first such node
// of each path. The ranges are then proven again, which settles most of what
// follows.
//
// An assumed range reaches as far below zero as above: what never changed sign
// in a few runs may well do so, and a sign that is proven is kept anyway.

#include "profile/Assume.h"

#include "profile/Observe.h"
#include "report/Describe.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

/// A check has to save three bits.
constexpr double LeastGain = 8;
/// How many times its typical size a proven range may be: where a check is
/// cheap because it is made once for many uses, and elsewhere.
constexpr double WidestAtRest = 0x1p8, WidestInFlight = 0x1p13;
/// The same for memory that is added to again and again.
constexpr double WidestInSum = 0x1p11, FewPasses = 4;
/// The same for a sum or a product that may take two words.
constexpr double WidestInTwoWords = 0x1p36;

class Round {
public:
  Round(const Graph &Flow, const Subject &From, Seeds &Annotations,
        const Evidence &Basis, Tried &Before)
      : Flow(Flow), From(From), Annotations(Annotations), Basis(Basis),
        Before(Before), Proven(Flow),
        Rounded(Flow, Proven,
                std::vector(Flow.size(),
                            Inexactness{.Relative = 0x1p-28, .IsIeee = false})),
        Growth(Basis.Known ? findGrowth(Flow, Proven, Basis.Headroom)
                           : std::vector(Flow.size(), 1.0)),
        IsUnannotated(Basis.Known ? findUnannotated(Flow)
                                  : std::vector(Flow.size(), true)),
        WillChange(Flow.size()) {
    for (const Node &Each : Flow.Nodes)
      for (const Input &In : Each.Inputs)
        if (Each.Is == Op::Slot && In.Iterations.Likely > FewPasses)
          Sums.insert(Each.InSlot);
  }

  /// Returns whether it assumed anything.
  bool run(bool IsLast);

private:
  std::optional<Interval> wanted(NodeId Id) const;
  bool fitsTwoWords(NodeId Id) const;
  SmallVector<const Input *> usesOfOneWord(NodeId Id) const;
  bool isLoose(NodeId Id) const;
  bool waits(NodeId Id) const;
  std::string nameOf(NodeId Id) const;
  const Part &addPart(NodeId Of, const Instruction *At, Interval Range);
  void markValue(Value &Real, const Part &Says);
  void markOperand(const Input &In, Interval Range);

  bool assumeInMemory(NodeId Id, Interval Range);
  bool assumeInLoop(NodeId Id, Interval Range);
  bool assumeAfterLoop(NodeId Id, Interval Range);
  bool assume(NodeId Id);
  bool assumeHeads(const Component &Cycle, bool IsLast);

  const Graph &Flow;
  const Subject &From;
  Seeds &Annotations;
  const Evidence &Basis;
  Tried &Before;
  Ranges Proven;
  /// Shows the feedbacks that only exact arithmetic keeps bounded.
  Ranges Rounded;
  std::vector<double> Growth;
  std::vector<bool> IsUnannotated;
  /// The slots that are added to again and again.
  DenseSet<SlotId> Sums;
  /// Whether this round's assumptions may narrow the node's range.
  std::vector<bool> WillChange;
};

/// None for what was never seen, was only ever zero, or may not be finite.
std::optional<Interval> Round::wanted(NodeId Id) const {
  const Node &Each = Flow[Id];
  if (!Each.Seen || !Each.Seen->Range.isFinite() || Each.Seen->Size == 0 ||
      Each.IsTested)
    return std::nullopt;
  double Most =
      Each.Seen->Range.magnitude() * std::max(Growth[Id], Basis.Headroom);
  if (!(Most <= std::numeric_limits<float>::max()))
    return std::nullopt;
  return Interval::between(-Most, Most);
}

bool Round::fitsTwoWords(NodeId Id) const {
  const Node &Each = Flow[Id];
  return (isSum(Each.Is) || Each.Is == Op::Multiply || Each.Is == Op::Phi) &&
         Proven.of(Id).isFinite() &&
         Proven.of(Id).magnitude() <= WidestInTwoWords * Each.Seen->Size;
}

/// The operations that have no cheap form for an operand of two words.
SmallVector<const Input *> Round::usesOfOneWord(NodeId Id) const {
  SmallVector<const Input *> Uses;
  for (Graph::User Use : Flow.Users[Id])
    if (is_contained({Op::Multiply, Op::Divide, Op::Math}, Flow[Use.Of].Is))
      Uses.push_back(&Flow[Use.Of].Inputs[Use.Index]);
  return Uses;
}

bool Round::isLoose(NodeId Id) const {
  const Node &Each = Flow[Id];
  std::optional<Interval> Range = wanted(Id);
  if (!Range || Each.Assumed || Each.Is == Op::Store || Each.Is == Op::Result ||
      (fitsTwoWords(Id) && usesOfOneWord(Id).empty()))
    return false;
  if (Each.Is == Op::Slot && Each.IsHead && !Rounded.of(Id).isFinite())
    return true;
  // A bound that follows from annotations alone stands, however wide.
  if (!Proven.of(Id).isFinite() || !IsUnannotated[Id])
    return !Proven.of(Id).isFinite();
  if (!Basis.Known)
    return true;
  bool IsSum = Each.Is == Op::Slot && Sums.contains(Each.InSlot);
  bool IsAtRest = Each.Is == Op::Slot || Each.Is == Op::FromInteger ||
                  Each.Is == Op::Divide || Each.Is == Op::Math;
  double Widest = IsSum      ? WidestInSum
                  : IsAtRest ? WidestAtRest
                             : WidestInFlight;
  return Proven.of(Id).magnitude() >
         std::max(LeastGain * Range->magnitude(), Widest * Each.Seen->Size);
}

bool Round::waits(NodeId Id) const {
  return any_of(Flow[Id].Inputs,
                [&](const Input &In) { return WillChange[In.From]; });
}

/// What a failed check calls \p Id: the nearest variable, or else its origin.
std::string Round::nameOf(NodeId Id) const {
  constexpr unsigned LongestChain = 4;
  NodeId At = Id;
  for (unsigned Step = 0; Step < LongestChain; ++Step) {
    for (const DIVariable *Variable : variablesOf(Flow[At]))
      if (!Variable->getName().empty())
        return Variable->getName().str();
    const auto *Next = find_if(Flow.Users[At], [&](Graph::User Use) {
      return isMove(Flow[Use.Of].Is);
    });
    if (Next == Flow.Users[At].end())
      break;
    At = Next->Of;
  }
  const Node &Each = Flow[Id];
  if (Each.Is == Op::Slot) {
    for (Graph::User Use : Flow.Users[Id])
      if (Flow[Use.Of].Is == Op::Load)
        return nameOf(Use.Of);
    return "a value in memory";
  }
  if (const auto *Load = dyn_cast_or_null<LoadInst>(Each.Origin)) {
    StringRef Base = getUnderlyingObject(Load->getPointerOperand())->getName();
    return Base.empty() ? "a value in memory" : Base.split('.').first.str();
  }
  if (const auto *Site = dyn_cast_or_null<CallBase>(Each.Origin);
      Site && Site->getCalledFunction())
    return "the result of " + demangle(Site->getCalledFunction()->getName());
  return Each.Is == Op::Divide ? "a quotient" : "an intermediate result";
}

const Part &Round::addPart(NodeId Of, const Instruction *At, Interval Range) {
  Seed Origin;
  Origin.Is = Basis.Known ? Seed::Profile : Seed::Guess;
  const DILocation *Where = !At           ? nullptr
                            : Basis.Known ? Basis.Known->locationOf(*At)
                                          : At->getDebugLoc().get();
  const DISubprogram *In = At ? At->getFunction()->getSubprogram() : nullptr;
  if (Where && Where->getLine() != 0)
    std::tie(Origin.File, Origin.Line) =
        std::pair(Where->getFilename(), Where->getLine());
  else if (auto Variables = variablesOf(Flow[Of]); !Variables.empty())
    std::tie(Origin.File, Origin.Line) = std::pair(
        Variables.front()->getFilename(), Variables.front()->getLine());
  else if (In)
    std::tie(Origin.File, Origin.Line) =
        std::pair(In->getFilename(), In->getLine());
  return Annotations.addFinalRange(std::move(Origin), nameOf(Of), Range);
}

void Round::markValue(Value &Real, const Part &Says) {
  auto *I = dyn_cast<Instruction>(&Real);
  Instruction *Next = I ? &**I->getInsertionPointAfterDef()
                        : &*cast<Argument>(Real)
                                .getParent()
                                ->getEntryBlock()
                                .getFirstNonPHIOrDbgOrAlloca();
  CallInst *Marked = insertMark({Mark::Value, &Says, 0}, &Real, Next);
  Real.replaceAllUsesWith(Marked);
  Marked->setArgOperand(0, &Real);
  Before.Values.insert(Marked);
}

void Round::markOperand(const Input &In, Interval Range) {
  const Part &Says = addPart(In.From, In.At, Range);
  In.Operand->set(
      insertMark({Mark::Value, &Says, 0}, In.Operand->get(), In.At));
}

/// Whether all the uses of \p Real come after one place.
bool isMarkable(const Value *Real) {
  if (const auto *Invoke = dyn_cast_or_null<InvokeInst>(Real))
    return Invoke->getNormalDest()->getSinglePredecessor() &&
           !isa<PHINode>(Invoke->getNormalDest()->front());
  const auto *Site = dyn_cast_or_null<CallInst>(Real);
  return isa_and_nonnull<Argument, Instruction>(Real) &&
         !isa<AtomicRMWInst, CallBrInst>(Real) &&
         !(Site && Site->isMustTailCall());
}

bool Round::assumeInMemory(NodeId Id, Interval Range) {
  const Node &Each = Flow[Id];
  // What unseen code writes is checked at each load, against that load's range.
  if (From.Memory.slot(Each.InSlot).HasUnknownWriter)
    return false;
  bool HasMarked = false;
  for (const Input &In : Each.Inputs) {
    const Node &Source = Flow[In.From];
    auto *Store = dyn_cast_or_null<StoreInst>(Source.Origin);
    if (!Store || Source.Assumed || Range.contains(Rounded.at(In)) ||
        !Before.Values.insert(Store).second)
      continue;
    // A store through a pointer may reach other slots too.
    Interval Own = Range;
    for (Graph::User Use : Flow.Users[In.From])
      Own = Own.join(wanted(Use.Of).value_or(Own));
    markStoredValue({Mark::Value, &addPart(Id, Store, Own), 0}, *Store,
                    From.Whole.dominators(*Store->getFunction()));
    HasMarked = true;
  }
  return HasMarked;
}

/// Checks what goes round again, so that what leaves the loop is bounded too.
bool Round::assumeInLoop(NodeId Id, Interval Range) {
  bool HasMarked = false;
  for (const Input &In : Flow[Id].Inputs) {
    const Node &Source = Flow[In.From];
    std::optional<Interval> Own = wanted(In.From);
    if (!Flow.closesCycle(Id, In) || !Own || Source.Assumed ||
        !isMarkable(Source.Origin) ||
        !Before.Values.insert(Source.Origin).second)
      continue;
    markValue(*Source.Origin,
              addPart(Id, Flow.placeOf(In.From), Range.join(*Own)));
    HasMarked = true;
  }
  return HasMarked;
}

/// A sum that may take two words in its loop is checked once, where it is used.
bool Round::assumeAfterLoop(NodeId Id, Interval Range) {
  Instruction *At = Flow.placeOf(Id);
  const Loop *Around =
      At && fitsTwoWords(Id)
          ? From.Whole.loops(*At->getFunction()).getLoopFor(At->getParent())
          : nullptr;
  SmallVector<const Input *> Uses = usesOfOneWord(Id);
  if (!Around || Uses.empty() || any_of(Uses, [&](const Input *In) {
        return !In->Operand || Around->contains(In->At) ||
               // The two factors of a square must stay one value.
               count(In->At->operands(), In->Operand->get()) > 1;
      }))
    return false;
  for (const Input *In : Uses)
    markOperand(*In, Range);
  return true;
}

bool Round::assume(NodeId Id) {
  const Node &Each = Flow[Id];
  Interval Range = wanted(Id).value_or(Interval::unbounded());
  if (Each.Is == Op::Slot)
    return assumeInMemory(Id, Range);
  if (assumeAfterLoop(Id, Range) || (Each.IsHead && assumeInLoop(Id, Range)))
    return true;
  bool IsChecked =
      !Flow.Users[Id].empty() && all_of(Flow.Users[Id], [&](Graph::User Use) {
        return Flow[Use.Of].Assumed || Flow[Use.Of].Is == Op::Sink;
      });
  if (IsChecked || !isMarkable(Each.Origin) ||
      !Before.Values.insert(Each.Origin).second)
    return false;
  markValue(*Each.Origin, addPart(Id, Flow.placeOf(Id), Range));
  return true;
}

/// Memory comes first: once it is bounded, so are the sums of its contents.
bool Round::assumeHeads(const Component &Cycle, bool IsLast) {
  bool HasAssumed = false;
  for (bool InMemory : {true, false})
    if (!HasAssumed || IsLast)
      for (NodeId Id : Cycle.Members)
        if (Flow[Id].IsHead && (Flow[Id].Is == Op::Slot) == InMemory &&
            isLoose(Id))
          HasAssumed |= assume(Id);
  return HasAssumed;
}

bool Round::run(bool IsLast) {
  bool HasAssumed = false;
  for (const Component &Each : Flow.Components) {
    bool Waits = !IsLast && Each.IsCycle &&
                 any_of(Each.Members, [&](NodeId Id) { return waits(Id); });
    if (!Waits && assumeHeads(Each, IsLast))
      Waits = HasAssumed = true;
    for (NodeId Id : Each.Members) {
      if (!IsLast && (Waits || waits(Id)))
        WillChange[Id] = Waits || !Flow[Id].Seen || isLoose(Id) ||
                         isMove(Flow[Id].Is) || !Proven.of(Id).isFinite();
      else if (!Flow[Id].IsHead && isLoose(Id) && assume(Id))
        WillChange[Id] = HasAssumed = true;
    }
  }
  return HasAssumed;
}

} // namespace

bool assumeRanges(const Graph &Flow, const Subject &From, Seeds &Annotations,
                  const Evidence &Basis, Tried &Before, bool IsLast) {
  return Round(Flow, From, Annotations, Basis, Before).run(IsLast);
}

} // namespace taffo
