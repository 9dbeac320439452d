// The accelerator's half of a build.

#ifndef TAFFO_TOOLS_TAFFO_DEVICE_H
#define TAFFO_TOOLS_TAFFO_DEVICE_H

#include "Unit.h"

#include "llvm/ADT/StringSet.h"

namespace taffo::driver {

/// Makes the host's front end launch target regions.
std::string offloadOption(const Board &Profile);

/// Compiles one source for the host and, if it needs that, for the device.
llvm::Expected<Unit> compileBothSides(Session &Run, const Words &FrontEndArgs);

/// The symbols that the device's libraries and \p Objects may take from us.
llvm::Expected<llvm::StringSet<>> findDeviceReferences(const Session &Run,
                                                       const Words &Objects);

/// Before tuning: refuses the OpenMP constructs that the device can't run.
llvm::Error prepareDevice(const Session &Run, Unit &Whole);

/// After tuning: fits code to the cluster that will run it.
void fitToCluster(Part &Device);

/// Puts the device's object file into the host's, for a later link.
llvm::Error embedDeviceObject(const Session &Run, Unit &Whole);

/// Links the device's code with \p Objects, and puts the image into the host's.
llvm::Error embedDeviceImage(Session &Run, Unit &Whole, Words Objects);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_DEVICE_H
