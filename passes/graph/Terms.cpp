// Affine forms for sums in which a value occurs more than once. Intervals take
// the occurrences for independent, so that x + a * (y - x) would seem to grow.

#include "graph/Graph.h"

#include <cmath>

using namespace llvm;

namespace taffo {
namespace {

constexpr unsigned MaxVisits = 40;

class Expansion {
public:
  explicit Expansion(const Graph &Flow) : Flow(Flow) {}
  void expand(NodeId Id, double Factor);

  std::vector<Term> Terms;
  std::vector<Term> Through;
  bool Repeats = false;

private:
  bool expandOperands(const Node &Each, double Factor);

  const Graph &Flow;
};

bool Expansion::expandOperands(const Node &Each, double Factor) {
  auto Operand = [&](unsigned Index) { return Each.Inputs[Index].From; };
  switch (Each.Is) {
  case Op::Add:
  case Op::Subtract:
    expand(Operand(0), Factor);
    expand(Operand(1), Each.Is == Op::Add ? Factor : -Factor);
    return true;
  case Op::Negate:
  case Op::Cast:
  case Op::Mark:
    expand(Operand(0), Each.Is == Op::Negate ? -Factor : Factor);
    return true;
  case Op::Multiply:
  case Op::Divide:
    for (unsigned Side = Each.Is == Op::Divide ? 1 : 0; Side < 2; ++Side)
      if (double Scale = Flow.constantOf(Operand(Side)).value_or(0);
          std::isnormal(Scale)) {
        expand(Operand(1 - Side),
               Each.Is == Op::Divide ? Factor / Scale : Factor * Scale);
        return true;
      }
    return false;
  default:
    return false;
  }
}

void Expansion::expand(NodeId Id, double Factor) {
  // A check may saturate, so nothing is seen through it.
  if (Through.size() < MaxVisits && !Flow[Id].Assumed) {
    Through.push_back({Id, Factor});
    if (expandOperands(Flow[Id], Factor))
      return;
    Through.pop_back();
  }
  auto Same = find_if(Terms, [&](const Term &T) { return T.Of == Id; });
  if (Same == Terms.end())
    return Terms.push_back({Id, Factor});
  Repeats |= Flow[Id].Is != Op::Constant && (Same->Factor < 0) != (Factor < 0);
  Same->Factor += Factor;
}

} // namespace

void addTerms(Graph &Flow) {
  for (NodeId Id = 0; Id < Flow.size(); ++Id) {
    if (!isSum(Flow[Id].Is))
      continue;
    Expansion Sum(Flow);
    Sum.expand(Id, 1);
    if (Sum.Repeats) {
      Flow.Nodes[Id].Terms = std::move(Sum.Terms);
      Flow.Nodes[Id].Through = std::move(Sum.Through);
    }
  }
}

} // namespace taffo
