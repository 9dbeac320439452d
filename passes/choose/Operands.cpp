// The details of each converted step: how its operands arrive, and how it
// rounds.
//
// Float arithmetic rounds 0.7f * 10 to 7, and programs rely on that in casts
// and comparisons. With more bits the product is 6.9999999. A guard leaves such
// a tie to the source. Where underflow is unchecked there is none, and a value
// that is within float's rounding of a step, or of a constant that it is
// compared with, is taken to be on it.

#include "choose/Search.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace taffo {
namespace {

/// The share of the demand that one approximation may use up.
constexpr double ToleranceShare = 0.25;
constexpr double LargestQuotientShare = 0x1p-20;
/// In a program with more math calls, those with like ranges share their code.
constexpr int MostCallsApart = 128;

class OperandChooser {
public:
  OperandChooser(const Search &State, const Ranges &Proven,
                 MutableArrayRef<Step> Steps)
      : State(State), Flow(State.Flow), Proven(Proven), Steps(Steps),
        SharesCalls(count_if(Flow.Nodes, [](const Node &Each) {
                      return Each.Is == Op::Math;
                    }) > MostCallsApart) {}
  void choose(NodeId Id);

private:
  Format arrivalOf(NodeId Id, const Input &In) const;
  bool isRounded(NodeId Id) const;
  double shareFor(NodeId Id) const;
  void snap(NodeId Id, double Size);
  void chooseThreshold(NodeId Id, unsigned Side);

  const Search &State;
  const Graph &Flow;
  const Ranges &Proven;
  MutableArrayRef<Step> Steps;
  bool SharesCalls;
};

Format OperandChooser::arrivalOf(NodeId Id, const Input &In) const {
  Format Own = Steps[Id].Form.inRegister();
  Interval Range = usableRange(Proven.at(In));
  Op Is = Flow[Id].Is;
  if (isMove(Is) || Is == Op::Minimum || Is == Op::Maximum ||
      isa<AtomicRMWInst>(Flow[Id].Origin))
    if (isMove(Is) || Own.isScaled() || Own.span().contains(Range))
      return Own;
  if (Steps[In.From].isConverted() && !Range.isPoint())
    return Steps[In.From].Form.inRegister();

  Format Narrow = fitWithRoom(Range, 32);
  const Demand &Needs = State.Needs[In.From];
  bool KeepsScale = isSum(Is) || Is == Op::Negate || Is == Op::Absolute;
  if (KeepsScale &&
      (Own.isScaled() || Own.span().contains(Range.widenedBy(Own.step()))))
    return Own;
  if (Needs.Grain <= Narrow.Fraction && !Range.isPoint())
    return Format::fixed(32, std::max(Needs.Grain, Narrow.Fraction - 31));
  bool IsEnough = Range.isPoint() ||
                  (Needs.Leading == Relative::No &&
                   Narrow.step() <= std::min(Needs.Noise, 16 * Needs.Aim));
  // A mantissa is too short for a double such as a large angle.
  bool NeedsTwoWords = Is == Op::Math && Flow[In.From].Ty->isDoubleTy() &&
                       Needs.Noise < State.Sizes[In.From].size() * 0x1p-28 &&
                       fitWithRoom(Range, 64).step() <= Needs.Noise;
  if (KeepsScale ? !IsEnough || Own.Bits == 64 : !IsEnough && NeedsTwoWords)
    return fitWithRoom(Range, 64);
  return IsEnough ? Narrow : Format::scaled();
}

bool OperandChooser::isRounded(NodeId Id) const {
  return !isShort(Flow, Proven, State.Needs[Id], Id) ||
         (Steps[Id].Form.isFixed() &&
          State.Needs[Id].Grain > Steps[Id].Form.Fraction);
}

/// The relative error that the quotient \p Id may have. None where a program
/// may count on an exact one.
double OperandChooser::shareFor(NodeId Id) const {
  const Demand &Needs = State.Needs[Id];
  bool IsOfShortNumbers = none_of(Flow[Id].Inputs, [&](const Input &In) {
    return !isShort(Flow, Proven, State.Needs[In.From], In.From) &&
           !Proven.at(In).isPoint();
  });
  if (State.Required.of(Id).Decides || IsOfShortNumbers || Steps[Id].IsExact ||
      Steps[Id].Mode != Rounding::Down)
    return 0;
  // A budget is held against the largest value, and not a typical one.
  double Size = State.Profile.MaxError.empty() ? State.Sizes[Id].size()
                                               : Proven.of(Id).magnitude();
  double Share =
      std::min({ToleranceShare * Needs.Noise, 16 * Needs.Aim, Needs.Bias}) /
      Size;
  return Share > 0 ? std::min(Share, LargestQuotientShare) : 0;
}

/// Rounds the operands of \p Id to about the precision of a float of \p Size.
void OperandChooser::snap(NodeId Id, double Size) {
  Interval All = Interval::empty();
  double Grid = Size * 0x1p-21;
  for (auto [In, Form] : zip(Flow[Id].Inputs, Steps[Id].Operands)) {
    All = All.join(usableRange(Proven.at(In)));
    if (Form.isFixed() && !Proven.at(In).isPoint())
      Grid = std::max(Grid, 8 * Form.step());
  }
  if (!(Grid > 0))
    return;
  int Fraction =
      -std::ilogb(Flow[Id].Is == Op::Compare ? Grid : std::min(Grid, 0x1p-10));
  for (unsigned Bits : {32U, 64U})
    if (Fraction <= fitWithRoom(All.widenedBy(Grid), Bits).Fraction) {
      fill(Steps[Id].Operands, Format::fixed(Bits, Fraction));
      return;
    }
}

/// Operand \p Side of the comparison \p Id is a constant.
void OperandChooser::chooseThreshold(NodeId Id, unsigned Side) {
  auto *Comparison = cast<FCmpInst>(Flow[Id].Origin);
  Step &Chosen = Steps[Id];
  double Constant = Proven.at(Flow[Id].Inputs[Side]).lo();
  Format Other = Chosen.Operands[1 - Side];
  Chosen.ThresholdSide = Side;
  // DBL_MAX fits no format, and any number beyond the other side does as well.
  constexpr double Farthest = 0x1p1000;
  if (Other.isFixed() && std::abs(Constant) > Farthest &&
      Other.span().magnitude() < Farthest / 2)
    Chosen.Threshold = Constant = std::copysign(Farthest, Constant);
  double Margin = std::max(std::abs(Constant) * 0x1p-24,
                           Other.isFixed() ? Other.step() : 0);
  if (!State.Profile.GuardsUnderflow &&
      isRounded(Flow[Id].Inputs[1 - Side].From) &&
      32 * Margin < std::abs(Constant)) {
    if (Comparison->isEquality())
      return snap(Id, std::abs(Constant));
    CmpInst::Predicate Test = Side == 1 ? Comparison->getPredicate()
                                        : Comparison->getSwappedPredicate();
    bool Above = (Test & CmpInst::FCMP_OGT) != 0;
    bool Equal = (Test & CmpInst::FCMP_OEQ) != 0;
    Constant += Above != Equal ? Margin : -Margin;
    if (Other.isFixed())
      Constant = std::round(Constant / Other.step()) * Other.step();
    Chosen.Threshold = Constant;
  }
  Chosen.Operands[Side] = fitWithRoom(Interval::point(Constant), 32);
  if (Other.isFixed() && Other.span().contains(Constant) &&
      std::fmod(Constant, Other.step()) == 0)
    Chosen.Operands[Side] = Other;
}

void OperandChooser::choose(NodeId Id) {
  const Node &Each = Flow[Id];
  Step &Chosen = Steps[Id];
  if (!Chosen.isConverted())
    return;
  // A float is compared and cast as it is: rounding it first could only hurt.
  if (!givesReal(Each.Is) && any_of(Each.Inputs, [&](const Input &In) {
        return !Steps[In.From].isConverted() && !Proven.at(In).isPoint();
      })) {
    Chosen.Form = Format::ieee();
    Chosen.Why = Obstacle::NoGain;
    return;
  }
  if (Each.Is != Op::FromInteger)
    for (const Input &In : Each.Inputs)
      Chosen.Operands.push_back(arrivalOf(Id, In));

  if (Each.Is == Op::Compare) {
    for (unsigned Side : {1U, 0U})
      if (Proven.at(Each.Inputs[Side]).isPoint())
        return chooseThreshold(Id, Side);
    return;
  }
  if (Each.Is == Op::ToInteger || isStepFunction(Each)) {
    const Input &In = Each.Inputs.front();
    // A guard finds the distance to a step in the bits of a fraction.
    if (State.Profile.GuardsUnderflow && Chosen.Operands.front().isScaled())
      Chosen.Operands.front() = fitWithRoom(usableRange(Proven.at(In)), 64);
    else if (!State.Profile.GuardsUnderflow && Each.Inputs.size() == 1 &&
             isRounded(In.From))
      snap(Id, State.Sizes[In.From].size());
  }
  if (!givesReal(Each.Is))
    return;

  // The members of a class round alike, so that copies stay equal.
  Demand Needs = State.Needs[Id];
  if (isMove(Each.Is))
    Needs.Bias = State.classOf(Id).Needs.Bias;
  bool IsFixed = Chosen.Form.isFixed();
  Chosen.IsExact =
      IsFixed && Needs.Grain <= Chosen.Form.Fraction &&
      all_of(zip(Each.Inputs, Chosen.Operands), [&](auto Pair) {
        auto [In, Form] = Pair;
        return Form.isFixed() && State.Needs[In.From].Grain <= Form.Fraction;
      });
  // A floor is half a step short on average.
  Chosen.Mode = IsFixed && Chosen.Form.step() / 2 <= Needs.Bias
                    ? Rounding::Down
                    : Rounding::Nearest;
  double Noise = std::min(
      {Needs.Noise, Each.Is == Op::Multiply ? 8 * Needs.Aim : 4 * Needs.Aim,
       Proven.of(Id).magnitude() * 0x1p-12});
  Chosen.Wanted = {ToleranceShare * Noise, Needs.Leading != Relative::No,
                   Each.Ty->isFloatTy() ? 0x1p-23 : 0};
  Chosen.IsShared =
      SharesCalls && Each.Is == Op::Math && Each.Inputs.size() == 1;
  if (Each.Is == Op::Multiply)
    Chosen.Wanted.Absolute = Chosen.IsExact || Chosen.Wanted.Relative
                                 ? 0
                                 : std::min(ToleranceShare * Noise, Needs.Bias);
  if (Each.Is == Op::Divide)
    Chosen.Share = shareFor(Id);
  if (!Chosen.IsExact)
    Chosen.Wanted.Absolute = std::max(Chosen.Wanted.Absolute, Needs.Tolerance);
}

} // namespace

void chooseOperands(const Search &State, const Ranges &Proven,
                    MutableArrayRef<Step> Steps) {
  OperandChooser Chooser(State, Proven, Steps);
  for (NodeId Id = 0; Id < State.Flow.size(); ++Id)
    Chooser.choose(Id);
}

} // namespace taffo
