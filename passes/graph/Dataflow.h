// The solver for facts that only grow, and that flow along the graph's edges.

#ifndef TAFFO_GRAPH_DATAFLOW_H
#define TAFFO_GRAPH_DATAFLOW_H

#include "graph/Graph.h"

namespace taffo {

enum class Direction : uint8_t { Forward, Backward };

/// Calls \p Transfer with every edge, as a user and the index of its input, and
/// again whenever the fact at the edge's start has changed. It updates the fact
/// at the other end, and returns whether that changed.
void solveDataflow(const Graph &Flow, Direction Way,
                   llvm::function_ref<bool(NodeId, unsigned)> Transfer);

/// Adds to \p Reached the nodes that follow from them, over the edges that
/// \p Passes.
void spread(const Graph &Flow, Direction Way, std::vector<bool> &Reached,
            llvm::function_ref<bool(NodeId, unsigned)> Passes = nullptr);

} // namespace taffo

#endif // TAFFO_GRAPH_DATAFLOW_H
