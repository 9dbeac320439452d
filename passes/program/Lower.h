// Rewrites that keep a program's meaning and leave the analyses fewer forms.

#ifndef TAFFO_PROGRAM_LOWER_H
#define TAFFO_PROGRAM_LOWER_H

namespace llvm {
class CallBase;
class Loop;
class Module;
} // namespace llvm

namespace taffo {

class Program;

/// Splits fused multiply-adds, small powers, and loads and stores of small
/// groups of reals. Spells out the copy of a struct that is passed by value.
void lowerCompoundOperations(llvm::Module &Code);
/// Joins the multiply-adds that stayed float, which LLVM then unrolls as
/// before.
void fuseMultiplyAdds(llvm::Module &Code);

/// Shows the bounds of each thread's share of a loop, and makes reductions of
/// reals plain updates in a critical section. Expects Clang's own code.
void lowerOpenMP(llvm::Module &Code);

/// Makes a thread's share of a loop a plain counted loop, or a nest of them
/// where `collapse` flattened one.
void reshapeShares(Program &Whole);

/// Whether \p Fork starts a league that is known to have one team.
bool startsOneTeam(const llvm::CallBase &Fork);

/// Whether the threads of a team divide the iterations of \p L among them.
bool isSharedAmongThreads(const llvm::Loop &L);

/// Whether \p L only fetches further shares for the loop inside it.
bool fetchesShares(const llvm::Loop &L);

} // namespace taffo

#endif // TAFFO_PROGRAM_LOWER_H
