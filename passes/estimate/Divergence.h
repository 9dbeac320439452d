// What else differs between the tuned program and the exact one, once an error
// has changed the outcome of a comparison or of a cast to an integer.

#ifndef TAFFO_ESTIMATE_DIVERGENCE_H
#define TAFFO_ESTIMATE_DIVERGENCE_H

#include "ranges/Graph.h"

#include "llvm/Analysis/PostDominators.h"

#include <map>

namespace taffo {

class Divergence {
public:
  Divergence(const Graph &Flow, const Subject &From);

  /// Follows the consequences of an error at \p Decision, a node that gives no
  /// real.
  void add(NodeId Decision);

  /// The decision that may give \p Id any other of its values, if there is one.
  std::optional<NodeId> causeOf(NodeId Id) const { return Causes[Id]; }
  /// The comparisons that choose directly among the inputs of \p Id.
  llvm::ArrayRef<NodeId> choosersOf(NodeId Id) const { return Choosers[Id]; }

private:
  void differ(llvm::Value &V);
  void differ(SlotId Place);
  void differIn(llvm::Instruction &User);
  void differInCall(llvm::CallBase &Site);
  void mayNotRun(llvm::Instruction &I);
  void mayNotRun(llvm::Function &F);
  void merge(llvm::Instruction &Choice, bool AtTie);
  void branch(llvm::Instruction &Branch, bool AtTie);

  const Graph &Flow;
  const Subject &From;
  std::vector<std::optional<NodeId>> Causes;
  std::vector<llvm::SmallVector<NodeId, 0>> Choosers;

  NodeId Current = 0;
  /// Blocks that may still be visited, which keeps the work linear.
  size_t Allowance;
  llvm::DenseMap<SlotId, llvm::SmallVector<NodeId, 1>> SlotNodes;
  llvm::DenseMap<SlotId, llvm::SmallVector<SlotId, 1>> CopiedTo;
  llvm::DenseSet<const llvm::Value *> Differing, Followed;
  llvm::DenseSet<SlotId> DifferingSlots;
  /// Instructions with an operand that differs, and functions that may not run.
  std::vector<llvm::Value *> Pending;
  std::map<llvm::Function *, llvm::PostDominatorTree> Trees;
};

} // namespace taffo

#endif // TAFFO_ESTIMATE_DIVERGENCE_H
