// Which nodes may hold one and the same number.

#ifndef TAFFO_GRAPH_COPIES_H
#define TAFFO_GRAPH_COPIES_H

#include "graph/Graph.h"

#include "llvm/ADT/SetVector.h"

namespace taffo {

inline bool passesOn(Op Is) {
  return isMove(Is) || Is == Op::Minimum || Is == Op::Maximum;
}

/// \p Id, and the nodes that may pass their value on to it unchanged.
llvm::SmallSetVector<NodeId, 8> originalsOf(const Graph &Flow, NodeId Id);

/// Whether \p Id is a choice among values in registers, one of them \p Option.
bool mayBePickedAs(const Graph &Flow, NodeId Id, NodeId Option);

/// Whether one expression of the source may have computed both, which are not
/// just two elements of an array.
bool haveOneFormula(const Graph &Flow, const Cells &Memory, NodeId A, NodeId B);

/// The value that \p Id is a constant multiple or a copy of.
NodeId unscaled(const Graph &Flow, NodeId Id);

/// Whether \p A and \p B are two of a kind, such as two times: they come from
/// one variable or formula, or from inputs with one range.
bool areAlike(const Graph &Flow, const Cells &Memory, NodeId A, NodeId B);

/// Whether \p A and \p B are products made of running sums over the same
/// samples, as the two terms of a variance are.
bool areMomentsOfOne(const Graph &Flow, NodeId A, NodeId B);

} // namespace taffo

#endif // TAFFO_GRAPH_COPIES_H
