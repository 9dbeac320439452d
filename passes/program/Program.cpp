#include "program/Program.h"

#include "numeric/Components.h"
#include "program/Catalogue.h"

#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr unsigned ForkedFunctionArgument = 2;
/// An outlined region takes two thread numbers before the captured values.
constexpr unsigned FirstCapturedParameter = 2;

bool isOnlyCalled(const Function &F) {
  return all_of(F.uses(), [&](const Use &U) {
    const auto *Site = dyn_cast<CallBase>(U.getUser());
    if (!Site)
      return false;
    if (Site->isCallee(&U))
      return Site->getCalledFunction() == &F;
    return U.getOperandNo() == ForkedFunctionArgument &&
           lookUpCall(*Site).Does == Effect::Fork;
  });
}

} // namespace

struct Program::Unit {
  Unit(Module &Code, TargetMachine *Target, const Core &Processor)
      : Code(Code), Processor(Processor), Builder(Target) {
    Builder.registerModuleAnalyses(ModuleAnalyses);
    Builder.registerCGSCCAnalyses(CallGraphAnalyses);
    Builder.registerFunctionAnalyses(FunctionAnalyses);
    Builder.registerLoopAnalyses(LoopAnalyses);
    Builder.crossRegisterProxies(LoopAnalyses, FunctionAnalyses,
                                 CallGraphAnalyses, ModuleAnalyses);
  }

  void forget() {
    LoopAnalyses.clear();
    FunctionAnalyses.clear();
    CallGraphAnalyses.clear();
    ModuleAnalyses.clear();
  }

  Module &Code;
  const Core &Processor;
  PassBuilder Builder;
  LoopAnalysisManager LoopAnalyses;
  FunctionAnalysisManager FunctionAnalyses;
  CGSCCAnalysisManager CallGraphAnalyses;
  ModuleAnalysisManager ModuleAnalyses;
};

Use *Call::argumentFor(const Argument &Parameter) const {
  unsigned Index = Parameter.getArgNo();
  if (Is == Fork) {
    if (Index < FirstCapturedParameter)
      return nullptr;
    Index += ForkedFunctionArgument + 1 - FirstCapturedParameter;
  }
  return Index < Site->arg_size() ? &Site->getArgOperandUse(Index) : nullptr;
}

bool isFollowable(const Function &F) {
  return !F.isDeclaration() && !F.isInterposable() && !F.isVarArg() &&
         !F.hasAvailableExternallyLinkage() &&
         !F.hasFnAttribute(Attribute::Naked);
}

Program::Program() = default;
Program::~Program() = default;

void Program::add(Module &Code, TargetMachine *Target, const Core &Processor) {
  Units.push_back(std::make_unique<Unit>(Code, Target, Processor));
  Modules.push_back(&Code);
  Written.addFrom(Code);
}

Program::Unit &Program::unitOf(const Module &Code) const {
  return &Units.front()->Code == &Code ? *Units.front() : *Units.back();
}

const Core &Program::coreOf(const Module &Code) const {
  return unitOf(Code).Processor;
}

void Program::run(StringRef Passes) {
  for (const auto &Each : Units) {
    ModulePassManager Manager;
    cantFail(Each->Builder.parsePassPipeline(Manager, Passes));
    Each->forget();
    Manager.run(Each->Code, Each->ModuleAnalyses);
  }
  changed();
}

SmallVector<Call, 2> Program::callsAt(CallBase &Site) const {
  SmallVector<Call, 2> Calls;
  Function *Callee = Site.getCalledFunction();
  Call::Kind Is = Call::Direct;
  if (lookUpCall(Site).Does == Effect::Fork) {
    Callee = dyn_cast<Function>(Site.getArgOperand(ForkedFunctionArgument));
    Is = Call::Fork;
  }
  if (!Callee || !isFollowable(*Callee))
    return Calls;
  Calls.push_back({&Site, Callee, Is});

  // The host calls its fallback with the arguments that the kernel gets.
  if (Attribute Name = Callee->getFnAttribute(KernelAttribute);
      Name.isValid() && Callee->getParent() != Modules.back())
    if (Function *Kernel = Modules.back()->getFunction(Name.getValueAsString()))
      Calls.push_back({&Site, Kernel, Call::Launch});
  return Calls;
}

ArrayRef<Call> Program::callsTo(const Function &F) const {
  auto Found = Callers.find(&F);
  return Found == Callers.end() ? ArrayRef<Call>() : Found->second;
}

void Program::changed() {
  Order.clear();
  Callers.clear();
  Closed.clear();
  for (const auto &Each : Units) {
    Each->forget();
    for (Function &F : Each->Code) {
      if (F.isDeclaration())
        continue;
      Order.push_back(&F);
      F.removeDeadConstantUsers();
      if ((F.hasLocalLinkage() || F.hasFnAttribute(KernelAttribute)) &&
          isFollowable(F) && isOnlyCalled(F))
        Closed.insert(&F);
      for (Instruction &I : instructions(F))
        if (auto *Site = dyn_cast<CallBase>(&I))
          for (const Call &Found : callsAt(*Site))
            Callers[Found.Callee].push_back(Found);
    }
  }
  orderFunctions();
  InMainThread.clear();
  for (Function *F : Order)
    if (F->getName() == "main" ||
        (isClosed(*F) && all_of(callsTo(*F), [&](const Call &Each) {
           return Each.Is == Call::Direct &&
                  isInMainThread(*Each.Site->getFunction());
         })))
      InMainThread.insert(F);
}

void Program::orderFunctions() {
  std::vector<Function *> Defined = std::move(Order);
  DenseMap<const Function *, unsigned> Numbers;
  for (auto [Number, F] : enumerate(Defined))
    Numbers[F] = Number;
  Adjacency CalledBy(Defined.size());
  for (auto [Number, F] : enumerate(Defined))
    for (const Call &Each : callsTo(*F))
      CalledBy[Number].push_back(Numbers[Each.Site->getFunction()]);

  Order.clear();
  Recursive.clear();
  for (const auto &Component : findComponents(CalledBy))
    for (unsigned Member : Component) {
      Order.push_back(Defined[Member]);
      if (Component.size() > 1 || is_contained(CalledBy[Member], Member))
        Recursive.insert(Defined[Member]);
    }
}

DominatorTree &Program::dominators(Function &F) const {
  return unitOf(*F.getParent())
      .FunctionAnalyses.getResult<DominatorTreeAnalysis>(F);
}

LoopInfo &Program::loops(Function &F) const {
  return unitOf(*F.getParent()).FunctionAnalyses.getResult<LoopAnalysis>(F);
}

ScalarEvolution &Program::evolution(Function &F) const {
  return unitOf(*F.getParent())
      .FunctionAnalyses.getResult<ScalarEvolutionAnalysis>(F);
}

LazyValueInfo &Program::lazyValues(Function &F) const {
  return unitOf(*F.getParent())
      .FunctionAnalyses.getResult<LazyValueAnalysis>(F);
}

} // namespace taffo
