// What a profile says of each node of the graph.

#ifndef TAFFO_PROFILE_OBSERVE_H
#define TAFFO_PROFILE_OBSERVE_H

#include "profile/Recording.h"
#include "ranges/Ranges.h"
#include "report/Report.h"

namespace taffo {

/// Sets Seen and IsUnreached, and connects what data flow joins to the nodes
/// that were seen.
void observe(Graph &Flow, const Sites &Known, const Recording &Runs);

/// Whether the source declares the node's range.
bool isAnnotated(const Node &Each);
/// For each node: whether it depends on an input that has no declared range.
std::vector<bool> findUnannotated(const Graph &Flow);

/// For each node: by what factor it may exceed the largest magnitude that was
/// seen, if the program's inputs become \p Headroom times as large.
std::vector<double> findGrowth(const Graph &Flow, const Ranges &Proven,
                               double Headroom);

CoverageReport describeCoverage(const Graph &Flow, const Sites &Known);

} // namespace taffo

#endif // TAFFO_PROFILE_OBSERVE_H
