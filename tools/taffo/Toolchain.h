// The headers, libraries and flags of a board; see docs/runtime.md.

#ifndef TAFFO_TOOLS_TAFFO_TOOLCHAIN_H
#define TAFFO_TOOLS_TAFFO_TOOLCHAIN_H

#include "Session.h"

namespace taffo::driver {

/// The path of one of LLVM's programs.
std::string llvmTool(llvm::StringRef Name);

/// The path of one of our libraries, such as "taffo" or "taffo-hero".
std::string runtimeLibrary(const Session &Run, const Core &Processor,
                           llvm::StringRef Name);

/// Fails, naming the package to install, if the board needs what isn't there.
llvm::Error checkToolchain(const Session &Run);

bool namesLinkerScript(const ClangArgs &User);

/// The options that select \p Processor's instruction set and ABI.
Words targetOptions(const Core &Processor);

/// Keeps as warnings the faults in C that GCC 12 and HERO's Clang only warn
/// about, unless the user asked for errors.
Words lenientOptions(const ClangArgs &User);

/// Clang's options for the main core, to go before the user's.
Words compileOptions(const Session &Run);

/// What Clang needs after the user's inputs to link for the main core.
Words linkOptions(const Session &Run);

/// What the project's own link command needs at its end.
Words adoptedLinkOptions(const Session &Run, bool UsesOpenMP);

/// The command that links the accelerator's image.
Words deviceLinkCommand(const Session &Run, const Words &Objects,
                        const std::string &Output);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_TOOLCHAIN_H
