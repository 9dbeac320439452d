// The steps of reshapeHotLoops(). Each takes an innermost loop in LLVM's
// simplified form, and returns whether it changed anything.

#ifndef TAFFO_LOOPS_STEPS_H
#define TAFFO_LOOPS_STEPS_H

#include "loops/HotLoops.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"

namespace llvm {
class IRBuilderBase;
} // namespace llvm

namespace taffo {

/// A function's analyses, which every step keeps up to date.
struct LoopContext {
  llvm::Function &F;
  llvm::FunctionAnalysisManager &Analyses;
  llvm::LoopInfo &Loops;
  llvm::DominatorTree &Dominators;
  llvm::ScalarEvolution &Evolution;
};

/// Tests once, after the loop, whether a check in it failed.
bool deferChecks(llvm::Loop &L, LoopBudget Budget, LoopContext &In);
/// Where `x = min(x, y)` leaves x as it is, skips the check and the store.
bool skipIdleStores(llvm::Loop &L, LoopBudget Budget, LoopContext &In);
/// Runs several passes of the loop around \p L at once, which share its loads.
bool jam(llvm::Loop &L, LoopBudget Budget, LoopContext &In);
bool unroll(llvm::Loop &L, LoopBudget Budget, LoopContext &In);
/// Makes `x = min(x, y)` in a register a branch, which the usual pass doesn't
/// take.
bool skipIdleChoices(llvm::Loop &L, LoopBudget Budget, LoopContext &In);

/// Gives each array one moving pointer. LLVM can't see through those, so this
/// comes last.
bool walkWithCursors(llvm::Loop &L, LoopContext &In);

/// Gives loads from one place one address, so that LLVM sees that they are.
void shareAddresses(LoopContext &In);
/// Where a multiply overwrites a factor, the product of the upper halves needs
/// no copy if it comes after the middle terms. LLVM's reassociation puts it
/// first.
void addProductsLast(llvm::BasicBlock &Block);
/// LLVM's scheduler would start all the loads of a long block at once, and
/// spill them. This lets it see only as much as fits the registers.
void fenceStatements(llvm::BasicBlock &Block, unsigned Registers,
                     llvm::ScalarEvolution &Evolution);

/// An instruction that only the compiler sees. No load or store passes it, and
/// \p Ready is computed before it.
void fence(llvm::IRBuilderBase &Builder, llvm::Value *Ready);
/// Keeps LLVM's loop vectorizer away from \p L.
void keepScalar(llvm::Loop &L);
/// Whether \p I becomes part of another instruction, or of none.
bool isFree(const llvm::Instruction &I);
/// The call that \p Block makes to report a failed check, if that is its job.
llvm::CallInst *failureIn(llvm::BasicBlock &Block);
/// About how many machine instructions one pass takes; none if it makes calls.
std::optional<unsigned> sizeOf(const llvm::Loop &L);
constexpr unsigned BytesPerInstruction = 4;
/// For addresses, counters and the operands of one product.
constexpr unsigned WorkingRegisters = 8;

} // namespace taffo

#endif // TAFFO_LOOPS_STEPS_H
