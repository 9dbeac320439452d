// Places the guards of a plan, and finds all that follows from them.
//
// The invariant is that a number which is in fixed point between two regions,
// in a register or in memory, lies in its range and has the bits that its uses
// require. Any other number is there as a float.

#ifndef TAFFO_SPECULATE_SPECULATE_H
#define TAFFO_SPECULATE_SPECULATE_H

#include "estimate/Operations.h"
#include "plan/Plan.h"
#include "precision/Demand.h"

namespace taffo {

/// A plan that has its formats, and gets its guards.
struct Draft {
  const Graph &Flow;
  const Subject &From;
  const Board &Profile;
  const Requirements &Required;
  llvm::ArrayRef<Demand> Needs;
  llvm::ArrayRef<Typical> Sizes;
  const Ranges &Proven;
  llvm::ArrayRef<Price> Own;
  llvm::MutableArrayRef<Step> Steps;

  InputGuards &guardsAt(NodeId Id, unsigned Index) const {
    Steps[Id].Guarded.Inputs.resize(Flow[Id].Inputs.size());
    return Steps[Id].Guarded.Inputs[Index];
  }
};

/// Whether the program carries on where the check at \p Id fails.
bool checkFallsBack(const Graph &Flow, NodeId Id);
/// The nodes that may be outside their ranges at run time. What \p Confines
/// holds nothing else, and stops the program instead.
std::vector<bool> findStrays(const Graph &Flow, const Ranges &Proven,
                             llvm::function_ref<bool(NodeId)> Confines);

/// Both return the nodes that no guard can keep right.
std::vector<NodeId> guardRanges(const Draft &Plan);
std::vector<NodeId> guardPrecision(const Draft &Plan);

/// Completes the speculative set, and returns which regions need a float copy.
std::vector<bool> findSpeculativeSet(const Draft &Plan);

} // namespace taffo

#endif // TAFFO_SPECULATE_SPECULATE_H
