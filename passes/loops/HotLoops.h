// The loops that are worth more code. The tuner knows which they are, but they
// are reshaped only once LLVM has simplified their integer code, so the verdict
// travels in their metadata.

#ifndef TAFFO_LOOPS_HOTLOOPS_H
#define TAFFO_LOOPS_HOTLOOPS_H

#include <optional>

namespace llvm {
class Loop;
} // namespace llvm

namespace taffo {

struct Graph;
struct Plan;
struct Subject;

/// What a hot loop may use up.
struct LoopBudget {
  unsigned CodeBytes = 0;
  unsigned Registers = 0;
  /// Whether LLVM's vectorizers will see to it.
  bool Vectorizes = false;
};

/// Marks the innermost loops in which converted code spends its time.
void markHotLoops(const Graph &Flow, const Subject &From, const Plan &Chosen);

/// None for a loop that isn't marked.
std::optional<LoopBudget> budgetOf(const llvm::Loop &L);
void setBudget(llvm::Loop &L, LoopBudget Budget);

} // namespace taffo

#endif // TAFFO_LOOPS_HOTLOOPS_H
