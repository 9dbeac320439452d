// Counts how often one value can go round each edge that closes a cycle.
//
// That is the product of the loops around the edge, but only of those that
// carry the cycle from one iteration to the next. A loop carries it through a
// phi of its own, or through a slot that it both stores and loads, unless each
// iteration has its own places in that slot. So C[i][j] += ... counts the loop
// over k, and not those over i and j.

#include "graph/Footprints.h"
#include "graph/Timeline.h"
#include "program/Lower.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

using namespace llvm;

namespace taffo {
namespace {

/// The most threads that a host's parallel region is taken to have.
constexpr double MostHostThreads = 4096;

using LoopSet = SmallSetVector<const Loop *, 4>;

class PassCounter {
public:
  PassCounter(Graph &Flow, const Subject &From) : Flow(Flow), From(From) {}
  void count(const Component &Cycle);

private:
  const LoopSet &loopsAroundCallsOf(Function &F);
  LoopSet loopsAround(Instruction &I);
  void findCarriers(NodeId Place);
  bool isPartialSum(NodeId Id, DenseSet<NodeId> &Seen) const;
  bool isDividedAmongThreads(const Input &Update) const;
  bool staysInPlace(NodeId Store) const;
  Count passesAt(Instruction &I, bool Divided);
  Count passesOf(Function &F, bool Divided);

  Graph &Flow;
  const Subject &From;
  std::map<const Function *, LoopSet> Callers;
  Timeline Order{From.Whole};

  // Of the current cycle:
  /// The loops that carry it, and whether they do so through one place.
  DenseMap<const Loop *, bool> Carriers;
  /// The function that it lies in, with its slots, if there is just one.
  Function *Home = nullptr;
  /// Whether it runs through memory that outlives any call.
  bool Persists = false;
  bool HasSlots = false;
  /// Whether each value stays in its place in memory, so that a store counts
  /// only the times that it writes one place.
  bool IsElementWise = false;
  DenseMap<std::pair<Function *, unsigned>, Count> Calls;
};

const LoopSet &PassCounter::loopsAroundCallsOf(Function &F) {
  auto [Known, IsNew] = Callers.try_emplace(&F);
  if (IsNew)
    for (const Call &Each : From.Whole.callsTo(F))
      Known->second.insert_range(loopsAround(*Each.Site));
  return Known->second;
}

LoopSet PassCounter::loopsAround(Instruction &I) {
  LoopSet Loops = loopsAroundCallsOf(*I.getFunction());
  for (const Loop *L =
           From.Whole.loops(*I.getFunction()).getLoopFor(I.getParent());
       L; L = L->getParentLoop())
    Loops.insert(L);
  return Loops;
}

void PassCounter::findCarriers(NodeId Place) {
  struct Traffic {
    SmallVector<Instruction *> Accesses;
    bool Loads = false;
    bool Stores = false;
  };
  MapVector<const Loop *, Traffic> ByLoop;
  auto Record = [&](Instruction &I, bool Stores) {
    for (const Loop *L : loopsAround(I)) {
      ByLoop[L].Accesses.push_back(&I);
      (Stores ? ByLoop[L].Stores : ByLoop[L].Loads) = true;
    }
  };
  for (const Input &In : Flow[Place].Inputs)
    if (Flow.closesCycle(Place, In))
      Record(*In.At, true);
  for (Graph::User Use : Flow.Users[Place])
    if (Flow[Use.Of].InComponent == Flow[Place].InComponent)
      Record(Flow[Use.Of].Is == Op::Slot ? *Flow[Use.Of].Inputs[Use.Index].At
                                         : *Flow.placeOf(Use.Of),
             false);

  // A local variable starts afresh in each iteration of the loops around it.
  LoopSet Afresh;
  if (auto *Local = dyn_cast<AllocaInst>(Flow[Place].Origin)) {
    Instruction *Birth = birthOf(*Local);
    Afresh = loopsAround(Birth ? *Birth : *Local);
  }
  if (Instruction *Overwritten = Flow[Place].Since)
    Afresh.insert_range(loopsAround(*Overwritten));
  for (auto &[L, Seen] : ByLoop) {
    if (!Seen.Loads || !Seen.Stores || Afresh.contains(L) ||
        iterationsAreApart(Seen.Accesses, *L, From))
      continue;
    Carriers[L] |= any_of(Seen.Accesses, [&, L = L](Instruction *I) {
      Value *Address = accessOf(*I).first;
      return !Address || I->getFunction() != L->getHeader()->getParent() ||
             From.Whole.evolution(*I->getFunction())
                 .isLoopInvariant(
                     From.Whole.evolution(*I->getFunction()).getSCEV(Address),
                     L);
    });
  }
}

/// Whether \p Id adds up, from zero, one thread's share of a loop.
bool PassCounter::isPartialSum(NodeId Id, DenseSet<NodeId> &Seen) const {
  const Node &Each = Flow[Id];
  if (Each.Is == Op::Constant)
    return Each.Given == Interval::point(0);
  if (!Seen.insert(Id).second)
    return true;
  auto IsPartial = [&](const Input &In) { return isPartialSum(In.From, Seen); };
  if (Each.Is == Op::Phi || Each.Is == Op::Cast)
    return all_of(Each.Inputs, IsPartial);
  if (Each.Is == Op::Mark)
    return !Each.Assumed && IsPartial(Each.Inputs.front());
  if (!isSum(Each.Is))
    return false;
  auto InCycle = [&](const Input &In) {
    return Flow[In.From].InComponent == Each.InComponent;
  };
  return isDividedAmongThreads({Id, nullptr, Flow.placeOf(Id)}) &&
         InCycle(Each.Inputs[0]) != InCycle(Each.Inputs[1]) &&
         IsPartial(
             Each.Inputs[InCycle(Each.Inputs[0]) || Each.Is == Op::Subtract
                             ? 0
                             : 1]);
}

/// Whether a team's threads together add no more at \p Update than one thread
/// would if it ran every iteration itself.
bool PassCounter::isDividedAmongThreads(const Input &Update) const {
  BasicBlock *Block = Update.At->getParent();
  for (const Loop *L = From.Whole.loops(*Block->getParent()).getLoopFor(Block);
       L; L = L->getParentLoop())
    if (isSharedAmongThreads(*L))
      return true;
  if (Flow[Update.From].Is != Op::Store)
    return false;
  const Node &Sum = Flow[Flow[Update.From].Inputs.front().From];
  DenseSet<NodeId> Seen;
  return Sum.Is == Op::Add && Flow[Sum.Inputs[0].From].Is == Op::Load &&
         Flow[Sum.Inputs[1].From].InComponent != Sum.InComponent &&
         isPartialSum(Sum.Inputs[1].From, Seen);
}

/// Whether all that \p Store takes from its cycle was loaded from where it
/// goes.
bool PassCounter::staysInPlace(NodeId Store) const {
  constexpr size_t MostVisited = 64;
  Instruction &Write = *Flow.placeOf(Store);
  Function &In = *Write.getFunction();
  ScalarEvolution &Evolution = From.Whole.evolution(In);
  const SCEV *Address = Evolution.getSCEV(accessOf(Write).first);
  SmallSetVector<NodeId, 16> Seen;
  Seen.insert(Store);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    const Node &Each = Flow[Seen[Next]];
    Instruction *Place = Flow.placeOf(Seen[Next]);
    if (Next > MostVisited || !Place || Place->getFunction() != &In ||
        Each.Is == Op::Parameter)
      return false;
    if (Each.Is == Op::Load) {
      if (Evolution.getSCEV(accessOf(*Place).first) != Address)
        return false;
      continue;
    }
    if (Each.IsHead &&
        !Evolution.isLoopInvariant(
            Address, From.Whole.loops(In).getLoopFor(Place->getParent())))
      return false;
    for (const Input &Source : Each.Inputs)
      if (Flow[Source.From].InComponent == Each.InComponent)
        Seen.insert(Source.From);
  }
  return true;
}

Count PassCounter::passesAt(Instruction &I, bool Divided) {
  if (Order.hasUncountedLoops(*I.getFunction()))
    return Count::unknown();
  Count Product;
  double Spread = 1;
  for (const Loop *L =
           From.Whole.loops(*I.getFunction()).getLoopFor(I.getParent());
       L; L = L->getParentLoop()) {
    Divided |= isSharedAmongThreads(*L);
    auto Carrier = Carriers.find(L);
    if (Carrier == Carriers.end() || (IsElementWise && isa<StoreInst>(I) &&
                                      iterationsAreApart(&I, *L, From)))
      continue;
    // A value seldom passes through every place that a loop nest visits.
    Count Trips = From.Integers.trips(*L);
    if (!Carrier->second)
      Spread = std::max(Spread, std::exchange(Trips.Likely, 1));
    Product = Product * Trips;
  }
  Product = Product * passesOf(*I.getFunction(), Divided);
  return {Product.Bound, std::max(Product.Likely, Spread)};
}

Count PassCounter::passesOf(Function &F, bool Divided) {
  if (&F == Home)
    return {};
  if (From.Whole.isRecursive(F))
    return Count::unknown();
  if (auto Known = Calls.find({&F, Divided}); Known != Calls.end())
    return Known->second;

  Count Total{0, 0};
  if (!From.Whole.isClosed(F)) {
    bool RunsOnce = (F.getName() == "main" && F.use_empty()) ||
                    is_contained(constructorsOf(*F.getParent()), &F);
    Total = RunsOnce || !Persists ? Count() : Count::unknown();
  }
  for (const Call &Each : From.Whole.callsTo(F)) {
    Count Threads;
    if (Each.Is == Call::Fork && !Divided && HasSlots &&
        !startsOneTeam(*Each.Site))
      Threads = {F.getParent() == From.Whole.modules().front()
                     ? MostHostThreads
                     : From.Whole.coreOf(F).Count,
                 1};
    Total = Total +
            Threads * passesAt(*Each.Site, Divided && Each.Is != Call::Fork);
  }
  return Calls[{&F, Divided}] = Total;
}

void PassCounter::count(const Component &Cycle) {
  Carriers.clear();
  Calls.clear();
  Persists = HasSlots = false;
  bool IsIrregular = false;
  SmallPtrSet<Function *, 2> Functions;
  for (NodeId Id : Cycle.Members) {
    const Node &Each = Flow[Id];
    auto *Local = dyn_cast<AllocaInst>(Each.Origin);
    Instruction *Place = Local ? Local : Flow.placeOf(Id);
    Functions.insert(Place ? Place->getFunction() : nullptr);
    if (Each.Is == Op::Slot) {
      HasSlots = true;
      Persists |= !Local;
      findCarriers(Id);
    } else if (Each.IsHead && Each.Is != Op::Parameter) {
      LoopInfo &Loops = From.Whole.loops(*Place->getFunction());
      if (Each.Is == Op::Phi && Loops.isLoopHeader(Place->getParent()))
        Carriers[Loops.getLoopFor(Place->getParent())] = true;
      else
        IsIrregular = true;
    }
  }
  IsElementWise = !IsIrregular && all_of(Cycle.Members, [&](NodeId Id) {
    if (Flow[Id].Is == Op::Slot)
      return From.Memory.slot(Flow[Id].InSlot).CopiedFrom.empty();
    return Flow[Id].Is != Op::Store || staysInPlace(Id);
  });
  Home = Functions.size() == 1 ? *Functions.begin() : nullptr;
  if (Home && From.Whole.isRecursive(*Home) &&
      any_of(Cycle.Members, [&](NodeId Id) {
        return Flow[Id].Is == Op::Parameter || Flow[Id].Is == Op::Slot;
      }))
    Home = nullptr;

  for (NodeId Id : Cycle.Members)
    for (Input &In : Flow.Nodes[Id].Inputs)
      if (Flow.closesCycle(Id, In))
        In.Iterations = IsIrregular || !In.At
                            ? Count::unknown()
                            : passesAt(*In.At, isDividedAmongThreads(In));
}

} // namespace

void countIterations(Graph &Flow, const Subject &From) {
  PassCounter Counter(Flow, From);
  for (const Component &Each : Flow.Components)
    if (Each.IsCycle)
      Counter.count(Each);
}

} // namespace taffo
