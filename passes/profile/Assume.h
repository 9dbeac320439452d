// Assumes ranges where none can be proven, by marks in the code.

#ifndef TAFFO_PROFILE_ASSUME_H
#define TAFFO_PROFILE_ASSUME_H

#include "graph/Graph.h"

namespace taffo {

class Sites;

/// Where the nodes' Seen comes from.
struct Evidence {
  /// The sites of a profile; null for guesses.
  const Sites *Known = nullptr;
  double Headroom = 1;
};

/// The values that have had their turn.
struct Tried {
  llvm::DenseSet<const llvm::Value *> Values;
};

/// One round. Returns whether it assumed anything, which outdates \p Flow.
bool assumeRanges(const Graph &Flow, const Subject &From, Seeds &Annotations,
                  const Evidence &Basis, Tried &Before, bool IsLast);

} // namespace taffo

#endif // TAFFO_PROFILE_ASSUME_H
