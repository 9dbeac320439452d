#include "precision/Requirements.h"

#include "graph/Dataflow.h"
#include "precision/Constants.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IntrinsicInst.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

bool isPowerOfTwo(std::optional<double> X) {
  int Exponent = 0;
  return X && std::abs(std::frexp(*X, &Exponent)) == 0.5;
}

bool isRoot(const Node &Each) {
  return Each.Is == Op::Math && (Each.Function == MathFunction::Sqrt ||
                                 Each.Function == MathFunction::Cbrt ||
                                 Each.Function == MathFunction::Hypot);
}

/// Whether \p Each tells apart small arguments that their neighbours dwarf.
bool magnifiesSmallArguments(const Node &Each) {
  using enum MathFunction;
  return is_contained({Sqrt, Cbrt, Pow, Log, Log2, Log10, Copysign},
                      Each.Function);
}

} // namespace

bool isStepFunction(const Node &Each) {
  using enum MathFunction;
  return Each.Is == Op::Math &&
         is_contained({Floor, Ceil, Trunc, Round, Rint, Fmod}, Each.Function);
}

bool onlyPicks(const Node &Comparison) {
  auto *Test = cast<Instruction>(Comparison.Origin);
  return all_of(Test->users(), [&](const User *U) {
    return isa<SelectInst>(U) &&
           all_of(drop_begin(U->operands()), [&](const Value *V) {
             return is_contained(Test->operands(), V);
           });
  });
}

Count repeatsAt(const Graph &Flow, const Ranges &Proven, NodeId Head) {
  if (Flow.Cut && (*Flow.Cut)[Head].IsHead)
    return repeatsAt(*Flow.Cut, *Proven.ofCut(), Head);
  Count Most;
  for (const Input &In : Flow[Head].Inputs)
    Most = {std::max(Most.Bound, In.Iterations.Bound),
            std::max(Most.Likely, In.Iterations.Likely)};
  double Gain = Proven.gainOf(Head);
  double Memory = Gain < 1 ? 1 / (1 - Gain) : Infinity;
  return {std::min(Most.Bound, Memory), std::min(Most.Likely, Memory)};
}

Requirement Requirement::join(const Requirement &Other) const {
  return {std::max(For, Other.For),
          IsDouble || Other.IsDouble,
          LeadsToDouble || Other.LeadsToDouble,
          IsJudgedAlone || Other.IsJudgedAlone,
          Decides || Other.Decides,
          EndsLoop || Other.EndsLoop,
          KeepsSignOfZero || Other.KeepsSignOfZero,
          std::max(Repeats, Other.Repeats)};
}

Requirements::Requirements(const Graph &Flow, const Subject &From,
                           const Ranges &Exact, const Board &Profile)
    : Flow(Flow), From(From), Exact(Exact), Profile(Profile) {
  findUnrounded();
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    All.push_back(ownOf(Id));
  solveDataflow(Flow, Direction::Backward, [&](NodeId Id, unsigned Index) {
    NodeId Source = Flow[Id].Inputs[Index].From;
    Requirement Joined = All[Source].join(at(Id, Index));
    return std::exchange(All[Source], Joined) != Joined;
  });
}

void Requirements::findUnrounded() {
  // A sum is rounded for sure only once one of its terms is, so this starts
  // from the operations that round.
  auto Rounds = [&](const Node &Each) {
    auto IsExactFactor = [&](const Input &In) {
      return isPowerOfTwo(Flow.constantOf(In.From));
    };
    if (Each.Is == Op::Multiply)
      return none_of(Each.Inputs, IsExactFactor) &&
             !all_of(Each.Inputs, [&](const Input &In) {
               return Flow[In.From].Is == Op::FromInteger;
             });
    if (Each.Is == Op::Divide)
      return !IsExactFactor(Each.Inputs[1]);
    return Each.Is == Op::Math && !isStepFunction(Each);
  };
  for (const Node &Each : Flow.Nodes) {
    Unrounded.push_back(
        !Rounds(Each) && Each.Is != Op::Constant &&
        (Each.Inputs.empty() || Each.Is == Op::FromInteger ||
         (!Each.Given.isEmpty() && Each.Given.magnitude() != 0)));
    HasDoubleBits.push_back(Each.Ty->isDoubleTy() &&
                            !isa_and_nonnull<FPExtInst>(Each.Origin) &&
                            Profile.Precision.value_or(DoubleBits) > FloatBits);
  }
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (Flow[Id].Is == Op::Constant && Flow[Id].Given.magnitude() != 0)
      Unrounded[Id] = true;
  spread(Flow, Direction::Forward, Unrounded, [&](NodeId Id, unsigned Index) {
    const Node &Each = Flow[Id];
    // A constant among other choices is judged where it is chosen.
    if (!isSum(Each.Is) && Flow[Each.Inputs[Index].From].Is == Op::Constant)
      return !Rounds(Each) && all_of(Each.Inputs, [&](const Input &In) {
        return Flow[In.From].Is == Op::Constant;
      });
    if (!isSum(Each.Is))
      return !Rounds(Each) && (Each.Is != Op::Multiply && Each.Is != Op::Divide
                                   ? true
                                   : !Flow.constantOf(Each.Inputs[Index].From));
    NodeId Other = Each.Inputs[1 - Index].From;
    // The other term may be the sum so far, which starts from an exact zero.
    return Unrounded[Other] ||
           (isMove(Flow[Other].Is) &&
            Flow[Other].InComponent == Each.InComponent &&
            Flow[Each.Inputs[Index].From].InComponent != Each.InComponent);
  });
}

bool Requirements::isConsented(NodeId Id) const {
  return any_of(Flow[Id].Parts, [&](const Part *Of) {
    return Of->Says.Type ||
           (Of->Origin->Target && Profile.budgetOf(*Of->Origin->Target));
  });
}

Requirement Requirements::ownOf(NodeId Id) const {
  const Node &Each = Flow[Id];
  Requirement Own;
  // What adds up inside a region is counted there.
  if (Each.IsHead && !Each.InEnclosedLoop)
    Own.Repeats = repeatsAt(Flow, Exact, Id).Bound;
  bool IsSeen =
      (Each.Is == Op::Slot && From.Memory.slot(Each.InSlot).Exposed) ||
      (Each.Is == Op::Slot &&
       any_of(Each.Parts, [](const Part *Of) { return Of->Origin->Target; }));
  if (IsSeen) {
    Own.For = Purpose::Result;
    Own.IsDouble = Own.LeadsToDouble = HasDoubleBits[Id];
  }
  return Own;
}

Requirement Requirements::ofDecision(NodeId Id) const {
  const Node &Each = Flow[Id];
  Requirement Asked{.For = Purpose::Term, .IsDouble = true};
  if (Each.Is == Op::Compare && onlyPicks(Each))
    return {.For = Purpose::Operand};
  Asked.Decides = Asked.IsJudgedAlone = true;
  if (Each.Is != Op::Compare)
    return Asked;
  BasicBlock *Block = cast<Instruction>(Each.Origin)->getParent();
  const Loop *Around = From.Whole.loops(*Block->getParent()).getLoopFor(Block);
  // Whichever tests lie in it, a loop that counts its iterations ends.
  Asked.EndsLoop = Around &&
                   !From.Whole.evolution(*Block->getParent())
                        .hasLoopInvariantBackedgeTakenCount(Around) &&
                   From.Integers.trips(*Around).Bound > MostBiasedRepeats;
  return Asked;
}

Requirement Requirements::at(NodeId Id, unsigned Index) const {
  const Node &Each = Flow[Id];
  NodeId Source = Each.Inputs[Index].From;
  Requirement Asked = All[Id];
  if (isConsented(Id))
    return {};
  if (Each.Is == Op::Sink || Each.Is == Op::Unpacked) {
    bool Inspects = !isa<CallBase, ReturnInst, StoreInst>(Each.Origin) ||
                    isa<IntrinsicInst>(Each.Origin);
    Asked = Asked.join({.For = Purpose::Result,
                        .IsDouble = true,
                        .LeadsToDouble = true,
                        .KeepsSignOfZero = Inspects});
  } else if (Each.Is == Op::Compare || Each.Is == Op::ToInteger ||
             isStepFunction(Each)) {
    Asked = ofDecision(Id);
  } else if (Asked.For == Purpose::None || Each.Is == Op::FromInteger) {
    return {};
  } else if (isSum(Each.Is)) {
    Asked.For = std::max(Asked.For, Purpose::Term);
    Asked.IsDouble = true;
    Asked.IsJudgedAlone = false;
  } else if (Each.Is == Op::Multiply || Each.Is == Op::Divide || isRoot(Each)) {
    bool IsGain =
        Each.Inputs.size() == 2 &&
        Flow[Each.Inputs[1 - Index].From].InComponent == Each.InComponent &&
        Flow[Source].InComponent != Each.InComponent;
    if (IsGain && Asked.Repeats > MostBiasedRepeats)
      Asked.For = Purpose::Coefficient;
    else if (Asked.For == Purpose::Term && !Asked.Decides && !Unrounded[Id])
      Asked.For = Purpose::Operand;
    Asked.For = std::max(Asked.For, Purpose::Factor);
    bool IsDivisor = Each.Is == Op::Divide && Index == 1;
    Asked.IsJudgedAlone |= IsDivisor || isRoot(Each);
    Asked.KeepsSignOfZero |= IsDivisor;
  } else if (Each.Is == Op::Math) {
    Asked.For = std::max(Asked.For, Purpose::Term);
    Asked.IsDouble = true;
    Asked.IsJudgedAlone = magnifiesSmallArguments(Each);
    Asked.KeepsSignOfZero |= Each.Function == MathFunction::Atan2 ||
                             Each.Function == MathFunction::Copysign;
  }
  // A short sum rounds its partial sums by more than the bias of its terms.
  if (Asked.Repeats <= MostBiasedRepeats &&
      Flow[Source].InComponent != Each.InComponent)
    Asked.Repeats = 1;
  Asked.IsDouble &= HasDoubleBits[Source];
  Asked.LeadsToDouble &= HasDoubleBits[Source];
  return Asked;
}

int Requirements::resultBits(const Requirement &Asked) const {
  int Bits = Profile.Precision.value_or(Asked.IsDouble ? DoubleResultBits
                                                       : FloatResultBits);
  return std::min(Bits, Asked.IsDouble ? DoubleBits : FloatBits);
}

int Requirements::sourceBits(const Requirement &Asked) const {
  if (Asked.IsDouble && !Profile.Precision)
    return DoubleBits - BitsBelowSource;
  return std::min(resultBits(Asked) + BitsBelowSource,
                  Asked.IsDouble ? DoubleBits : FloatBits) +
         (Asked.Repeats > LongState           ? BitsForLongState
          : Asked.Repeats > MostBiasedRepeats ? BitsForState
                                              : 0);
}

bool Requirements::needsEveryBit(const Requirement &Asked, NodeId Of) const {
  return Asked.For == Purpose::Coefficient || Asked.EndsLoop ||
         (Asked.For == Purpose::Term && Unrounded[Of]);
}

double Requirements::leastPerBias(const Requirement &Asked) const {
  return Asked.Repeats <= 1
             ? 0
             : std::min(
                   std::ldexp(Asked.Repeats, resultBits(Asked)),
                   std::ldexp(std::sqrt(Asked.Repeats), sourceBits(Asked)));
}

int Requirements::bitsFor(const Requirement &Asked, NodeId Of) const {
  if (needsEveryBit(Asked, Of)) {
    if (Asked.IsDouble)
      return DoubleBits;
    // Whatever precision its results need, a double is there for close numbers
    // that are subtracted.
    if (Asked.For == Purpose::Term && Flow[Of].Ty->isDoubleTy() &&
        Profile.Precision && !isa<FPExtInst>(Flow[Of].Origin))
      return std::min(resultBits(Asked) + FloatBits, DoubleBits);
    return std::min(resultBits(Asked) + 2 * BitsBelowSource, FloatBits);
  }
  switch (Asked.For) {
  case Purpose::None:
  case Purpose::Result:
    return resultBits(Asked);
  case Purpose::Factor:
    return resultBits(Asked) + BitsForFactors;
  default:
    return sourceBits(Asked);
  }
}

} // namespace taffo
