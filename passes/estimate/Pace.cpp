#include "estimate/Pace.h"

#include "memory/Scaling.h"

#include "llvm/ADT/MapVector.h"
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

bool isLoadOrStore(const Node &Each) {
  return Each.Is == Op::Load || Each.Is == Op::Store;
}

} // namespace

Pace::Pace(const Graph &Flow, const Subject &From, const StepPrices &Prices,
           ArrayRef<Step> Steps)
    : Flow(Flow), From(From), Prices(Prices), Steps(Steps),
      Places(Flow.size()) {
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
  return Cycles;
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
