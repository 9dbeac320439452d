#include "convert/arithmetic/WideProducts.h"

#include "llvm/Analysis/DemandedBits.h"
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

/// Drops the promises that \p I and its users make about bits that nobody uses.
void forgetUnusedBits(Instruction &I, DemandedBits &Used) {
  I.dropPoisonGeneratingFlags();
  if (!I.getType()->isIntegerTy() || isa<PHINode>(I) ||
      Used.getDemandedBits(&I).isAllOnes())
    return;
  for (User *U : I.users())
    forgetUnusedBits(*cast<Instruction>(U), Used);
}

/// Where the top of a product isn't used, LLVM clears the top of a constant
/// factor, and so makes a long one of a short negative one.
bool restoreSign(Instruction &Product, DemandedBits &Used) {
  auto *Known = dyn_cast<ConstantInt>(Product.getOperand(1));
  if (!Known || Known->getValue().getActiveBits() <= 32 || Known->isNegative())
    return false;
  unsigned Bits = Known->getValue().getActiveBits();
  APInt Negative = Known->getValue().trunc(Bits).sext(64);
  if (!Negative.isSignedIntN(32) ||
      Used.getDemandedBits(&Product).getActiveBits() > Bits)
    return false;
  forgetUnusedBits(Product, Used);
  Product.setOperand(1, ConstantInt::get(Product.getType(), Negative));
  return true;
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
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    if (F.getDataLayout().isLegalInteger(64))
      return PreservedAnalyses::all();
    SmallVector<Instruction *> Products;
    for (Instruction &I : instructions(F))
      if (I.getOpcode() == Instruction::Mul && I.getType()->isIntegerTy(64))
        Products.push_back(&I);
    bool Changed = false;
    for (Instruction *Product : Products)
      Changed |=
          restoreSign(*Product, Analyses.getResult<DemandedBitsAnalysis>(F));
    for (Instruction *Product : Products)
      Changed |= extendAgain(*Product);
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
