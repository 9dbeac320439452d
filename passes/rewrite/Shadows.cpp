#include "rewrite/Shadows.h"

#include "program/Catalogue.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace taffo {
namespace {

/// Removing some shadows can make others useless. After this many plans, all
/// go.
constexpr unsigned MostRounds = 3;
/// One function's shadows take at most this part of the board's stack.
constexpr uint64_t StackShare = 32;
constexpr uint64_t MostBytes = 64 << 10;
/// An object's user decides on the stack, whatever the profile says.
constexpr uint64_t MostBytesInLibrary = 1 << 10;

std::vector<Shadow>
survey(Program &Whole, const Seeds &Annotations, bool IsProfiled,
       function_ref<std::vector<Shadow>(const Survey &)> Insert) {
  PointsTo Pointers(Whole, PointsTo::IndirectCalls::Opaque);
  Cells Memory(Whole, Pointers);
  std::vector<PartList> Parts = findAnnotatedSlots(Whole, Annotations, Memory);
  std::vector<Shadow> New = Insert({Whole, Memory, Parts, IsProfiled});
  if (!New.empty())
    Whole.changed();
  return New;
}

bool hasBufferableCall(Function *F) {
  return any_of(instructions(*F), [](const Instruction &I) {
    return isa<CallBase>(I) && isBufferable(cast<CallBase>(I));
  });
}

} // namespace

uint64_t stackBudget(const Program &Whole) {
  const Module &Code = *Whole.modules().front();
  const Core &Processor = Whole.coreOf(Code);
  const Function *Main = Code.getFunction("main");
  uint64_t Most =
      Main && !Main->isDeclaration() ? MostBytes : MostBytesInLibrary;
  return Processor.isBareMetal()
             ? std::min(Most, Processor.StackBytes / StackShare)
             : Most;
}

bool isQuiet(const Instruction &I) {
  const auto *Site = dyn_cast<CallInst>(&I);
  if (const Function *Callee = Site ? Site->getCalledFunction() : nullptr;
      Callee && (Callee->getName().starts_with("taffo.") ||
                 findMathFunction(mathNameOf(*Site)) ||
                 (isa<IntrinsicInst>(I) &&
                  cast<IntrinsicInst>(I).isAssumeLikeIntrinsic() &&
                  !I.isLifetimeStartOrEnd())))
    return true;
  return !I.mayHaveSideEffects() && !I.isAtomic();
}

bool mayShadowNests(const Program &Whole, Function &F) {
  return F.getParent() == Whole.modules().front() && !Whole.isRecursive(F) &&
         !F.hasOptNone() && any_of(instructions(F), [&](const Instruction &I) {
           return isa<LoadInst>(I) && isSlow(Whole.coreOf(F), I.getType()) &&
                  Whole.loops(F).getLoopFor(I.getParent());
         });
}

bool Survey::hasRange(SlotId Id) const {
  return any_of(SlotParts[Id],
                [](const Part *Of) { return Of->Says.Range.has_value(); }) &&
         none_of(SlotParts[Id],
                 [](const Part *Of) { return Of->Says.Disabled; });
}

Shadows::Shadows(Program &Whole, const Seeds &Annotations, const Board &Profile,
                 bool IsProfiled)
    : Whole(Whole) {
  cutPools(Whole, Annotations);
  if (any_of(Whole.functions(), hasBufferableCall))
    All = survey(Whole, Annotations, IsProfiled, [&](const Survey &From) {
      return bufferCalls(From, Profile);
    });
  if (any_of(Whole.functions(),
             [&](Function *F) { return mayShadowNests(Whole, *F); }))
    append_range(All, survey(Whole, Annotations, IsProfiled, shadowNests));
}

bool Shadows::removeUseless(const Graph &Flow, const Plan &Chosen) {
  auto IsConverted = [&](const Instruction *Access) {
    auto Found = Flow.Numbers.find(Access);
    return Found != Flow.Numbers.end() && Chosen[Found->second].isConverted();
  };
  auto IsUseful = [&](const Shadow &Each) {
    return any_of(Each.Accesses, IsConverted);
  };
  auto Useless = partition(All, IsUseful);
  if (Useless == All.end())
    return false;
  if (++Rounds == MostRounds)
    Useless = All.begin();
  for (const Shadow &Each : make_range(Useless, All.end()))
    Each.Remove();
  All.erase(Useless, All.end());
  Whole.changed();
  return true;
}

} // namespace taffo
