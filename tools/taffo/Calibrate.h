// taffo --calibrate: a profile whose costs are measured on this machine.

#ifndef TAFFO_TOOLS_TAFFO_CALIBRATE_H
#define TAFFO_TOOLS_TAFFO_CALIBRATE_H

#include "Session.h"

namespace taffo::driver {

llvm::Error calibrate(Session &Run);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_CALIBRATE_H
