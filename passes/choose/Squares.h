// Compares distances by their squares, which saves the roots.

#ifndef TAFFO_CHOOSE_SQUARES_H
#define TAFFO_CHOOSE_SQUARES_H

#include "plan/Plan.h"

namespace taffo {

/// Rewrites only roots that \p Chosen converts, and no branch or access to
/// memory. If it returns true, the graph and the plan are stale.
bool compareSquares(const Graph &Flow, const Subject &From, const Plan &Chosen);

/// Whether \p Comparison was one of roots. Its sides need twice the bits.
bool comparesSquares(const Node &Comparison);

} // namespace taffo

#endif // TAFFO_CHOOSE_SQUARES_H
