// Reads everything on a linker's command line: bitcode becomes units, and the
// rest tells which of their symbols must stay as they are.

#ifndef TAFFO_TOOLS_TAFFO_LINKINPUTS_H
#define TAFFO_TOOLS_TAFFO_LINKINPUTS_H

#include "Exports.h"

namespace taffo::driver {

struct LinkInputs {
  std::vector<Unit> Units;
  Exports Visible;
  /// Inputs that the linker must not see, each with its stand-in if it has one.
  llvm::StringMap<std::string> Replaced;
  /// The accelerator's code from native objects.
  Words DeviceObjects;
};

/// \p Compiled holds the units of this run, by the object that they stand for.
llvm::Expected<LinkInputs> readLinkInputs(Session &Run, const Words &LinkerArgs,
                                          llvm::StringMap<Unit> Compiled);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_LINKINPUTS_H
