// Runs each kernel on an abstract heap, through its calls and to a fixed point
// in its loops. Double buffering swaps pointers, so a free is not matched with
// its allocation: it is taken to release the smallest block, which leaves an
// upper bound. A parallel region counts once for each core.

#include "tables/L1Budget.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

#include <numeric>

using namespace llvm;

namespace taffo {
namespace {

/// Upper bounds on what the device runtime keeps in L1, and adds to a block.
constexpr uint64_t RuntimeBytes = 4096;
constexpr uint64_t BlockOverhead = 32;
/// Past any of these, the heap counts as unbounded.
constexpr unsigned MaxCallDepth = 32;
constexpr unsigned MaxLiveBlocks = 128;
constexpr unsigned MaxBlocksRun = 200000;
constexpr uint64_t Boundless = INT32_MAX;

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

/// Bounds on the heap at one point.
struct Heap {
  /// The live blocks, largest first.
  SmallVector<uint64_t> Blocks;
  /// The space in which freed blocks may have left holes.
  uint64_t Holes = 0;

  uint64_t live() const {
    return std::accumulate(Blocks.begin(), Blocks.end(), uint64_t{0});
  }
  uint64_t extent() const { return live() + Holes; }

  void allocate(uint64_t Size) {
    Blocks.insert(lower_bound(Blocks, Size, std::greater<>()), Size);
  }
  void release() {
    Holes = Blocks.size() > 1 ? std::max(Holes, live()) : 0;
    if (!Blocks.empty())
      Blocks.pop_back();
  }
  /// Returns whether it grew.
  bool include(const Heap &Other) {
    Heap Old = *this;
    Blocks.resize(std::max(Blocks.size(), Other.Blocks.size()));
    for (auto [Mine, Theirs] : zip(Blocks, Other.Blocks))
      Mine = std::max(Mine, Theirs);
    Holes = std::max(Holes, Other.Holes);
    return Blocks != Old.Blocks || Holes != Old.Holes;
  }
};

/// The values of integers in one function.
class Integers {
public:
  explicit Integers(Function &F)
      : Libraries(F.getParent()->getTargetTriple()), Library(Libraries),
        Assumptions(F), Dominators(F), Loops(Dominators),
        Evolution(F, Library, Assumptions, Dominators, Loops) {}

  /// \p Known holds the parameters that are constant in this call.
  ConstantRange rangeOf(Value *X, const DenseMap<const Value *, APInt> &Known) {
    ValueToSCEVMapTy Constants;
    for (const auto &[Parameter, Number] : Known)
      Constants[Parameter] = Evolution.getConstant(Number);
    return Evolution.getUnsignedRange(SCEVParameterRewriter::rewrite(
        Evolution.getSCEV(X), Evolution, Constants));
  }

private:
  TargetLibraryInfoImpl Libraries;
  TargetLibraryInfo Library;
  AssumptionCache Assumptions;
  DominatorTree Dominators;
  LoopInfo Loops;
  ScalarEvolution Evolution;
};

class Simulation {
public:
  Simulation(Module &Device, unsigned Cores) : Cores(Cores) {
    SmallVector<Value *> Pending{Device.getFunction("hero_l1malloc"),
                                 Device.getFunction("hero_l1free")};
    while (!Pending.empty())
      if (Value *Reached = Pending.pop_back_val())
        for (Use &U : Reached->uses()) {
          auto *Call = dyn_cast<CallBase>(U.getUser());
          if (Call && (Call->isCallee(&U) || calls(Call, "__kmpc_fork_call"))) {
            if (Involved.insert(Call->getFunction()))
              Pending.push_back(Call->getFunction());
          } else if (isa<Instruction>(U.getUser()) ||
                     !isListedAsUsed(U.getUser())) {
            // Who calls it through that pointer is not known.
            IsBounded = false;
          }
        }
  }

  std::optional<uint64_t> run() {
    for (Function *F : Involved)
      if (none_of(F->users(), IsaPred<CallBase>))
        runAlone(*F, 0);
    // Holes lie where blocks have been.
    for (uint64_t &Bytes : make_second_range(During))
      Bytes = std::min(Bytes, Peak);
    // Whatever no kernel reaches calls itself.
    return IsBounded && Visited.size() == Involved.size() ? std::optional(Peak)
                                                          : std::nullopt;
  }

  /// The most that is in use while each of a kernel's own instructions runs.
  DenseMap<const Instruction *, uint64_t> During;

private:
  using Constants = DenseMap<const Value *, APInt>;

  static bool isListedAsUsed(const User *List) {
    return isa<ConstantArray>(List) &&
           all_of(List->users(), [](const User *Global) {
             return Global->getName().starts_with("llvm.");
           });
  }

  /// A kernel or a region may run any number of times, so it must leave
  /// nothing.
  void runAlone(Function &F, unsigned Depth) {
    IsBounded &= runFunction(F, Constants(), Heap(), Depth).Blocks.empty();
  }

  Heap runFunction(Function &F, const Constants &Known, const Heap &Entry,
                   unsigned Depth) {
    Visited.insert(&F);
    Heap Exit;
    DenseMap<BasicBlock *, Heap> Before{{&F.getEntryBlock(), Entry}};
    SetVector<BasicBlock *> Pending;
    Pending.insert(&F.getEntryBlock());
    while (!Pending.empty() && IsBounded) {
      BasicBlock *Block = Pending.pop_back_val();
      Heap Now = Before[Block];
      for (Instruction &I : *Block) {
        uint64_t Earlier = std::exchange(Peak, 0), Held = Now.extent();
        if (auto *Call = dyn_cast<CallBase>(&I))
          runCall(*Call, Known, Now, Depth);
        if (Depth == 0)
          During[&I] = std::max({During[&I], Held, Peak});
        Peak = std::max(Peak, Earlier);
      }
      IsBounded &=
          ++BlocksRun < MaxBlocksRun && Now.Blocks.size() <= MaxLiveBlocks;
      Instruction *Last = Block->getTerminator();
      if (isa<ReturnInst>(Last))
        Exit.include(Now);
      auto *Branch = dyn_cast<BranchInst>(Last);
      std::optional<bool> Taken = Branch && Branch->isConditional()
                                      ? valueOnSuccess(Branch->getCondition())
                                      : std::nullopt;
      for (auto [Edge, Next] : enumerate(successors(Block)))
        if (Taken != (Edge == 1)) {
          auto [State, IsNew] = Before.try_emplace(Next, Now);
          if (IsNew || State->second.include(Now))
            Pending.insert(Next);
        }
    }
    return Exit;
  }

  void runCall(CallBase &Call, const Constants &Known, Heap &Now,
               unsigned Depth) {
    bool IsFork = calls(&Call, "__kmpc_fork_call");
    auto *Callee = dyn_cast<Function>(IsFork ? Call.getArgOperand(2)
                                             : Call.getCalledOperand());
    if (calls(&Call, "hero_l1free")) {
      Now.release();
    } else if (calls(&Call, "hero_l1malloc")) {
      IsBounded &= Call.arg_size() == 1 &&
                   Call.getArgOperand(0)->getType()->isIntegerTy();
      if (IsBounded)
        Now.allocate(rangeOf(Call, 0, Known)
                         .getUnsignedMax()
                         .getLimitedValue(UINT32_MAX) +
                     BlockOverhead);
      Peak = std::max(Peak, Now.extent());
    } else if (!Involved.contains(Callee)) {
      return;
    } else if (Depth == MaxCallDepth) {
      IsBounded = false;
    } else if (IsFork) {
      uint64_t Outside = std::exchange(Peak, 0);
      runAlone(*Callee, Depth + 1);
      Peak = std::max(Outside, Now.extent() + Cores * Peak);
    } else {
      Constants Passed;
      for (Argument &Parameter : Callee->args())
        if (Parameter.getType()->isIntegerTy() &&
            Call.getFunctionType() == Callee->getFunctionType())
          if (ConstantRange Range = rangeOf(Call, Parameter.getArgNo(), Known);
              Range.isSingleElement())
            Passed[&Parameter] = Range.getLower();
      Now = runFunction(*Callee, Passed, Now, Depth + 1);
    }
    Peak = std::min(Peak, Boundless);
  }

  ConstantRange rangeOf(CallBase &Call, unsigned Argument,
                        const Constants &Known) {
    std::unique_ptr<Integers> &Values = Analyses[Call.getFunction()];
    if (!Values)
      Values = std::make_unique<Integers>(*Call.getFunction());
    return Values->rangeOf(Call.getArgOperand(Argument), Known);
  }

  unsigned Cores;
  /// The functions that allocate or free, themselves or through others.
  SetVector<Function *> Involved;
  SmallPtrSet<Function *, 16> Visited;
  DenseMap<Function *, std::unique_ptr<Integers>> Analyses;
  uint64_t Peak = 0;
  unsigned BlocksRun = 0;
  bool IsBounded = true;
};

uint64_t staticBytes(const Module &Device, const Core &Accelerator) {
  uint64_t Bytes = 0;
  for (const GlobalVariable &Global : Device.globals())
    if (Global.getSection().contains("l1") || Global.isThreadLocal())
      Bytes += (Global.isThreadLocal() ? Accelerator.Count : 1) *
               (Device.getDataLayout().getTypeAllocSize(Global.getValueType()) +
                Global.getAlign().valueOrOne().value());
  return Bytes;
}

} // namespace

std::optional<uint64_t> boundL1Heap(Module &Device, unsigned Cores) {
  std::optional<uint64_t> Peak = Simulation(Device, Cores).run();
  return Peak == Boundless ? std::nullopt : Peak;
}

std::vector<MemoryUse> usesOfL1(Module &Device, const Core &Accelerator) {
  auto L1 = Accelerator.Memories.find("l1");
  if (L1 == Accelerator.Memories.end())
    return {};
  uint64_t Tables = 0;
  if (Function *Load = Device.getFunction(LoadTablesName))
    for (User *Call : Load->users())
      Tables = std::max(Tables,
                        cast<ConstantInt>(Call->getOperand(1))->getZExtValue());
  std::optional<uint64_t> Heap = boundL1Heap(Device, Accelerator.Count);
  std::vector<MemoryUse> Uses{
      {"stacks", Accelerator.Count * Accelerator.StackBytes},
      {"runtime", RuntimeBytes},
      {"static data", staticBytes(Device, Accelerator)},
      {"tables", Tables},
      {Heap ? "heap, at most" : "heap, without a bound",
       Heap.value_or(L1->second.Bytes)},
      {"free", L1->second.Bytes}};
  uint64_t Left = L1->second.Bytes;
  for (MemoryUse &Each : Uses) {
    Each.Bytes = std::min(Each.Bytes, Left);
    Left -= Each.Bytes;
  }
  return Uses;
}

L1Room::L1Room(Module &Device, const Core &Accelerator) {
  auto L1 = Accelerator.Memories.find("l1");
  Simulation Heap(Device, Accelerator.Count);
  uint64_t Taken = Accelerator.Count * Accelerator.StackBytes + RuntimeBytes +
                   staticBytes(Device, Accelerator) + BlockOverhead;
  if (L1 == Accelerator.Memories.end() || L1->second.Bytes < Taken ||
      !Heap.run())
    return;
  Bytes = L1->second.Bytes - Taken;
  InUse = std::move(Heap.During);
}

uint64_t L1Room::spareDuring(ArrayRef<Instruction *> Steps) const {
  uint64_t Most = 0;
  for (const Instruction *Each : Steps)
    Most = std::max(Most, InUse.lookup(Each));
  return Bytes - std::min(Bytes, Most);
}

} // namespace taffo
