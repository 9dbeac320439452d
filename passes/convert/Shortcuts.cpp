#include "convert/Shortcuts.h"

#include "convert/Arithmetic.h"
#include "convert/arithmetic/Emit.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr double LargestResult = 0x1p120;
/// A mantissa has no negative zero, which atan2 would tell from the other.
constexpr double LeastArgument = 0x1p-100;

void define(Function &F, CallInst &Site, MathFunction Function,
            const Shortcut &Way, const Core &Processor, const Board &Profile) {
  LLVMContext &Context = F.getContext();
  IRBuilder<> Builder(BasicBlock::Create(Context, "", &F));
  Arithmetic Compute(Builder, Processor, Profile);
  BasicBlock *Usual = BasicBlock::Create(Context, "", &F);
  auto Require = [&](Value *Holds) {
    BasicBlock *Next = BasicBlock::Create(Context, "", &F, Usual);
    Builder.CreateCondBr(Builder.CreateFreeze(Holds), Next, Usual,
                         MDBuilder(Context).createLikelyBranchWeights());
    Builder.SetInsertPoint(Next);
  };
  auto RequireMagnitude = [&](Value *X, double Least, double Most) {
    Require(Compute.isWithin(Builder.CreateUnaryIntrinsic(Intrinsic::fabs, X),
                             Interval::between(Least, Most)));
  };

  SmallVector<Number, 2> Arguments;
  for (auto [X, Window] : zip(F.args(), Way.Windows)) {
    if (Window.isPoint()) {
      Arguments.push_back(Compute.constant(Window.lo(), Format::scaled()));
      continue;
    }
    if (Window.lo() != -Window.hi())
      Require(Compute.isWithin(&X, Window));
    if (Window.contains(0))
      RequireMagnitude(&X, LeastArgument, Window.magnitude());
    Arguments.push_back(Compute.fromFloat(&X, Window, Format::scaled()));
  }
  Value *Result = Compute.toFloat(
      Compute.call(Function, Arguments, Format::scaled(), Way.Wanted),
      F.getReturnType());
  RequireMagnitude(Result, Way.LeastResult, LargestResult);
  Builder.CreateRet(Result);

  Builder.SetInsertPoint(Usual);
  SmallVector<Value *, 2> Passed(make_pointer_range(F.args()));
  CallInst *Call = Builder.CreateCall(Site.getCalledFunction(), Passed);
  Call->setAttributes(Site.getAttributes());
  Call->setCallingConv(Site.getCallingConv());
  Builder.CreateRet(Call);
}

} // namespace

void takeShortcut(CallInst &Site, MathFunction Function, const Shortcut &Way,
                  const Core &Processor, const Board &Profile) {
  std::string Name = "taffo.shortcut." + std::string(nameOf(Function));
  for (Interval Window : Way.Windows)
    Name += Window.isPoint() ? "." + utohexstr(bit_cast<uint64_t>(Window.lo()))
                             : ".any";
  llvm::Function *Quicker = Site.getModule()->getFunction(Name);
  if (!Quicker) {
    Quicker = llvm::Function::Create(Site.getFunctionType(),
                                     GlobalValue::InternalLinkage, Name,
                                     Site.getModule());
    Quicker->setDoesNotThrow();
    inheritTarget(*Quicker, *Site.getFunction());
    define(*Quicker, Site, Function, Way, Processor, Profile);
  }
  Site.setCalledFunction(Quicker);
  Site.setCallingConv(Quicker->getCallingConv());
}

} // namespace taffo
