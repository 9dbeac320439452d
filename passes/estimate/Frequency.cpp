#include "estimate/Frequency.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ProfDataUtils.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

constexpr double HostWeight = 1.0 / 50;
constexpr double RareWeight = 1e-4;
constexpr double LeastStatedShare = 1.0 / 64;
constexpr double MostRuns = 1e15;

/// Between the low estimate and the bound, where the bound means anything.
double tripsOf(const Loop &L, IntegerRanges &Integers) {
  Count Trips = Integers.trips(L);
  return Trips.Bound > 0x1p16 && Trips.Bound != Trips.Likely
             ? 4 * Trips.Likely
             : std::sqrt(Trips.Bound * Trips.Likely);
}

using Passes = SmallDenseMap<const Loop *, double>;

/// The value of \p Count when some loops are in the given passes.
std::optional<double> valueOf(const SCEV *Count, const Passes &At) {
  if (const auto *Known = dyn_cast<SCEVConstant>(Count))
    return Known->getAPInt().signedRoundToDouble();
  SmallVector<double, 2> Parts;
  for (const SCEV *Each : isa<SCEVCouldNotCompute>(Count)
                              ? ArrayRef<const SCEV *>()
                              : Count->operands()) {
    std::optional<double> Part = valueOf(Each, At);
    if (!Part)
      return std::nullopt;
    Parts.push_back(*Part);
  }
  if (const auto *Steps = dyn_cast<SCEVAddRecExpr>(Count))
    return Steps->isAffine() && At.contains(Steps->getLoop())
               ? std::optional(Parts[0] + Parts[1] * At.at(Steps->getLoop()))
               : std::nullopt;
  if (isa<SCEVCastExpr>(Count))
    return Parts.front();
  if (isa<SCEVAddExpr>(Count))
    return sum_of(Parts);
  if (isa<SCEVMulExpr>(Count))
    return product_of(Parts);
  if (isa<SCEVSMaxExpr, SCEVUMaxExpr>(Count))
    return *max_element(Parts);
  return std::nullopt;
}

/// The passes of the last loop of \p Nest for each run of the first. Where
/// lengths depend on outer counters, as in a triangle, those are sampled.
double passesOf(ArrayRef<const Loop *> Nest, const Subject &From, Passes &At) {
  constexpr unsigned Samples = 4;
  constexpr size_t DeepestSampled = 4;
  const Loop &L = *Nest.front();
  Count Known = From.Integers.trips(L);
  double Trips = tripsOf(L, From.Integers), Sum = 0;
  if (Known.Bound != Known.Likely)
    if (std::optional<double> Taken =
            valueOf(From.Whole.evolution(*L.getHeader()->getParent())
                        .getBackedgeTakenCount(&L),
                    At))
      Trips = std::clamp(*Taken + 1, 0.5, std::max(Known.Bound, 1.0));
  if (Nest.size() == 1)
    return Trips;
  unsigned Points = Nest.size() <= DeepestSampled ? Samples : 1;
  for (unsigned Point = 0; Point < Points; ++Point) {
    At[&L] = (Trips - 1) * (Point + 0.5) / Points;
    Sum += passesOf(Nest.drop_front(), From, At);
  }
  return Trips * Sum / Points;
}

/// How often the one branch to \p Block says that it goes there.
std::optional<double> statedShareOf(const BasicBlock &Block) {
  const BasicBlock *Before = Block.getSinglePredecessor();
  uint64_t First = 0, Second = 0;
  if (!Before || !isa<BranchInst>(Before->getTerminator()) ||
      !extractBranchWeights(*Before->getTerminator(), First, Second) ||
      First + Second == 0)
    return std::nullopt;
  bool IsFirst = Before->getTerminator()->getSuccessor(0) == &Block;
  return std::max(LeastStatedShare,
                  static_cast<double>(IsFirst ? First : Second) /
                      static_cast<double>(First + Second));
}

} // namespace

Frequencies::Frequencies(const Subject &From) {
  const Program &Whole = From.Whole;
  if (Whole.modules().size() > 1)
    Host = Whole.modules().front();
  for (Function *F : Whole.functions()) {
    double Calls = Whole.isClosed(*F) ? 0 : 1;
    for (const Call &Each : Whole.callsTo(*F))
      Calls += Runs.lookup(Each.Site->getParent());
    if (Whole.isRecursive(*F))
      Calls = std::max(Calls, 1.0) * Count::unknown().Likely;
    // The host's version of a kernel runs only when offloading fails.
    if (F->getParent() == Host && F->hasFnAttribute(KernelAttribute))
      Calls *= RareWeight;

    Passes Totals;
    for (const Loop *Inner : Whole.loops(*F).getLoopsInPreorder()) {
      SmallVector<const Loop *> Nest;
      for (const Loop *L = Inner; L; L = L->getParentLoop())
        Nest.insert(Nest.begin(), L);
      Passes At;
      Totals[Inner] = passesOf(Nest, From, At);
    }
    // What lies behind a rare branch is as rare.
    DenseMap<const DomTreeNode *, double> Behind;
    for (const DomTreeNode *Node :
         depth_first(Whole.dominators(*F).getRootNode())) {
      BasicBlock &Block = *Node->getBlock();
      const Loop *Inner = Whole.loops(*F).getLoopFor(&Block);
      double Times = Behind[Node] = Behind.lookup_or(Node->getIDom(), Calls);
      if (std::optional<double> Share = statedShareOf(Block)) {
        Times *= *Share;
        if (Inner == Whole.loops(*F).getLoopFor(Block.getSinglePredecessor()))
          Behind[Node] = Times;
      } else if (Inner && Inner->getLoopLatch() &&
                 !Whole.dominators(*F).dominates(&Block,
                                                 Inner->getLoopLatch())) {
        Times /= 2;
      }
      if (Inner)
        Times *= Totals.at(Inner);
      Runs[&Block] = std::min(Times, MostRuns);
    }
  }
}

double Frequencies::of(const Instruction *I) const {
  if (!I)
    return 0;
  return Runs.lookup(I->getParent()) *
         (I->getModule() == Host ? HostWeight : 1);
}

} // namespace taffo
