// Tunes all the bitcode of one link as one program.

#ifndef TAFFO_TOOLS_TAFFO_LINK_H
#define TAFFO_TOOLS_TAFFO_LINK_H

#include "Unit.h"

namespace taffo::driver {

struct LinkStep {
  /// What to run. It already names ProgramObject among its inputs.
  Words Argv;
  /// The linker's own arguments, if Argv is a compiler that starts it.
  Words LinkerArgs;
  /// The file to write the tuned code to.
  std::string ProgramObject;
};

/// \p Compiled holds the units of this run, by the object that they stand for.
llvm::Error linkProgram(Session &Run, const LinkStep &Step,
                        llvm::StringMap<Unit> Compiled);

/// Replaces an archive's bitcode by one tuned object and the runtime it needs.
llvm::Error tuneArchive(Session &Run, const std::string &Path);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_LINK_H
