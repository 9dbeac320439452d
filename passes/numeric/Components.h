// Strongly connected components of a directed graph.

#ifndef TAFFO_NUMERIC_COMPONENTS_H
#define TAFFO_NUMERIC_COMPONENTS_H

#include <vector>

namespace taffo {

/// For each vertex, the vertices that it has an edge to.
using Adjacency = std::vector<std::vector<unsigned>>;

/// Each component comes after all that it has an edge to. Within one, a vertex
/// comes after its targets except along an edge that closes a cycle.
std::vector<std::vector<unsigned>> findComponents(const Adjacency &Edges);

} // namespace taffo

#endif // TAFFO_NUMERIC_COMPONENTS_H
