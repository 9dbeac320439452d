// The ways in which a HERO program reaches the virtual board. Each returns the
// exit status.

#ifndef TAFFO_RUN_HERO_HERO_H
#define TAFFO_RUN_HERO_HERO_H

#include "machine/Run.h"

namespace taffo::run {

/// Starts a Linux program, and serves its offloads.
llvm::Expected<int> runHostProgram(const Program &Host,
                                   const RunOptions &Options);

/// Serves the program that started this process, on descriptors "SOCKET,L3".
llvm::Expected<int> serveParent(llvm::StringRef Descriptors);

/// Runs a device image whose main is on the cluster.
llvm::Expected<int> runDeviceProgram(Program Image, const RunOptions &Options);

} // namespace taffo::run

#endif // TAFFO_RUN_HERO_HERO_H
