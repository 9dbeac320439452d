// A board with one core, flash and RAM.

#ifndef TAFFO_RUN_MACHINE_MICROCONTROLLER_H
#define TAFFO_RUN_MACHINE_MICROCONTROLLER_H

#include "machine/Run.h"

namespace taffo::run {

/// Returns the program's exit status, or FaultStatus after reporting a fault.
llvm::Expected<int> runMicrocontroller(const Program &Image,
                                       const Hardware &Board,
                                       const RunOptions &Options);

} // namespace taffo::run

#endif // TAFFO_RUN_MACHINE_MICROCONTROLLER_H
