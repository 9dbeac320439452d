#include "loops/Reshape.h"

#include "loops/Steps.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace taffo {
namespace {

using LoopStep = bool (*)(Loop &, LoopBudget, LoopContext &);

/// What shares the loads and addresses that copies of a body have in common.
constexpr const char *Tidy = "simplifycfg,early-cse<memssa>,"
                             "instcombine<no-verify-fixpoint>,"
                             "loop-mssa(licm<allowspeculation>)";

SmallVector<Loop *> hotLoopsIn(const LoopInfo &Loops) {
  SmallVector<Loop *> Found(Loops.getLoopsInPreorder());
  erase_if(Found, [](Loop *L) { return !L->isInnermost() || !budgetOf(*L); });
  return Found;
}

class ReshapePass : public PassInfoMixin<ReshapePass> {
public:
  explicit ReshapePass(PassBuilder &Passes) {
    cantFail(Passes.parsePassPipeline(Before, "loop-simplify,lcssa"));
    cantFail(Passes.parsePassPipeline(After, Tidy));
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    if (F.hasOptSize() ||
        hotLoopsIn(Analyses.getResult<LoopAnalysis>(F)).empty())
      return PreservedAnalyses::all();
    for (LoopStep Step : {deferChecks, skipIdleStores, jam, unroll})
      apply(Step, F, Analyses);
    return PreservedAnalyses::none();
  }

private:
  void apply(LoopStep Step, Function &F, FunctionAnalysisManager &Analyses) {
    Before.run(F, Analyses);
    LoopContext In{F, Analyses, Analyses.getResult<LoopAnalysis>(F),
                   Analyses.getResult<DominatorTreeAnalysis>(F),
                   Analyses.getResult<ScalarEvolutionAnalysis>(F)};
    bool Changed = false;
    for (Loop *L : hotLoopsIn(In.Loops))
      if (std::optional<LoopBudget> Budget = budgetOf(*L);
          Budget && L->isLoopSimplifyForm() && L->isRotatedForm())
        Changed |= Step(*L, *Budget, In);
    if (!Changed)
      return;
    Analyses.invalidate(F, PreservedAnalyses::none());
    After.run(F, Analyses);
  }

  FunctionPassManager Before;
  FunctionPassManager After;
};

} // namespace

void reshapeHotLoops(PassBuilder &Passes) {
  Passes.registerVectorizerStartEPCallback(
      [&Passes](FunctionPassManager &Pipeline, OptimizationLevel Level) {
        if (Level.getSpeedupLevel() >= 2)
          Pipeline.addPass(ReshapePass(Passes));
      });
}

} // namespace taffo
