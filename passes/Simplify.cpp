#include "Simplify.h"

#include "memory/Cloning.h"
#include "memory/Refine.h"
#include "profile/Guide.h"
#include "program/Lower.h"
#include "rewrite/Searches.h"
#include "rewrite/SinkMarks.h"
#include "rewrite/SinkStores.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr const char *HeldKey = "taffo.loop.held";

// Nothing is speculated or combined before conversion: that would part a value
// from the branch that guards it, and erase the types that show arrays'
// extents.
const std::string Flatten = "simplifycfg<no-speculate-blocks>";
const std::string Tidy =
    "sroa<preserve-cfg>,early-cse<memssa>,instsimplify," + Flatten;
const std::string Inline = "globaldce,inferattrs,function(lower-expect," +
                           Tidy + "),cgscc(inline,function-attrs,function(" +
                           Tidy + ")),globaldce";
const std::string Unroll = "ipsccp<no-func-spec>,globaldce,function(" + Tidy +
                           ",loop(loop-rotate,loop-unroll-full)," + Tidy + ")";
const std::string Promote = "function(" + Tidy +
                            ",loop-mssa(licm<no-allowspeculation>)," + Tidy +
                            ",dse,adce,loop-simplify)";

bool endsOnReal(const Loop &L) {
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  return any_of(Exiting, [](const BasicBlock *Block) {
    const auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    return Branch && Branch->isConditional() &&
           isa<FCmpInst>(Branch->getCondition());
  });
}

/// Unrolling frees small arrays from memory. A program with very many loops
/// gets that for the shortest only, since all later work grows with the code.
/// A bound on an error must see the comparison that ends a loop, so with
/// \p HasTargets such a loop stays.
void unrollShortLoops(Program &Whole, bool HasTargets) {
  constexpr unsigned MostPasses = 8, MostLoops = 256;
  SmallVector<Loop *> Longer, Held;
  for (Function *F : Whole.functions())
    for (Loop *L : Whole.loops(*F).getLoopsInPreorder()) {
      if (hasUnrollTransformation(L) != TM_Unspecified)
        continue;
      if (HasTargets && endsOnReal(*L))
        Held.push_back(L);
      else if (L->isInnermost() &&
               Whole.evolution(*F).getSmallConstantTripCount(L) >
                   MostPasses + 1)
        Longer.push_back(L);
    }
  if (Longer.size() > MostLoops)
    append_range(Held, Longer);
  if (Held.empty())
    return Whole.run(Unroll);

  for (Loop *L : Held) {
    L->setLoopAlreadyUnrolled();
    addStringMetadataToLoop(L, HeldKey, 1);
  }
  Whole.run(Unroll);
  for (Function *F : Whole.functions())
    for (Loop *L : Whole.loops(*F).getLoopsInPreorder())
      if (findOptionMDForLoop(L, HeldKey))
        L->setLoopID(
            makePostTransformationMetadata(F->getContext(), L->getLoopID(),
                                           {HeldKey, "llvm.loop.unroll."}, {}));
}

} // namespace

void lower(Program &Whole) {
  for (Module *Code : Whole.modules()) {
    lowerOpenMP(*Code);
    lowerCompoundOperations(*Code);
  }
  Whole.changed();
}

void simplify(Program &Whole, Seeds &Annotations, Guide &Profiles) {
  // Each round of simplification frees more variables from memory.
  Whole.run("globaldce,function(sroa<preserve-cfg>)");
  bool HasTargets = any_of(Annotations.sources(), [](const Seed &Each) {
    return Each.Target.has_value();
  });
  if (HasTargets)
    for (Module *Code : Whole.modules())
      Whole.literals().findCancellations(*Code);
  Annotations.markValues(Whole);
  Whole.run(Inline);
  Annotations.markValues(Whole);
  cloneByContext(Whole);
  unrollShortLoops(Whole, HasTargets);
  Annotations.markValues(Whole);

  auto Pointers =
      std::make_unique<PointsTo>(Whole, PointsTo::IndirectCalls::Follow);
  if (resolveIndirectCalls(Whole, *Pointers)) {
    Whole.run(Inline);
    cloneByContext(Whole);
    Pointers =
        std::make_unique<PointsTo>(Whole, PointsTo::IndirectCalls::Follow);
  }
  markDisjointAccesses(Whole, *Pointers);
  Cells Memory(Whole, *Pointers);
  markStoredValues(Whole, Annotations, Memory);
  retypeMoves(Whole, Memory);
  weakenMarks(Whole);
  Profiles.keepLocations();
  Whole.run(Promote);
  sinkStores(Whole);
  lowerSearches(Whole);
  sinkMarks(Whole, Annotations);
  unmarkDisjointAccesses(Whole);
}

void polish(Program &Whole) {
  Whole.run("function(dce),globaldce");
  for (Module *Code : Whole.modules())
    fuseMultiplyAdds(*Code);
  mergeEqualClones(Whole);
  reshapeShares(Whole);
  markDisjointAccesses(Whole, PointsTo(Whole, PointsTo::IndirectCalls::Opaque));
  // Long operations are calls for now. Once inlined they could not be hoisted.
  Whole.run("function(early-cse<memssa>,loop-mssa(licm))");
}

} // namespace taffo
