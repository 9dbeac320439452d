// A part divided by its whole is at most one: x / sqrt(x * x + y * y), or
// a / (a + b). Intervals take the two for independent, so that a unit vector
// would seem as long as the longest vector over the shortest.

#ifndef TAFFO_RANGES_RATIOS_H
#define TAFFO_RANGES_RATIOS_H

#include "ranges/Ranges.h"

namespace taffo {

/// A bound on the magnitude of the product or quotient \p Id before it is
/// rounded, from the ranges that are known \p SoFar; infinite for most.
double boundAsRatio(const Graph &Flow, const Ranges &SoFar, NodeId Id);

} // namespace taffo

#endif // TAFFO_RANGES_RATIOS_H
