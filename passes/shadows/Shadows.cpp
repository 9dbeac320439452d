#include "shadows/Shadows.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace taffo {
namespace {

/// Removing some shadows can make others useless. After this many plans, all
/// go.
constexpr unsigned MostRounds = 3;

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
  auto IsUseful = [&](const Shadow &Each) {
    return any_of(Each.Accesses, [&](const Instruction *Access) {
      auto Found = Flow.Numbers.find(Access);
      return Found != Flow.Numbers.end() && Chosen[Found->second].isConverted();
    });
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
