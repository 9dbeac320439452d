#include "program/Literals.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

uint64_t keyOf(double X) { return bit_cast<uint64_t>(std::abs(X)); }

bool isOnlyPrinted(const Instruction &I) {
  return all_of(I.users(), [](const User *U) {
    const auto *Site = dyn_cast<CallBase>(U);
    return Site && Site->getFunctionType()->isVarArg();
  });
}

} // namespace

void Literals::add(const Constant &Value) {
  Type *Ty = Value.getType();
  if (const auto *Array = dyn_cast<ConstantDataSequential>(&Value)) {
    Ty = Array->getElementType();
    if (Ty->isFloatTy() || Ty->isDoubleTy())
      for (uint64_t Index = 0; Index < Array->getNumElements(); ++Index)
        Magnitudes.insert(
            keyOf(Array->getElementAsAPFloat(Index).convertToDouble()));
  } else if (isa<ConstantAggregate>(Value)) {
    for (const Use &Member : Value.operands())
      add(*cast<Constant>(Member));
  } else if (isa<ConstantFP>(Value) && (Ty->isFloatTy() || Ty->isDoubleTy())) {
    Magnitudes.insert(
        keyOf(cast<ConstantFP>(Value).getValueAPF().convertToDouble()));
  }
}

void Literals::addFrom(const Module &Code) {
  for (const GlobalVariable &Global : Code.globals())
    if (Global.hasInitializer())
      add(*Global.getInitializer());
  for (const Function &F : Code)
    for (const Instruction &I : instructions(F)) {
      WidensFloats |=
          isa<FPExtInst>(I) && I.getType()->isDoubleTy() && !isOnlyPrinted(I);
      for (const Value *Operand : I.operands())
        if (const auto *Value = dyn_cast<Constant>(Operand))
          add(*Value);
    }
}

bool Literals::contains(double X) const {
  return Magnitudes.contains(keyOf(X));
}

} // namespace taffo
