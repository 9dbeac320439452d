#include "choose/Shortcuts.h"

#include "choose/Demand.h"
#include "estimate/Steps.h"

using namespace llvm;

namespace taffo {
namespace {

/// A call with less of the tuned program's time is not worth a table.
constexpr double LeastShare = 1.0 / 64;
/// With the rounding to float, these two make libm's 4 units in the last place.
constexpr double RelativeError = 0x1p-23, ShareOfAbsoluteError = 0x1p-24;
/// Results below this may go to libm after all.
constexpr double LargestLeastResult = 0x1p-4;
/// For the tests, the conversions and the call.
constexpr double CyclesAround = 70;

/// The ordinary values of argument \p Index.
Interval windowOf(MathFunction Function, unsigned Index) {
  auto Within = [](double Most) { return Interval::between(-Most, Most); };
  switch (Function) {
  case MathFunction::Exp:
  case MathFunction::Exp2:
  case MathFunction::Expm1:
  case MathFunction::Sinh:
  case MathFunction::Cosh:
  case MathFunction::Tanh:
  case MathFunction::Sin:
  case MathFunction::Cos:
    return Within(80);
  case MathFunction::Exp10:
    return Within(32);
  case MathFunction::Log:
  case MathFunction::Log2:
  case MathFunction::Log10:
    return Interval::between(0x1p-100, 0x1p100);
  case MathFunction::Pow:
    return Index == 0 ? Interval::between(0x1p-30, 0x1p30) : Within(4);
  case MathFunction::Tan:
    return Within(1.5);
  default:
    return Within(0x1p60).meet(domainOf(Function));
  }
}

/// Whether the program may count on a result such as 3^13 being whole.
bool isTestedExactly(const Graph &Flow, NodeId Id) {
  return any_of(Flow.Users[Id], [&](Graph::User Use) {
    const Node &User = Flow[Use.Of];
    if (User.Is == Op::Cast || User.Is == Op::Mark)
      return isTestedExactly(Flow, Use.Of);
    return User.Is == Op::ToInteger || isStepFunction(User) ||
           (User.Is == Op::Compare &&
            cast<FCmpInst>(User.Origin)->isEquality());
  });
}

bool isCandidate(const Node &Each, const Step &Own, const Core &Processor) {
  // A root is cheap, and exactly rounded; the others after Erfc are exact.
  return Each.Is == Op::Math && Each.Ty->isFloatTy() &&
         Each.Function != MathFunction::Sqrt &&
         Each.Function <= MathFunction::Erfc && Each.IsConnected &&
         !Processor.HasFloatUnit && isa<CallInst>(Each.Origin) &&
         !cast<CallInst>(Each.Origin)->getFunction()->hasOptSize() &&
         is_contained({Obstacle::Unbounded, Obstacle::Starved,
                       Obstacle::Unverified, Obstacle::NoGain},
                      Own.Why);
}

} // namespace

void addShortcuts(const Graph &Flow, const Subject &From, const Board &Profile,
                  Plan &Chosen) {
  StepPrices Prices(Flow, From.Whole, Profile);
  double Least = LeastShare * Chosen.TunedCycles;
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    const Node &Each = Flow[Id];
    Step &Own = Chosen.Steps[Id];
    if (Own.isConverted() || Own.FloatCycles <= Least ||
        !isCandidate(Each, Own, Prices.coreOf(Id)) || isTestedExactly(Flow, Id))
      continue;
    Shortcut Way;
    SmallVector<Operand, 2> Arguments;
    for (auto [Index, In] : enumerate(Each.Inputs)) {
      std::optional<double> Known = Flow.constantOf(In.From);
      Way.Windows.push_back(Known && Each.Inputs.size() > 1 &&
                                    std::isfinite(*Known)
                                ? Interval::point(*Known)
                                : windowOf(Each.Function, Index));
      Arguments.push_back({Format::scaled(), Way.Windows.back()});
    }
    Interval Results =
        rangeOf(Each.Function, {Way.Windows.data(), Way.Windows.size()});
    Way.Wanted = {0x1p-26 * std::min(Results.magnitude(), 1.0), true};
    std::optional<Price> Found =
        priceCall(Prices.coreOf(Id), Profile, Each.Function,
                  {Arguments.data(), Arguments.size()},
                  {Format::scaled(), Results}, Way.Wanted);
    if (!Found || Found->RelativeError > RelativeError ||
        Found->AbsoluteError > ShareOfAbsoluteError * LargestLeastResult)
      continue;
    // Underflow and overflow are libm's to report.
    Way.LeastResult =
        std::max(Found->AbsoluteError / ShareOfAbsoluteError, 0x1p-120);
    double Saved = Own.FloatCycles * (1 - (Found->Cycles + CyclesAround) /
                                              Prices.floatCycles(Id));
    if (Saved <= 0)
      continue;
    Own.TunedCycles -= Saved;
    Chosen.TunedCycles -= Saved;
    Own.Quicker = std::move(Way);
  }
}

} // namespace taffo
