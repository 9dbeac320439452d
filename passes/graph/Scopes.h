// An annotation on a pointer parameter speaks of the data while that function
// runs. Its caller may use the same buffer for something else afterwards.

#ifndef TAFFO_GRAPH_SCOPES_H
#define TAFFO_GRAPH_SCOPES_H

#include "graph/Graph.h"

namespace taffo {

/// The loads, stores and stored values to which their slots' ranges don't
/// apply.
llvm::DenseSet<NodeId> findOutOfScope(const Graph &Flow, const Program &Whole);

} // namespace taffo

#endif // TAFFO_GRAPH_SCOPES_H
