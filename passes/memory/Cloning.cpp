#include "memory/Cloning.h"

#include "program/Catalogue.h"
#include "program/Program.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"

using namespace llvm;

namespace taffo {
namespace {

/// Names the source function that a version was made from.
constexpr StringLiteral OriginAttribute = "taffo-origin";
/// Clones may add as many instructions as the program has, and these too.
constexpr size_t FreeInstructions = 30000;
constexpr unsigned RegionArgument = 4;

/// Whether sharing \p F among callers could mix their numbers or pointers.
bool needsContext(const Function &F, const DenseSet<const Function *> &Known) {
  return F.getReturnType()->isPointerTy() ||
         any_of(instructions(F),
                [&](const Instruction &I) {
                  if (any_of(I.operands(), [&](const Use &U) {
                        return isReal(U->getType()) ||
                               Known.contains(dyn_cast<Function>(U.get()));
                      }))
                    return true;
                  if (isa<StoreInst>(I))
                    return I.getOperand(0)->getType()->isPointerTy();
                  const auto *Site = dyn_cast<CallBase>(&I);
                  return isReal(I.getType()) ||
                         (Site && (Site->isIndirectCall() ||
                                   lookUpCall(*Site).Does == Effect::Copy));
                }) ||
         F.hasFnAttribute(KernelAttribute);
}

Function *cloneOf(Function &F) {
  if (!F.hasFnAttribute(OriginAttribute))
    F.addFnAttr(OriginAttribute, F.getName());
  ValueToValueMapTy Map;
  Function *Clone = CloneFunction(&F, Map);
  Clone->setLinkage(GlobalValue::InternalLinkage);
  Clone->setComdat(nullptr);
  return Clone;
}

/// The launches that fall back to \p Fallback when they fail.
SmallVector<CallBase *, 1> launchesBefore(CallBase &Fallback) {
  SmallVector<CallBase *, 1> Launches;
  for (BasicBlock *Before : predecessors(Fallback.getParent()))
    for (Instruction &I : *Before)
      if (auto *Site = dyn_cast<CallBase>(&I);
          Site && Site->getCalledFunction() &&
          Site->getCalledFunction()->getName() == "__tgt_target_kernel")
        Launches.push_back(Site);
  return Launches;
}

/// Gives the launch of \p Site, whose fallback is now \p Clone, its own kernel.
void cloneKernel(CallBase &Site, Function &Clone, Function &Kernel) {
  Function *Own = cloneOf(Kernel);
  Own->setLinkage(Kernel.getLinkage());
  Own->addFnAttr(KernelAttribute, Own->getName());
  Clone.addFnAttr(KernelAttribute, Own->getName());
  Constant *Name =
      ConstantDataArray::getString(Site.getContext(), Own->getName());
  launchesBefore(Site).front()->setArgOperand(
      RegionArgument,
      new GlobalVariable(*Site.getModule(), Name->getType(), true,
                         GlobalValue::PrivateLinkage, Name));
}

/// The uses through which \p F is called from other functions.
SmallVector<Use *> callingUses(Function &F, const Program &Whole) {
  SmallVector<Use *> Uses;
  for (Use &U : F.uses())
    if (auto *Site = dyn_cast<CallBase>(U.getUser());
        Site && Site->getFunction() != &F && !Site->isMustTailCall() &&
        (Site->isCallee(&U) || lookUpCall(*Site).Does == Effect::Fork) &&
        any_of(Whole.callsAt(*Site), [&](Call C) { return C.Callee == &F; }))
      Uses.push_back(&U);
  return Uses;
}

} // namespace

void cloneByContext(Program &Whole) {
  size_t Budget = FreeInstructions;
  DenseSet<const Function *> Sensitive;
  for (Function *F : reverse(Whole.functions())) {
    Budget += F->getInstructionCount();
    if (needsContext(*F, Sensitive))
      Sensitive.insert(F);
  }

  for (Function *F : Whole.functions()) {
    if (!Sensitive.contains(F))
      continue;
    SmallVector<Use *> Uses = callingUses(*F, Whole);
    if (Whole.isClosed(*F) && !Uses.empty())
      Uses.pop_back();
    size_t Size = F->getInstructionCount();
    for (Use *U : Uses) {
      auto &Site = *cast<CallBase>(U->getUser());
      SmallVector<Call, 2> Calls = Whole.callsAt(Site);
      bool Launches = Calls.back().Is == Call::Launch;
      if (Size > Budget || (Launches && launchesBefore(Site).size() != 1))
        continue;
      Budget -= Size;
      Function *Clone = cloneOf(*F);
      F->replaceUsesWithIf(Clone, [&](Use &Inner) {
        auto *Recursion = dyn_cast<CallBase>(Inner.getUser());
        return Recursion && Recursion->getFunction() == Clone &&
               Recursion->isCallee(&Inner);
      });
      U->set(Clone);
      if (Launches)
        cloneKernel(Site, *Clone, *Calls.back().Callee);
    }
  }
  Whole.changed();
}

void mergeEqualClones(Program &Whole) {
  GlobalNumberState Numbers;
  std::map<std::tuple<const Module *, StringRef, stable_hash>,
           SmallVector<Function *, 1>>
      Kept;
  // Callees come first, so that their callers can become equal in turn.
  for (Function *F : reverse(Whole.functions())) {
    if (!F->hasFnAttribute(OriginAttribute) ||
        F->hasFnAttribute(KernelAttribute))
      continue;
    auto &Alike = Kept[{F->getParent(),
                        F->getFnAttribute(OriginAttribute).getValueAsString(),
                        StructuralHash(*F, /*DetailedHash=*/true)}];
    auto *Equal = find_if(Alike, [&](Function *Other) {
      return FunctionComparator(F, Other, &Numbers).compare() == 0;
    });
    if (Equal == Alike.end() || !Whole.isClosed(*F)) {
      Alike.push_back(F);
      continue;
    }
    Numbers.erase(F);
    F->replaceAllUsesWith(*Equal);
    F->eraseFromParent();
  }
  Whole.changed();
}

} // namespace taffo
