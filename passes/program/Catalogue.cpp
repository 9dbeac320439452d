#include "program/Catalogue.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace taffo {
namespace {

KnownCall lookUpIntrinsic(const IntrinsicInst &Site) {
  if (isa<MemTransferInst>(Site))
    return {Effect::Copy, 2};
  if (isa<MemSetInst>(Site))
    return {Effect::Fill, 2};
  switch (Site.getIntrinsicID()) {
  case Intrinsic::threadlocal_address:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
    return {Effect::Identity};
  case Intrinsic::stacksave:
  case Intrinsic::stackrestore:
  case Intrinsic::prefetch:
  case Intrinsic::is_constant:
    return {Effect::Harmless};
  default:
    return {Site.isAssumeLikeIntrinsic() && !Site.getType()->isPointerTy()
                ? Effect::Harmless
                : Effect::Unknown};
  }
}

/// Operator new and new[]; the placement forms return their argument instead.
bool isOperatorNew(StringRef Name) {
  return (Name.starts_with("_Znw") || Name.starts_with("_Zna")) &&
         !Name.ends_with("Pv");
}

KnownCall lookUpName(StringRef Name) {
  if (isOperatorNew(Name))
    return {Effect::Allocate};
  return StringSwitch<KnownCall>(Name)
      .Cases({"malloc", "aligned_alloc", "memalign", "valloc", "hero_l1malloc",
              "hero_l2malloc", "hero_l3malloc", "taffo-cut"},
             {Effect::Allocate})
      .Case("calloc", {Effect::AllocateZeroed})
      .Cases({"realloc", "reallocarray"}, {Effect::Reallocate})
      .Case("posix_memalign", {Effect::AllocateInto})
      .Cases({"free", "hero_l1free", "hero_l2free", "hero_l3free"},
             {Effect::Harmless})
      .StartsWith("_ZdlPv", {Effect::Harmless})
      .StartsWith("_ZdaPv", {Effect::Harmless})
      .Cases({"memcpy", "memmove", "__memcpy_chk", "__memmove_chk"},
             {Effect::Copy, 2})
      .Cases({"memset", "__memset_chk"}, {Effect::Fill, 2})
      .StartsWith("hero_memcpy2d_", {Effect::Copy})
      .StartsWith("hero_memcpy_", {Effect::Copy, 2})
      .Cases({"__kmpc_fork_call", "__kmpc_fork_teams"}, {Effect::Fork})
      .StartsWith("__kmpc_for_static_init_", {Effect::Share})
      .StartsWith("__kmpc_dispatch_next_", {Effect::Share})
      .StartsWith("__tgt_target_", {Effect::Harmless})
      .StartsWith("taffo.", {Effect::Harmless})
      .Default({});
}

} // namespace

KnownCall lookUpCall(const CallBase &Site) {
  if (const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Site))
    return lookUpIntrinsic(*Intrinsic);
  const Function *Callee = Site.getCalledFunction();
  if (!Callee || !Callee->isDeclarationForLinker())
    return {};
  KnownCall Known = lookUpName(Callee->getName());
  // A program may declare one of these names with a meaning of its own.
  if (Known.Length && *Known.Length >= Site.arg_size())
    return {};
  return Known;
}

StringRef mathNameOf(const CallBase &Site) {
  const Function *Callee = Site.getCalledFunction();
  if (!Callee || !Callee->isDeclarationForLinker() || Site.arg_empty() ||
      !isa<CallInst>(Site))
    return {};
  Type *Ty = Site.getArgOperand(0)->getType();
  if ((!Ty->isFloatTy() && !Ty->isDoubleTy()) ||
      any_of(Site.args(), [&](const Use &U) { return U->getType() != Ty; }))
    return {};
  StringRef Name = Callee->getName();
  if (Name.consume_front("llvm."))
    Name = Name.split('.').first;
  else if (Ty->isFloatTy() && !Name.consume_back("f"))
    return {};
  return StringSwitch<StringRef>(Name)
      .Cases({"minnum", "minimum", "minimumnum"}, "fmin")
      .Cases({"maxnum", "maximum", "maximumnum"}, "fmax")
      .Cases({"nearbyint", "roundeven"}, "rint")
      .Default(Name);
}

std::optional<int64_t> constantLength(const CallBase &Site) {
  if (std::optional<unsigned> Length = lookUpCall(Site).Length)
    if (const auto *Bytes = dyn_cast<ConstantInt>(Site.getArgOperand(*Length)))
      return Bytes->getLimitedValue(INT32_MAX);
  return std::nullopt;
}

} // namespace taffo
