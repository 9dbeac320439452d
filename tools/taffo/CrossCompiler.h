// What a firmware project's own compiler says about its target.

#ifndef TAFFO_TOOLS_TAFFO_CROSSCOMPILER_H
#define TAFFO_TOOLS_TAFFO_CROSSCOMPILER_H

#include "Session.h"

namespace taffo::driver {

/// The options that give Clang that compiler's C library and integer types.
/// Fails if the command's flags select another kind of core than the board's.
llvm::Expected<Words> adoptCrossCompiler(Session &Run);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_CROSSCOMPILER_H
