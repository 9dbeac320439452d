// Two rewrites, where a and b are the same in every pass of a loop:
//
//   x * a * b              becomes  x * (a * b)
//   sum += a * x * y       becomes  part += x * y, and then sum += a * part

#include "rewrite/Factors.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr size_t MostFactors = 8;

struct Product {
  SmallVector<Value *> Invariant;
  SmallVector<Value *> Varying;
  bool IsNegated = false;
};

Value *multiply(IRBuilder<> &Builder, ArrayRef<Value *> Factors) {
  Value *Result = Factors.front();
  for (Value *Factor : drop_begin(Factors))
    Result = Builder.CreateFMul(Result, Factor);
  return Result;
}

class Hoister {
public:
  Hoister(Loop &L, DenseSet<const Value *> &Fixed) : L(L), Fixed(Fixed) {}
  bool run();

private:
  bool isOwn(const Value *X, unsigned Opcode) const;
  bool isInnerPart(const Value *X) const;
  void collect(Value *X, Product &Into, unsigned Depth = 0) const;
  Value *invariantOf(const Product &Term, const Instruction &Root) const;
  bool takeOutOfSum(PHINode &Sum);
  bool group(Instruction &Root);
  void erase(Instruction &Root) {
    RecursivelyDeleteTriviallyDeadInstructions(
        &Root, nullptr, nullptr, [&](Value *Dead) { Fixed.erase(Dead); });
  }

  Loop &L;
  DenseSet<const Value *> &Fixed;
};

bool Hoister::isOwn(const Value *X, unsigned Opcode) const {
  const auto *I = dyn_cast<Instruction>(X);
  return I && I->getOpcode() == Opcode && L.contains(I) && Fixed.contains(I);
}

bool Hoister::isInnerPart(const Value *X) const {
  return (isOwn(X, Instruction::FMul) || isOwn(X, Instruction::FNeg)) &&
         X->hasOneUse();
}

void Hoister::collect(Value *X, Product &Into, unsigned Depth) const {
  auto *I = dyn_cast<Instruction>(X);
  // A square stays one, since its range knows that it isn't negative.
  bool IsSquare =
      isOwn(X, Instruction::FMul) && I->getOperand(0) == I->getOperand(1);
  if (Depth == MostFactors || IsSquare || !isInnerPart(X)) {
    (L.isLoopInvariant(X) ? Into.Invariant : Into.Varying).push_back(X);
    return;
  }
  Into.IsNegated ^= I->getOpcode() == Instruction::FNeg;
  for (Value *Operand : I->operands())
    collect(Operand, Into, Depth + 1);
}

Value *Hoister::invariantOf(const Product &Term,
                            const Instruction &Root) const {
  IRBuilder<> Builder(L.getLoopPreheader()->getTerminator());
  Builder.SetCurrentDebugLocation(Root.getDebugLoc());
  Value *Factor = multiply(Builder, Term.Invariant);
  return Term.IsNegated ? Builder.CreateFNeg(Factor) : Factor;
}

bool Hoister::takeOutOfSum(PHINode &Sum) {
  Value *Next = Sum.getIncomingValueForBlock(L.getLoopLatch());
  BasicBlock *Exit = L.getExitBlock();
  bool Adds = isOwn(Next, Instruction::FAdd);
  if ((!Adds && !isOwn(Next, Instruction::FSub)) || !Sum.hasOneUse() ||
      Sum.user_back() != Next || !Exit ||
      Exit->getSinglePredecessor() != L.getLoopLatch())
    return false;
  auto *Step = cast<Instruction>(Next);
  unsigned Side = Step->getOperand(0) == &Sum;
  auto *Root = dyn_cast<Instruction>(Step->getOperand(Side));
  Product Term;
  collect(Step->getOperand(Side), Term);
  if ((!Adds && Side == 0) || Term.Invariant.empty() || Term.Varying.empty() ||
      any_of(Step->users(), [&](const User *U) {
        return U != &Sum && L.contains(cast<Instruction>(U));
      }))
    return false;

  FoldSingleEntryPHINodes(Exit);
  SmallVector<Use *> Later(make_pointer_range(Step->uses()));
  erase_if(Later, [&](Use *U) { return U->getUser() == &Sum; });
  IRBuilder<> Builder(Exit, Exit->getFirstInsertionPt());
  Builder.SetCurrentDebugLocation(Step->getDebugLoc());
  Value *Total = Builder.CreateFMul(Step, invariantOf(Term, *Root));
  auto *First = Sum.getIncomingValueForBlock(L.getLoopPreheader());
  if (auto *Known = dyn_cast<Constant>(First); !Known || !Known->isZeroValue())
    Total = Builder.CreateFAdd(First, Total);
  for (Use *U : Later)
    U->set(Total);
  Sum.setIncomingValueForBlock(L.getLoopPreheader(),
                               Constant::getNullValue(Sum.getType()));
  Builder.SetInsertPoint(Root);
  Step->setOperand(Side, multiply(Builder, Term.Varying));
  erase(*Root);
  return true;
}

bool Hoister::group(Instruction &Root) {
  Product Term;
  for (Value *Operand : Root.operands())
    collect(Operand, Term);
  if (Term.Invariant.size() < 2 || Term.Varying.empty())
    return false;
  Term.Varying.push_back(invariantOf(Term, Root));
  IRBuilder<> Builder(&Root);
  Root.replaceAllUsesWith(multiply(Builder, Term.Varying));
  erase(Root);
  return true;
}

bool Hoister::run() {
  bool Changed = false;
  for (PHINode &Phi : L.getHeader()->phis())
    Changed |= takeOutOfSum(Phi);
  SmallVector<WeakVH> Products;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (isOwn(&I, Instruction::FMul))
        Products.emplace_back(&I);
  // The last product of a tree comes first, and takes the others with it.
  for (Value *Root : reverse(Products))
    Changed |= Root && group(*cast<Instruction>(Root));
  return Changed;
}

} // namespace

bool hoistFactors(const Graph &Flow, const Subject &From, const Plan &Chosen) {
  // An exact value, or one that keeps its leading bits, may owe that to order.
  DenseSet<const Value *> Fixed;
  for (auto [Each, Own] : zip(Flow.Nodes, Chosen.Steps))
    if (Own.Form.isFixed() && !Own.Wanted.Relative &&
        (Each.Is == Op::Negate ||
         (!Own.IsExact && (isSum(Each.Is) || Each.Is == Op::Multiply))))
      Fixed.insert(Each.Origin);
  bool Changed = false;
  for (Function *F : From.Whole.functions())
    for (Loop *L : From.Whole.loops(*F).getLoopsInPreorder())
      if (L->isInnermost() && L->isLoopSimplifyForm())
        Changed |= Hoister(*L, Fixed).run();
  return Changed;
}

} // namespace taffo
