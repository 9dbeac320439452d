// A class's ranges are checked assumptions like any other, so a version is
// right for every batch that it finishes. Where tuned code would stop the
// program, a version returns false instead, and its caller starts again in
// float.

#include "versions/Version.h"

#include "plan/Plan.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

/// Only a recursion needs more.
constexpr unsigned MostInlined = 500;

using FunctionSet = SmallPtrSet<const Function *, 8>;

/// A failed check, or one of the kernel's own assertions.
bool stops(const Instruction &I) {
  const auto *Site = dyn_cast<CallBase>(&I);
  return Site && Site->doesNotReturn();
}

FunctionSet findStoppingFunctions(const Module &Code) {
  SmallVector<const Function *> Pending;
  for (const Function &F : Code)
    if (F.doesNotReturn() || any_of(instructions(F), stops))
      Pending.push_back(&F);
  FunctionSet Found;
  while (!Pending.empty())
    if (const Function *F = Pending.pop_back_val(); Found.insert(F).second)
      for (const User *U : F->users())
        if (const auto *Site = dyn_cast<CallBase>(U))
          Pending.push_back(Site->getFunction());
  return Found;
}

/// Brings every stop into \p Entry, from where a return is all that it takes.
bool gatherStops(Function &Entry) {
  FunctionSet Stopping = findStoppingFunctions(*Entry.getParent());
  if (any_of(Stopping, [](const Function *F) { return F->hasAddressTaken(); }))
    return false;
  for (unsigned Inlined = 0; Inlined < MostInlined; ++Inlined) {
    auto Next = find_if(instructions(Entry), [&](Instruction &I) {
      return isa<CallBase>(I) && !stops(I) &&
             Stopping.contains(cast<CallBase>(I).getCalledFunction());
    });
    if (Next == inst_end(Entry))
      return true;
    auto &Site = cast<CallBase>(*Next);
    InlineFunctionInfo Unused;
    if (!isInlineViable(*Site.getCalledFunction()).isSuccess() ||
        !InlineFunction(Site, Unused).isSuccess())
      return false;
  }
  return false;
}

/// Returns whether there was a stop.
bool giveUpAtStops(Function &Entry) {
  bool Found = false;
  for (BasicBlock &Block : Entry)
    if (auto Stop = find_if(Block, stops); Stop != Block.end()) {
      changeToUnreachable(&*Stop);
      Block.getTerminator()->eraseFromParent();
      ReturnInst::Create(Entry.getContext(),
                         ConstantInt::getFalse(Entry.getContext()), &Block);
      Found = true;
    }
  return Found;
}

/// The smallest batches of a class need precision too: a tenth of the size
/// takes thirteen bits from a product of four. A range that avoids zero may be
/// a divisor's, whose largest batches need the most, so there it is a
/// compromise.
double leastShare(const ClassRange &Of, Interval Narrowed) {
  if (Narrowed.isPoint())
    return 1;
  double Share =
      std::min(Of.Range.magnitude() / Of.Slack / Narrowed.magnitude(), 1.0);
  return Narrowed.contains(0) ? Share : std::sqrt(Share);
}

/// An integer parameter that the class gives one value becomes a constant.
void pinIntegers(Function &Kernel, ArrayRef<ClassRange> Class) {
  constexpr double Exact = 0x1p53;
  for (Argument &Parameter : Kernel.args())
    for (const ClassRange &Each : Class) {
      if (Parameter.getName() != Each.Name || !Each.Range.isPoint() ||
          !Parameter.getType()->isIntegerTy() || Each.Range.magnitude() > Exact)
        continue;
      IRBuilder<> Builder(
          &*Kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      Value *Pinned = Builder.CreateSExtOrTrunc(
          Builder.getInt64(static_cast<int64_t>(Each.Range.lo())),
          Parameter.getType());
      Parameter.replaceAllUsesWith(Pinned);
      Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
          Builder.CreateICmpNE(&Parameter, Pinned), Builder.GetInsertPoint(),
          /*Unreachable=*/true));
      Builder.CreateIntrinsic(Intrinsic::trap, {});
    }
}

} // namespace

Function *addEntry(Function &Kernel) {
  LLVMContext &Context = Kernel.getContext();
  IRBuilder<> Builder(Context);
  Type *Address = Builder.getPtrTy();
  Function *Entry = Function::Create(
      FunctionType::get(Builder.getInt1Ty(), {Address, Address}, false),
      GlobalValue::ExternalLinkage, "taffo.entry", Kernel.getParent());
  Entry->addRetAttr(Attribute::ZExt);
  for (Attribute Each : Kernel.getAttributes().getFnAttrs())
    if (Each.isStringAttribute() || Each.hasAttribute(Attribute::UWTable) ||
        Each.hasAttribute(Attribute::NoUnwind))
      Entry->addFnAttr(Each);

  Builder.SetInsertPoint(BasicBlock::Create(Context, "", Entry));
  Type *ArgumentType =
      StructType::get(Address, Builder.getIntPtrTy(Kernel.getDataLayout()),
                      Builder.getInt8Ty());
  SmallVector<Value *> Passed;
  for (Argument &Parameter : Kernel.args()) {
    Value *Place = Builder.CreateLoad(
        Address, Builder.CreateConstInBoundsGEP1_32(
                     ArgumentType, Entry->getArg(0), Parameter.getArgNo()));
    Type *Ty = Parameter.getType();
    // A bool takes a byte.
    Type *Stored = Ty->isIntegerTy(1) ? Builder.getInt8Ty() : Ty;
    Passed.push_back(
        Ty->isPointerTy()
            ? Place
            : Builder.CreateTrunc(Builder.CreateLoad(Stored, Place), Ty));
  }
  CallInst *Call = Builder.CreateCall(&Kernel, Passed);
  Call->setCallingConv(Kernel.getCallingConv());
  Call->setAttributes(Kernel.getAttributes().removeFnAttributes(Context));
  if (Call->getType()->isIntegerTy(1))
    Builder.CreateStore(Builder.CreateZExt(Call, Builder.getInt8Ty()),
                        Entry->getArg(1));
  else if (!Call->getType()->isVoidTy())
    Builder.CreateStore(Call, Entry->getArg(1));
  Builder.CreateRet(Builder.getTrue());
  return Entry;
}

Error narrowTo(ArrayRef<ClassRange> Class, StringRef Kernel,
               Seeds &Annotations) {
  for (const ClassRange &Each : Class) {
    auto Named = find_if(Annotations.parts(), [&](const Part &Of) {
      return Of.Is == Part::Numbers && Of.Name == Each.Name &&
             Of.Origin->Function == Kernel;
    });
    if (Named == Annotations.parts().end())
      return createStringError(Kernel + " has no variable '" + Each.Name + "'");
    Interval Declared = Named->Says.Range.value_or(Interval::unbounded());
    if (Declared.meet(Each.Range).isEmpty())
      return createStringError("'" + Each.Name + "' is annotated to stay in " +
                               Declared.str());
    Interval Range = Declared.meet(Each.Range);
    Annotations.setRange(*Named, Range,
                         Named->Says.Final ? 1 : leastShare(Each, Range));
  }
  return Error::success();
}

Expected<MadeVersion> makeVersion(Side In, StringRef Kernel,
                                  ArrayRef<ClassRange> Class, Board Profile,
                                  bool Reports) {
  // A narrower range goes to precision before it goes to speed, or a version
  // could be less exact than one build for all classes.
  Profile.ExtraBits = 4;
  // Neither a clamped result nor a wrapped one could be told from a right one.
  Profile.Overflow = OverflowMode::Trap;
  bool Converts = false;
  TuneOptions Options;
  Options.Reports = Reports;
  Options.Amend = [&](Seeds &Annotations) {
    return narrowTo(Class, Kernel, Annotations);
  };
  Options.Observe = [&](const Graph &Flow, const Subject &,
                        const Plan &Chosen) {
    for (NodeId Id = 0; Id < Flow.size(); ++Id)
      Converts |= Chosen[Id].isConverted() && Flow[Id].Is != Op::Constant &&
                  !isMove(Flow[Id].Is);
  };
  pinIntegers(*In.Code->getFunction(Kernel), Class);
  MadeVersion Result;
  if (Error Problem = tune(In, {}, Profile, Options).moveInto(Result.Decisions))
    return Problem;
  if (!Converts)
    return createStringError("no arithmetic gains from fixed point on '" +
                             Profile.Name + "' with these ranges");

  StripDebugInfo(*In.Code);
  Function &Tuned = *In.Code->getFunction(Kernel);
  Tuned.setLinkage(GlobalValue::InternalLinkage);
  Tuned.setName(Kernel + ".tuned");
  Result.Entry = addEntry(Tuned);
  if (!gatherStops(*Result.Entry))
    return createStringError("a check lies in a function that is recursive or "
                             "is called through a pointer");
  Result.MayGiveUp = giveUpAtStops(*Result.Entry);
  return Result;
}

} // namespace taffo
