#include "convert/arithmetic/WideProducts.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace taffo {
namespace {

struct Extensions {
  bool Signed;
  bool Unsigned;
};

Extensions extensionsOf(const Value *Factor, const DataLayout &Layout) {
  const auto *Cast = dyn_cast<PossiblyNonNegInst>(Factor);
  bool IsNonNegativeWord = isa<ZExtInst>(Factor) && Cast->hasNonNeg() &&
                           Cast->getSrcTy()->isIntegerTy(32);
  return {IsNonNegativeWord || ComputeNumSignBits(Factor, Layout) > 32,
          computeKnownBits(Factor, Layout).countMinLeadingZeros() >= 32};
}

bool extendAgain(Instruction &Product) {
  const DataLayout &Layout = Product.getDataLayout();
  std::array Ways{extensionsOf(Product.getOperand(0), Layout),
                  extensionsOf(Product.getOperand(1), Layout)};
  if (any_of(Ways, [](Extensions Way) { return !Way.Signed && !Way.Unsigned; }))
    return false;
  bool BothUnsigned = Ways[0].Unsigned && Ways[1].Unsigned;
  IRBuilder<> B(&Product);
  for (auto [Factor, Way] : zip(Product.operands(), Ways)) {
    // The cast hides a constant, which if used twice would be hoisted in 64
    // bits. LLVM 22 makes a wrong shift of a hidden -2^k on RV32.
    auto *Known = dyn_cast<ConstantInt>(Factor);
    if (Known && Known->getValue().isNegatedPowerOf2())
      continue;
    Value *Word =
        Known ? B.Insert(new BitCastInst(B.getInt(Known->getValue().trunc(32)),
                                         B.getInt32Ty()))
              : B.CreateTrunc(Factor, B.getInt32Ty());
    Factor = B.CreateIntCast(Word, B.getInt64Ty(), Way.Signed && !BothUnsigned);
  }
  return true;
}

struct WideProductsPass : PassInfoMixin<WideProductsPass> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (F.getDataLayout().isLegalInteger(64))
      return PreservedAnalyses::all();
    bool Changed = false;
    for (Instruction &I : instructions(F))
      if (I.getOpcode() == Instruction::Mul && I.getType()->isIntegerTy(64))
        Changed |= extendAgain(I);
    return Changed ? PreservedAnalyses::allInSet<CFGAnalyses>()
                   : PreservedAnalyses::all();
  }
};

} // namespace

void keepWideProductsShort(PassBuilder &Passes) {
  Passes.registerOptimizerLastEPCallback(
      [](ModulePassManager &Pipeline, OptimizationLevel, ThinOrFullLTOPhase) {
        Pipeline.addPass(createModuleToFunctionPassAdaptor(WideProductsPass()));
      });
}

} // namespace taffo
