// In w += gain * x the gain may have a huge range, and so would the product.
// But if w is checked, a product far beyond w's range is sure to fail there. So
// it is checked itself, and the update needs no exponent.

#include "ranges/Ranges.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

#include <cmath>

namespace taffo {
namespace {

/// A ceiling has to save this many times the range, or two words do as well.
constexpr double LeastGain = 256;
/// For the roundings of the terms.
constexpr double Margin = 1 + 0x1p-6;
constexpr unsigned Deepest = 6;

struct Limit {
  double Ceiling = Infinity;
  const Part *Check = nullptr;
};

/// \p RangeOf gives a bound on an input's magnitude.
Limit limitOf(const Graph &Flow, NodeId Id,
              function_ref<double(const Input &)> RangeOf, unsigned Depth = 0) {
  Limit Least;
  for (Graph::User Use : Flow.Users[Id]) {
    const Node &User = Flow[Use.Of];
    Instruction *From = Flow.placeOf(Id), *To = User.Inputs[Use.Index].At;
    if (Depth == Deepest || !To || User.Is == Op::Phi ||
        To->getParent() != From->getParent())
      continue;
    Limit Own;
    if (User.Assumed) {
      Own = {checkedBounds(*User.Assumed).magnitude(), User.Assumed->Of};
    } else if (isSum(User.Is) && User.Inputs[0].From != User.Inputs[1].From) {
      Own = limitOf(Flow, Use.Of, RangeOf, Depth + 1);
      Own.Ceiling += RangeOf(User.Inputs[1 - Use.Index]);
    } else if (is_contained({Op::Negate, Op::Cast, Op::Mark}, User.Is)) {
      Own = limitOf(Flow, Use.Of, RangeOf, Depth + 1);
    } else if (User.Is == Op::Multiply ||
               (User.Is == Op::Divide && Use.Index == 0)) {
      double Factor = std::abs(
          Flow.constantOf(User.Inputs[1 - Use.Index].From).value_or(0));
      if (std::isnormal(Factor)) {
        Own = limitOf(Flow, Use.Of, RangeOf, Depth + 1);
        Own.Ceiling *= User.Is == Op::Divide ? Factor : 1 / Factor;
      }
    }
    if (Own.Ceiling < Least.Ceiling)
      Least = Own;
  }
  return Least;
}

/// Whether \p Id comes from a quotient, which is where huge ranges do.
bool followsQuotient(const Graph &Flow, NodeId Id, unsigned Depth = 0) {
  const Node &Each = Flow[Id];
  if ((Each.Is == Op::Divide && !Flow.constantOf(Each.Inputs[1].From)) ||
      (Each.Is == Op::Math && Each.Function == MathFunction::Pow))
    return true;
  return Depth < Deepest / 2 &&
         is_contained({Op::Multiply, Op::Negate, Op::Cast, Op::Mark},
                      Each.Is) &&
         any_of(
             Each.Inputs,
             [&](const Input &In) {
               return followsQuotient(Flow, In.From, Depth + 1);
             });
}

} // namespace

bool followsCeiling(const Graph &Flow, NodeId Id, unsigned Depth) {
  const Node &Each = Flow[Id];
  return std::isfinite(Each.Ceiling) ||
         (Depth < Deepest / 2 && Each.Is >= Op::Add && Each.Is <= Op::Mark &&
          any_of(
              Each.Inputs,
              [&](const Input &In) {
                return !Flow[In.From].Assumed &&
                       followsCeiling(Flow, In.From, Depth + 1);
              }));
}

void addCeilings(Graph &Flow) {
  SmallVector<NodeId> Candidates;
  for (NodeId Id = 0; Id < Flow.size(); ++Id)
    if (const Node &Each = Flow[Id];
        Each.Is == Op::Multiply && followsQuotient(Flow, Id) &&
        limitOf(Flow, Id, [](const Input &) { return 0; }).Check)
      Candidates.push_back(Id);
  if (Candidates.empty())
    return;
  Ranges Exact(Flow);
  for (NodeId Id : Candidates) {
    auto [Ceiling, Check] = limitOf(Flow, Id, [&](const Input &In) {
      return Exact.at(In).isFinite() ? Exact.at(In).magnitude() * Margin
                                     : Infinity;
    });
    if (Exact.of(Id).isFinite() && Ceiling > 0 &&
        Exact.of(Id).magnitude() > LeastGain * Ceiling) {
      Flow.Nodes[Id].Ceiling = Ceiling * Margin;
      Flow.Nodes[Id].LeadsToCheck = Check;
    }
  }
}

} // namespace taffo
