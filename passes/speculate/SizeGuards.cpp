// A result has to be large beside its worst error. What is computed on further
// has to be about as good as the source's value, whose roundings add up like
// noise, and so is held against the root of the sum of the errors' squares.
//
// Signals cross zero, so a small value gets second chances off the usual path.

#include "speculate/SizeGuards.h"

#include "precision/Constants.h"
#include "precision/Signals.h"
#include "tuned/Fallback.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr double CertainShare = 0x1p-24;
/// Each is kept in a register until the guard.
constexpr size_t MostWitnesses = 3;
constexpr unsigned DeepestSearch = 16;
/// A signal with more small samples than this runs out of credit.
constexpr double MostSmallSamples = 0.1;

bool passesOnOneValue(const Node &Each) {
  return is_contained({Op::Mark, Op::Cast, Op::Negate, Op::Absolute}, Each.Is);
}

class SizeGuarder {
public:
  SizeGuarder(const Draft &Plan, RegionId Region)
      : Plan(Plan), Flow(Plan.Flow), Region(Region) {}

  bool mayBeNegativeZero(NodeId Id, unsigned Depth = 0) const;
  void addTerms(NodeId Id, double Least, SizeGuard &Guard,
                unsigned Depth = 0) const;
  void addOldState(NodeId Id, SizeGuard &Guard) const;
  double failuresOf(const Witness &Each) const {
    NodeId Of = Each.Index ? Flow[Each.Of].Inputs[*Each.Index].From : Each.Of;
    return shareBelow(Plan.Sizes[Of], Each.Least);
  }

private:
  bool isComputedHere(NodeId Id) const {
    return Plan.Steps[Id].isConverted() && Flow[Id].InRegion == Region;
  }

  const Draft &Plan;
  const Graph &Flow;
  RegionId Region;
};

bool SizeGuarder::mayBeNegativeZero(NodeId Id, unsigned Depth) const {
  const Node &Each = Flow[Id];
  if (Each.Is == Op::Constant)
    return isa<ConstantFP>(Each.Origin) &&
           cast<ConstantFP>(Each.Origin)->getValue().isNegZero();
  if (!Plan.Proven.of(Id).contains(0) || Each.Is == Op::FromInteger)
    return false;
  if (!Plan.Steps[Id].isConverted() || Depth == DeepestSearch)
    return true;
  // Such a zero would have escaped.
  if (Each.InRegion != Region || Each.Is == Op::Load)
    return false;
  auto Is = [&](const Input &In) {
    return mayBeNegativeZero(In.From, Depth + 1);
  };
  switch (Each.Is) {
  case Op::Absolute:
    return false;
  case Op::Add:
    return all_of(Each.Inputs, Is);
  case Op::Subtract:
    return Is(Each.Inputs.front());
  case Op::Negate:
    return true;
  case Op::Multiply:
  case Op::Divide:
  case Op::Math:
    return any_of(Each.Inputs, [&](const Input &In) {
      return Plan.Proven.at(In).lo() < 0 || Is(In);
    });
  default:
    return any_of(Each.Inputs, Is);
  }
}

/// A sum is small only if its terms are alike in size. If the source has
/// rounded one of them, that is then the measure of its error.
void SizeGuarder::addTerms(NodeId Id, double Least, SizeGuard &Guard,
                           unsigned Depth) const {
  const Node &Each = Flow[Id];
  if (!isComputedHere(Id) || Depth == DeepestSearch ||
      Guard.Witnesses.size() >= DeepestSearch)
    return;
  if (passesOnOneValue(Each))
    return addTerms(Each.Inputs.front().From, Least, Guard, Depth + 1);
  if (Each.Is == Op::Multiply || Each.Is == Op::Divide) {
    // The source's error is scaled too, by no less than this.
    for (unsigned Side : {1U, 0U}) {
      Interval Range = Plan.Proven.at(Each.Inputs[Side]);
      double Factor = Each.Is == Op::Multiply ? Range.leastMagnitude()
                      : Side == 1             ? 1 / Range.magnitude()
                                              : 0;
      if (std::isnormal(Factor))
        addTerms(Each.Inputs[1 - Side].From, Least / Factor, Guard, Depth + 1);
    }
    return;
  }
  // The last partial sum of a loop says no more than the whole.
  if (!isSum(Each.Is) || Each.InEnclosedLoop)
    return;
  if (Each.Ty->isFloatTy() && any_of(Each.Inputs, [&](const Input &In) {
        return !Plan.Required.mayBeUnrounded(In.From) &&
               Flow[In.From].Is != Op::Constant;
      })) {
    // A term that isn't a sum itself is more likely to be at hand.
    unsigned Side = isSum(Flow[Each.Inputs[0].From].Is) &&
                    !isSum(Flow[Each.Inputs[1].From].Is);
    Guard.Witnesses.push_back({Id, Side, Least});
  }
  for (const Input &In : Each.Inputs)
    addTerms(In.From, Least, Guard, Depth + 1);
}

/// The values that fed-back state has one after another are a signal too.
void SizeGuarder::addOldState(NodeId Id, SizeGuard &Guard) const {
  const Node &Each = Flow[Id];
  if (Each.Is == Op::Phi && Each.IsHead && Each.InRegion == NoRegion &&
      any_of(Flow.Users[Id], [&](Graph::User Use) {
        return Flow[Use.Of].Inputs[Use.Index].InRegion == Region;
      }))
    Guard.Witnesses.push_back({Id, std::nullopt, Guard.Least});
  auto *Store = dyn_cast<StoreInst>(Each.Origin);
  if (!Store || Each.Is != Op::Store)
    return;
  const DominatorTree &Tree = Plan.From.Whole.dominators(*Store->getFunction());
  for (Graph::User Place : Flow.Users[Id])
    for (Graph::User Use : Flow.Users[Place.Of])
      if (auto *Load = dyn_cast<LoadInst>(Flow[Use.Of].Origin);
          Load && isComputedHere(Use.Of) &&
          Flow[Use.Of].InComponent == Each.InComponent &&
          Load->getPointerOperand() == Store->getPointerOperand() &&
          Tree.dominates(Load, Store))
        return Guard.Witnesses.push_back({Use.Of, std::nullopt, Guard.Least});
}

SizeGuard::Credit creditFor(const Draft &Plan, NodeId Id) {
  if (!storesSignal(Plan.Flow, Plan.Required, Id))
    return SizeGuard::None;
  auto &Store = *cast<Instruction>(Plan.Flow[Id].Origin);
  if (runsInOneCall(Store, Plan.From) >= LeastSignalLength)
    return SizeGuard::Local;
  // A function's own arrays must not make it depend on earlier calls.
  bool Outlives = none_of(Plan.Flow.Users[Id], [&](Graph::User Place) {
    auto *Local = dyn_cast<AllocaInst>(Plan.Flow[Place.Of].Origin);
    return Local && Local->getFunction() == Store.getFunction();
  });
  return Outlives && Plan.From.Whole.isInMainThread(*Store.getFunction())
             ? SizeGuard::Static
             : SizeGuard::None;
}

} // namespace

double leastMagnitude(const Draft &Plan, const Requirement &Asked, NodeId Of,
                      Deviation Error, Format Form) {
  const Requirements &Required = Plan.Required;
  int Bits = Required.bitsFor(Asked, Of);
  if (Asked.For == Purpose::None)
    return 0;
  if (Error.Relative > std::ldexp(1.0, -Bits))
    return Infinity;
  if (Error.Worst == 0 || Required.needsEveryBit(Asked, Of))
    return std::ldexp(Error.Worst, Bits);
  // One rounding to nearest is half a step, and may hit where the source's
  // misses.
  double Noise =
      std::max(std::sqrt(Error.Squares),
               Form.isFixed() ? std::min(Form.step(), 2 * Error.Worst) : 0);
  double Least = std::ldexp(Noise, Required.sourceBits(Asked));
  if (Asked.For < Purpose::Operand)
    Least = std::min(Least, std::ldexp(Error.Worst + Noise / 2, Bits));
  return Error.Bias == 0
             ? Least
             : std::max(Least, Error.Bias * Required.leastPerBias(Asked));
}

double shareBelow(Typical Size, double Least) {
  if (!std::isfinite(Least))
    return 1;
  // No estimate is that sure of a value's distance from zero.
  double Spread =
      std::max(Size.Spread, std::abs(Size.Mean) / 4) * std::sqrt(2.0);
  if (!(Spread > 0))
    return 0;
  return (std::erf((Least - Size.Mean) / Spread) +
          std::erf((Least + Size.Mean) / Spread)) /
         2;
}

void guardSize(const Draft &Plan, NodeId Id, std::optional<unsigned> Index,
               Deviation Error) {
  const Graph &Flow = Plan.Flow;
  Step &Own = Plan.Steps[Id];
  const Input *In = Index ? &Flow[Id].Inputs[*Index] : nullptr;
  NodeId Of = In ? In->From : Id;
  Requirement Asked = In ? Plan.Required.at(Id, *Index) : Plan.Required.of(Id);
  Format Form =
      (In && Own.isConverted() ? Own.Operands[*Index] : Plan.Steps[Of].Form);
  SizeGuarder Finder(Plan, In ? In->InRegion : Flow[Id].InRegion);

  SizeGuard Guard{leastMagnitude(Plan, Asked, Of, Error, Form)};
  Guard.KeepsSignOfZero = Asked.KeepsSignOfZero && Finder.mayBeNegativeZero(Of);
  if (Guard.KeepsSignOfZero)
    Guard.Least =
        std::max(Guard.Least, Form.isFixed() ? Form.step() : 0x1p-1000);
  if (Guard.Least <=
      (In ? Plan.Proven.at(*In) : Plan.Proven.of(Id)).leastMagnitude())
    return;
  Guard.AllowsExact = !Guard.KeepsSignOfZero || !Plan.Steps[Of].isConverted();

  double Failures = shareBelow(Plan.Sizes[Of], Guard.Least);
  double Alone = Failures;
  // Data is often far quieter than estimated, so even a guard that is expected
  // to hold gets its witnesses, unless a second word makes it all but certain.
  if (Failures > CertainShare && std::isfinite(Guard.Least) &&
      Error.Worst > 0 && !Plan.Required.needsEveryBit(Asked, Of)) {
    Finder.addTerms(Of, 2 * Guard.Least, Guard);
    if (In && !Asked.IsJudgedAlone &&
        Flow[Of].InComponent == Flow[Id].InComponent)
      Finder.addOldState(Id, Guard);
    for (Graph::User Use : Flow.Users[Id])
      if (!In && !Asked.IsJudgedAlone && Flow[Use.Of].Is == Op::Phi &&
          Flow[Use.Of].InComponent == Flow[Id].InComponent)
        Finder.addOldState(Use.Of, Guard);
    stable_sort(Guard.Witnesses, [&](const Witness &A, const Witness &B) {
      return Finder.failuresOf(A) < Finder.failuresOf(B);
    });
    size_t Kept = 0;
    // Witnesses are small together far more often than by chance.
    for (; Kept < std::min(Guard.Witnesses.size(), MostWitnesses) &&
           Finder.failuresOf(Guard.Witnesses[Kept]) < 0.9;
         ++Kept)
      Failures *= std::sqrt(Finder.failuresOf(Guard.Witnesses[Kept]));
    Guard.Witnesses.truncate(Kept);
  }
  if (In && std::isfinite(Guard.Least) && Form.isFixed())
    Guard.Signal = creditFor(Plan, Id);
  if (Guard.Signal != SizeGuard::None) {
    Guard.LeastSample =
        std::ldexp(Guard.Least, -std::min(Plan.Required.bitsFor(Asked, Of) -
                                              Plan.Required.resultBits(Asked),
                                          BitsBelowSource));
    double Tiny = shareBelow(Plan.Sizes[Of], Guard.LeastSample) * Failures /
                  std::max(Alone, CertainShare);
    Failures = std::pow(Failures, LongestQuietRun / 2) +
               (Tiny < MostSmallSamples ? Tiny / FirstCredit : Tiny);
  }
  // Any one iteration sends the whole of an enclosed loop to its float copy.
  if (const Loop *Around = Flow[Id].InEnclosedLoop)
    Failures = 1 - std::pow(1 - std::min(Failures, 1.0),
                            Plan.From.Integers.trips(*Around).Bound);
  Own.Guarded.Failures = std::max(Own.Guarded.Failures, Failures);
  (In ? Plan.guardsAt(Id, *Index).Size : Own.Guarded.Leaving) =
      std::move(Guard);
}

bool guardInitialValues(const Draft &Plan, NodeId Id) {
  const Slot &Place = Plan.From.Memory.slot(Plan.Flow[Id].InSlot);
  const Requirement &Asked = Plan.Required.of(Id);
  Step &Own = Plan.Steps[Id];
  if (Asked.For == Purpose::None || Plan.Required.isConsented(Id) ||
      Plan.Flow[Id].Given.isEmpty())
    return true;
  size_t Short =
      count_if(make_second_range(Place.Initial), [&](Constant *Each) {
        return !keepsBits(
            cast<ConstantFP>(Each)->getValueAPF().convertToDouble(), Own.Form,
            Plan.Required.bitsFor(Asked, Id));
      });
  if (Short == 0 || (holdsSignal(Plan.Flow, Plan.Required, Id) &&
                     Short * SamplesPerSmallOne <= Place.Initial.size()))
    return true;
  Own.Guarded.MayEscape = true;
  Own.InitialBits = Plan.Required.bitsFor(Asked, Id);
  return !Place.Stores.empty();
}

} // namespace taffo
