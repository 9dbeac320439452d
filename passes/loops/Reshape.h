// Reshapes the loops that markHotLoops() chose. No step changes a result.

#ifndef TAFFO_LOOPS_RESHAPE_H
#define TAFFO_LOOPS_RESHAPE_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace taffo {

/// Adds that to the -O2 and -O3 pipelines, just before their vectorizers.
void reshapeHotLoops(llvm::PassBuilder &Passes);

} // namespace taffo

#endif // TAFFO_LOOPS_RESHAPE_H
