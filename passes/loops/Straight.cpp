// Care for the long blocks that unrolling leaves.

#include "loops/Steps.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace taffo {
namespace {

bool isSum(Instruction &I, ScalarEvolution &Evolution) {
  return (I.getOpcode() == Instruction::Add ||
          I.getOpcode() == Instruction::Sub) &&
         (I.getType()->isIntegerTy(32) || I.getType()->isIntegerTy(64)) &&
         !isa<SCEVAddRecExpr>(Evolution.getSCEV(&I));
}

/// Whether \p I ends a statement: all that takes it up is a running sum.
bool endsStatement(Instruction &I, ScalarEvolution &Evolution) {
  if (isa<StoreInst>(I))
    return true;
  const Instruction *Next = I.getNextNode();
  return isSum(I, Evolution) && Next && !is_contained(Next->operands(), &I) &&
         all_of(I.users(), [&](User *U) {
           return isa<PHINode>(U) || isSum(*cast<Instruction>(U), Evolution);
         });
}

} // namespace

void fence(IRBuilderBase &Builder, Value *Ready) {
  // An operand of two words would need a pair of registers.
  if (Ready && Ready->getType()->isIntegerTy(64)) {
    fence(Builder, Builder.CreateTrunc(Ready, Builder.getInt32Ty()));
    Ready = Builder.CreateTrunc(Builder.CreateLShr(Ready, 32),
                                Builder.getInt32Ty());
  }
  SmallVector<Value *, 1> Arguments;
  SmallVector<Type *, 1> Types;
  if (Ready) {
    Arguments.push_back(Ready);
    Types.push_back(Ready->getType());
  }
  CallInst *Fence = Builder.CreateCall(
      InlineAsm::get(FunctionType::get(Builder.getVoidTy(), Types, false), "",
                     Ready ? "r" : "", /*hasSideEffects=*/true),
      Arguments);
  Fence->setOnlyAccessesInaccessibleMemory();
  Fence->setDoesNotThrow();
  Fence->addFnAttr(Attribute::WillReturn);
}

void shareAddresses(LoopContext &In) {
  for (Loop *Outermost : In.Loops) {
    DenseMap<const SCEV *, Value *> Known;
    for (BasicBlock *Block : Outermost->blocks())
      for (Instruction &I : *Block) {
        auto *Load = dyn_cast<LoadInst>(&I);
        Value *Own = getLoadStorePointerOperand(&I);
        if (!Own)
          continue;
        // An address that has been used is no poison, whatever its flags.
        auto [Found, IsNew] = Known.try_emplace(In.Evolution.getSCEV(Own), &I);
        auto *Earlier = cast<Instruction>(Found->second);
        if (IsNew || !In.Dominators.dominates(Earlier, &I) ||
            In.Loops.getLoopFor(Earlier->getParent()) !=
                In.Loops.getLoopFor(Block))
          Found->second = &I;
        else if (Load)
          Load->setOperand(0, getLoadStorePointerOperand(Earlier));
      }
  }
}

void addProductsLast(BasicBlock &Block) {
  using namespace PatternMatch;
  for (Instruction &I : Block)
    for (Use &Earlier : I.operands()) {
      auto *Inner = dyn_cast<Instruction>(Earlier.get());
      if (I.getOpcode() != Instruction::Add ||
          !match(Earlier.get(), m_OneUse(m_Add(m_Value(), m_Value()))) ||
          Inner->getParent() != &Block)
        continue;
      Use &Middle = I.getOperandUse(1 - Earlier.getOperandNo());
      Use *Product = find_if(Inner->operands(), [](Value *Term) {
        return match(Term, m_OneUse(m_Mul(m_Value(), m_Value())));
      });
      if (Product == Inner->op_end() ||
          !match(Middle.get(), m_OneUse(m_AShr(m_Value(), m_Constant()))))
        continue;
      Product->swap(Middle);
      Inner->moveBefore(I.getIterator());
      Inner->dropPoisonGeneratingFlags();
      I.dropPoisonGeneratingFlags();
      break;
    }
}

void fenceStatements(BasicBlock &Block, unsigned Registers,
                     ScalarEvolution &Evolution) {
  if (any_of(Block, [](const Instruction &I) {
        return I.getType()->isFPOrFPVectorTy() ||
               (isa<CallBase>(I) && !isa<IntrinsicInst>(I));
      }))
    return;
  unsigned Stretch = 2 * Registers / 3, Since = 0;
  unsigned Left = count_if(Block, std::not_fn(isFree));
  SmallVector<Instruction *> Sums;
  for (Instruction &I : make_early_inc_range(Block)) {
    Since += !isFree(I);
    Left -= !isFree(I);
    for (Value *Operand : I.operands())
      erase(Sums, Operand);
    // With few registers, LLVM does better by the halves of a long sum.
    if (!endsStatement(I, Evolution) ||
        (Registers <= WorkingRegisters && I.getType()->isIntegerTy(64)))
      continue;
    if (!isa<StoreInst>(I))
      Sums.push_back(&I);
    if (Since < Stretch || 2 * Left < Stretch + 4)
      continue;
    IRBuilder<> Builder(I.getNextNode());
    for (Instruction *Sum : Sums)
      fence(Builder, Sum);
    if (Sums.empty())
      fence(Builder, nullptr);
    Sums.clear();
    Since = 0;
  }
}

} // namespace taffo
