#include "program/Bits.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace taffo {
namespace {

/// Bounds the work on one value; real packing takes a handful of steps.
constexpr unsigned MaxSteps = 256;

class Tracer {
public:
  Tracer(const Program &Whole, Type *Real, const Value &Start)
      : Whole(Whole), Real(Real),
        Layout(isa<Instruction>(Start)
                   ? cast<Instruction>(Start).getDataLayout()
               : isa<Argument>(Start)
                   ? cast<Argument>(Start).getParent()->getDataLayout()
                   : Whole.modules().front()->getDataLayout()),
        Width(bitsOf(Real)) {}

  bool trace(Value *V, uint64_t Offset, Instruction *From);
  bool traceInstruction(Instruction &I, uint64_t Offset);

  SmallVector<Packed, 2> Found;

private:
  uint64_t bitsOf(Type *Ty) const { return Layout.getTypeSizeInBits(Ty); }
  uint64_t offsetOf(Type *Ty, ArrayRef<unsigned> Path) const;
  bool traceInsertion(Instruction &I, uint64_t At, uint64_t Offset);
  bool traceInteger(BinaryOperator &I, uint64_t Offset);
  bool traceResult(CallBase &Site, uint64_t Offset);
  KnownBits knownBits(Value *V, uint64_t Offset) const {
    return computeKnownBits(V, Layout).extractBits(Width, Offset);
  }

  const Program &Whole;
  Type *Real;
  const DataLayout &Layout;
  unsigned Width;
  DenseSet<std::pair<Value *, uint64_t>> Seen;
};

uint64_t Tracer::offsetOf(Type *Ty, ArrayRef<unsigned> Path) const {
  uint64_t Offset = 0;
  for (unsigned Index : Path) {
    Type *Element = GetElementPtrInst::getTypeAtIndex(Ty, Index);
    auto *Struct = dyn_cast<StructType>(Ty);
    Offset +=
        Struct ? Layout.getStructLayout(Struct)->getElementOffsetInBits(Index)
               : Index * Layout.getTypeAllocSizeInBits(Element);
    Ty = Element;
  }
  return Offset;
}

bool Tracer::trace(Value *V, uint64_t Offset, Instruction *From) {
  if (Offset + Width > bitsOf(V->getType()) || Seen.size() > MaxSteps)
    return false;
  if (V->getType() == Real) {
    Found.push_back({V, From});
    return true;
  }
  if (isa<UndefValue>(V) || !Seen.insert({V, Offset}).second)
    return true;
  if (auto *Bits = dyn_cast<Constant>(V)) {
    Constant *Number =
        ConstantFoldLoadFromConst(Bits, Real, APInt(64, Offset / 8), Layout);
    return Offset % 8 == 0 && Number && trace(Number, 0, nullptr);
  }
  if (auto *Parameter = dyn_cast<Argument>(V))
    return Whole.isClosed(*Parameter->getParent()) &&
           all_of(Whole.callsTo(*Parameter->getParent()), [&](const Call &C) {
             Use *Passed = C.argumentFor(*Parameter);
             return Passed && trace(*Passed, Offset, nullptr);
           });
  auto *I = dyn_cast<Instruction>(V);
  return I && traceInstruction(*I, Offset);
}

bool Tracer::traceInsertion(Instruction &I, uint64_t At, uint64_t Offset) {
  Value *Part = I.getOperand(1);
  if (Offset + Width <= At || Offset >= At + bitsOf(Part->getType()))
    return trace(I.getOperand(0), Offset, &I);
  return Offset >= At && trace(Part, Offset - At, &I);
}

bool Tracer::traceInteger(BinaryOperator &I, uint64_t Offset) {
  if (!I.getType()->isIntegerTy())
    return false;
  Value *Left = I.getOperand(0), *Right = I.getOperand(1);
  auto *Amount = dyn_cast<ConstantInt>(Right);
  switch (I.getOpcode()) {
  case Instruction::LShr:
    return Amount && trace(Left, Offset + Amount->getLimitedValue(1024), &I);
  case Instruction::Shl:
    return Amount && Amount->getValue().ule(Offset) &&
           trace(Left, Offset - Amount->getZExtValue(), &I);
  case Instruction::And:
    return knownBits(Right, Offset).isAllOnes() && trace(Left, Offset, &I);
  case Instruction::Or:
    if (knownBits(Right, Offset).isZero())
      return trace(Left, Offset, &I);
    return knownBits(Left, Offset).isZero() && trace(Right, Offset, &I);
  default:
    return false;
  }
}

bool Tracer::traceResult(CallBase &Site, uint64_t Offset) {
  Function *Callee = Site.getCalledFunction();
  return Callee && isFollowable(*Callee) &&
         all_of(*Callee, [&](BasicBlock &Block) {
           auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
           return !Return || trace(Return->getReturnValue(), Offset, Return);
         });
}

bool Tracer::traceInstruction(Instruction &I, uint64_t Offset) {
  auto Through = [&](Value *V) { return trace(V, Offset, &I); };
  if (isa<BitCastInst, FreezeInst>(I) ||
      (isa<PtrToIntInst>(I) && Real->isPointerTy()) ||
      (isa<ZExtInst, TruncInst>(I) && I.getType()->isIntegerTy()))
    return Through(I.getOperand(0));
  if (isa<PHINode>(I))
    return all_of(I.operands(), Through);
  if (isa<SelectInst>(I))
    return Through(I.getOperand(1)) && Through(I.getOperand(2));
  if (auto *Insert = dyn_cast<InsertValueInst>(&I))
    return traceInsertion(I, offsetOf(I.getType(), Insert->getIndices()),
                          Offset);
  if (auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    Value *Group = Extract->getAggregateOperand();
    return trace(
        Group, Offset + offsetOf(Group->getType(), Extract->getIndices()), &I);
  }
  if (isa<InsertElementInst, ExtractElementInst>(I)) {
    auto *Lane = dyn_cast<ConstantInt>(I.getOperand(I.getNumOperands() - 1));
    if (!Lane)
      return false;
    uint64_t At =
        Lane->getLimitedValue(1024) * bitsOf(I.getType()->getScalarType());
    return isa<InsertElementInst>(I) ? traceInsertion(I, At, Offset)
                                     : trace(I.getOperand(0), Offset + At, &I);
  }
  if (auto *Binary = dyn_cast<BinaryOperator>(&I))
    return traceInteger(*Binary, Offset);
  auto *Site = dyn_cast<CallBase>(&I);
  return Site && traceResult(*Site, Offset);
}

} // namespace

std::optional<SmallVector<Packed, 2>>
traceBits(const Program &Whole, Value *Carrier, unsigned Offset, Type *Real) {
  Tracer Walk(Whole, Real, *Carrier);
  if (!Walk.trace(Carrier, Offset, nullptr))
    return std::nullopt;
  return Walk.Found;
}

std::optional<SmallVector<Packed, 2>> traceUnpacking(const Program &Whole,
                                                     Instruction &Unpack) {
  Tracer Walk(Whole, Unpack.getType(), Unpack);
  if (!isa<BitCastInst, ExtractValueInst, ExtractElementInst>(Unpack) ||
      !Walk.traceInstruction(Unpack, 0))
    return std::nullopt;
  return Walk.Found;
}

} // namespace taffo
