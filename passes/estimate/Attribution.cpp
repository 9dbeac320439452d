// Runs the inequalities of the error bounds backward, to find how much each
// rounding weighs. This explains a bound and steers the search for a budget;
// no proof rests on it.

#include "estimate/Bounds.h"

using namespace llvm;

namespace taffo {

class Attribution {
public:
  /// With \p FollowsWorst, only the largest option of a move gets its weight.
  Attribution(const ErrorBounds &Bounds, std::vector<double> Seeds,
              bool FollowsWorst);

  std::vector<double> Sensitivities;
  std::vector<Contribution> Found;

private:
  void record(NodeId At, double Weight, double Error);
  bool stopsAt(NodeId Id, double Weight);
  void passBack(NodeId Id);
  void passRound(const Component &Cycle);

  const ErrorBounds &Bounds;
  const Graph &Flow;
  std::vector<double> Weights;
  bool FollowsWorst;
};

void Attribution::record(NodeId At, double Weight, double Error) {
  Sensitivities[At] += Weight;
  double Stated = std::min(Bounds.Stated[At], Error);
  Found.push_back({At, ErrorCause::Input, scaledBy(Stated, Weight)});
  Found.push_back({At, ErrorCause::Rounding, scaledBy(Error - Stated, Weight)});
}

/// Blames \p Id itself if it makes too much of errors that are small.
bool Attribution::stopsAt(NodeId Id, double Weight) {
  const ErrorEquation &Own = Bounds.Equations[Id];
  if (!FollowsWorst || (!Own.IsCapped && std::isfinite(Bounds.of(Id))))
    return false;
  bool IsSteep = any_of(Own.Form.Operands, [&](Term Each) {
    return std::isinf(Each.Factor) && Bounds.of(Each.Of) > 0 &&
           std::isfinite(Bounds.of(Each.Of));
  });
  if (IsSteep)
    Found.push_back({Id, ErrorCause::Steep, scaledBy(Bounds.of(Id), Weight)});
  return IsSteep;
}

void Attribution::passBack(NodeId Id) {
  double Weight = std::exchange(Weights[Id], 0);
  if (Weight == 0 || stopsAt(Id, Weight))
    return;
  const ErrorEquation &Own = Bounds.Equations[Id];
  for (Term Each : Own.Form.Operands)
    Weights[Each.Of] += scaledBy(Weight, Each.Factor);
  for (const AffineError::Rounding &Each : Own.Form.Roundings)
    record(Each.At, scaledBy(Weight, Each.Gain), Each.Error);

  const ErrorEquation::Option *Worst = nullptr;
  double Largest = Own.Least.Error;
  for (const ErrorEquation::Option &Each : Own.Options) {
    if (!FollowsWorst)
      Weights[Each.From] += Weight;
    if (Bounds.of(Each.From) + Each.Added > Largest) {
      Largest = Bounds.of(Each.From) + Each.Added;
      Worst = &Each;
    }
  }
  if (Own.Form.Roundings.empty())
    Sensitivities[Id] += Weight;
  if (!Worst) {
    Found.push_back({Own.Least.At, Own.Least.Cause, scaledBy(Largest, Weight)});
  } else if (FollowsWorst) {
    Weights[Worst->From] += Weight;
    record(Id, Weight, Worst->Added);
  }
}

void Attribution::passRound(const Component &Cycle) {
  auto ToHeads = [&] {
    for (NodeId Id : reverse(Cycle.Members))
      if (!Flow[Id].IsHead)
        passBack(Id);
  };
  ToHeads();
  double Weight = 0;
  for (NodeId Id : Cycle.Members) {
    double Own = std::exchange(Weights[Id], 0);
    const ErrorEquation &Head = Bounds.Equations[Id];
    if (FollowsWorst && Head.IsCapped)
      Found.push_back({Id, ErrorCause::Feedback, scaledBy(Bounds.of(Id), Own)});
    else
      Weight += Own;
  }
  if (Weight == 0)
    return;
  for (NodeId Id : Cycle.Members) {
    if (!Flow[Id].IsHead)
      continue;
    const ErrorEquation &Head = Bounds.Equations[Id];
    Found.push_back(
        {Head.Least.At, Head.Least.Cause, scaledBy(Head.Least.Error, Weight)});
    for (const ErrorEquation::Option &Each : Head.Options)
      if (Each.Counts || !FollowsWorst) {
        Weights[Each.From] += scaledBy(Weight, Each.Times);
        record(Id, scaledBy(Weight, Each.Times), Each.Added);
      }
  }
  // What comes back to a head is already counted in Times.
  ToHeads();
}

Attribution::Attribution(const ErrorBounds &Bounds, std::vector<double> Seeds,
                         bool FollowsWorst)
    : Sensitivities(Seeds.size()), Bounds(Bounds), Flow(*Bounds.Flow),
      Weights(std::move(Seeds)), FollowsWorst(FollowsWorst) {
  for (const Component &Each : reverse(Flow.Components))
    if (Each.IsCycle)
      passRound(Each);
    else
      passBack(Each.Members.front());
}

std::vector<Contribution>
ErrorBounds::contributionsTo(const TargetError &Target) const {
  if (Target.Nodes.empty())
    return {};
  std::vector<double> Seeds(Errors.size());
  Seeds[Target.Worst] = 1;
  std::vector<Contribution> Found =
      Attribution(*this, std::move(Seeds), true).Found;
  double Sum = 0, Own = of(Target.Worst);
  for (const Contribution &Each : Found)
    Sum += Each.Error;
  if (std::isinf(Sum)) {
    erase_if(Found, [](Contribution Each) { return !std::isinf(Each.Error); });
    for (Contribution &Each : Found)
      Each.Error = Own / static_cast<double>(Found.size());
    return Found;
  }
  // A range on the way may have cut the errors short.
  for (Contribution &Each : Found)
    Each.Error *= Sum > Own ? Own / Sum : 1;
  if (double Out = Target.Bound - Own; Out > Own * 0x1p-10)
    Found.push_back({Target.Worst, ErrorCause::Rounding, Out});
  erase_if(Found, [](Contribution Each) { return Each.Error == 0; });
  return Found;
}

std::vector<double>
ErrorBounds::sensitivities(std::vector<double> Weights) const {
  return Attribution(*this, std::move(Weights), false).Sensitivities;
}

} // namespace taffo
