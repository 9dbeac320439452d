#include "precision/Trials.h"

#include <random>

using namespace llvm;

namespace taffo {

double Trials::compute(const Node &Each, size_t Trial) const {
  SmallVector<double, 2> X;
  for (const Input &In : Each.Inputs) {
    if (!Values[In.From] || X.size() == 2)
      return NAN;
    X.push_back((*Values[In.From])[Trial]);
  }
  switch (Each.Is) {
  case Op::Add:
    return X[0] + X[1];
  case Op::Subtract:
    return X[0] - X[1];
  case Op::Multiply:
    return X[0] * X[1];
  case Op::Divide:
    return X[0] / X[1];
  case Op::Negate:
    return -X[0];
  case Op::Absolute:
    return std::abs(X[0]);
  case Op::Math:
    return evaluate(Each.Function, {X.data(), X.size()});
  default:
    return isMove(Each.Is) && Each.Is < Op::Load && X.size() == 1 ? X[0] : NAN;
  }
}

Typical Trials::refine(NodeId Id, Typical Estimate) {
  constexpr double Surprise = 16;
  Interval Range = Proven.of(Id);
  if (Estimate.IsGuess || !Range.hasNumbers()) {
    Values[Id].reset();
    return Estimate;
  }
  std::minstd_rand Random(Id * 2654435761U + 1);
  std::array<double, Count> Own;
  double Size = 0;
  for (auto [Trial, X] : enumerate(Own)) {
    X = compute(Flow[Id], Trial);
    if (!std::isfinite(X)) {
      double Even = 2.0 * Random() / std::minstd_rand::max() - 1;
      X = std::clamp(Estimate.Mean + Estimate.Spread * std::sqrt(3.0) * Even,
                     Range.lo(), Range.hi());
    }
    Size = std::hypot(Size, X / std::sqrt(Count));
  }
  Values[Id] = Own;
  if (isSum(Flow[Id].Is) && Size > 0 && Size * Surprise < Estimate.size())
    return {0, Size};
  return Estimate;
}

} // namespace taffo
