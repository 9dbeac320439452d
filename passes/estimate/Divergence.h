// What else differs between the tuned program and the exact one, once an error
// has changed the outcome of a comparison or of a cast to an integer.

#ifndef TAFFO_ESTIMATE_DIVERGENCE_H
#define TAFFO_ESTIMATE_DIVERGENCE_H

#include "graph/Graph.h"
#include "graph/Timeline.h"

#include "llvm/Analysis/PostDominators.h"

#include <map>

namespace taffo {

class Divergence {
public:
  Divergence(const Graph &Flow, const Subject &From);

  /// Follows the consequences of an error at \p Decision, a node that gives no
  /// real.
  void add(NodeId Decision);
  /// The same for an error that \p Write leaves in an exposed slot, or that it
  /// starts with if that is null. Returns whether anything new may differ.
  bool leak(NodeId Place, llvm::Instruction *Write);

  /// The decision that may give \p Id any other of its values, if there is one.
  std::optional<NodeId> causeOf(NodeId Id) const { return Causes[Id]; }
  /// The comparisons that choose directly among the inputs of \p Id.
  llvm::ArrayRef<NodeId> choosersOf(NodeId Id) const { return Choosers[Id]; }

private:
  void findUnseenCalls();
  bool mayPrecede(llvm::Instruction *First, llvm::Instruction &Second,
                  ObjectId Owner);
  void handOver(ObjectId Owner, llvm::Instruction *Write);
  void differAsBits(SlotId Place, bool InReals);
  void propagate();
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
  /// The calls of unseen code that may read each object.
  llvm::DenseMap<ObjectId, llvm::SmallVector<llvm::CallBase *, 2>> Readers;
  llvm::DenseSet<const llvm::CallBase *> Misled;
  llvm::DenseSet<std::pair<NodeId, const llvm::Instruction *>> Leaks;
  Timeline Order;
  /// Instructions with an operand that differs, and functions that may not run.
  std::vector<llvm::Value *> Pending;
  std::map<llvm::Function *, llvm::PostDominatorTree> Trees;
};

} // namespace taffo

#endif // TAFFO_ESTIMATE_DIVERGENCE_H
