// Finds the variables whose magnitude matters to the formats: those upstream of
// an operation that changes the range tenfold. A cycle counts as one operation,
// and the integers that end its loops are among its operands.

#include "plan/Plan.h"
#include "versions/Version.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr double Tenfold = 10;

class Tracer {
public:
  Tracer(const Graph &Flow, const Subject &From, const Ranges &Proven)
      : Flow(Flow), From(From), Proven(Proven), IsSeen(Flow.size()) {}

  SetVector<const Part *> run() {
    for (const Component &Each : Flow.Components)
      if (changesRange(Each))
        append_range(Reals, Each.Members);
    while (!Reals.empty())
      visitReal(Reals.pop_back_val());
    // The list grows meanwhile.
    for (unsigned Index = 0; Index != Integers.size();)
      visitInteger(*Integers[Index++]);
    return Found;
  }

private:
  bool changesRange(const Component &Operation) const;
  void visitReal(NodeId Id);
  void visitInteger(Value &V);

  const Graph &Flow;
  const Subject &From;
  const Ranges &Proven;
  SmallVector<NodeId> Reals;
  std::vector<bool> IsSeen;
  SetVector<Value *> Integers;
  SetVector<const Part *> Found;
};

bool Tracer::changesRange(const Component &Operation) const {
  const Node &First = Flow[Operation.Members.front()];
  if (First.Is == Op::FromInteger)
    return First.Given.magnitude() >= Tenfold;
  if (!Operation.IsCycle && (isMove(First.Is) || !givesReal(First.Is)))
    return false;
  double Result = 0, Least = Infinity, Most = 0;
  for (NodeId Id : Operation.Members) {
    Result = std::max(Result, Proven.of(Id).magnitude());
    for (const Input &In : Flow[Id].Inputs)
      if (Flow[In.From].InComponent != First.InComponent &&
          Flow[In.From].Is != Op::Constant && Flow[In.From].Is != Op::Unknown) {
        Least = std::min(Least, Proven.at(In).magnitude());
        Most = std::max(Most, Proven.at(In).magnitude());
      }
  }
  return Most > 0 && Most < Infinity &&
         (Result >= Tenfold * Most || Tenfold * Result <= Least);
}

void Tracer::visitReal(NodeId Id) {
  if (IsSeen[Id])
    return;
  IsSeen[Id] = true;
  const Node &Each = Flow[Id];
  Found.insert_range(Each.Parts);
  for (const Input &In : Each.Inputs)
    Reals.push_back(In.From);
  Instruction *At = Flow.placeOf(Id);
  if (At && Each.Is == Op::FromInteger)
    Integers.insert(At->getOperand(0));
  if (!At || !Flow.Components[Each.InComponent].IsCycle)
    return;
  for (Loop *L =
           From.Whole.loops(*At->getFunction()).getLoopFor(At->getParent());
       L; L = L->getParentLoop()) {
    SmallVector<BasicBlock *> Exits;
    L->getExitingBlocks(Exits);
    for (BasicBlock *Exit : Exits)
      Integers.insert(Exit->getTerminator());
    // A sum in a register starts anew in the loops around it.
    if (Each.Is != Op::Load && Each.Is != Op::Store)
      break;
  }
}

void Tracer::visitInteger(Value &V) {
  if (isa<Constant>(V))
    return;
  for (User *U : V.users())
    if (std::optional<Mark> Marked = From.Annotations.markOf(*U))
      Found.insert(Marked->Of);
  if (auto *Parameter = dyn_cast<Argument>(&V)) {
    for (const Call &Each : From.Whole.callsTo(*Parameter->getParent()))
      if (Use *Passed = Each.argumentFor(*Parameter))
        Integers.insert(Passed->get());
  } else if (auto *Load = dyn_cast<LoadInst>(&V)) {
    for (SlotId Id : From.Memory.slotsOf(*Load))
      Found.insert_range(From.SlotParts[Id]);
  } else if (auto *I = dyn_cast<Instruction>(&V)) {
    for (Value *Operand : I->operands())
      if (Operand->getType()->isIntegerTy())
        Integers.insert(Operand);
  }
}

} // namespace

Expected<std::vector<std::string>>
findSensitiveVariables(Side In, StringRef Kernel, ArrayRef<ClassRange> Class,
                       Board Profile) {
  // A budget may well be one that only some classes meet.
  Profile.MaxError.clear();
  std::vector<std::string> Names;
  TuneOptions Options;
  Options.Reports = false;
  Options.Amend = [&](Seeds &Annotations) {
    return narrowTo(Class, Kernel, Annotations);
  };
  Options.Observe = [&](const Graph &Flow, const Subject &From, const Plan &) {
    Ranges Exact(Flow);
    for (const Part *Of : Tracer(Flow, From, Exact).run())
      if (Of->Origin->Function == Kernel)
        Names.push_back(Of->Name);
  };
  if (Error Problem = tune(In, {}, Profile, Options).takeError())
    return Problem;
  return Names;
}

} // namespace taffo
