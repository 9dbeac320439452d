// Takes factors that don't change out of loops, which float's rounding forbids
// and fixed point allows.

#ifndef TAFFO_REWRITE_FACTORS_H
#define TAFFO_REWRITE_FACTORS_H

#include "plan/Plan.h"

namespace taffo {

/// Rewrites only arithmetic that \p Chosen puts in fixed point, and no branch
/// or access to memory. If it returns true, the graph and the plan are stale.
bool hoistFactors(const Graph &Flow, const Subject &From, const Plan &Chosen);

} // namespace taffo

#endif // TAFFO_REWRITE_FACTORS_H
