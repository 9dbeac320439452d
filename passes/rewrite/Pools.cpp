// Buffers are often cut from one allocation, at constant offsets. As one object
// they would share a range, and a result would seem to feed its own operands.
// Each is made to look like an allocation of its own, and stays so if every
// access is proven to keep within its buffer. No byte moves.

#include "program/Catalogue.h"
#include "rewrite/Shadows.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace taffo {
namespace {

/// The catalogue takes it for an allocator. LLVM inlines it in the end.
constexpr StringLiteral CutName = "taffo-cut";
constexpr size_t MostBuffers = 16;
/// Nearer offsets are more likely the fields of a struct, or neighbours.
constexpr int64_t LeastBytes = 32;
constexpr unsigned MaxDepth = 24;
constexpr unsigned MostSteps = 4096;

struct Buffer {
  CallInst *Start;
  /// The offsets from its start that belong to no other buffer.
  Interval Room;
};
using Pool = SmallVector<Buffer, 4>;

/// Gives its second argument. The first is the size that an allocation has.
Function *cutFunction(Module &Code) {
  if (Function *Known = Code.getFunction(CutName))
    return Known;
  IRBuilder<> Builder(Code.getContext());
  Function *Cut = Function::Create(
      FunctionType::get(Builder.getPtrTy(),
                        {Builder.getInt32Ty(), Builder.getPtrTy()}, false),
      GlobalValue::AvailableExternallyLinkage, CutName, Code);
  Cut->addFnAttr(Attribute::AlwaysInline);
  Cut->setDoesNotThrow();
  Builder.SetInsertPoint(BasicBlock::Create(Code.getContext(), "", Cut));
  Builder.CreateRet(Cut->getArg(1));
  return Cut;
}

/// Lists the uses of \p Address, and of constant steps from it, by offset.
void findUses(Instruction &Address, int64_t Offset,
              std::map<int64_t, SmallVector<Use *>> &Uses) {
  for (Use &U : Address.uses()) {
    auto *Step = dyn_cast<GetElementPtrInst>(U.getUser());
    APInt Bytes(Address.getDataLayout().getPointerSizeInBits(), 0);
    if (Step && Step->getType()->isPointerTy() &&
        Step->accumulateConstantOffset(Address.getDataLayout(), Bytes) &&
        Bytes.isSignedIntN(32))
      findUses(*Step, Offset + Bytes.getSExtValue(), Uses);
    else
      Uses[Offset].push_back(&U);
  }
}

Pool cut(CallInst &Allocation, const Seeds &Annotations) {
  std::map<int64_t, SmallVector<Use *>> Uses;
  findUses(Allocation, 0, Uses);
  SmallVector<int64_t> Starts = {0};
  for (const auto &[Offset, Own] : Uses) {
    // An annotation may be meant for the whole block.
    if (Offset < 0 ||
        any_of(
            Own,
            [&](Use *U) {
              return Annotations.markOf(*U->getUser()).has_value();
            }))
      return {};
    if (Offset >= Starts.back() + LeastBytes && any_of(Own, [](Use *U) {
          return getLoadStorePointerOperand(U->getUser()) != U->get() &&
                 !isa<ICmpInst>(U->getUser());
        }))
      Starts.push_back(Offset);
  }
  if (Starts.size() == 1 || Starts.size() > MostBuffers)
    return {};

  IRBuilder<> Builder(Allocation.getNextNode());
  Builder.SetCurrentDebugLocation(Allocation.getDebugLoc());
  auto Advance = [&](Value *From, int64_t Bytes) {
    return Bytes == 0
               ? From
               : Builder.CreateConstGEP1_64(Builder.getInt8Ty(), From, Bytes);
  };
  Pool Buffers;
  for (auto [Index, Start] : enumerate(Starts)) {
    int64_t End = Index + 1 == Starts.size() ? Endless : Starts[Index + 1];
    CallInst *Own =
        Builder.CreateCall(cutFunction(*Allocation.getModule()),
                           {Builder.getInt32(0), Advance(&Allocation, Start)});
    Buffers.push_back(
        {Own, Interval::between(0, static_cast<double>(End - Start))});
    for (auto &[Offset, Listed] :
         make_range(Uses.lower_bound(Start), Uses.lower_bound(End)))
      for (Use *U : Listed)
        U->set(Advance(Own, Offset - Start));
  }
  return Buffers;
}

class Prover {
public:
  Prover(const Program &Whole, const Seeds &Annotations)
      : Whole(Whole), Pointers(Whole, PointsTo::IndirectCalls::Opaque),
        Memory(Whole, Pointers),
        Parts(findAnnotatedSlots(Whole, Annotations, Memory)),
        Integers(Whole, Annotations, Memory, Parts) {}
  bool isKeptTo(const Buffer &Each);

private:
  double limitOf(PHINode &Counter, unsigned Depth);
  Interval valuesOf(Use &Integer, unsigned Depth = 0);
  bool staysInside(Value *Address, Interval Reach);
  bool sourcesStayInside(Value *Address, Interval Reach);
  bool staysInside(Instruction &I);

  const Program &Whole;
  PointsTo Pointers;
  Cells Memory;
  std::vector<PartList> Parts;
  IntegerRanges Integers;

  const Buffer *Current = nullptr;
  ObjectId Target = 0;
  /// The addresses that are being followed, and how far around each.
  DenseMap<Value *, Interval> Open;
  unsigned Steps = 0;
};

/// The highest value that its loop's test leaves \p Counter.
double Prover::limitOf(PHINode &Counter, unsigned Depth) {
  ScalarEvolution &Evolution = Whole.evolution(*Counter.getFunction());
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(&Counter));
  ICmpInst *Test = Walk ? Walk->getLoop()->getLatchCmpInst() : nullptr;
  if (!Test || Test->getOperand(1)->getType() != Counter.getType() ||
      !Walk->getLoop()->isLoopInvariant(Test->getOperand(1)))
    return Infinity;
  for (CmpInst::Predicate Holds : {CmpInst::ICMP_SLT, CmpInst::ICMP_SLE})
    if (Evolution.isKnownOnEveryIteration(
            Holds, Walk, Evolution.getSCEV(Test->getOperand(1))))
      return valuesOf(Test->getOperandUse(1), Depth + 1).hi() -
             (Holds == CmpInst::ICMP_SLT ? 1 : 0);
  return Infinity;
}

Interval Prover::valuesOf(Use &Integer, unsigned Depth) {
  Interval Known = toInterval(Integers.at(Integer), true);
  auto *I = dyn_cast<Instruction>(Integer.get());
  if (!I || Depth == MaxDepth || ++Steps > MostSteps)
    return Known;
  auto Of = [&](unsigned Index) {
    return valuesOf(I->getOperandUse(Index), Depth + 1);
  };
  // Clang spells out the remainder of a collapsed loop.
  Value *Dividend = nullptr;
  const APInt *Divisor = nullptr, *Factor = nullptr;
  Interval Exact = Known;
  if (match(I, m_Sub(m_Value(Dividend),
                     m_Mul(m_IDiv(m_Deferred(Dividend), m_APInt(Divisor)),
                           m_APInt(Factor)))) &&
      *Divisor == *Factor && Divisor->isStrictlyPositive() && Of(0).lo() >= 0)
    Exact = Interval::between(0, Divisor->roundToDouble() - 1);
  else if (I->getOpcode() == Instruction::Add)
    Exact = Of(0) + Of(1);
  else if (I->getOpcode() == Instruction::Sub)
    Exact = Of(0) - Of(1);
  else if (I->getOpcode() == Instruction::Mul)
    Exact = Of(0) * Of(1);
  else if (isa<SExtInst, TruncInst>(I))
    Exact = Of(0);
  else if (match(I, m_IDiv(m_Value(), m_APInt(Divisor))) &&
           Divisor->isStrictlyPositive() && Of(0).lo() >= 0)
    Exact = Interval::between(
        0,
        std::floor((Of(0) / Interval::point(Divisor->roundToDouble())).hi()));
  else if (auto *Phi = dyn_cast<PHINode>(I))
    Exact = Interval::between(Known.lo(), limitOf(*Phi, Depth));
  // Nothing wrapped if that fits the type.
  auto All = ConstantRange::getFull(I->getType()->getIntegerBitWidth());
  return toInterval(All, true).contains(Exact) ? Known.meet(Exact) : Known;
}

bool Prover::sourcesStayInside(Value *Address, Interval Reach) {
  auto Stays = [&](Value *Source) { return staysInside(Source, Reach); };
  if (auto *Step = dyn_cast<GetElementPtrInst>(Address)) {
    auto It = gep_type_begin(Step);
    for (Use &Index : Step->indices()) {
      if (It.isStruct() || !Index->getType()->isIntegerTy())
        return false;
      auto Bytes = static_cast<double>(
          It++.getSequentialElementStride(Step->getDataLayout())
              .getKnownMinValue());
      Reach = Reach + valuesOf(Index) * Interval::point(Bytes);
    }
    return Stays(Step->getPointerOperand());
  }
  if (isa<PHINode, SelectInst>(Address))
    return all_of(cast<User>(Address)->operands(), Stays);
  if (auto *Parameter = dyn_cast<Argument>(Address))
    return Whole.isClosed(*Parameter->getParent()) &&
           all_of(Whole.callsTo(*Parameter->getParent()),
                  [&](const Call &Each) {
                    Use *Passed = Each.argumentFor(*Parameter);
                    return Passed && Stays(*Passed);
                  });
  auto *Load = dyn_cast<LoadInst>(Address);
  return Load && all_of(Memory.slotsOf(*Load), [&](SlotId Id) {
           const Slot &Place = Memory.slot(Id);
           return !Place.Exposed && Place.CopiedFrom.empty() &&
                  all_of(Place.Stores, [&](Instruction *Store) {
                    return isa<StoreInst>(Store) && Stays(Store->getOperand(0));
                  });
         });
}

/// Whether the bytes \p Reach from \p Address lie in the current buffer.
bool Prover::staysInside(Value *Address, Interval Reach) {
  if (Address == Current->Start)
    return Current->Room.contains(Reach);
  if (none_of(Pointers.of(Address),
              [&](const Pointer &P) { return P.Target == Target; }))
    return true;
  // Buffers may be swapped in a circle, but a pointer may not move in one.
  if (auto [Known, IsNew] = Open.try_emplace(Address, Reach); !IsNew)
    return Known->second == Reach;
  bool Stays = ++Steps <= MostSteps && Open.size() <= MaxDepth &&
               sourcesStayInside(Address, Reach);
  Open.erase(Address);
  return Stays;
}

bool Prover::staysInside(Instruction &I) {
  Steps = 0;
  if (auto [Address, Ty] = accessOf(I); Address)
    return staysInside(
        Address,
        Interval::between(
            0, static_cast<double>(
                   I.getDataLayout().getTypeStoreSize(Ty).getKnownMinValue())));
  // Narrowing one buffer would change its distance from another.
  if (isa<PtrToIntInst>(I))
    return staysInside(I.getOperand(0), Interval::unbounded());
  if (isa<ICmpInst>(I) && I.getOperand(0)->getType()->isPointerTy() &&
      none_of(I.operands(), IsaPred<ConstantPointerNull>))
    return all_of(I.operands(), [&](Value *Side) {
      return staysInside(Side, Interval::unbounded());
    });
  auto *Site = dyn_cast<CallBase>(&I);
  KnownCall Known = Site ? lookUpCall(*Site) : KnownCall();
  if (Known.Does != Effect::Copy && Known.Does != Effect::Fill &&
      Known.Does != Effect::Reallocate)
    return true;
  return all_of(Site->args(), [&](Value *Passed) {
    if (!Passed->getType()->isPointerTy() || Pointers.of(Passed).empty())
      return true;
    return staysInside(
        Passed, Known.Length ? valuesOf(Site->getArgOperandUse(*Known.Length))
                                   .join(Interval::point(0))
                             : Interval::unbounded());
  });
}

bool Prover::isKeptTo(const Buffer &Each) {
  std::optional<ObjectId> Id = Pointers.objectOf(Each.Start);
  if (!Id || Pointers.object(*Id).EscapesAt || Pointers.object(*Id).InspectedAt)
    return false;
  Current = &Each;
  Target = *Id;
  // What an annotation claims of an integer would have to be checked.
  return all_of(Whole.functions(),
                [&](Function *F) {
                  return all_of(instructions(*F),
                                [&](Instruction &I) { return staysInside(I); });
                }) &&
         Integers.factsUsed().empty();
}

} // namespace

void cutPools(Program &Whole, const Seeds &Annotations) {
  SmallVector<CallInst *> Allocations;
  for (Function *F : Whole.functions())
    for (Instruction &I : instructions(*F))
      if (auto *Site = dyn_cast<CallInst>(&I);
          Site && lookUpCall(*Site).Does == Effect::Allocate &&
          Site->getCalledFunction()->getName().starts_with("hero_l"))
        Allocations.push_back(Site);
  std::vector<Pool> Pools;
  for (CallInst *Site : Allocations)
    if (Pool Buffers = cut(*Site, Annotations); !Buffers.empty())
      Pools.push_back(Buffers);

  // A pool that is joined again may hold the indices that proved another.
  for (size_t Before = 0;
       std::exchange(Before, Pools.size()) != Pools.size();) {
    Whole.changed();
    auto Failed = Pools.end();
    {
      Prover Proof(Whole, Annotations);
      Failed = partition(Pools, [&](const Pool &Buffers) {
        return all_of(Buffers,
                      [&](const Buffer &Each) { return Proof.isKeptTo(Each); });
      });
    }
    for (const Pool &Buffers : make_range(Failed, Pools.end()))
      for (const Buffer &Each : Buffers) {
        Each.Start->replaceAllUsesWith(Each.Start->getArgOperand(1));
        Each.Start->eraseFromParent();
      }
    Pools.erase(Failed, Pools.end());
  }
}

} // namespace taffo
