// How large each value usually is. Proven ranges are often far too wide to
// judge precision by: a sum of n signed terms is bounded by n, and is about the
// root of n. This is an estimate, and errs on the small side.

#ifndef TAFFO_PRECISION_TYPICAL_H
#define TAFFO_PRECISION_TYPICAL_H

#include "precision/Requirements.h"

#include <cmath>

namespace taffo {

/// The mean and the standard deviation of a value, were its inputs independent
/// and uniform over their ranges.
struct Typical {
  double Mean = 0;
  double Spread = 0;
  /// Whether it comes from a number of which only the type is known.
  bool IsGuess = false;

  static Typical uniform(Interval Range);
  /// The root of the mean square.
  double size() const { return std::hypot(Mean, Spread); }
};

/// Indexed by node.
std::vector<Typical> estimateTypical(const Graph &Flow, const Ranges &Proven,
                                     const Cells &Memory);

/// For tests of the tuner: replaces each size by a random one, which may cost
/// time and must change no result.
void scramble(llvm::MutableArrayRef<Typical> Sizes, unsigned Seed);

/// About how much the result of the call \p Id changes with argument \p Index.
double slopeOf(const Graph &Flow, const Ranges &Proven,
               llvm::ArrayRef<Typical> Sizes, NodeId Id, unsigned Index);

} // namespace taffo

#endif // TAFFO_PRECISION_TYPICAL_H
