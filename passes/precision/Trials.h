// Typical sizes take a sum's operands for independent. Where they come from the
// same values, as in f(x + h) - f(x), the sum may be far smaller. Running each
// formula on a few trial inputs shows that.

#ifndef TAFFO_PRECISION_TRIALS_H
#define TAFFO_PRECISION_TRIALS_H

#include "precision/Typical.h"

#include <array>

namespace taffo {

class Trials {
public:
  Trials(const Graph &Flow, const Ranges &Proven)
      : Flow(Flow), Proven(Proven), Values(Flow.size()) {}

  /// Tries node \p Id after its inputs, and gives the size to go on with.
  Typical refine(NodeId Id, Typical Estimate);

private:
  static constexpr size_t Count = 8;

  /// NaN if the node is no function of its inputs' trials.
  double compute(const Node &Each, size_t Trial) const;

  const Graph &Flow;
  const Ranges &Proven;
  std::vector<std::optional<std::array<double, Count>>> Values;
};

} // namespace taffo

#endif // TAFFO_PRECISION_TRIALS_H
