// Errors in a cycle with several values of state, such as a biquad. Its gain by
// magnitudes is above one, and only the signs show that errors die away.

#ifndef TAFFO_ESTIMATE_FILTERS_H
#define TAFFO_ESTIMATE_FILTERS_H

#include "estimate/Bounds.h"

namespace taffo {

struct StateError {
  NodeId Head;
  double Bound;
  /// How often an error that arrives on its cycle counts.
  double Times;
};

/// For the heads of \p Cycle, through which both programs must take the same
/// path. Empty unless the cycle renews all its state at once, by sums and
/// products, and errors stay finite. \p Errors are those of its inputs.
llvm::SmallVector<StateError>
boundFilter(const Graph &Flow, const Subject &From, const StepErrors &Steps,
            const Component &Cycle, llvm::ArrayRef<ErrorEquation> Equations,
            llvm::ArrayRef<double> Errors);

} // namespace taffo

#endif // TAFFO_ESTIMATE_FILTERS_H
