#include "estimate/Pace.h"

#include "estimate/Frequency.h"
#include "memory/Scaling.h"
#include "program/Catalogue.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr double VectorBits = 256;
/// A high word is made from even and odd lanes, and shuffled back.
constexpr double LanesOfProduct = 4;
/// A result's delay over its operation's cost when many overlap.
constexpr double IntegerDelay = 4;
constexpr double FloatDelay = 8;
constexpr double LongDelay = 3;
/// A store that is read this soon holds up its reader.
constexpr int64_t NearPasses = 8;
constexpr size_t MostAccesses = 64;
constexpr double DmaBytesPerCycle = 8;
/// Like a loop of unknown length, a transfer of unknown size is taken as short.
constexpr int64_t UsualTransferBytes = 256;

struct Access {
  NodeId Id;
  const SCEV *Address;
  int64_t Bytes;
  /// In bytes for each pass; none if it isn't a constant.
  std::optional<int64_t> Stride;
};

std::optional<int64_t> constantOf(const SCEV *Expression) {
  const auto *Known = dyn_cast<SCEVConstant>(Expression);
  return Known ? Known->getAPInt().trySExtValue() : std::nullopt;
}

Access describe(NodeId Id, Instruction &I, const Loop &L,
                ScalarEvolution &Evolution) {
  Access Result{Id, Evolution.getSCEV(getLoadStorePointerOperand(&I)),
                getLoadStoreType(&I)->isFloatTy() ? 4 : 8, std::nullopt};
  if (Evolution.isLoopInvariant(Result.Address, &L))
    Result.Stride = 0;
  else if (const auto *Steps = dyn_cast<SCEVAddRecExpr>(Result.Address))
    Result.Stride = constantOf(Steps->getStepRecurrence(Evolution));
  return Result;
}

bool isInOrder(const Access &Each) {
  return Each.Stride == 0 || Each.Stride == Each.Bytes ||
         Each.Stride == -Each.Bytes;
}

double bytesByDma(const CallBase &Copy) {
  if (!Copy.getCalledFunction()->getName().starts_with("hero_memcpy"))
    return 0;
  return static_cast<double>(constantLength(Copy).value_or(UsualTransferBytes));
}

bool isLoadOrStore(const Node &Each) {
  return Each.Is == Op::Load || Each.Is == Op::Store;
}

} // namespace

Pace::Pace(const Graph &Flow, const Subject &From, const StepPrices &Prices,
           ArrayRef<Step> Steps)
    : Flow(Flow), From(From), Prices(Prices), Steps(Steps),
      Places(Flow.size()) {
  if (From.Whole.modules().size() > 1 &&
      From.Whole.coreOf(*From.Whole.modules().back()).HasFloatUnit) {
    creditFusedProducts();
    chargeTransfers();
  }
  MapVector<const Loop *, SmallVector<NodeId>> Loops;
  for (const Component &Each : Flow.Components)
    for (NodeId Id : Each.Members) {
      Instruction *At = Flow.placeOf(Id);
      const Core &Processor = Prices.coreOf(Id);
      if (!At || Processor.isBareMetal() || !Processor.HasFloatUnit)
        continue;
      const Loop *L =
          From.Whole.loops(*At->getFunction()).getLoopFor(At->getParent());
      if (L && L->isInnermost())
        Loops[L].push_back(Id);
    }
  if (Loops.empty())
    return;
  for (const ScalableGroup &Group : findScalableGroups(From.Whole, From.Memory))
    Packed.insert_range(Group.Addresses);
  for (const auto &[L, Nodes] : Loops)
    study(*L, Nodes);
}

/// A product that is added takes one instruction in float. In a running sum
/// that is offset by the tiling which the converted loop gets.
void Pace::creditFusedProducts() {
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    if (Flow[Id].Is != Op::Multiply || !Flow[Id].Ty->isFloatTy() ||
        Flow.Users[Id].size() != 1)
      continue;
    const Node &User = Flow[Flow.Users[Id].front().Of];
    if (isSum(User.Is) && !Flow.Components[User.InComponent].IsCycle &&
        Flow.placeOf(Id)->getModule() == From.Whole.modules().back())
      Places[Id].Surcharge = -Prices.floatCycles(Id);
  }
}

/// All the cores wait for a transfer. It may be hidden behind their work, but
/// less so the quicker that gets.
void Pace::chargeTransfers() {
  const Module *Device = From.Whole.modules().back();
  Frequencies Runs(From);
  DenseSet<SlotId> Scalable;
  for (const ScalableGroup &Group : findScalableGroups(From.Whole, From.Memory))
    Scalable.insert_range(Group.Slots);
  struct Traffic {
    SmallSetVector<Instruction *, 2> Copies;
    SmallVector<NodeId> Accesses;
    double SavedShare = 0;
    double Runs = 0;
  };
  MapVector<unsigned, Traffic> ByCell;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const Node &Each = Flow[Id];
    if (Each.Is == Op::Slot && Steps[Id].Form.isFixed() &&
        Scalable.contains(Each.InSlot)) {
      const Slot &Place = From.Memory.slot(Each.InSlot);
      Traffic &Own = ByCell[Place.Cell];
      Own.SavedShare = 1 - static_cast<double>(Steps[Id].Form.Bits) /
                               Each.Ty->getScalarSizeInBits();
      Own.Copies.insert_range(make_second_range(Place.CopiedFrom));
    } else if (Instruction *At = Flow.placeOf(Id);
               isLoadOrStore(Each) && At->getModule() == Device) {
      Traffic &Own =
          ByCell[From.Memory.slot(From.Memory.slotsOf(*At).front()).Cell];
      Own.Accesses.push_back(Id);
      Own.Runs += Runs.of(At);
    }
  }
  for (const auto &[Cell, Own] : ByCell) {
    double Bytes = 0;
    for (Instruction *Copy : Own.Copies)
      if (Copy->getModule() == Device)
        Bytes += Runs.of(Copy) * bytesByDma(*cast<CallBase>(Copy));
    for (NodeId Id : Own.Accesses)
      Places[Id].Surcharge = Own.SavedShare * Bytes / DmaBytesPerCycle *
                             From.Whole.coreOf(*Device).Count /
                             std::max(Own.Runs, 1.0);
  }
}

bool Pace::hasVectorForm(NodeId Id) const {
  const Node &Each = Flow[Id];
  const Step &Own = Steps[Id];
  if (!Own.Form.isFixed() || Each.Is == Op::Math ||
      (Each.Is == Op::Divide && !Flow.constantOf(Each.Inputs[1].From)))
    return false;
  if (Places[Id].IsOnChain && !isSum(Each.Is) && Each.Is != Op::Phi &&
      Each.Is != Op::Mark)
    return false;
  const Value *Address = getLoadStorePointerOperand(Each.Origin);
  return !isLoadOrStore(Each) || Each.Ty->isFloatTy() || Own.Form.Bits == 64 ||
         Packed.contains(Address);
}

/// \p Nodes are in the order of their flow, which starts at phis and loads.
void Pace::markChain(ArrayRef<NodeId> Nodes, const DenseSet<NodeId> &Starts,
                     const DenseSet<NodeId> &Ends) {
  DenseSet<NodeId> After = Starts, Before = Ends;
  auto Follows = [&](NodeId Id) {
    return !Starts.contains(Id) && Flow[Id].Is != Op::Load;
  };
  for (NodeId Id : Nodes)
    if (Follows(Id) && any_of(Flow[Id].Inputs, [&](const Input &In) {
          return After.contains(In.From);
        }))
      After.insert(Id);
  for (NodeId Id : reverse(Nodes)) {
    if (!Before.contains(Id))
      continue;
    Places[Id].IsOnChain = After.contains(Id);
    if (Follows(Id))
      for (const Input &In : Flow[Id].Inputs)
        Before.insert(In.From);
  }
}

void Pace::study(const Loop &L, ArrayRef<NodeId> Nodes) {
  ScalarEvolution &Evolution =
      From.Whole.evolution(*L.getHeader()->getParent());
  SmallVector<Access> Accesses;
  DenseSet<NodeId> Starts, Ends;
  for (NodeId Id : Nodes) {
    auto *I = dyn_cast_or_null<Instruction>(Flow[Id].Origin);
    if (isLoadOrStore(Flow[Id]) && isa<LoadInst, StoreInst>(I))
      Accesses.push_back(describe(Id, *I, L, Evolution));
    if (Flow[Id].Is != Op::Phi || I->getParent() != L.getHeader())
      continue;
    Starts.insert(Id);
    for (const Input &In : Flow[Id].Inputs)
      if (In.At && L.contains(In.At))
        Ends.insert(In.From);
  }

  bool IsRegular = Accesses.size() <= MostAccesses && L.getExitingBlock() &&
                   all_of(Accesses, isInOrder);
  for (const Access &Store : ArrayRef(Accesses).take_front(MostAccesses))
    for (const Access &Load : ArrayRef(Accesses).take_front(MostAccesses)) {
      if (Flow[Store.Id].Is != Op::Store || Flow[Load.Id].Is != Op::Load ||
          Evolution.getPointerBase(Store.Address) !=
              Evolution.getPointerBase(Load.Address))
        continue;
      std::optional<int64_t> Ahead =
          constantOf(Evolution.getMinusSCEV(Store.Address, Load.Address));
      int64_t Stride = Store.Stride.value_or(0);
      bool Feeds = Ahead && Stride != 0 && *Ahead / Stride > 0 &&
                   *Ahead / Stride < NearPasses && *Ahead % Stride == 0;
      IsRegular &= !Feeds && Load.Stride != 0;
      if (Feeds) {
        Starts.insert(Load.Id);
        Ends.insert(Store.Id);
      }
    }

  markChain(Nodes, Starts, Ends);
  bool InFloat = IsRegular && none_of(Nodes, [&](NodeId Id) {
                   return Places[Id].IsOnChain || Flow[Id].Is == Op::Math;
                 });
  bool InFixed =
      IsRegular && all_of(Nodes, [&](NodeId Id) { return hasVectorForm(Id); });
  for (NodeId Id : Nodes) {
    Places[Id].FloatVectorizes = InFloat;
    Places[Id].FixedVectorizes = InFixed;
  }
}

double Pace::inFloat(NodeId Id) const {
  const Node &Each = Flow[Id];
  double Cycles = Prices.floatCycles(Id);
  if (Places[Id].IsOnChain)
    return Cycles * (Each.Is == Op::Divide || Each.Is == Op::Math ? LongDelay
                                                                  : FloatDelay);
  if (isLoadOrStore(Each))
    Cycles += Prices.coreOf(Id).Cycles.Load;
  if (Places[Id].FloatVectorizes)
    Cycles *= Each.Ty->getScalarSizeInBits() / VectorBits;
  // What both forms pay is left out, so that it isn't marked up for one.
  if (isLoadOrStore(Each))
    Cycles -= Prices.coreOf(Id).Cycles.Load *
              (Places[Id].FixedVectorizes ? 32 / VectorBits : 1);
  return Cycles + Places[Id].Surcharge;
}

double Pace::converted(NodeId Id, double Cycles) const {
  if (!Places[Id].FixedVectorizes)
    return Places[Id].IsOnChain ? Cycles * IntegerDelay : Cycles;
  if (Flow[Id].Is == Op::Multiply || Flow[Id].Is == Op::Divide)
    return Cycles / LanesOfProduct;
  return Cycles * Steps[Id].Form.inRegister().Bits / VectorBits;
}

double Pace::crossing(NodeId Id, double Cycles) const {
  if (Places[Id].FixedVectorizes)
    return Cycles / LanesOfProduct;
  return Places[Id].IsOnChain ? Cycles * IntegerDelay : Cycles;
}

} // namespace taffo
