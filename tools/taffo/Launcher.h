// Runs in place of a project's compiler, as CMake's compiler and linker
// launcher.

#ifndef TAFFO_TOOLS_TAFFO_LAUNCHER_H
#define TAFFO_TOOLS_TAFFO_LAUNCHER_H

#include "Session.h"

namespace taffo::driver {

llvm::Error launch(Session &Run);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_LAUNCHER_H
