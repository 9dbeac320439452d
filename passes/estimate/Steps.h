// The cycles and the rounding error of each step of a plan.

#ifndef TAFFO_ESTIMATE_STEPS_H
#define TAFFO_ESTIMATE_STEPS_H

#include "estimate/Operations.h"
#include "plan/Plan.h"

namespace taffo {

class StepPrices {
public:
  StepPrices(const Graph &Flow, const Program &Whole, const Board &Profile)
      : Flow(Flow), Whole(Whole), Profile(Profile) {}

  /// The processor that computes \p Id.
  const Core &coreOf(NodeId Id) const;
  /// In the source's own type.
  double floatCycles(NodeId Id) const;
  /// With operands that already have their formats. None if it has no such
  /// form.
  std::optional<Price> price(NodeId Id, const Step &Chosen,
                             const Ranges &Proven) const;
  /// For the guards of a step and the tags that it tests, while none fails.
  double guardCycles(NodeId Id, const Step &Chosen) const;
  /// Bringing a value of type \p Ty from one format to another, at \p At.
  double conversionCycles(const llvm::Instruction &At, llvm::Type *Ty,
                          Operand From, Format To) const;
  /// What the range analysis has to allow for at \p Id.
  Inexactness inexactness(NodeId Id, llvm::ArrayRef<Step> Steps, Price Own,
                          const Ranges &Proven) const;

private:
  const Graph &Flow;
  const Program &Whole;
  const Board &Profile;
  /// Conversions cost the same for ranges whose ends have the same exponents.
  mutable std::map<
      std::tuple<const Core *, std::array<int, 4>, std::array<int, 2>>, double>
      Conversions;
};

/// The range to compute \p In with: finite, and zero where it never runs.
Interval usableRange(Interval Range);
/// The arguments that the call \p Each, which gets those in \p Range, is made
/// for.
Interval rangeToCover(const Node &Each, const Step &Chosen, Interval Range);

} // namespace taffo

#endif // TAFFO_ESTIMATE_STEPS_H
