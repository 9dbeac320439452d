// A large program spends its time in a small part of its code. The rest is kept
// short with calls to shared functions, which saves flash and compile time.

#ifndef TAFFO_CONVERT_RARE_H
#define TAFFO_CONVERT_RARE_H

#include "plan/Plan.h"

namespace taffo {

/// The instructions outside the busiest blocks; none in a small program.
llvm::DenseSet<const llvm::Instruction *>
findRareCode(const Graph &Flow, const Subject &From, const Plan &Chosen);

/// Lets LLVM inline those of the functions that only one place calls.
void inlineUnshared(llvm::Module *Code);

} // namespace taffo

#endif // TAFFO_CONVERT_RARE_H
