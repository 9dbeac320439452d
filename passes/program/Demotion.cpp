#include "program/Demotion.h"

#include "program/Catalogue.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace taffo {
namespace {

Function *floatVersionOf(CallInst &Site) {
  Module &Code = *Site.getModule();
  Type *Float = Type::getFloatTy(Code.getContext());
  if (Intrinsic::ID Id = Site.getIntrinsicID())
    return Intrinsic::getOrInsertDeclaration(&Code, Id, Float);
  Function &Old = *Site.getCalledFunction();
  return cast<Function>(
      Code.getOrInsertFunction(
              (Old.getName() + "f").str(),
              FunctionType::get(
                  Float, SmallVector<Type *>(Site.arg_size(), Float), false),
              Old.getAttributes())
          .getCallee());
}

} // namespace

bool Demotion::applies(const Instruction &I) {
  if (!I.getType()->isDoubleTy())
    return false;
  if (const auto *Site = dyn_cast<CallInst>(&I)) {
    if (mathNameOf(*Site).empty())
      return false;
    const GlobalValue *Known = I.getModule()->getNamedValue(
        (Site->getCalledFunction()->getName() + "f").str());
    return !Known || (isa<Function>(Known) && Known->isDeclaration() &&
                      cast<Function>(Known)->getReturnType()->isFloatTy());
  }
  // No cast fits between an invoke and the phi that takes its result.
  if (isa<PHINode>(I))
    return I.getParent()->getFirstInsertionPt() != I.getParent()->end() &&
           none_of(I.operands(), IsaPred<InvokeInst>);
  return isa<BinaryOperator, UnaryOperator, SelectInst, SIToFPInst, UIToFPInst>(
      I);
}

void Demotion::replace(Use &Operand, Value *New) {
  Replaced.emplace_back(&Operand, Operand.get());
  Operand.set(New);
}

void Demotion::narrow(Use &Operand) {
  auto *At = cast<Instruction>(Operand.getUser());
  Type *Float = Type::getFloatTy(At->getContext());
  if (auto *Widened = dyn_cast<FPExtInst>(Operand);
      Widened && Widened->getSrcTy() == Float)
    return replace(Operand, Widened->getOperand(0));
  if (auto *Number = dyn_cast<ConstantFP>(Operand);
      Number && ConstantFP::isValueValidForType(Float, Number->getValueAPF()))
    return replace(
        Operand,
        ConstantFP::get(Float, Number->getValueAPF().convertToDouble()));
  if (auto *Phi = dyn_cast<PHINode>(At)) {
    BasicBlock *Block = Phi->getIncomingBlock(Operand);
    // Two edges from one block must bring one value.
    if (Value *Twin = Phi->getIncomingValueForBlock(Block);
        Twin->getType() == Float)
      return replace(Operand, Twin);
    At = Block->getTerminator();
  }
  Instruction *&Cast = Narrowed[Operand.get()];
  if (!Cast || Cast->getParent() != At->getParent()) {
    Cast = new FPTruncInst(Operand, Float, "", At->getIterator());
    Cast->setDebugLoc(At->getDebugLoc());
    Casts.push_back(Cast);
  } else if (At->comesBefore(Cast)) {
    Cast->moveBefore(At->getIterator());
  }
  replace(Operand, Cast);
}

Demotion::Demotion(ArrayRef<Instruction *> Chosen) {
  for (Instruction *I : Chosen) {
    auto *Site = dyn_cast<CallInst>(I);
    Retyped.emplace_back(I, Site ? Site->getFunctionType() : nullptr);
    if (Site) {
      Function *Callee = floatVersionOf(*Site);
      replace(Site->getCalledOperandUse(), Callee);
      Site->mutateFunctionType(Callee->getFunctionType());
    }
    I->mutateType(Type::getFloatTy(I->getContext()));
  }
  DenseSet<const Value *> Members(from_range, Chosen);
  for (Instruction *I : Chosen) {
    Instruction *Widened = nullptr;
    for (Use *U : to_vector(make_pointer_range(I->uses()))) {
      if (Members.contains(U->getUser()))
        continue;
      if (!Widened) {
        Widened = new FPExtInst(I, Type::getDoubleTy(I->getContext()), "",
                                *I->getInsertionPointAfterDef());
        Widened->setDebugLoc(I->getDebugLoc());
        Casts.push_back(Widened);
      }
      replace(*U, Widened);
    }
  }
  for (Instruction *I : Chosen)
    for (Use &Operand : I->operands())
      if (Operand->getType()->isDoubleTy())
        narrow(Operand);
}

void Demotion::undo() {
  for (auto [Operand, Old] : reverse(Replaced))
    Operand->set(Old);
  for (Instruction *Cast : Casts)
    Cast->eraseFromParent();
  for (auto [I, Signature] : Retyped) {
    I->mutateType(Type::getDoubleTy(I->getContext()));
    if (Signature)
      cast<CallInst>(I)->mutateFunctionType(Signature);
  }
}

} // namespace taffo
