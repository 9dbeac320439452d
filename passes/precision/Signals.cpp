#include "precision/Signals.h"

#include "graph/Footprints.h"
#include "precision/Constants.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

bool isIndexed(const Instruction *Access) {
  const Value *Address = getLoadStorePointerOperand(Access);
  return Address && isa<GetElementPtrInst, PHINode>(
                        Address->stripInBoundsConstantOffsets());
}

} // namespace

bool holdsSignal(const Graph &Flow, const Requirements &Required, NodeId Id) {
  const Node &Place = Flow[Id];
  const Requirement &Asked = Required.of(Id);
  int64_t LeastBytes = LeastSignalLength * Place.Ty->getScalarSizeInBits() / 8;
  auto IsReadAsSample = [&](Graph::User Use) {
    const Node &User = Flow[Use.Of];
    return User.Is != Op::Load || isIndexed(cast<Instruction>(User.Origin));
  };
  // Memory that comes from outside has no size here.
  bool IsShort =
      isa_and_nonnull<GlobalVariable, AllocaInst, CallBase>(Place.Origin) &&
      Place.Origin->getType()->isPointerTy() &&
      constantSizeOf(*Place.Origin).value_or(LeastBytes) < LeastBytes;
  return !Asked.IsJudgedAlone && !Asked.EndsLoop &&
         Asked.For != Purpose::Coefficient && !IsShort &&
         (Flow.Users[Id].empty() || any_of(Flow.Users[Id], IsReadAsSample));
}

bool storesSignal(const Graph &Flow, const Requirements &Required, NodeId Id) {
  return Flow[Id].Is == Op::Store &&
         isIndexed(cast<Instruction>(Flow[Id].Origin)) &&
         all_of(Flow.Users[Id], [&](Graph::User Place) {
           return holdsSignal(Flow, Required, Place.Of);
         });
}

double runsInOneCall(const Instruction &I, const Subject &From) {
  auto &F = const_cast<Function &>(*I.getFunction());
  double Runs = 1;
  for (const Loop *L = From.Whole.loops(F).getLoopFor(I.getParent()); L;
       L = L->getParentLoop())
    Runs *= From.Integers.trips(*L).Bound;
  return Runs;
}

} // namespace taffo
