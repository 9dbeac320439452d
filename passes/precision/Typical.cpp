#include "precision/Typical.h"

#include "precision/Trials.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

#include <random>

using namespace llvm;

namespace taffo {
namespace {

/// What an integer is taken to be when only its type bounds it.
constexpr double SmallCount = 16;
/// Points that stand for a distribution, in standard deviations.
constexpr double Samples[] = {-1.45, -0.85, -0.3, 0.25, 0.9, 1.45};

Typical scaled(Typical X, double Factor) {
  return {X.Mean * Factor, X.Spread * std::abs(Factor), X.IsGuess};
}

Typical sum(Typical A, Typical B) {
  return {A.Mean + B.Mean, std::hypot(A.Spread, B.Spread),
          A.IsGuess || B.IsGuess};
}

Typical product(Typical A, Typical B) {
  return {A.Mean * B.Mean,
          std::hypot(A.Spread * B.Spread, A.Mean * B.Spread, A.Spread * B.Mean),
          A.IsGuess || B.IsGuess};
}

Typical typicalOf(const Observed &Seen) {
  if (Seen.Range.lo() < 0 && Seen.Range.hi() > 0)
    return {0, Seen.Size};
  return {Seen.Range.hi() > 0 ? Seen.Size : -Seen.Size,
          std::min(Seen.Size / 2, Typical::uniform(Seen.Range).Spread)};
}

Typical summarise(ArrayRef<double> Values) {
  Typical Result;
  auto Count = static_cast<double>(std::max<size_t>(Values.size(), 1));
  for (double X : Values)
    Result.Mean += X / Count;
  for (double X : Values)
    Result.Spread =
        std::hypot(Result.Spread, (X - Result.Mean) / std::sqrt(Count));
  return Result;
}

/// Large constants stand for "none" as often as not, and a table may span many
/// decades, as a polynomial's does. The smaller ones then set the size.
Typical ofConstants(MutableArrayRef<double> Values) {
  constexpr double WidestSpan = 4096;
  Typical All = summarise(Values);
  sort(Values, [](double A, double B) { return std::abs(A) < std::abs(B); });
  ArrayRef<double> Sized = Values.drop_while([](double X) { return X == 0; });
  if (Sized.empty())
    return All;
  if (double Low = std::abs(Sized[Sized.size() / 4]);
      Low * WidestSpan < All.size())
    return {0, Low};
  return All;
}

/// The arguments of the call \p Each at one of the sample points.
SmallVector<double, 2> sampleArguments(const Node &Each, const Ranges &Proven,
                                       ArrayRef<Typical> Sizes, size_t Point) {
  SmallVector<double, 2> Arguments;
  for (const Input &In : Each.Inputs) {
    Typical Size = Sizes[In.From];
    Interval Range = Proven.at(In);
    double X = Size.Mean + Size.Spread * Samples[Point];
    Arguments.push_back(
        Range.hasNumbers() ? std::clamp(X, Range.lo(), Range.hi()) : X);
    Point = (Point * 5 + 2) % std::size(Samples);
  }
  return Arguments;
}

class Estimator {
public:
  Estimator(const Graph &Flow, const Ranges &Proven, const Cells &Memory)
      : Sizes(Flow.size()), Excess(Flow.size(), 1), Gains(&Proven), Flow(Flow),
        Proven(Proven), Memory(Memory) {}
  void estimate(const Component &Each);

  std::vector<Typical> Sizes;
  /// How many times larger a node is if merges give their largest members.
  std::vector<double> Excess;
  /// The ranges that were solved on this very graph.
  const Ranges *Gains;

private:
  Typical at(const Input &In) const;
  Typical ofInteger(NodeId Id) const;
  Typical ofMath(const Node &Each) const;
  Typical ofMove(NodeId Id) const;
  Typical evaluate(NodeId Id) const;
  double excessOf(NodeId Id) const;
  void update(NodeId Id, Typical Size);
  Typical afterPasses(NodeId Head, bool OnlyScales, bool Scales) const;
  void spreadAmongHeads(const Component &Cycle);
  void raiseToFinalRanges(const Component &Cycle);
  bool followDecay(const Component &Cycle);
  void followInputs(const Component &Cycle);
  Typical ofLoad(NodeId Id) const;
  void estimatePasses(const Component &Each);

  const Graph &Flow;
  const Ranges &Proven;
  const Cells &Memory;
  Trials Tried{Flow, Proven};
};

Typical confined(Typical Size, Interval Range) {
  if (!Range.hasNumbers())
    return {};
  if (Range.isPoint())
    return {Range.lo(), 0};
  if (!std::isfinite(Size.size()))
    return {0, 1, true};
  if (Size.size() > Range.magnitude() || Size.size() < Range.leastMagnitude())
    return Size.size() > Range.magnitude()
               ? Typical::uniform(Range)
               : Typical{std::copysign(Range.leastMagnitude(), Range.lo()),
                         Size.Spread, Size.IsGuess};
  Size.Spread = std::min(Size.Spread, Range.hi() - Range.lo());
  return Size;
}

Typical Estimator::at(const Input &In) const {
  return In.Conditions.empty() ? Sizes[In.From]
                               : confined(Sizes[In.From], Proven.at(In));
}

Typical Estimator::ofInteger(NodeId Id) const {
  const Node &Each = Flow[Id];
  if (!Each.Inputs.empty())
    return at(Each.Inputs.front());
  // Bits cut from a word fill their range, and so does what is scaled to one.
  auto *Source =
      dyn_cast<Instruction>(cast<Instruction>(Each.Origin)->getOperand(0));
  bool Fills =
      Each.Given.magnitude() <= 0x1p20 ||
      (Source &&
       (Source->isIntDivRem() || Source->isShift() ||
        Source->isBitwiseLogicOp()) &&
       Each.Given.magnitude() <= 0x1p24) ||
      all_of(Flow.Users[Id], [&](Graph::User Use) {
        Op Is = Flow[Use.Of].Is;
        // A divisor gives a small quotient whatever its own size.
        return (Is == Op::Multiply || (Is == Op::Divide && Use.Index == 0)) &&
               !Proven.isChecked(Use.Of) && Proven.of(Use.Of).magnitude() <= 2;
      });
  return Fills ? Typical::uniform(Each.Given) : Typical{SmallCount, 0, true};
}

Typical Estimator::ofMath(const Node &Each) const {
  SmallVector<double> Results;
  for (size_t Point = 0; Point < std::size(Samples); ++Point) {
    SmallVector<double, 2> Arguments =
        sampleArguments(Each, Proven, Sizes, Point);
    if (double Y = taffo::evaluate(Each.Function,
                                   {Arguments.data(), Arguments.size()});
        std::isfinite(Y))
      Results.push_back(Y);
  }
  Typical Size = summarise(Results);
  // An exponential's mean says little about most of its values.
  sort(Results, [](double A, double B) { return std::abs(A) < std::abs(B); });
  if (!Results.empty() && Results[Results.size() / 2] != 0 &&
      std::abs(Results[Results.size() / 2]) * 4 < Size.size() &&
      Size.size() > 1)
    Size = scaled(Size, std::max(std::abs(Results[Results.size() / 2]), 1.0) /
                            Size.size());
  Size.IsGuess = Results.empty() || Sizes[Each.Inputs.front().From].IsGuess;
  return Size;
}

/// A merge is judged by its smallest member. Constants count only among
/// themselves, since they mostly start a sum or end a range.
Typical Estimator::ofMove(NodeId Id) const {
  const Node &Each = Flow[Id];
  std::optional<Typical> Smallest;
  SmallVector<double> Constants;
  if (Each.Is == Op::Slot)
    for (auto [Offset, Initial] : Memory.slot(Each.InSlot).Initial)
      Constants.push_back(
          cast<ConstantFP>(Initial)->getValueAPF().convertToDouble());
  bool IsTable = Constants.size() > 1;
  for (const Input &In : Each.Inputs) {
    Typical Size = at(In);
    if (Flow.closesCycle(Id, In) || Size.size() == 0)
      continue;
    if (Proven.of(In.From).isPoint())
      Constants.push_back(Size.Mean);
    else if (!Smallest || Size.size() < Smallest->size())
      Smallest = Size;
  }
  // A search starts at zero in one place, and far beyond any result elsewhere.
  bool HasZero =
      Each.Given.contains(0) || any_of(Each.Inputs, [&](const Input &In) {
        return Proven.of(In.From) == Interval::point(0);
      });
  if (Each.IsHead && HasZero)
    erase_if(Constants, [](double X) { return std::abs(X) >= 999; });
  Typical Given = ofConstants(Constants);
  if (!Smallest || (IsTable && Given.size() < Smallest->size()))
    return Given;
  return *Smallest;
}

/// A sum in memory may end by being scaled down in its place, as for a mean.
/// What reads it afterwards is judged by that.
Typical Estimator::ofLoad(NodeId Id) const {
  Typical Size = ofMove(Id);
  for (const Input &Place : Flow[Id].Inputs)
    for (const Input &In : Flow[Place.From].Inputs) {
      if (!Flow.closesCycle(Place.From, In) || Flow[In.From].Is != Op::Store ||
          Flow[Place.From].InComponent == Flow[Id].InComponent)
        continue;
      NodeId Stored = Flow[In.From].Inputs.front().From;
      while (Flow[Stored].Is == Op::Mark || Flow[Stored].Is == Op::Cast)
        Stored = Flow[Stored].Inputs.front().From;
      if (double Small = Sizes[In.From].size();
          is_contained({Op::Multiply, Op::Divide, Op::Math}, Flow[Stored].Is) &&
          Small != 0 && 8 * Small < Size.size())
        Size = Sizes[In.From];
    }
  return Size;
}

Typical Estimator::evaluate(NodeId Id) const {
  const Node &Each = Flow[Id];
  auto Operand = [&](unsigned Index) { return at(Each.Inputs[Index]); };
  if (!Each.Terms.empty()) {
    Typical Total;
    for (Term Part : Each.Terms)
      Total = sum(Total, scaled(Sizes[Part.Of], Part.Factor));
    return Total;
  }
  switch (Each.Is) {
  case Op::Constant:
    return {Each.Given.hasNumbers() ? Each.Given.lo() : 0, 0};
  case Op::Unknown:
    return {0, 1, true};
  case Op::FromInteger:
    return ofInteger(Id);
  case Op::Add:
  case Op::Subtract:
    return sum(Operand(0), scaled(Operand(1), Each.Is == Op::Add ? 1 : -1));
  case Op::Multiply:
    if (Typical X = Operand(0); Each.Inputs[0].From == Each.Inputs[1].From)
      return {X.size() * X.size(), X.size() * X.Spread, X.IsGuess};
    return product(Operand(0), Operand(1));
  case Op::Divide: {
    // The largest divisors give the smallest quotients.
    Typical Divisor = Operand(1);
    if (double Factor = Excess[Each.Inputs[1].From]; Factor > 8)
      Divisor = scaled(Divisor, Factor);
    double Square = Divisor.size() * Divisor.size();
    return product(Operand(0), scaled(Divisor, Square > 0 ? 1 / Square : 0));
  }
  case Op::Negate:
    return scaled(Operand(0), -1);
  case Op::Absolute:
    return {0.85 * Operand(0).size(), 0.5 * Operand(0).size(),
            Operand(0).IsGuess};
  case Op::Math:
    return ofMath(Each);
  case Op::Load:
    return ofLoad(Id);
  default:
    return givesReal(Each.Is) ? ofMove(Id) : Typical();
  }
}

double Estimator::excessOf(NodeId Id) const {
  const Node &Each = Flow[Id];
  double Size = Sizes[Id].size(), Largest = Size;
  // Beyond a product of two variables it says too little.
  bool Mixes =
      Each.Is == Op::Multiply && Each.Inputs[0].From != Each.Inputs[1].From &&
      none_of(Each.Inputs,
              [&](const Input &In) { return Proven.of(In.From).isPoint(); });
  if (Size == 0 || Each.Seen || Mixes)
    return 1;
  bool IsRoot = Each.Is == Op::Math && Each.Function == MathFunction::Sqrt;
  for (const Input &In : Each.Inputs) {
    double Factor = Excess[In.From];
    if (Flow.closesCycle(Id, In) || Proven.of(In.From).isPoint() ||
        Sizes[In.From].IsGuess)
      continue;
    if (Each.Is == Op::Multiply || Each.Is == Op::Divide || IsRoot)
      Largest *= IsRoot ? std::sqrt(Factor) : Factor;
    else if (Each.Is != Op::Math && (Factor > 1 || !isSum(Each.Is)))
      Largest = std::max(Largest, at(In).size() * Factor);
  }
  return std::max(std::min(Largest, Proven.of(Id).magnitude()) / Size, 1.0);
}

void Estimator::update(NodeId Id, Typical Size) {
  const Node &Each = Flow[Id];
  if (Each.Seen && Each.Seen->Size != 0)
    Size = typicalOf(*Each.Seen);
  if (Size.IsGuess && Each.Assumed)
    Size = scaled(Typical::uniform(Each.Assumed->Declared),
                  Each.Assumed->Of->Says.Share);
  if (Size.IsGuess && Each.Is == Op::Slot)
    for (const Part *Of : Each.Parts)
      if (Of->Says.Range)
        Size = scaled(Typical::uniform(*Of->Says.Range), Of->Says.Share);
  // Variables that came to share a slot are judged by the smallest.
  if (Each.Is == Op::Slot && Each.Parts.size() > 1)
    for (const Part *Of : Each.Parts)
      if (Of->Says.Final && Of->Says.Range && Of->Says.Range->magnitude() > 0 &&
          Size.size() > Of->Says.Range->magnitude())
        Size = Typical::uniform(*Of->Says.Range);
  Sizes[Id] = confined(Size, Proven.of(Id));
  if (!Each.Seen)
    Sizes[Id] = Tried.refine(Id, Sizes[Id]);
  Excess[Id] = excessOf(Id);
}

/// Extends what one pass round the cycle did to \p Head over all its passes.
Typical Estimator::afterPasses(NodeId Head, bool OnlyScales,
                               bool Scales) const {
  Typical Before = Sizes[Head];
  double Gain = Gains->gainOf(Head);
  double Passes = repeatsAt(Flow, *Gains, Head).Likely;
  std::optional<Typical> Result;
  for (const Input &In : Flow[Head].Inputs) {
    Typical After = at(In);
    if (!Flow.closesCycle(Head, In) || After.size() == 0)
      continue;
    if (OnlyScales && Scales && After.size() < Before.size())
      return scaled(Before, std::pow(After.size() / Before.size(),
                                     std::min(In.Iterations.Likely, 64.0)));
    if (After.size() > Before.size() && !OnlyScales) {
      // Growth beyond a plain sum can't be told from a bound that is loose.
      double Steps = std::max(
          1.0, Gain <= 1 + 0x1p-10 ? Passes - 1 : std::min(Passes / 2, 4.0));
      double Variance = std::max(
          After.Spread * After.Spread - Before.Spread * Before.Spread, 0.0);
      After = sum(Before, {(After.Mean - Before.Mean) * Steps,
                           std::sqrt(Variance * Steps), After.IsGuess});
    } else if (Before.size() != 0 &&
               (After.size() > Before.size() || Proven.of(In.From).isPoint() ||
                After.size() * 8 > Before.size())) {
      After = Before;
    }
    // One state is as large as its largest contribution makes it.
    if (!Result || After.size() > Result->size())
      Result = After;
  }
  return Result.value_or(Before);
}

void Estimator::estimate(const Component &Each) {
  estimatePasses(Each);
  // What was zero at every sample must still be held when it is not.
  for (NodeId Id : Each.Members)
    if (Interval Range = Proven.of(Id);
        Sizes[Id].size() == 0 && Range.magnitude() != 0)
      Sizes[Id] = {0,
                   std::min(Range.magnitude(), 1.0) *
                       (Flow[Id].Is == Op::Math ? 0.25 : 0x1p-8),
                   true};
}

void Estimator::estimatePasses(const Component &Each) {
  auto Refresh = [&](bool Heads) {
    for (NodeId Id : Each.Members)
      if (Flow[Id].IsHead == Heads)
        update(Id, evaluate(Id));
  };
  Refresh(true);
  Refresh(false);
  if (!Each.IsCycle)
    return;
  bool OnlyScales = none_of(Each.Members, [&](NodeId Id) {
    return isSum(Flow[Id].Is) || Flow[Id].Is == Op::Math;
  });
  bool Scales = any_of(Each.Members, [&](NodeId Id) {
    return Flow[Id].Is == Op::Multiply || Flow[Id].Is == Op::Divide;
  });
  // A head that starts at zero gets its size from the others, pass by pass.
  DenseSet<NodeId> Settled;
  constexpr unsigned MostRounds = 8;
  for (unsigned Round = 0, Before = ~0U;
       Round < MostRounds && Before != Settled.size(); ++Round) {
    Before = Settled.size();
    SmallVector<std::pair<NodeId, Typical>> Grown;
    for (NodeId Id : Each.Members)
      if (Flow[Id].IsHead && !Settled.contains(Id))
        Grown.emplace_back(Id, afterPasses(Id, OnlyScales, Scales));
    for (auto [Id, Size] : Grown) {
      update(Id, Size);
      if (Size.size() != 0)
        Settled.insert(Id);
    }
    Refresh(false);
  }
  if (!OnlyScales) {
    spreadAmongHeads(Each);
    if (!followDecay(Each))
      raiseToFinalRanges(Each);
    followInputs(Each);
  }
  Refresh(false);
}

/// Lets what enters one head reach the others, as a position gets its size from
/// a speed. Products of heads would grow without end, so nothing gets larger
/// than the cycle already has something.
void Estimator::spreadAmongHeads(const Component &Cycle) {
  double Largest = 0;
  for (NodeId Id : Cycle.Members)
    if (Flow[Id].IsHead)
      Largest = std::max(Largest, Sizes[Id].size());
  for (NodeId Id : Cycle.Members)
    for (const Input &In : Flow[Id].Inputs)
      if (Typical After = at(In);
          Flow.closesCycle(Id, In) && After.size() > 4 * Sizes[Id].size())
        update(Id, scaled(After, std::min(1.0, Largest / After.size())));
}

/// Positive state to which nothing is added, such as a product of
/// probabilities, may shrink in every pass. Returns whether it does.
bool Estimator::followDecay(const Component &Cycle) {
  constexpr double MostPasses = 64, Shrunk = 0x1p-8;
  auto IsOwn = [&](const Input &In) {
    return Flow[In.From].InComponent == Flow[Cycle.Members.front()].InComponent;
  };
  double Passes = 0;
  DenseMap<NodeId, double> Means;
  for (NodeId Id : Cycle.Members) {
    const Node &Each = Flow[Id];
    bool IsLinear =
        isSum(Each.Is)
            ? all_of(Each.Inputs,
                     [&](const Input &In) {
                       return IsOwn(In) || Sizes[In.From].size() == 0;
                     })
        : Each.Is == Op::Multiply ? count_if(Each.Inputs, IsOwn) == 1
                                  : isMove(Each.Is);
    if (!IsLinear || Each.Is == Op::Subtract || Each.Seen ||
        Proven.of(Id).lo() < 0)
      return false;
    for (const Input &In : Each.Inputs)
      Passes = std::max(Passes, In.Iterations.Likely);
    Means[Id] = Sizes[Id].size();
  }
  for (unsigned Pass = 0; Pass < std::min(Passes, MostPasses); ++Pass)
    for (NodeId Id : Cycle.Members) {
      const Node &Each = Flow[Id];
      double Mean = Each.Is == Op::Multiply;
      for (const Input &In : Each.Inputs) {
        double X = IsOwn(In) ? Means[In.From] : Sizes[In.From].size();
        Mean = Each.Is == Op::Multiply ? Mean * X
               : Each.Is == Op::Add    ? Mean + X
                                       : std::max(Mean, IsOwn(In) ? X : 0);
      }
      Means[Id] = Mean;
    }
  bool Decays = false;
  for (NodeId Id : Cycle.Members)
    if (Flow[Id].IsHead && Means[Id] > 0 &&
        Means[Id] < Shrunk * Sizes[Id].size()) {
      update(Id, {Means[Id], Means[Id] / 2});
      Decays = true;
    }
  return Decays;
}

/// State that is corrected by its distance from an input, as a running mean is,
/// ends up near that input.
void Estimator::followInputs(const Component &Cycle) {
  for (NodeId Id : Cycle.Members) {
    const Node &Each = Flow[Id];
    if (Each.Is != Op::Subtract ||
        Flow[Each.Inputs[0].From].InComponent == Each.InComponent)
      continue;
    Typical Followed = at(Each.Inputs[0]);
    NodeId State = Each.Inputs[1].From;
    bool IsCorrected = any_of(Flow.Users[State], [&](Graph::User Use) {
      return Flow[Use.Of].Is == Op::Add &&
             Flow[Use.Of].InComponent == Each.InComponent;
    });
    if (Flow[State].Is == Op::Load)
      State = Flow[State].Inputs.front().From;
    if (IsCorrected && Flow[State].IsHead && !Followed.IsGuess &&
        std::abs(Followed.Mean) > 2 * Followed.Spread)
      update(State, {Followed.Mean, Followed.Spread / 2});
  }
}

/// State that adapts in small steps over a long run gets to a size that a few
/// passes don't show, and of which its final range says more.
void Estimator::raiseToFinalRanges(const Component &Cycle) {
  constexpr double ManyPasses = 256;
  for (NodeId Id : Cycle.Members) {
    const Node &Each = Flow[Id];
    if (!Each.IsHead || Each.Seen || Gains->gainOf(Id) < 1 ||
        repeatsAt(Flow, *Gains, Id).Bound < ManyPasses)
      continue;
    for (const Part *Of : Each.Parts)
      if (double Least = Of->Says.Final && Of->Says.Range
                             ? Of->Says.Range->magnitude() * 0x1p-8
                             : 0;
          Each.Parts.size() == 1 && Sizes[Id].size() < Least)
        update(Id, {0, Least});
  }
}

} // namespace

Typical Typical::uniform(Interval Range) {
  // A range that spans decades without reaching zero is meant to be used.
  double Least = Range.leastMagnitude(), Most = Range.magnitude();
  if (Least > 0 && Most > 256 * Least) {
    double Middle = std::sqrt(Least) * std::sqrt(Most) * 8;
    return {std::copysign(Middle, Range.lo()), Middle / 2};
  }
  return {Range.lo() / 2 + Range.hi() / 2,
          (Range.hi() - Range.lo()) / std::sqrt(12.0)};
}

std::vector<Typical> estimateTypical(const Graph &Flow, const Ranges &Proven,
                                     const Cells &Memory) {
  Estimator Estimate(Flow, Proven, Memory);
  for (const Component &Each : Flow.Components)
    Estimate.estimate(Each);
  if (!Flow.Cut)
    return std::move(Estimate.Sizes);

  // With the assumed values known, the sums between them are seen clearly.
  constexpr double FewPasses = 4;
  Estimator Refined(*Flow.Cut, Proven, Memory);
  Refined.Gains = Proven.ofCut();
  Refined.Sizes = Estimate.Sizes;
  Refined.Excess = Estimate.Excess;
  for (bool IsLast : {false, true}) {
    for (const Component &Each : Flow.Cut->Components)
      if (!(*Flow.Cut)[Each.Members.front()].IsCut)
        Refined.estimate(Each);
    for (NodeId Id = 0; Id < Flow.size(); ++Id) {
      if (Flow[Id].Is != Op::Slot || !Flow[Id].IsHead || (*Flow.Cut)[Id].IsHead)
        continue;
      // Memory that is overwritten a few times holds each of its contents for a
      // while. Memory that is updated over and over holds their sum.
      bool IsOverwritten = all_of(Flow[Id].Inputs, [](const Input &In) {
        return In.Iterations.Bound <= FewPasses;
      });
      if (!IsOverwritten ||
          Refined.Sizes[Id].size() > Estimate.Sizes[Id].size())
        Refined.Sizes[Id] = Estimate.Sizes[Id];
      for (Graph::User Use : Flow.Users[Id])
        if (!IsLast && Refined.Sizes[Id].size() < Refined.Sizes[Use.Of].size())
          Refined.Sizes[Use.Of] = Refined.Sizes[Id];
    }
  }
  return std::move(Refined.Sizes);
}

void scramble(MutableArrayRef<Typical> Sizes, unsigned Seed) {
  // Wild sizes mostly leave a program in float, so some seeds stay near.
  std::minstd_rand Random(Seed);
  int Span = 2 << Seed % 4;
  for (Typical &Each : Sizes)
    Each = scaled(
        Each,
        std::ldexp(1.0, static_cast<int>(Random() % (2 * Span + 1)) - Span));
}

double slopeOf(const Graph &Flow, const Ranges &Proven, ArrayRef<Typical> Sizes,
               NodeId Id, unsigned Index) {
  const Node &Each = Flow[Id];
  double Step = Sizes[Each.Inputs[Index].From].size() * 0x1p-24;
  SmallVector<double> Slopes;
  for (size_t Point = 0; Point < std::size(Samples); ++Point) {
    SmallVector<double, 2> Arguments =
        sampleArguments(Each, Proven, Sizes, Point);
    double Here = evaluate(Each.Function, {Arguments.data(), Arguments.size()});
    Arguments[Index] += Step;
    double Slope = std::abs(
        (evaluate(Each.Function, {Arguments.data(), Arguments.size()}) - Here) /
        Step);
    if (std::isfinite(Slope))
      Slopes.push_back(Slope);
  }
  sort(Slopes);
  return Slopes.empty() ? 1 : Slopes[Slopes.size() * 2 / 3];
}

} // namespace taffo
