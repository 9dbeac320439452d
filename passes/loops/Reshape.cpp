#include "loops/Reshape.h"

#include "loops/Steps.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace taffo {
namespace {

using LoopStep = bool (*)(Loop &, LoopBudget, LoopContext &);

/// What shares the loads and addresses that copies of a body have in common.
constexpr const char *Tidy =
    "simplifycfg,early-cse<memssa>,gvn<no-pre;no-load-pre>,dse,"
    "instcombine<no-verify-fixpoint>,"
    "loop-mssa(licm<allowspeculation>)";

constexpr const char *ReshapedKey = "taffo-reshaped";

SmallVector<Loop *> hotLoopsIn(const LoopInfo &Loops) {
  SmallVector<Loop *> Found(Loops.getLoopsInPreorder());
  erase_if(Found, [](Loop *L) { return !L->isInnermost() || !budgetOf(*L); });
  return Found;
}

LoopContext contextOf(Function &F, FunctionAnalysisManager &Analyses) {
  return {F, Analyses, Analyses.getResult<LoopAnalysis>(F),
          Analyses.getResult<DominatorTreeAnalysis>(F),
          Analyses.getResult<ScalarEvolutionAnalysis>(F)};
}

class ReshapePass : public PassInfoMixin<ReshapePass> {
public:
  explicit ReshapePass(PassBuilder &Passes) {
    cantFail(Passes.parsePassPipeline(Before, "loop-simplify,lcssa"));
    cantFail(Passes.parsePassPipeline(After, Tidy));
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    SmallVector<Loop *> Hot = hotLoopsIn(Analyses.getResult<LoopAnalysis>(F));
    if (F.hasOptSize() || Hot.empty())
      return PreservedAnalyses::all();
    LoopBudget Budget = budgetOf(*Hot.front()).value_or(LoopBudget());
    for (LoopStep Step :
         {deferChecks, skipIdleStores, jam, unroll, skipIdleChoices})
      apply(Step, F, Analyses);
    if (Budget.Vectorizes)
      return PreservedAnalyses::none();

    F.addFnAttr(ReshapedKey);
    LoopContext In = contextOf(F, Analyses);
    shareAddresses(In);
    tidy(F, Analyses);
    for (BasicBlock &Block : F) {
      if (Budget.Registers <= WorkingRegisters)
        addProductsLast(Block);
      fenceStatements(Block, Budget.Registers,
                      Analyses.getResult<ScalarEvolutionAnalysis>(F));
    }
    return PreservedAnalyses::none();
  }

private:
  void tidy(Function &F, FunctionAnalysisManager &Analyses) {
    Analyses.invalidate(F, PreservedAnalyses::none());
    After.run(F, Analyses);
  }

  void apply(LoopStep Step, Function &F, FunctionAnalysisManager &Analyses) {
    Before.run(F, Analyses);
    LoopContext In = contextOf(F, Analyses);
    bool Changed = false;
    for (Loop *L : hotLoopsIn(In.Loops))
      if (std::optional<LoopBudget> Budget = budgetOf(*L);
          Budget && L->isLoopSimplifyForm() && L->isRotatedForm())
        Changed |= Step(*L, *Budget, In);
    if (Changed)
      tidy(F, Analyses);
  }

  FunctionPassManager Before;
  FunctionPassManager After;
};

struct CursorPass : PassInfoMixin<CursorPass> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    if (!F.hasFnAttribute(ReshapedKey))
      return PreservedAnalyses::all();
    Analyses.invalidate(F, LoopSimplifyPass().run(F, Analyses));
    LoopContext In = contextOf(F, Analyses);
    bool Changed = false;
    for (Loop *L : In.Loops.getLoopsInPreorder())
      if (L->isInnermost())
        Changed |= walkWithCursors(*L, In);
    if (Changed)
      ADCEPass().run(F, Analyses);
    return PreservedAnalyses::none();
  }
};

} // namespace

void reshapeHotLoops(PassBuilder &Passes) {
  Passes.registerVectorizerStartEPCallback(
      [&Passes](FunctionPassManager &Pipeline, OptimizationLevel Level) {
        if (Level.getSpeedupLevel() >= 2)
          Pipeline.addPass(ReshapePass(Passes));
      });
  Passes.registerOptimizerLastEPCallback(
      [](ModulePassManager &Pipeline, OptimizationLevel, ThinOrFullLTOPhase) {
        Pipeline.addPass(createModuleToFunctionPassAdaptor(CursorPass()));
      });
}

} // namespace taffo
