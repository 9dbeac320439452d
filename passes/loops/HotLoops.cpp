#include "loops/HotLoops.h"

#include "estimate/Frequency.h"
#include "plan/Plan.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr const char *BytesKey = "taffo.loop.bytes";
constexpr const char *RegistersKey = "taffo.loop.registers";
constexpr const char *VectorizesKey = "taffo.loop.vectorizes";

/// Of the work in the hottest loop.
constexpr double LeastShare = 1.0 / 256;
constexpr uint64_t MostLoops = 16;
/// Without an FPU, converted loops beyond these stay rolled: they have gained
/// enough, and unrolling is most of a large program's compile time.
constexpr size_t MostUnrolledByLlvm = 64;
/// Unrolling takes at most one part in this many of the memory for code.
constexpr uint64_t PartsOfMemory = 8;

uint64_t loopsAllowed(const Core &Processor) {
  if (Processor.LoopCodeBytes == 0)
    return 0;
  for (const char *Name : {"flash", "l2"})
    if (auto Found = Processor.Memories.find(Name);
        Found != Processor.Memories.end())
      return std::min(MostLoops, Found->second.Bytes / PartsOfMemory /
                                     Processor.LoopCodeBytes);
  return MostLoops;
}

} // namespace

void markHotLoops(const Graph &Flow, const Subject &From, const Plan &Chosen) {
  Frequencies Runs(From);
  MapVector<Loop *, double> Work;
  // An accelerator's FPU is as quick as its integers, and gains as much.
  auto IsQuick = [&](NodeId Id, const Module &Code) {
    return Chosen[Id].isConverted() ||
           (&Code != From.Whole.modules().front() && Flow[Id].IsConnected &&
            Flow[Id].Ty->isFloatTy() && From.Whole.coreOf(Code).HasFloatUnit);
  };
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Instruction *Place = Flow.placeOf(Id);
        Place && IsQuick(Id, *Place->getModule()))
      if (Loop *L = From.Whole.loops(*Place->getFunction())
                        .getLoopFor(Place->getParent());
          L && L->isInnermost())
        Work[L] += Runs.of(Place);
  std::multimap<double, Loop *, std::greater<>> Ranked;
  for (auto [L, Own] : Work)
    Ranked.emplace(Own, L);

  DenseMap<const Module *, uint64_t> Marked;
  size_t Rank = 0;
  for (auto [Own, L] : Ranked) {
    const Module *Code = L->getHeader()->getModule();
    const Core &Processor = From.Whole.coreOf(*Code);
    if (++Rank > MostUnrolledByLlvm && !Processor.HasFloatUnit &&
        hasUnrollTransformation(L) == TM_Unspecified)
      L->setLoopAlreadyUnrolled();
    // A pragma or -fno-unroll-loops has the last word.
    if (Own < LeastShare * Ranked.begin()->first ||
        hasUnrollTransformation(L) != TM_Unspecified ||
        ++Marked[Code] > loopsAllowed(Processor))
      continue;
    setBudget(*L, {Processor.LoopCodeBytes, Processor.Registers,
                   !Processor.isBareMetal()});
    // LLVM's own unrolling comes first, and would leave no nest to tile.
    if (Processor.isBareMetal())
      L->setLoopAlreadyUnrolled();
  }
}

std::optional<LoopBudget> budgetOf(const Loop &L) {
  auto Read = [&](const char *Key) {
    return static_cast<unsigned>(getIntLoopAttribute(&L, Key, 0));
  };
  if (Read(BytesKey) == 0)
    return std::nullopt;
  return LoopBudget{Read(BytesKey), Read(RegistersKey),
                    Read(VectorizesKey) != 0};
}

void setBudget(Loop &L, LoopBudget Budget) {
  addStringMetadataToLoop(&L, BytesKey, Budget.CodeBytes);
  addStringMetadataToLoop(&L, RegistersKey, Budget.Registers);
  addStringMetadataToLoop(&L, VectorizesKey, Budget.Vectorizes);
}

} // namespace taffo
