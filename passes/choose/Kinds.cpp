// Decides between 32 bits, 64 bits, mantissa and exponent, and float.

#include "choose/Search.h"
#include "speculate/Speculate.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

/// Rounding to nearest errs by half a step, and by less than a third on
/// average.
constexpr double StepsPerError = 2;
/// Memory that leaves fixed point costs a conversion at every access, so it may
/// use up the margin that the demands keep below the promise.
constexpr double StepsPerErrorInMemory = 8;

IntEqClasses tieNodes(const Search &State) {
  const Graph &Flow = State.Flow;
  IntEqClasses Ties(Flow.size());
  DenseMap<unsigned, NodeId> Cells;
  StringMap<NodeId> Buffers;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const Node &Each = Flow[Id];
    if (Each.Is == Op::Slot)
      Ties.join(Id,
                Cells.try_emplace(State.From.Memory.slot(Each.InSlot).Cell, Id)
                    .first->second);
    for (const Part *Of : Each.Parts)
      if (Of->Says.Buffer)
        Ties.join(Id, Buffers.try_emplace(*Of->Says.Buffer, Id).first->second);
    bool IsAtomicSum = Each.Is == Op::Store && isa<AtomicRMWInst>(Each.Origin);
    for (const Input &In : Each.Inputs)
      if (Each.Is == Op::Load || Each.Is == Op::Returned || IsAtomicSum ||
          Flow[In.From].Is == Op::Store)
        Ties.join(Id, In.From);
  }
  Ties.compress();
  return Ties;
}

Obstacle lastingObstacle(const Search &State, NodeId Id) {
  const Node &Each = State.Flow[Id];
  if (any_of(Each.Parts, [](const Part *Of) { return Of->Says.Disabled; }))
    return Obstacle::Disabled;
  if (Each.Is <= Op::Unpacked || Each.Is == Op::Sink)
    return Obstacle::Foreign;
  if (Each.Is == Op::Slot && State.From.Memory.slot(Each.InSlot).Exposed)
    return Obstacle::Exposed;
  if (!Each.IsConnected)
    return Obstacle::Unconnected;
  if (Each.Is == Op::Slot || isa<AtomicRMWInst>(Each.Origin))
    if (const std::optional<Format> &Forced = State.classOf(Id).Forced;
        Forced && (Forced->Bits > Each.Ty->getPrimitiveSizeInBits() ||
                   Each.Is != Op::Slot))
      return Obstacle::TooWide;
  return State.Needs[Id].NeedsIeee ? Obstacle::Exact : Obstacle::None;
}

/// Whether \p Id and its operands are always finite numbers.
bool isFinite(const Graph &Flow, const Ranges &Proven, NodeId Id) {
  const Node &Each = Flow[Id];
  // A check makes one of whatever arrives as a float.
  bool ChecksInput = Each.Assumed && Each.Is != Op::Load;
  return Proven.of(Id).isFinite() &&
         (ChecksInput || Each.Is == Op::FromInteger ||
          all_of(Each.Inputs,
                 [&](const Input &In) { return Proven.at(In).isFinite(); }));
}

class KindChooser {
public:
  KindChooser(Search &State, const Ranges &Proven)
      : State(State), Flow(State.Flow), Proven(Proven) {}
  void run();

private:
  bool holds(const Class &Each, Width Kind) const;
  Width kindAt(const Input &In) const;
  Width kindForLeadingBits(const Class &Each) const;
  Width kindOfCell(const Class &Each) const;
  Width kindOf(const Class &Each) const;

  Search &State;
  const Graph &Flow;
  const Ranges &Proven;
};

/// Whether a fixed format of this kind is fine enough.
bool KindChooser::holds(const Class &Each, Width Kind) const {
  unsigned Bits = State.bitsOf(Each, Kind);
  Format Form = State.finestFormat(Each, Kind);
  double Steps = Each.IsCell || followsCeiling(Flow, Each.Members.front())
                     ? StepsPerErrorInMemory
                     : StepsPerError;
  // Its guards will show whether it is good enough.
  if (Each.IsCell && State.Profile.GuardsUnderflow)
    Steps *= StepsPerErrorInMemory;
  // Fewer bits are the user's consent to what they can hold.
  if (Bits < 32)
    Steps = std::ldexp(1.0, static_cast<int>(Bits) / 2);
  return Each.Needs.Grain <= Form.Fraction ||
         Form.step() <= Steps * Each.Needs.Noise;
}

Width KindChooser::kindAt(const Input &In) const {
  Interval Range = Proven.at(In);
  if (Range.isPoint() || Range.isEmpty())
    return Width::Narrow;
  Width Kind = State.classOf(In.From).Kind;
  if (Kind != Width::Ieee)
    return Kind;
  return State.Needs[In.From].Leading == Relative::No && Range.isFinite()
             ? Width::Narrow
             : Width::Scaled;
}

/// The kind that loses nothing of what the operands hold.
Width KindChooser::kindForLeadingBits(const Class &Each) const {
  if (Each.Needs.Grain <= fitWithRoom(Each.Range, 32).Fraction)
    return Width::Narrow;
  Width Kind = Width::Narrow;
  for (NodeId Id : Each.Members) {
    const Node &Own = Flow[Id];
    Width Widest = Width::Narrow;
    bool Scales = false;
    for (const Input &In : Own.Inputs) {
      Widest = std::max(Widest, kindAt(In));
      Scales |= Proven.at(In).isPoint();
      // A far larger neighbour would push this operand's last bits out.
      if (Own.Is != Op::Multiply && !Proven.at(In).isPoint() &&
          Proven.at(In).magnitude() * 8 < Each.Range.magnitude())
        Widest = std::max(Widest, Width::Wide);
    }
    if (Own.Is == Op::Divide || Own.Is == Op::Multiply) {
      bool ByConstant =
          Own.Is == Op::Multiply ? Scales : Proven.at(Own.Inputs[1]).isPoint();
      if (Widest != Width::Narrow || (Own.Is == Op::Divide && !ByConstant))
        Widest = Width::Scaled;
      else if (!ByConstant)
        Widest = Width::Wide;
    } else if (Own.Is == Op::Math && !isStepFunction(Own)) {
      Widest = Width::Scaled;
    }
    Kind = std::max(Kind, Widest);
  }
  return Kind;
}

Width KindChooser::kindOfCell(const Class &Each) const {
  bool LosesLeadingBits = any_of(Each.Members, [&](NodeId Id) {
    Relative Asked = State.Needs[Id].Leading;
    if (Flow[Id].Is == Op::Store)
      return Asked > Relative::InRegisters &&
             kindAt(Flow[Id].Inputs.front()) != Width::Narrow;
    return Flow[Id].Is == Op::Slot && Asked == Relative::ForLogarithm &&
           Proven.of(Id).leastMagnitude() < Each.Range.magnitude() * 0x1p-16;
  });
  if (Each.Needs.Grain <= fitWithRoom(Each.Range, 32).Fraction)
    LosesLeadingBits = false;
  if (!LosesLeadingBits && !Each.WantsTwoWords && holds(Each, Width::Narrow))
    return Width::Narrow;
  bool HasRoom = State.Profile.MaxBits >= 64 &&
                 all_of(Each.Members,
                        [&](NodeId Id) { return Flow[Id].Ty->isDoubleTy(); });
  return HasRoom && holds(Each, Width::Wide) ? Width::Wide : Width::Ieee;
}

Width KindChooser::kindOf(const Class &Each) const {
  if (Each.Forced)
    return Each.Forced->inRegister().Bits == 32 ? Width::Narrow : Width::Wide;
  if (Each.IsCell)
    return kindOfCell(Each);
  if (!givesReal(Flow[Each.Members.front()].Is))
    return Width::Narrow;

  Width Kind = Each.Needs.Leading == Relative::No ? Width::Narrow
                                                  : kindForLeadingBits(Each);
  // A long sum is not cut short between two passes: that costs bits and cycles.
  const Node &First = Flow[Each.Members.front()];
  bool CarriesSum =
      First.Is == Op::Phi && any_of(First.Inputs, [&](const Input &In) {
        return Flow.closesCycle(Each.Members.front(), In) &&
               kindAt(In) == Width::Wide;
      });
  if (Kind == Width::Narrow &&
      (CarriesSum || Each.WantsTwoWords || !holds(Each, Width::Narrow)))
    Kind = Width::Wide;
  // A running sum is not rounded on its way round.
  if (Kind == Width::Narrow && any_of(Each.Members, [&](NodeId Id) {
        return Flow[Id].Is == Op::Phi && Flow[Id].IsHead &&
               any_of(Flow[Id].Inputs, [&](const Input &In) {
                 return Flow.closesCycle(Id, In) && isSum(Flow[In.From].Is) &&
                        kindAt(In) == Width::Wide &&
                        any_of(Flow[In.From].Inputs, [&](const Input &Term) {
                          return Term.From == Id;
                        });
               });
      }))
    Kind = Width::Wide;
  // Only sums, moves and the products of short operands have a 64-bit form.
  bool HasWideForm = all_of(Each.Members, [&](NodeId Id) {
    const Node &Own = Flow[Id];
    return Own.Is != Op::Divide &&
           (Own.Is != Op::Math || isStepFunction(Own)) &&
           (Own.Is != Op::Multiply || all_of(Own.Inputs, [&](const Input &In) {
              return kindAt(In) == Width::Narrow;
            }));
  });
  if (Kind == Width::Wide && !(HasWideForm && holds(Each, Width::Wide)))
    Kind = Width::Scaled;
  // A product's factors have 32 bits, however many it has itself.
  bool HasShortOperands =
      Kind == Width::Scaled ||
      (Flow[Each.Members.front()].Is == Op::Multiply &&
       Each.Needs.Grain > fitWithRoom(Each.Range, 64).Fraction);
  if (HasShortOperands && any_of(Each.Members, [&](NodeId Id) {
        // The terms of a sum become mantissas too, before they cancel.
        double Size = State.Sizes[Id].size();
        for (Graph::User Use : Flow.Users[Id])
          if (State.Sizes[Id].IsGuess && Flow[Use.Of].Is == Op::Mark)
            Size = std::max(Size, State.Sizes[Use.Of].size());
        if (isSum(Flow[Id].Is))
          for (const Input &In : Flow[Id].Inputs)
            Size = std::max(Size, State.Sizes[In.From].size());
        return Flow[Id].Ty->isDoubleTy() &&
               State.Needs[Id].Noise < Size * 0x1p-30;
      }))
    return Width::Ieee;
  return Kind;
}

void KindChooser::run() {
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    Class &Own = State.classOf(Id);
    if (!isFinite(Flow, Proven, Id))
      Own.pin(Obstacle::Unbounded, Id);
    Own.Range = Own.Range.join(Proven.of(Id));
    if (isSum(Flow[Id].Is) && isa<AtomicRMWInst>(Flow[Id].Origin))
      Own.Range = Own.Range.join(Proven.at(Flow[Id].Inputs[1]));
  }

  // Kinds only rise, so each class is raised at most three times.
  std::vector<NodeId> Pending;
  for (const Component &Each : reverse(Flow.Components))
    append_range(Pending, reverse(Each.Members));
  std::vector<bool> IsStale(State.Classes.size(), true);
  while (!Pending.empty()) {
    NodeId Id = Pending.back();
    Pending.pop_back();
    Class &Own = State.classOf(Id);
    if (Own.Kind == Width::Ieee || !IsStale[State.ClassIndex[Id]])
      continue;
    IsStale[State.ClassIndex[Id]] = false;
    Width Kind = kindOf(Own);
    if (Kind <= Own.Kind)
      continue;
    Own.Kind = Kind;
    if (Kind == Width::Ieee)
      Own.pin(State.lackOfBits(Id), Id);
    for (NodeId Member : Own.Members)
      for (Graph::User Use : Flow.Users[Member])
        if (!IsStale[State.ClassIndex[Use.Of]]) {
          IsStale[State.ClassIndex[Use.Of]] = true;
          Pending.push_back(Use.Of);
        }
  }
}

} // namespace

Format fitWithRoom(Interval Range, unsigned Bits) {
  Interval Roomy = Range.widenedBy(Range.magnitude() * 0x1p-8);
  return Format::fit(Roomy, Bits).value_or(Format::fixed(Bits, 0));
}

Format Search::finestFormat(const Class &Each, Width Kind) const {
  unsigned Bits = bitsOf(Each, Kind);
  Format Form =
      fitWithRoom(Each.Range, Bits - (Each.MayBeTagged && Bits >= 32));
  Form.Bits = Bits;
  return Form;
}

void formClasses(Search &State, const Ranges &Proven) {
  const Graph &Flow = State.Flow;
  std::vector<bool> Strays =
      findStrays(Flow, Proven, [](NodeId) { return false; });
  IntEqClasses Ties = tieNodes(State);
  State.Classes.resize(Ties.getNumClasses());
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    State.ClassIndex.push_back(Ties[Id]);
    Class &Own = State.classOf(Id);
    const Demand &Asked = State.Needs[Id];
    double Aim = std::min(Own.Needs.Aim, Asked.Aim);
    Own.Needs = Own.Members.empty()
                    ? Asked
                    : Demand{std::min(Own.Needs.Noise, Asked.Noise),
                             std::min(Own.Needs.Bias, Asked.Bias),
                             std::max(Own.Needs.Leading, Asked.Leading), false,
                             std::max(Own.Needs.Grain, Asked.Grain)};
    Own.Needs.Aim = Aim;
    Own.Members.push_back(Id);
    Own.IsCell |= Flow[Id].Is == Op::Slot;
    Own.MayBeTagged |=
        Flow[Id].Is == Op::Slot &&
        (Strays[Id] ||
         (State.Profile.GuardsUnderflow &&
          !State.From.Memory.slot(Flow[Id].InSlot).Stores.empty()));
    Own.IsVariable |= Flow[Id].Is == Op::Slot || !Flow[Id].Parts.empty();
    for (const Part *Of : Flow[Id].Parts)
      if (!Own.Forced)
        Own.Forced = Of->Says.Type;
  }
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Obstacle Cause = lastingObstacle(State, Id); Cause != Obstacle::None)
      State.classOf(Id).pin(Cause, Id);
}

void chooseKinds(Search &State, const Ranges &Proven) {
  KindChooser(State, Proven).run();
}

} // namespace taffo
