// Each function weighs what it allocates plus its heaviest call, and a parallel
// region weighs once for each core. A block counts once, even in a loop, when
// every path frees it before allocating it again or returning.

#include "tables/L1Budget.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace taffo {
namespace {

/// Upper bounds on what the device runtime keeps in L1, and adds to a block.
constexpr uint64_t RuntimeBytes = 4096;
constexpr uint64_t BlockOverhead = 32;
constexpr uint64_t Unbounded = UINT64_MAX;
constexpr unsigned MaxCallDepth = 256;

bool calls(const Value *V, StringRef Name) {
  const auto *Call = dyn_cast<CallBase>(V);
  return Call && Call->getCalledOperand()->getName() == Name;
}

/// Whether \p U, a use of a variable's address, leaves the variable alone.
bool onlyReads(const Use &U, unsigned Depth = 0) {
  const auto *I = cast<Instruction>(U.getUser());
  if (isa<LoadInst>(I) || I->isLifetimeStartOrEnd())
    return true;
  const auto *Call = dyn_cast<CallBase>(I);
  if (!Call || !Call->isArgOperand(&U) || Depth > 4)
    return false;
  // A parallel region has two thread numbers where its fork has three operands.
  bool IsFork = calls(Call, "__kmpc_fork_call");
  const auto *Callee = dyn_cast<Function>(IsFork ? Call->getArgOperand(2)
                                                 : Call->getCalledOperand());
  unsigned Number = U.getOperandNo() - (IsFork ? 1 : 0);
  return Callee && !Callee->isDeclaration() && Number < Callee->arg_size() &&
         all_of(
             Callee->getArg(Number)->uses(),
             [&](const Use &Inner) { return onlyReads(Inner, Depth + 1); });
}

/// Looks through a variable that is set once and shared with parallel regions.
const Value *originOf(const Value *Pointer) {
  const auto *Load = dyn_cast<LoadInst>(Pointer);
  if (!Load || !isa<AllocaInst>(Load->getPointerOperand()))
    return Pointer;
  const Value *Stored = nullptr;
  for (const Use &U : Load->getPointerOperand()->uses()) {
    const auto *Store = dyn_cast<StoreInst>(U.getUser());
    if (Store && U.getOperandNo() == 1 && !Stored)
      Stored = Store->getValueOperand();
    else if (!onlyReads(U))
      return Pointer;
  }
  return Stored ? Stored : Pointer;
}

/// The value of \p Test while no allocation has failed, if that decides it.
std::optional<bool> valueOnSuccess(const Value *Test) {
  using namespace PatternMatch;
  CmpPredicate Predicate;
  const Value *A = nullptr;
  const Value *B = nullptr;
  if (match(Test, m_ICmp(Predicate, m_Value(A), m_Zero())) &&
      ICmpInst::isEquality(Predicate) && calls(originOf(A), "hero_l1malloc"))
    return Predicate == ICmpInst::ICMP_NE;
  if (match(Test, m_LogicalOp(m_Value(A), m_Value(B)))) {
    std::optional<bool> First = valueOnSuccess(A);
    return First == valueOnSuccess(B) ? First : std::nullopt;
  }
  return std::nullopt;
}

bool isAlwaysFreed(const CallBase &Allocation) {
  SmallVector<const Instruction *> Pending{Allocation.getNextNode()};
  SmallPtrSet<const BasicBlock *, 16> Seen;
  while (!Pending.empty()) {
    const Instruction *I = Pending.pop_back_val();
    if (!I || I == &Allocation || isa<ReturnInst>(I))
      return false;
    if (calls(I, "hero_l1free") && originOf(I->getOperand(0)) == &Allocation)
      continue;
    if (!I->isTerminator()) {
      Pending.push_back(I->getNextNode());
      continue;
    }
    const auto *Branch = dyn_cast<BranchInst>(I);
    std::optional<bool> Taken = Branch && Branch->isConditional()
                                    ? valueOnSuccess(Branch->getCondition())
                                    : std::nullopt;
    for (unsigned Edge = 0; Edge < I->getNumSuccessors(); ++Edge)
      if (Taken != (Edge == 1) && Seen.insert(I->getSuccessor(Edge)).second)
        Pending.push_back(&I->getSuccessor(Edge)->front());
  }
  return true;
}

/// The bytes that \p F allocates itself.
uint64_t ownBytes(Function &F) {
  SmallVector<CallBase *> Allocations;
  for (Instruction &I : instructions(F))
    if (calls(&I, "hero_l1malloc"))
      Allocations.push_back(cast<CallBase>(&I));
  if (Allocations.empty())
    return 0;
  TargetLibraryInfoImpl Libraries(F.getParent()->getTargetTriple());
  TargetLibraryInfo Library(Libraries);
  AssumptionCache Assumptions(F);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  ScalarEvolution Evolution(F, Library, Assumptions, Dominators, Loops);
  uint64_t Total = 0;
  for (CallBase *Allocation : Allocations) {
    if (Allocation->arg_size() != 1 || !isAlwaysFreed(*Allocation) ||
        !Allocation->getArgOperand(0)->getType()->isIntegerTy())
      return Unbounded;
    uint64_t Size = Evolution
                        .getUnsignedRangeMax(
                            Evolution.getSCEV(Allocation->getArgOperand(0)))
                        .getLimitedValue(UINT32_MAX);
    // A block that comes and goes may leave a hole of its size.
    unsigned Copies = Loops.getLoopFor(Allocation->getParent()) ? 2 : 1;
    Total += Copies * (Size + BlockOverhead);
  }
  return Total;
}

class Weights {
public:
  explicit Weights(unsigned Cores) : Cores(Cores) {}

  uint64_t of(Function &F, unsigned Depth = 0) {
    // Recursion meets this entry.
    if (auto [Entry, IsNew] = Known.try_emplace(&F, Unbounded); !IsNew)
      return Entry->second;
    uint64_t Heaviest = 0;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        Heaviest = std::max(Heaviest, ofCall(*Call, Depth + 1));
    return Known[&F] = SaturatingAdd(ownBytes(F), Heaviest);
  }

private:
  uint64_t ofCall(CallBase &Call, unsigned Depth) {
    if (Call.isInlineAsm())
      return 0;
    auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
    if (!Callee || Depth > MaxCallDepth)
      return Unbounded;
    if (!Callee->isDeclaration())
      return of(*Callee, Depth);
    // A library may run a function that it is given on every core.
    uint64_t Total = 0;
    for (Value *Argument : Call.args())
      if (auto *Given = dyn_cast<Function>(Argument))
        Total =
            SaturatingMultiplyAdd<uint64_t>(of(*Given, Depth), Cores, Total);
    return Total;
  }

  unsigned Cores;
  DenseMap<const Function *, uint64_t> Known;
};

} // namespace

std::optional<uint64_t> boundL1Heap(Module &Device, unsigned Cores) {
  Function *Allocator = Device.getFunction("hero_l1malloc");
  if (!Allocator || Allocator->use_empty())
    return 0;
  if (Allocator->hasAddressTaken())
    return std::nullopt;
  Weights Weight(Cores);
  uint64_t Heaviest = 0;
  for (Function &F : Device)
    Heaviest = std::max(Heaviest, Weight.of(F));
  return Heaviest < UINT32_MAX ? std::optional(Heaviest) : std::nullopt;
}

uint64_t spareL1Bytes(Module &Device, const Core &Accelerator) {
  auto L1 = Accelerator.Memories.find("l1");
  std::optional<uint64_t> Heap = boundL1Heap(Device, Accelerator.Count);
  if (L1 == Accelerator.Memories.end() || !Heap)
    return 0;
  uint64_t Taken =
      *Heap + RuntimeBytes + Accelerator.Count * Accelerator.StackBytes;
  for (const GlobalVariable &Global : Device.globals())
    if (Global.getSection().contains("l1") || Global.isThreadLocal())
      Taken += (Global.isThreadLocal() ? Accelerator.Count : 1) *
               (Device.getDataLayout().getTypeAllocSize(Global.getValueType()) +
                Global.getAlign().valueOrOne().value());
  return L1->second.Bytes - std::min(L1->second.Bytes, Taken);
}

} // namespace taffo
