// About how often each block runs, from the lengths of the loops around it and
// around its callers.

#ifndef TAFFO_ESTIMATE_FREQUENCY_H
#define TAFFO_ESTIMATE_FREQUENCY_H

#include "graph/Graph.h"

namespace taffo {

class Frequencies {
public:
  explicit Frequencies(const Subject &From);

  /// Zero for null. Beside an accelerator, a host's runs count for less, since
  /// it has the faster clock.
  double of(const llvm::Instruction *I) const;

private:
  llvm::DenseMap<const llvm::BasicBlock *, double> Runs;
  const llvm::Module *Host = nullptr;
};

} // namespace taffo

#endif // TAFFO_ESTIMATE_FREQUENCY_H
