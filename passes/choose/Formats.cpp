// Places the binary points.
//
// Each class may have any number of fraction bits from its floor, which its
// precision sets, to its top, which its range sets. The ends of each sum and
// move are merged into a group where those spans overlap, most frequent first,
// so that a sum has one format. Then bits that can be spared are given up where
// that makes a word of a product the very result that is wanted.

#include "choose/Search.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace llvm;

namespace taffo {
namespace {

/// Bits are given up for speed only while this many remain beyond the demand.
constexpr int SpareBits = 3;
/// The bits of its aim that a class gives up, to spare a frequent shift.
constexpr int WindowBitsForShift = 2;

/// A cell's format is left to its products by an access that has less than this
/// share of the runs of its busiest one.
constexpr double RareShare = 0.125;

enum class Edge : uint8_t { InRegisters, Frequent, Rare };

struct Group {
  /// Floor leaves bits to spare, which only a sum in one format may take.
  int Least = 0;
  int Floor = 0;
  int Top = 0;
  unsigned Bits = 0;
  /// Whether Floor holds all its values exactly.
  bool IsExact = false;
  /// Whether a more frequent product relies on Top as it is.
  bool IsSettled = false;
  /// The products that are still to be aligned, of which it is a factor.
  int Products = 0;
  /// The fraction bits that it can do with, to spare a sum of whole products
  /// its shifts.
  int Scant = INT_MAX;
};

/// The bits that its values take when they are as short as they may be.
int lengthOf(const Group &Each) {
  return static_cast<int>(Each.Bits) -
         (Each.IsExact ? Each.Top - Each.Floor : 0);
}

bool isBrief(const Group &Each) { return lengthOf(Each) <= 17; }

bool keepsFormat(Op Is) {
  return isSum(Is) || isMove(Is) || (Is >= Op::Negate && Is <= Op::Maximum);
}

/// The fewest fraction bits whose step is at most \p Error.
int fractionFor(double Error) {
  return std::isfinite(Error) ? -std::ilogb(Error) : INT_MIN / 4;
}

class FormatChooser {
public:
  FormatChooser(const Search &State, const Ranges &Proven)
      : State(State), Flow(State.Flow), Proven(Proven),
        Leaders(State.Classes.size()) {}
  std::vector<Step> run();

private:
  int scantFor(const Class &Each, int Top) const;
  Group spanOf(const Class &Each) const;
  Group &groupOf(NodeId Id) {
    return Groups[Leaders.findLeader(State.ClassIndex[Id])];
  }
  bool isFixed(NodeId Id) const {
    return State.classOf(Id).Kind <= Width::Wide && givesReal(Flow[Id].Is);
  }
  bool feedsProduct(NodeId Id) const;
  bool isUpdate(NodeId User, NodeId Source);
  void merge(NodeId User, NodeId Source, Edge Is);
  void mergeAll(ArrayRef<NodeId> Order, Edge Wanted);
  void follow(NodeId Id);
  void alignProduct(NodeId Id);
  std::vector<NodeId> findLongProducts(ArrayRef<NodeId> Order);
  std::vector<NodeId> byFrequency() const;

  const Search &State;
  const Graph &Flow;
  const Ranges &Proven;
  IntEqClasses Leaders;
  std::vector<Group> Groups;
};

/// Rounding to nearest errs by under a third of a step. Feedback asks for more
/// than float gives, and may come down to within two bits of that.
int FormatChooser::scantFor(const Class &Each, int Top) const {
  double Step = 8 * Each.Needs.Noise;
  for (NodeId Id : Each.Members)
    Step = std::min(Step, std::max(3 * State.Needs[Id].Noise,
                                   State.Sizes[Id].size() * 0x1p-22));
  return std::max(fractionFor(Step),
                  Top - (Each.Needs.Leading == Relative::No ? 24 : 4));
}

Group FormatChooser::spanOf(const Class &Each) const {
  if (Each.Kind > Width::Wide)
    return {};
  if (Each.Forced) {
    int Fraction = Each.Forced->Fraction;
    return {Fraction, Fraction, Fraction, Each.Forced->inRegister().Bits,
            false,    true};
  }
  unsigned Bits = Each.Kind == Width::Wide ? 64 : 32;
  int Top = State.finestFormat(Each, Each.Kind).Fraction;
  for (NodeId Id : Each.Members)
    Top = std::min(Top, State.Needs[Id].MostFraction);
  if (Each.Range.magnitude() == 0)
    return {INT_MIN / 4, INT_MIN / 4, INT_MAX / 4, Bits, true};
  // Bits that the source's own type would round away need not be kept.
  int Grain = Each.Needs.Grain;
  if (Grain <= Top && (Each.Needs.Leading != Relative::No ||
                       any_of(Each.Members, [&](NodeId Id) {
                         return isShort(Flow, Proven, Each.Needs, Id);
                       })))
    return {Grain, Grain, Top, Bits, true};
  int Needed = fractionFor(Each.Needs.Noise);
  int Least = std::max(Needed, Top - static_cast<int>(Bits) + 8);
  // Truncation is cheaper than rounding, where a finer format allows it.
  if (int Unbiased = fractionFor(2 * Each.Needs.Bias); Unbiased <= Top)
    Least = std::max(Least, Unbiased);
  if (Each.Needs.Leading != Relative::No)
    Least = std::max(Least, Top - (Bits == 64 ? 12 : 3));
  // State that such a product corrects may end far below its estimated size.
  if (Bits == 32 &&
      any_of(Each.Members, [&](NodeId Id) { return followsCeiling(Flow, Id); }))
    return {.Least = Top - 1, .Floor = Top, .Top = Top, .Bits = Bits};
  int Most = std::min(Top, Grain),
      Aimed = std::min(fractionFor(Each.Needs.Aim), Top);
  // What a guard judges gives up little of its window, even to spare a shift.
  if (Each.IsCell || Flow[Each.Members.front()].InRegion == NoRegion)
    Least = std::max(Least, Aimed - WindowBitsForShift);
  return {.Least = std::min(Least, Most),
          .Floor = std::min(std::max({Least, Needed + SpareBits, Aimed}), Most),
          .Top = Top,
          .Bits = Bits,
          .Scant = std::max(scantFor(Each, Top), Aimed - WindowBitsForShift)};
}

bool FormatChooser::feedsProduct(NodeId Id) const {
  return any_of(Flow.Users[Id], [&](Graph::User Use) {
    return Flow[Use.Of].Is == Op::Multiply;
  });
}

/// Whether \p User stores a sum that starts from its own cell, in a format a
/// little coarser than the cell's. The cell's last bits then hold nothing.
bool FormatChooser::isUpdate(NodeId User, NodeId Source) {
  constexpr int MostBits = 2;
  const Group &Cell = groupOf(User), &Sum = groupOf(Source);
  if (Flow[User].Is != Op::Store || Cell.IsSettled || Cell.IsExact ||
      Sum.Top >= Cell.Top || Sum.Top + MostBits < Cell.Top)
    return false;
  while (Flow[Source].Is == Op::Mark || Flow[Source].Is == Op::Cast)
    Source = Flow[Source].Inputs.front().From;
  return isSum(Flow[Source].Is) && &groupOf(Source) == &Sum &&
         any_of(Flow[Source].Inputs, [&](const Input &In) {
           return State.ClassIndex[In.From] == State.ClassIndex[User];
         });
}

void FormatChooser::merge(NodeId User, NodeId Source, Edge Is) {
  Group A = groupOf(User), B = groupOf(Source);
  // A short exact number multiplies in one instruction, and so stays short.
  if (A.Bits != B.Bits ||
      (A.IsExact != B.IsExact && isBrief(A.IsExact ? A : B) &&
       (A.IsExact || feedsProduct(Source) || State.classOf(Source).IsCell)))
    return;
  int Top = std::min(A.Top, B.Top);
  Group Both{std::max(A.Least, B.Least),
             std::min(std::max(A.Floor, B.Floor), Top),
             Top,
             A.Bits,
             A.IsExact && B.IsExact,
             A.IsSettled || B.IsSettled,
             A.Products + B.Products,
             std::max(std::min(A.Scant, A.Least), std::min(B.Scant, B.Least))};
  if (Both.Least > Top && !(Is == Edge::Frequent && isUpdate(User, Source)))
    return;
  Both.Least = std::min(Both.Least, Top);
  Leaders.join(State.ClassIndex[User], State.ClassIndex[Source]);
  groupOf(User) = Both;
}

void FormatChooser::mergeAll(ArrayRef<NodeId> Order, Edge Wanted) {
  std::vector<double> Busiest(State.Classes.size());
  for (NodeId Id : Order)
    if (double &Most = Busiest[State.ClassIndex[Id]];
        Most == 0 && State.classOf(Id).IsCell)
      Most = State.Runs.of(Flow.placeOf(Id));
  for (NodeId Id : Order)
    for (const Input &In : Flow[Id].Inputs) {
      if (!keepsFormat(Flow[Id].Is) || !isFixed(In.From) ||
          Proven.of(In.From).isPoint())
        continue;
      double Most = std::max(Busiest[State.ClassIndex[Id]],
                             Busiest[State.ClassIndex[In.From]]);
      Edge Is = State.Runs.of(Flow.placeOf(Id)) < RareShare * Most
                    ? Edge::Rare
                    : Edge::Frequent;
      if (!State.classOf(Id).IsCell && !State.classOf(In.From).IsCell)
        Is = Edge::InRegisters;
      if (Is == Wanted)
        merge(Id, In.From, Is);
    }
}

/// A value whose one use rescales it anyway may as well be made in that format.
void FormatChooser::follow(NodeId Id) {
  const Class &Own = State.classOf(Id);
  if (Flow.Users[Id].size() != 1 || Own.Members.size() != 1 || Own.Forced ||
      Own.IsVariable || isMove(Flow[Id].Is))
    return;
  NodeId User = Flow.Users[Id].front().Of;
  if (!isFixed(User) || !keepsFormat(Flow[User].Is) ||
      &groupOf(Id) == &groupOf(User) ||
      any_of(Flow[Id].Inputs, [&](const Input &In) {
        return &groupOf(In.From) == &groupOf(Id);
      }))
    return;
  Group Theirs = groupOf(User);
  bool Widens = Theirs.Bits > groupOf(Id).Bits && Flow[Id].Is == Op::Multiply;
  if ((Theirs.Bits != groupOf(Id).Bits && !Widens) ||
      Theirs.Top > fitWithRoom(Own.Range, Theirs.Bits).Fraction)
    return;
  Leaders.join(State.ClassIndex[Id], State.ClassIndex[User]);
  groupOf(User) = Theirs;
}

void FormatChooser::alignProduct(NodeId Id) {
  Group &A = groupOf(Flow[Id].Inputs[0].From),
        &B = groupOf(Flow[Id].Inputs[1].From), &Result = groupOf(Id);
  --A.Products;
  --B.Products;
  auto Excess = [&] {
    return A.Top + B.Top - (Result.Bits == 32 ? 32 : 0) - Result.Top;
  };
  // Shifting two words costs so much that the spare bits may go too.
  auto Spare = [&](const Group &Each) {
    return Each.IsSettled ? 0
                          : Each.Top - (Result.Bits == 64
                                            ? std::min(Each.Least, Each.Scant)
                                            : Each.Floor);
  };
  // A factor that other products wait for keeps its bits the longest.
  auto Readiness = [&](const Group &Each) {
    return std::tuple(Spare(Each) > 0, &Each != &Result, -Each.Products,
                      Spare(Each));
  };
  Group Before[] = {A, B, Result};
  while (Excess() > 0 && std::max(Spare(A), Spare(B)) > 0)
    --(Readiness(A) >= Readiness(B) ? A : B).Top;
  // Without this, the result takes bits from both words.
  while (Excess() < 0 && !Result.IsSettled && Result.Top > Result.Least &&
         &Result != &A && &Result != &B)
    Result.Floor = std::min(Result.Floor, --Result.Top);
  if (Excess() == 0) {
    for (Group *Each : {&A, &B, &Result}) {
      Each->IsSettled = true;
      Each->Least = Each->Floor = Each->Scant = Each->Top;
    }
    return;
  }
  A = Before[0];
  B = Before[1];
  Result = Before[2];
}

/// The products of two variables that are too long for one word, the most
/// frequent first. Exact numbers that are factors of none are made short.
std::vector<NodeId> FormatChooser::findLongProducts(ArrayRef<NodeId> Order) {
  std::vector<NodeId> Found;
  // Whether products are made from half words, so that a brief factor helps.
  bool Halves = false;
  for (NodeId Id : Order) {
    if (Flow[Id].Is != Op::Multiply)
      continue;
    NodeId Left = Flow[Id].Inputs[0].From, Right = Flow[Id].Inputs[1].From;
    Group &A = groupOf(Left), &B = groupOf(Right);
    if (A.Bits != 32 || B.Bits != 32 || Proven.of(Left).isPoint() ||
        Proven.of(Right).isPoint() || lengthOf(A) + lengthOf(B) <= 32)
      continue;
    const Costs &Cycles = State.Prices.coreOf(Id).Cycles;
    Halves |= Cycles.MultiplyHigh == 0 && Cycles.MultiplyWide == 0;
    Found.push_back(Id);
    ++A.Products;
    ++B.Products;
  }
  for (Group &Each : Groups)
    if (Each.IsExact && (Each.Products == 0 || (isBrief(Each) && Halves)))
      Each.Top = Each.Floor = Each.Least =
          Each.Floor < INT_MIN / 8 ? 0 : Each.Floor;
  return Found;
}

std::vector<NodeId> FormatChooser::byFrequency() const {
  std::vector<std::pair<double, NodeId>> Ranked;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (isFixed(Id))
      Ranked.emplace_back(-State.Runs.of(Flow.placeOf(Id)), Id);
  sort(Ranked);
  auto Order = make_second_range(Ranked);
  return {Order.begin(), Order.end()};
}

std::vector<Step> FormatChooser::run() {
  for (const Class &Each : State.Classes)
    Groups.push_back(spanOf(Each));
  std::vector<NodeId> Order = byFrequency();
  // Registers come first: a cell that joins a group binds all its accesses.
  mergeAll(Order, Edge::InRegisters);
  mergeAll(Order, Edge::Frequent);
  std::vector<NodeId> Products = findLongProducts(Order);
  for (NodeId Id : reverse(Order))
    follow(Id);
  for (NodeId Id : Products)
    alignProduct(Id);
  // A rare shift is not worth any of a cell's bits.
  for (NodeId Id : Order)
    if (State.classOf(Id).IsCell)
      groupOf(Id).Least = groupOf(Id).Top;
  mergeAll(Order, Edge::Rare);

  std::vector<Step> Steps(Flow.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const Class &Own = State.classOf(Id);
    Step &Chosen = Steps[Id];
    Chosen.Why = Own.Why;
    Chosen.Blamed = Own.Blamed;
    if (Own.Kind == Width::Scaled)
      Chosen.Form = Format::scaled();
    else if (Own.Kind != Width::Ieee)
      Chosen.Form = Own.Forced.value_or(Format::fixed(
          std::min(groupOf(Id).Bits, Own.Kind == Width::Wide || !Own.IsVariable
                                         ? 64
                                         : State.bitsOf(Own, Own.Kind)),
          groupOf(Id).Top));
  }
  return Steps;
}

} // namespace

std::vector<Step> chooseFormats(const Search &State, const Ranges &Proven) {
  return FormatChooser(State, Proven).run();
}

} // namespace taffo
