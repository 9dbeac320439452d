// The steps of a constant table, as in (x - t[i]) / (t[i + 1] - t[i]). Its
// entries' ranges alone would let two of them be equal.

#include "graph/Footprints.h"
#include "graph/Graph.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

/// Keeps the work small where a large table is differenced in many places.
constexpr size_t MostEntries = 4096;

int64_t sizeOf(const GlobalVariable &Table) {
  return constantSizeOf(Table).value_or(0);
}

/// The load that \p Id is a copy of. \p Through gets it and the copies.
std::optional<NodeId> loadBehind(const Graph &Flow, NodeId Id,
                                 std::vector<NodeId> &Through) {
  // A check may saturate, so nothing is seen through it.
  while ((Flow[Id].Is == Op::Cast || Flow[Id].Is == Op::Mark) &&
         !Flow[Id].Assumed) {
    Through.push_back(Id);
    Id = Flow[Id].Inputs.front().From;
  }
  Through.push_back(Id);
  return Flow[Id].Is == Op::Load && isa<LoadInst>(Flow[Id].Origin)
             ? std::optional(Id)
             : std::nullopt;
}

/// Whether all that \p Load may read is a global's initial value.
bool readsTable(const Graph &Flow, const Cells &Memory, const Node &Load) {
  return all_of(Load.Inputs, [&](const Input &In) {
    const Node &Place = Flow[In.From];
    return Place.Inputs.empty() && Memory.slot(Place.InSlot).Fills.empty() &&
           isa_and_nonnull<GlobalVariable>(Place.Origin) &&
           cast<GlobalVariable>(Place.Origin)->hasDefinitiveInitializer();
  });
}

/// What \p Load's entries, other than zeros, exceed those \p Bytes on by.
Interval stepsFrom(const Graph &Flow, const Cells &Memory, const Node &Load,
                   const APInt &Bytes) {
  Interval Steps = Interval::empty();
  for (const Input &In : Load.Inputs) {
    auto *Table = cast<GlobalVariable>(Flow[In.From].Origin);
    const DataLayout &Layout = Table->getDataLayout();
    const Slot &Place = Memory.slot(Flow[In.From].InSlot);
    if (Place.Initial.size() > MostEntries)
      return Interval::unknown();
    for (auto [Offset, Entry] : Place.Initial) {
      APInt There = Bytes + Offset;
      if (There.uge(sizeOf(*Table)))
        continue;
      auto *Other = dyn_cast_or_null<ConstantFP>(ConstantFoldLoadFromConst(
          Table->getInitializer(), Load.Ty, There, Layout));
      auto ValueOf = [](Constant *Number) {
        return Interval::point(
            cast<ConstantFP>(Number)->getValueAPF().convertToDouble());
      };
      Steps = Steps.join(Other ? ValueOf(Entry) - ValueOf(Other)
                               : Interval::unknown());
    }
  }
  return Steps;
}

/// Whether two zeros of one table may lie \p Bytes apart, where \p Left reads.
bool mayPairZeros(const Graph &Flow, const Cells &Memory, const Node &Left,
                  const APInt &Bytes) {
  return any_of(Left.Inputs, [&](const Input &In) {
    auto *Table = cast<GlobalVariable>(Flow[In.From].Origin);
    const DataLayout &Layout = Table->getDataLayout();
    const Slot &Place = Memory.slot(Flow[In.From].InSlot);
    int64_t Size = sizeOf(*Table);
    if (!Place.StartsAtZero || Size > int64_t{16 * MostEntries})
      return Place.StartsAtZero;
    auto IsZero = [&](const APInt &Offset) {
      Constant *Entry = ConstantFoldLoadFromConst(Table->getInitializer(),
                                                  Left.Ty, Offset, Layout);
      return Offset.ult(Size) && (!Entry || Entry->isNullValue());
    };
    for (int64_t Offset = 0; Offset < Size; Offset += 4)
      if (APInt Here(Bytes.getBitWidth(), Offset);
          IsZero(Here) && IsZero(Here + Bytes) &&
          is_contained(Memory.slotsIn(Place.Owner, {Offsets::at(Offset), 1}),
                       Flow[In.From].InSlot))
        return true;
    return false;
  });
}

} // namespace

void addTableSteps(Graph &Flow, const Subject &From) {
  for (Node &Each : Flow.Nodes) {
    if (Each.Is != Op::Subtract)
      continue;
    std::vector<NodeId> Through;
    std::optional<NodeId> A = loadBehind(Flow, Each.Inputs[0].From, Through),
                          B = loadBehind(Flow, Each.Inputs[1].From, Through);
    if (!A || !B || Flow[*A].Ty != Flow[*B].Ty ||
        !readsTable(Flow, From.Memory, Flow[*A]) ||
        !readsTable(Flow, From.Memory, Flow[*B]))
      continue;
    auto *Left = cast<LoadInst>(Flow[*A].Origin),
         *Right = cast<LoadInst>(Flow[*B].Origin);
    ScalarEvolution &Evolution = From.Whole.evolution(*Left->getFunction());
    std::optional<APInt> Bytes = Evolution.computeConstantDifference(
        Evolution.getSCEV(Right->getPointerOperand()),
        Evolution.getSCEV(Left->getPointerOperand()));
    if (!Bytes)
      continue;
    Interval Steps =
        stepsFrom(Flow, From.Memory, Flow[*A], *Bytes)
            .join(-stepsFrom(Flow, From.Memory, Flow[*B], -*Bytes));
    if (mayPairZeros(Flow, From.Memory, Flow[*A], *Bytes))
      Steps = Steps.join(Interval::point(0));
    if (Steps.isFinite() && Steps.hasNumbers())
      Each.Step = {Steps, std::move(Through)};
  }
}

} // namespace taffo
