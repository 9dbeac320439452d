// Cheaper forms of square roots, which float's rounding forbids.

#ifndef TAFFO_REWRITE_SQUARES_H
#define TAFFO_REWRITE_SQUARES_H

#include "plan/Plan.h"

namespace taffo {

// These two rewrite only roots that the plan converts, and no branch or access
// to memory. If one returns true, the graph and the plan are stale.

/// Takes the reciprocal of a root in one step, in place of a division.
bool invertRoots(const Graph &Flow, const Subject &From, const Plan &Chosen);
/// Compares distances by their squares.
bool compareSquares(const Graph &Flow, const Subject &From, const Plan &Chosen);

} // namespace taffo

#endif // TAFFO_REWRITE_SQUARES_H
