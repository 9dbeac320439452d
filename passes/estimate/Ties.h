// The error of a choice between values, when its comparison comes out the other
// way.

#ifndef TAFFO_ESTIMATE_TIES_H
#define TAFFO_ESTIMATE_TIES_H

#include "estimate/StepErrors.h"

namespace taffo {

/// The error is then at most Least, or the largest of the inputs' plus Added.
struct Jump {
  double Least = 0;
  double Added = 0;
};

/// For the phi or select \p Choice, where the errors of the two sides of
/// \p Comparison are together at most \p Reach.
Jump jumpAtTie(const Graph &Flow, const Program &Whole, const StepErrors &Steps,
               NodeId Choice, NodeId Comparison, double Reach);

} // namespace taffo

#endif // TAFFO_ESTIMATE_TIES_H
