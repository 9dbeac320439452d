#include "program/Catalogue.h"
#include "program/Lower.h"
#include "program/Program.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr StringLiteral OneTeamAttribute = "taffo-one-team";

StringRef calleeName(const Value &V) {
  const auto *Site = dyn_cast<CallInst>(&V);
  const Function *Callee = Site ? Site->getCalledFunction() : nullptr;
  return Callee ? Callee->getName() : "";
}

/// Gives the runtime a variable of its own for argument \p Index, and clamps
/// what it writes there to \p Limit, which the runtime respects anyway. The
/// program's variable can then live in a register, with a visible bound.
void clampResult(CallInst &Site, unsigned Index, Value *Limit, bool IsLower) {
  bool Unsigned = calleeName(Site).ends_with("u");
  Type *Ty = Limit->getType();
  Value *Variable = Site.getArgOperand(Index);
  IRBuilder<> Builder(&Site.getFunction()->getEntryBlock().front());
  Value *Own = Builder.CreateAlloca(Ty);
  Builder.SetInsertPoint(&Site);
  Builder.CreateStore(Limit, Own);
  Site.setArgOperand(Index, Own);

  Builder.SetInsertPoint(Site.getNextNode());
  Intrinsic::ID Lower = Unsigned ? Intrinsic::umax : Intrinsic::smax;
  Intrinsic::ID Upper = Unsigned ? Intrinsic::umin : Intrinsic::smin;
  Builder.CreateStore(Builder.CreateBinaryIntrinsic(IsLower ? Lower : Upper,
                                                    Builder.CreateLoad(Ty, Own),
                                                    Limit),
                      Variable);
}

void boundStaticShare(CallInst &Site) {
  constexpr unsigned Lower = 4, Upper = 5, Increment = 7;
  Type *Ty = Site.getArgOperand(Increment)->getType();
  for (unsigned Index : {Lower, Upper})
    clampResult(Site, Index,
                IRBuilder<>(&Site).CreateLoad(Ty, Site.getArgOperand(Index)),
                Index == Lower);
}

/// Both calls have the bounds as their arguments 3 and 4.
void boundDynamicShare(CallInst &Start, CallInst &Next) {
  constexpr unsigned Lower = 3, Upper = 4;
  for (unsigned Index : {Lower, Upper})
    clampResult(Next, Index, Start.getArgOperand(Index), Index == Lower);
}

bool combinesReals(const CallInst &Reduce) {
  constexpr unsigned Combiner = 5;
  const auto *F = dyn_cast<Function>(Reduce.getArgOperand(Combiner));
  return F && any_of(instructions(*F),
                     [](const Instruction &I) { return isReal(I.getType()); });
}

void callLocking(CallInst &At, StringRef Name) {
  Value *Arguments[] = {At.getArgOperand(0), At.getArgOperand(1),
                        At.getArgOperand(At.arg_size() - 1)};
  IRBuilder<> Builder(&At);
  Builder.CreateCall(At.getModule()->getOrInsertFunction(
                         Name, Builder.getVoidTy(), Arguments[0]->getType(),
                         Arguments[1]->getType(), Arguments[2]->getType()),
                     Arguments);
}

/// Picks the method in which each thread adds its own part under a lock. Clang
/// emits the barrier after a blocking reduction itself.
void reduceUnderLock(CallInst &Reduce, const DominatorTree &Tree) {
  auto *Choice = dyn_cast<SwitchInst>(Reduce.getParent()->getTerminator());
  if (!Choice || Choice->getCondition() != &Reduce)
    return;
  ConstantInt *Locked =
      ConstantInt::get(cast<IntegerType>(Reduce.getType()), 1);
  BasicBlock *Combine = Choice->findCaseValue(Locked)->getCaseSuccessor();
  for (Instruction &I :
       make_early_inc_range(instructions(*Reduce.getFunction())))
    if (calleeName(I).starts_with("__kmpc_end_reduce") &&
        Tree.dominates(Combine, I.getParent())) {
      callLocking(cast<CallInst>(I), "__kmpc_end_critical");
      I.eraseFromParent();
    }
  callLocking(Reduce, "__kmpc_critical");
  Reduce.replaceAllUsesWith(Locked);
  Reduce.eraseFromParent();
}

/// The accelerator has one team, and the host's stand-in is told to have one.
void askForOneTeam(CallInst &Fork) {
  constexpr StringLiteral Push = "__kmpc_push_num_teams";
  constexpr unsigned Teams = 2;
  IRBuilder<> Builder(&Fork);
  Fork.addFnAttr(Attribute::get(Fork.getContext(), OneTeamAttribute));
  for (Instruction &I : instructions(*Fork.getFunction()))
    if (calleeName(I) == Push)
      return I.setOperand(Teams, Builder.getInt32(1));
  Module &Code = *Fork.getModule();
  Value *Where = Fork.getArgOperand(0);
  Type *Int = Builder.getInt32Ty();
  Value *Thread =
      Builder.CreateCall(Code.getOrInsertFunction("__kmpc_global_thread_num",
                                                  Int, Where->getType()),
                         Where);
  Builder.CreateCall(Code.getOrInsertFunction(Push, Builder.getVoidTy(),
                                              Where->getType(), Int, Int, Int),
                     {Where, Thread, Builder.getInt32(1), Builder.getInt32(0)});
}

/// One team's share of a `distribute` is all of it, so the bounds stay as they
/// are, and the loop that steps from share to share runs once.
void giveAllToOneTeam(CallInst &Site) {
  constexpr unsigned Schedule = 2, IsLast = 3, Stride = 6, Unchunked = 92;
  auto *Code = dyn_cast<ConstantInt>(Site.getArgOperand(Schedule));
  if (!Code || !Code->equalsInt(Unchunked))
    return;
  SmallVector<std::pair<BranchInst *, BasicBlock *>, 1> Exits;
  for (User *U : Site.getArgOperand(Stride)->users())
    if (auto *Step = dyn_cast<LoadInst>(U)) {
      BasicBlock *Header = Step->getParent()->getSingleSuccessor();
      auto *Test =
          Header ? dyn_cast<BranchInst>(Header->getTerminator()) : nullptr;
      if (!Test || !Test->isConditional() || isa<PHINode>(Header->front()) ||
          isa<PHINode>(Test->getSuccessor(1)->front()))
        return;
      Exits.emplace_back(cast<BranchInst>(Step->getParent()->getTerminator()),
                         Test->getSuccessor(1));
    }
  for (auto [Again, Exit] : Exits) {
    Again->setSuccessor(0, Exit);
    Again->setMetadata(LLVMContext::MD_loop, nullptr);
  }
  IRBuilder<> Builder(&Site);
  Builder.CreateStore(Builder.getInt32(1), Site.getArgOperand(IsLast));
  Site.eraseFromParent();
}

void lowerTeams(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (calleeName(I) == "__kmpc_fork_teams")
      askForOneTeam(cast<CallInst>(I));
    else if (calleeName(I).starts_with("__kmpc_for_static_init_"))
      giveAllToOneTeam(cast<CallInst>(I));
}

void lowerFunction(Function &F) {
  SmallVector<CallInst *> Shares;
  SmallVector<CallInst *> Reductions;
  for (Instruction &I : instructions(F)) {
    StringRef Name = calleeName(I);
    if (Name.starts_with("__kmpc_for_static_init_") ||
        Name.starts_with("__kmpc_dispatch_"))
      Shares.push_back(cast<CallInst>(&I));
    else if (Name.starts_with("__kmpc_reduce") &&
             combinesReals(cast<CallInst>(I)))
      Reductions.push_back(cast<CallInst>(&I));
  }
  if (Shares.empty() && Reductions.empty())
    return;

  DominatorTree Tree(F);
  CallInst *Start = nullptr;
  for (CallInst *Site : Shares) {
    StringRef Name = calleeName(*Site);
    if (Name.contains("static_init"))
      boundStaticShare(*Site);
    else if (Name.contains("dispatch_init"))
      Start = Site;
    else if (Name.contains("next") && Start && Tree.dominates(Start, Site))
      boundDynamicShare(*Start, *Site);
  }
  for (CallInst *Reduce : Reductions)
    reduceUnderLock(*Reduce, Tree);
}

/// The call that gave this thread \p V as the start of its share.
const CallBase *findShare(const Value *V, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 4;
  if (const auto *Load = dyn_cast<LoadInst>(V)) {
    if (isa<AllocaInst>(Load->getPointerOperand()))
      for (const User *U : Load->getPointerOperand()->users())
        if (const auto *Site = dyn_cast<CallBase>(U);
            Site && lookUpCall(*Site).Does == Effect::Share)
          return Site;
    return nullptr;
  }
  const auto *Clamp = dyn_cast<MinMaxIntrinsic>(V);
  if (Depth < MaxDepth &&
      (isa<CastInst, PHINode>(V) || (Clamp && !Clamp->isMin())))
    return findShare(cast<User>(V)->getOperand(0), Depth + 1);
  return nullptr;
}

const CallBase *findShare(const Loop &L) {
  if (BasicBlock *Before = L.getLoopPredecessor())
    for (const PHINode &Phi : L.getHeader()->phis())
      if (const CallBase *Share =
              findShare(Phi.getIncomingValueForBlock(Before)))
        return Share;
  return nullptr;
}

} // namespace

void lowerOpenMP(Module &Code) {
  bool Offloads = any_of(Code, [](const Function &F) {
    return F.hasFnAttribute(KernelAttribute);
  });
  for (Function &F : Code) {
    if (Offloads && F.getName().starts_with(KernelPrefix))
      lowerTeams(F);
    lowerFunction(F);
  }
}

bool startsOneTeam(const CallBase &Fork) {
  return Fork.hasFnAttr(OneTeamAttribute);
}

bool isSharedAmongThreads(const Loop &L) { return findShare(L) != nullptr; }

bool fetchesShares(const Loop &L) {
  if (L.getSubLoops().size() != 1)
    return false;
  const CallBase *Share = findShare(*L.getSubLoops().front());
  if (!Share || !calleeName(*Share).contains("dispatch_next"))
    return false;
  return none_of(L.blocks(), [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      return calleeName(I).starts_with("__kmpc_dispatch_init");
    });
  });
}

} // namespace taffo
