// Prints errors, warnings and remarks as Clang does.

#ifndef TAFFO_TOOLS_TAFFO_DIAGNOSTICS_H
#define TAFFO_TOOLS_TAFFO_DIAGNOSTICS_H

#include "CommandLine.h"

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace taffo::driver {

/// A failure whose cause is already on the screen.
llvm::Error alreadyReported();

void printError(llvm::Error Problem);
void printNote(llvm::StringRef Message);

/// Prints the diagnostics of \p Context under the -w, -W and -R among
/// \p Options.
void handleDiagnostics(llvm::LLVMContext &Context, const Words &Options);

/// Fails if \p Context has printed an error since handleDiagnostics.
llvm::Error checkDiagnostics(llvm::LLVMContext &Context);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_DIAGNOSTICS_H
