// Carries out a Clang command line, with the tuner in the middle.

#ifndef TAFFO_TOOLS_TAFFO_BUILD_H
#define TAFFO_TOOLS_TAFFO_BUILD_H

#include "Session.h"

namespace taffo::driver {

/// Whether the command line goes as far as the linker.
bool links(const ClangArgs &Args);

llvm::Error build(Session &Run);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_BUILD_H
