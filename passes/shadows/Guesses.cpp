#include "shadows/Guesses.h"

#include "estimate/Frequency.h"
#include "ranges/Footprints.h"
#include "shadows/Shadows.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace taffo {
namespace {

/// Fewer elements are more likely to be unlike quantities.
constexpr uint64_t LeastElements = 16;
/// What a nest must cost for each element that is copied, in float sums.
constexpr double LeastWork = 4;
/// A nest with less of the program's time is not worth its copy.
constexpr double LeastShare = 1.0 / 32;

Value *baseOf(Value *Address) {
  while (auto *Step = dyn_cast<GEPOperator>(Address))
    Address = Step->getPointerOperand();
  return Address;
}

/// Whether \p Address is made from what a loop before \p Nest left behind.
bool comesFromLoop(Value *Address, const Loop &Nest, const LoopInfo &Loops) {
  auto *I = dyn_cast<Instruction>(Address);
  const Loop *Home = I ? Loops.getLoopFor(I->getParent()) : nullptr;
  if (Home && !Home->contains(&Nest) && !Nest.contains(Home))
    return true;
  return isa<GetElementPtrInst>(Address) &&
         comesFromLoop(I->getOperand(0), Nest, Loops);
}

bool lacksRange(const Step &Each) {
  return is_contained(
      {Obstacle::Unbounded, Obstacle::Starved, Obstacle::Unverified}, Each.Why);
}

class Finder {
public:
  Finder(const Graph &Flow, const Subject &From, const Plan &Chosen);
  void search(Loop &Nest, std::vector<Guess> &Found, uint64_t &Bytes);

private:
  bool needsGuess(Instruction *Access) const;
  bool describe(CopiedArray &Each, ObjectId Owner, const Loop &Nest) const;
  std::optional<SmallVector<CopiedArray>> arraysOf(const Loop &Nest) const;

  const Graph &Flow;
  const Subject &From;
  const Plan &Chosen;
  Frequencies Runs;
  DenseMap<const BasicBlock *, double> Cycles;
};

Finder::Finder(const Graph &Flow, const Subject &From, const Plan &Chosen)
    : Flow(Flow), From(From), Chosen(Chosen), Runs(From) {
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Instruction *Place = Flow.placeOf(Id))
      Cycles[Place->getParent()] += Chosen[Id].TunedCycles;
}

bool Finder::needsGuess(Instruction *Access) const {
  auto Found = Flow.Numbers.find(Access);
  return Found != Flow.Numbers.end() && lacksRange(Chosen[Found->second]);
}

/// Returns whether all of \p Owner can be copied before \p Nest, and put back.
bool Finder::describe(CopiedArray &Each, ObjectId Owner,
                      const Loop &Nest) const {
  const Cells &Memory = From.Memory;
  const Object &Whole = Memory.pointers().object(Owner);
  Each.Base = baseOf(accessOf(*Each.Accesses.front()).first);
  Each.Real = accessOf(*Each.Accesses.front()).second;
  SmallVector<SlotId> Slots = Memory.slotsIn(Owner, {Offsets::at(0), Endless});
  if (!isReal(Each.Real) || Slots.size() != 1 || Whole.Element ||
      Whole.EscapesAt || !Nest.isLoopInvariant(Each.Base) ||
      Memory.pointers().of(Each.Base) != PointerSet{{Owner, Offsets::at(0)}})
    return false;
  const Slot &Place = Memory.slot(Slots.front());
  int64_t Bytes = Each.Real->getScalarSizeInBits() / 8;
  Each.Elements = constantSizeOf(*Whole.Origin).value_or(0) / Bytes;
  auto StartsAtBase = [&](Instruction *I) {
    Value *Address = accessOf(*I).first;
    return baseOf(Address) == Each.Base &&
           !comesFromLoop(Address, Nest, From.Whole.loops(*I->getFunction()));
  };
  auto IsInMainThread = [&](Instruction *I) {
    return From.Whole.isInMainThread(*I->getFunction());
  };
  if (Place.Exposed || Each.Elements < LeastElements ||
      Memory.slotsIn(Owner, {Offsets::at(Bytes), Bytes}).empty() ||
      !all_of(Each.Accesses, StartsAtBase) ||
      !all_of(
          concat<Instruction *const>(Place.Loads, Place.Stores, Place.Fills),
          IsInMainThread))
    return false;
  // LLVM has noted which functions only write through a pointer.
  if (none_of(Each.Accesses, IsaPred<LoadInst>))
    return false;
  // Putting back what was never written could fail a final range's check.
  const Node &Declared = Flow[Slots.front()];
  if (Each.isWritten() && any_of(Declared.Parts, [&](const Part *Of) {
        return Of->Says.Type || Of->Says.Final ||
               (Of->Says.Range && Declared.IsWrittenFirst);
      }))
    return false;
  if (!needsGuess(Each.Accesses.front()))
    return true;

  double Largest = 0;
  for (Instruction *Load : make_filter_range(Each.Accesses, IsaPred<LoadInst>))
    if (Typical Size = Chosen.Sizes[Flow.Numbers.at(Load)]; !Size.IsGuess)
      Largest = std::max(Largest, Size.size());
  if (!(Largest > 0x1p-64 && Largest < 0x1p64) || Declared.IsTested)
    return false;
  Each.Size = std::ldexp(1.0, std::ilogb(Largest));
  return true;
}

/// Those that need a copy; none if the nest has effects that no copy can hold.
std::optional<SmallVector<CopiedArray>>
Finder::arraysOf(const Loop &Nest) const {
  MapVector<ObjectId, CopiedArray> Touched;
  for (BasicBlock *Block : Nest.blocks())
    for (Instruction &I : *Block) {
      if (!isa<LoadInst, StoreInst>(I)) {
        // A function of the program's would read the arrays, not their copies.
        auto *Site = dyn_cast<CallBase>(&I);
        if (!isQuiet(I) || (Site && Site->mayReadFromMemory() &&
                            !From.Whole.callsAt(*Site).empty()))
          return std::nullopt;
        continue;
      }
      PointerSet Places = From.Memory.pointers().of(accessOf(I).first);
      if (I.isVolatile() || I.isAtomic() || Places.empty())
        return std::nullopt;
      for (const Pointer &P : Places)
        if (CopiedArray &Own = Touched[P.Target];
            !is_contained(Own.Accesses, &I))
          Own.Accesses.push_back(&I);
    }
  SmallVector<CopiedArray> Copied;
  for (auto &[Owner, Each] : Touched) {
    if (!Each.isWritten() && !needsGuess(Each.Accesses.front()))
      continue;
    if (!describe(Each, Owner, Nest))
      return std::nullopt;
    Copied.push_back(Each);
  }
  // Arrays of about one size then share a format.
  for (CopiedArray &Each : Copied)
    for (const CopiedArray &Other : Copied)
      if (Each.Size && Other.Size && *Other.Size * 2 == *Each.Size)
        Each.Size = Other.Size;
  return Copied;
}

/// Takes the outermost nests that pay, while \p Bytes of stack are left.
void Finder::search(Loop &Nest, std::vector<Guess> &Found, uint64_t &Bytes) {
  double Work = 0;
  for (BasicBlock *Block : Nest.blocks())
    Work += Cycles.lookup(Block);
  if (Work < LeastShare * Chosen.TunedCycles)
    return;
  std::optional<SmallVector<CopiedArray>> Arrays;
  if (Nest.isLoopSimplifyForm() && Nest.getUniqueExitBlock() &&
      Nest.isSafeToClone())
    Arrays = arraysOf(Nest);
  if (Arrays && any_of(*Arrays, [](const CopiedArray &Each) {
        return Each.Size && Each.isWritten();
      })) {
    const Core &Processor = From.Whole.coreOf(*Nest.getHeader()->getParent());
    uint64_t Needed = 0, Elements = 0;
    bool IsSlow = true;
    for (const CopiedArray &Each : *Arrays) {
      Elements += Each.Elements;
      Needed += Each.Elements * Each.Real->getScalarSizeInBits() / 8;
      IsSlow &= isSlow(Processor, Each.Real);
    }
    if (IsSlow && Needed <= Bytes &&
        Work >= LeastWork * Processor.Cycles.Float.Add *
                    static_cast<double>(Elements) *
                    Runs.of(Nest.getLoopPreheader()->getTerminator())) {
      Bytes -= Needed;
      return Found.push_back({&Nest, std::move(*Arrays)});
    }
  }
  for (Loop *Inner : Nest)
    search(*Inner, Found, Bytes);
}

} // namespace

std::vector<Guess> findGuesses(const Graph &Flow, const Subject &From,
                               const Plan &Chosen) {
  if (none_of(seq(Flow.size()), [&](NodeId Id) {
        return Flow[Id].Is == Op::Store && lacksRange(Chosen[Id]);
      }))
    return {};
  std::vector<Guess> Found;
  Finder Nests(Flow, From, Chosen);
  for (Function *F : From.Whole.functions()) {
    uint64_t Bytes = stackBudget(From.Whole);
    if (mayShadowNests(From.Whole, *F) && !F->hasOptSize())
      for (Loop *Nest : From.Whole.loops(*F))
        Nests.search(*Nest, Found, Bytes);
  }
  return Found;
}

} // namespace taffo
