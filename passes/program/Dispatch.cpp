#include "program/Dispatch.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr StringLiteral MarkName = "taffo.receiver";
constexpr unsigned LongestPath = 3;
constexpr unsigned FirstOffsetArgument = 2;

} // namespace

std::optional<Dispatch> dispatchOf(const CallBase &Site) {
  SmallVector<int64_t, 2> Path;
  const Value *From = Site.getCalledOperand();
  while (Path.size() < LongestPath) {
    // The mark will stand for these loads, so memory must still be the same.
    const auto *Load = dyn_cast<LoadInst>(From);
    if (!Load || Load->getParent() != Site.getParent() ||
        std::any_of(Load->getIterator(), Site.getIterator(),
                    [](const Instruction &I) {
                      const auto *Call = dyn_cast<CallBase>(&I);
                      return I.mayWriteToMemory() &&
                             !(Call && Call->onlyAccessesInaccessibleMemory());
                    }))
      break;
    int64_t Offset = 0;
    From = GetPointerBaseWithConstantOffset(Load->getPointerOperand(), Offset,
                                            Site.getDataLayout());
    for (const Use &Passed : Site.args())
      if (int64_t Start = 0; Passed->getType()->isPointerTy() &&
                             GetPointerBaseWithConstantOffset(
                                 Passed, Start, Site.getDataLayout()) == From) {
        Path.insert(Path.begin(), Offset - Start);
        return Dispatch{Passed.getOperandNo(), Path};
      }
    Path.insert(Path.begin(), Offset);
  }
  return std::nullopt;
}

void markReceiver(CallBase &Site, const Dispatch &How) {
  IRBuilder<> Builder(&Site);
  Value *Object = Site.getArgOperand(How.Receiver);
  SmallVector<Value *> Arguments = {Object, Site.getCalledOperand()};
  for (int64_t Offset : How.Path)
    Arguments.push_back(Builder.getInt64(Offset));
  FunctionCallee Mark = Site.getModule()->getOrInsertFunction(
      MarkName, FunctionType::get(Object->getType(), true));
  auto *F = cast<Function>(Mark.getCallee());
  F->setDoesNotThrow();
  F->setWillReturn();
  // This keeps the stores along the path alive.
  F->setOnlyReadsMemory();
  Site.setArgOperand(How.Receiver, Builder.CreateCall(Mark, Arguments));
}

std::optional<Dispatch> receiverMarkAt(const CallBase &Site) {
  if (Site.getCalledOperand()->getName() != MarkName)
    return std::nullopt;
  Dispatch How{0, {}};
  for (const Use &Offset : drop_begin(Site.args(), FirstOffsetArgument))
    How.Path.push_back(cast<ConstantInt>(Offset)->getSExtValue());
  return How;
}

void removeReceiverMarks(Module &Code) {
  Function *Mark = Code.getFunction(MarkName);
  if (!Mark)
    return;
  for (User *U : make_early_inc_range(Mark->users())) {
    U->replaceAllUsesWith(U->getOperand(0));
    cast<Instruction>(U)->eraseFromParent();
  }
  Mark->eraseFromParent();
}

} // namespace taffo
