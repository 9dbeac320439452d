// An error that reaches the result along several paths is scaled by the sum of
// their signed slopes, which are found backward as in automatic
// differentiation. The slopes are intervals that hold every chord, so no term
// of a higher order is left over. They overlook that two operands may be
// related, so the ranges of shared values are split, the worst part first.

#include "estimate/Formula.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr unsigned MostSteps = 48;

class Formula {
public:
  Formula(const Graph &Flow, const StepErrors &Steps, NodeId Root,
          function_ref<bool(NodeId)> Expands, ArrayRef<double> Errors)
      : Flow(Flow), Steps(Steps), Errors(Errors) {
    collect(Root, Expands);
  }
  bool sharesValues() const {
    return any_of(Members, [](const Member &Each) { return Each.IsShared; });
  }
  AffineError worstPart(unsigned Splits) const;

private:
  struct Member {
    NodeId Id;
    /// Indices of earlier members; none for an operand of the whole formula.
    SmallVector<unsigned, 2> Inputs;
    bool IsShared = false;
  };
  struct Box {
    /// Of the members' computed values; only those of operands are used.
    std::vector<Interval> Ranges;
    AffineError Form{};
    double Total = 0;
    unsigned Depth = 0;
  };

  unsigned collect(NodeId Id, function_ref<bool(NodeId)> Expands);
  void evaluate(Box &Part, bool IsSplit) const;
  SmallVector<unsigned> findSplittable() const;

  const Graph &Flow;
  const StepErrors &Steps;
  ArrayRef<double> Errors;
  /// Each after its inputs.
  std::vector<Member> Members;
  SmallDenseMap<NodeId, unsigned, 16> Indices;
  unsigned Expanded = 0;
};

unsigned Formula::collect(NodeId Id, function_ref<bool(NodeId)> Expands) {
  if (auto Found = Indices.find(Id); Found != Indices.end()) {
    Members[Found->second].IsShared = !Steps.of(Id).isPoint();
    return Found->second;
  }
  Member New{Id, {}};
  if (Expanded < MostSteps && Expands(Id)) {
    ++Expanded;
    for (const Input &In : Flow[Id].Inputs)
      New.Inputs.push_back(collect(In.From, Expands));
  }
  Members.push_back(std::move(New));
  return Indices[Id] = Members.size() - 1;
}

void Formula::evaluate(Box &Part, bool IsSplit) const {
  std::vector<Interval> Values = Part.Ranges;
  std::vector<StepErrors::Operands> Given(Members.size());
  for (auto [Each, Value, Operands] : zip(Members, Values, Given)) {
    for (auto [From, Range] : zip(Each.Inputs, Steps.operandsOf(Each.Id))) {
      Interval Both = Values[From].meet(Range);
      Operands.push_back(Both.hasNumbers() ? Both : Range);
    }
    if (!Each.Inputs.empty())
      Value = Steps.apply(Each.Id, Operands);
    else if (IsSplit)
      Value = Value.widenedBy(Errors[Each.Id]).meet(Steps.of(Each.Id));
  }

  Part.Form = {};
  std::vector<Interval> Slopes(Members.size(), Interval::point(0));
  Slopes.back() = Interval::point(1);
  for (size_t Index = Members.size(); Index-- > 0;) {
    const Member &Each = Members[Index];
    double Gain = Slopes[Index].magnitude();
    if (Each.Inputs.empty()) {
      Part.Form.Operands.push_back({Each.Id, Gain});
      continue;
    }
    Part.Form.Roundings.push_back(
        {Each.Id, Gain, Steps.added(Each.Id, Given[Index])});
    for (auto [Side, From] : enumerate(Each.Inputs))
      Slopes[From] = Slopes[From] +
                     Slopes[Index] * Steps.slopes(Each.Id, Side, Given[Index]);
  }
  Part.Total = Part.Form.total(Errors);
}

/// The operands that reach the result along more than one path.
SmallVector<unsigned> Formula::findSplittable() const {
  SmallVector<unsigned> Found;
  std::vector<bool> Repeats(Members.size());
  for (size_t Index = Members.size(); Index-- > 0;) {
    const Member &Each = Members[Index];
    if (!Each.IsShared && !Repeats[Index])
      continue;
    for (unsigned From : Each.Inputs)
      Repeats[From] = true;
    Interval Range = Steps.of(Each.Id);
    if (Each.Inputs.empty() && Range.isFinite() && Range.lo() < Range.hi())
      Found.push_back(Index);
  }
  return Found;
}

AffineError Formula::worstPart(unsigned Splits) const {
  std::vector<Box> Parts(1);
  for (const Member &Each : Members)
    Parts.front().Ranges.push_back(Steps.of(Each.Id));
  evaluate(Parts.front(), false);
  SmallVector<unsigned> Axes = findSplittable();
  auto Worst = Parts.begin();
  for (unsigned Split = 0; Split < Splits && !Axes.empty(); ++Split) {
    unsigned Axis = Axes[Worst->Depth++ % Axes.size()];
    Interval Whole = Worst->Ranges[Axis];
    double Middle = Whole.lo() / 2 + Whole.hi() / 2;
    Box Upper = *Worst;
    Worst->Ranges[Axis] = Interval::between(Whole.lo(), Middle);
    Upper.Ranges[Axis] = Interval::between(Middle, Whole.hi());
    evaluate(*Worst, true);
    evaluate(Upper, true);
    Parts.push_back(std::move(Upper));
    Worst = std::ranges::max_element(Parts, {}, &Box::Total);
  }
  return Worst->Form;
}

} // namespace

double AffineError::rest() const {
  double Sum = 0;
  for (const Rounding &Each : Roundings)
    Sum += scaledBy(Each.Error, Each.Gain);
  return Sum;
}

double AffineError::total(ArrayRef<double> Errors) const {
  double Sum = rest();
  for (Term Each : Operands)
    Sum += scaledBy(Errors[Each.Of], Each.Factor);
  return Sum;
}

std::optional<AffineError> expandFormula(const Graph &Flow,
                                         const StepErrors &Steps, NodeId Root,
                                         function_ref<bool(NodeId)> Expands,
                                         ArrayRef<double> Errors,
                                         unsigned Splits) {
  Formula Whole(Flow, Steps, Root, Expands, Errors);
  if (!Whole.sharesValues())
    return std::nullopt;
  return Whole.worstPart(Splits);
}

} // namespace taffo
