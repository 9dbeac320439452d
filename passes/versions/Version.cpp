// A class's ranges are guesses like any other. A batch that leaves them is
// computed by the version's own float copies, so a version is right for every
// batch.

#include "versions/Version.h"

#include "plan/Plan.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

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
SmallVector<PinnedInteger> pinIntegers(Function &Kernel,
                                       ArrayRef<ClassRange> Class) {
  constexpr double Exact = 0x1p53;
  SmallVector<PinnedInteger> All;
  for (Argument &Parameter : Kernel.args())
    for (const ClassRange &Each : Class) {
      if (Parameter.getName() != Each.Name || !Each.Range.isPoint() ||
          !Parameter.getType()->isIntegerTy() || Each.Range.magnitude() > Exact)
        continue;
      Constant *Pinned = ConstantInt::get(
          Parameter.getType(),
          APInt(64, static_cast<int64_t>(Each.Range.lo()), /*isSigned=*/true)
              .sextOrTrunc(Parameter.getType()->getIntegerBitWidth()));
      Parameter.replaceAllUsesWith(Pinned);
      All.push_back({Parameter.getArgNo(), Pinned});
    }
  return All;
}

} // namespace

Function *addEntry(Function &Kernel, ArrayRef<PinnedInteger> Pinned) {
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
      StructType::get(Address, Builder.getIntPtrTy(Kernel.getDataLayout()));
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
  for (auto [Index, Expected] : Pinned) {
    auto *Declines = BasicBlock::Create(Context, "", Entry);
    auto *Serves = BasicBlock::Create(Context, "", Entry);
    ReturnInst::Create(Context, Builder.getFalse(), Declines);
    Builder.CreateCondBr(Builder.CreateICmpEQ(Passed[Index], Expected), Serves,
                         Declines);
    Builder.SetInsertPoint(Serves);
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
  // A class is not the user's claim, so leaving it must change no result. Short
  // memory would have no room for what does.
  Profile.Overflow = OverflowMode::Float;
  Profile.MaxBits = std::max(Profile.MaxBits, 32U);
  bool Converts = false;
  TuneOptions Options;
  Options.Reports = Reports;
  Options.Amend = [&](Seeds &Annotations) {
    Annotations.silence();
    return narrowTo(Class, Kernel, Annotations);
  };
  Options.Observe = [&](const Graph &Flow, const Subject &,
                        const Plan &Chosen) {
    for (NodeId Id = 0; Id < Flow.size(); ++Id)
      Converts |= Chosen[Id].isConverted() && Flow[Id].Is != Op::Constant &&
                  !isMove(Flow[Id].Is);
  };
  SmallVector<PinnedInteger> Pinned =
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
  Result.Entry = addEntry(Tuned, Pinned);
  return Result;
}

} // namespace taffo
