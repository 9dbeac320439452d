// What each read of memory can see. A slot's range covers all that is ever
// stored in it, but a read comes before some of those stores, and after others
// have been overwritten. So a buffer that is cleared for each frame, or scaled
// in place, does not seem to grow without end.

#ifndef TAFFO_GRAPH_VIEWS_H
#define TAFFO_GRAPH_VIEWS_H

#include "graph/Graph.h"

namespace taffo {

/// Some of a slot's contents, and the reads that see only those.
struct View {
  NodeId Of;
  /// Which of the slot's inputs.
  llvm::SmallVector<unsigned> Writers{};
  Interval Given = Interval::empty();
  /// See Node::Since.
  llvm::Instruction *Since = nullptr;
  llvm::SmallVector<Graph::User> Readers{};
};

/// Also marks the slots that are written first.
std::vector<View> findViews(Graph &Flow, const Subject &From);
/// Makes each view a slot of its own, in the same cell.
void addViews(Graph &Flow, std::vector<View> Views);

} // namespace taffo

#endif // TAFFO_GRAPH_VIEWS_H
