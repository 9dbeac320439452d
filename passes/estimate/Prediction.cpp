// The search for a plan weighs only arithmetic, which is what plans differ in.
// A prediction adds what both programs pay around it: memory, integers, loops.

#include "estimate/Prediction.h"

#include "estimate/Frequency.h"
#include "estimate/Steps.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr unsigned RegistersToShare = 12;
constexpr unsigned RegistersToTile = 16;

/// How often each kind of work is done.
struct Chores {
  double Accesses = 0;
  double Integers = 0;
  double Branches = 0;
  double InnerPasses = 0;
  double Checks = 0;
};

Chores choresOf(Function &F, const Subject &From, const Frequencies &Runs) {
  Chores Found;
  LoopInfo &Loops = From.Whole.loops(F);
  for (BasicBlock &Block : F) {
    double Times = Runs.of(&Block.front());
    const Loop *L = Loops.getLoopFor(&Block);
    for (Instruction &I : Block)
      if (accessOf(I).first)
        Found.Accesses += Times;
      else if (isa<BinaryOperator>(I) && I.getType()->isIntegerTy())
        Found.Integers += Times;
    if (L && L->isInnermost() && L->isLoopLatch(&Block))
      Found.InnerPasses += Times;
    else if (Block.getTerminator()->getNumSuccessors() > 1)
      Found.Branches += Times;
  }
  return Found;
}

void addChores(const Chores &Work, const Core &Processor, Prediction &Sum) {
  bool IsTuned = Sum.TunedCycles != Sum.FloatCycles;
  const Costs &Cost = Processor.Cycles;
  double Branch = Cost.Alu + Cost.Branch;
  double Steps = Work.Accesses * Cost.Load + Work.Integers * Cost.Alu;
  double Plain = Steps + (Work.Branches + Work.InnerPasses) * Branch;
  // Loops without calls are unrolled, and share loads as far as registers
  // allow.
  double Unrolled =
      Steps * (Processor.Registers >= RegistersToShare ? 0.5 : 1) +
      Work.InnerPasses *
          (Processor.Registers >= RegistersToTile ? Cost.Alu : Branch) +
      Work.Branches * Branch;
  double InFloat = Processor.HasFloatUnit ? Unrolled : Plain;
  Sum.FloatCycles += InFloat;
  Sum.TunedCycles +=
      (IsTuned ? Unrolled : InFloat) + Work.Checks * 1.5 * Cost.Alu;
}

} // namespace

std::vector<Prediction> predictCycles(const Graph &Flow, const Subject &From,
                                      const Plan &Chosen,
                                      const Board &Profile) {
  StepPrices Prices(Flow, From.Whole, Profile);
  Frequencies Runs(From);
  DenseMap<const Function *, Prediction> Own;
  DenseMap<const Function *, double> Checks;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (const Instruction *Place = Flow.placeOf(Id)) {
      Prediction &Sum = Own[Place->getFunction()];
      Sum.FloatCycles += Chosen[Id].FloatCycles;
      Sum.TunedCycles += Chosen[Id].TunedCycles;
      if (Chosen.checks(Id) && Profile.Overflow != OverflowMode::Unchecked)
        Checks[Place->getFunction()] += Runs.of(Place);
    }

  std::vector<Prediction> Found{{nullptr}};
  for (Function *F : From.Whole.functions()) {
    Prediction Sum = Own.lookup(F);
    Sum.Of = F;
    Chores Work = choresOf(*F, From, Runs);
    Work.Checks = Checks.lookup(F);
    addChores(Work, From.Whole.coreOf(*F), Sum);
    Found.front().FloatCycles += Sum.FloatCycles;
    Found.front().TunedCycles += Sum.TunedCycles;
    Found.push_back(Sum);
  }

  DenseMap<const Function *, Prediction *> Known;
  for (Prediction &Each : Found)
    Known[Each.Of] = &Each;
  for (const Prediction &Callee : reverse(drop_begin(Found))) {
    double Calls = Runs.of(&Callee.Of->getEntryBlock().front());
    for (const Call &Each : From.Whole.callsTo(*Callee.Of))
      if (Prediction *Caller = Known.lookup(Each.Site->getFunction());
          Caller && Caller < &Callee && Calls > 0) {
        double Share =
            From.Whole.isRecursive(*Callee.Of) ? 1 : Runs.of(Each.Site) / Calls;
        Caller->FloatCycles += Share * Callee.FloatCycles;
        Caller->TunedCycles += Share * Callee.TunedCycles;
      }
  }
  return Found;
}

std::vector<double> floatCyclesAround(const Graph &Flow, const Subject &From,
                                      const Plan &Chosen,
                                      const Board &Profile) {
  auto Stays = [&](NodeId Id) {
    return !Chosen[Id].isConverted() && Flow[Id].Is != Op::Constant;
  };
  IntEqClasses Groups(Flow.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    for (const Input &In : Flow[Id].Inputs)
      if (Stays(Id) && Stays(In.From) && Flow[Id].Is != Op::Sink)
        Groups.join(Id, In.From);
  Groups.compress();

  StepPrices Prices(Flow, From.Whole, Profile);
  Frequencies Runs(From);
  std::vector<double> Totals(Groups.getNumClasses()), Cycles(Flow.size());
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Stays(Id))
      Totals[Groups[Id]] += Runs.of(Flow.placeOf(Id)) * Prices.floatCycles(Id);
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    Cycles[Id] = Totals[Groups[Id]];
  return Cycles;
}

} // namespace taffo
