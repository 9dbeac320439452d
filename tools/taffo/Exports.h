// Decides which definitions code that we can't see may use.

#ifndef TAFFO_TOOLS_TAFFO_EXPORTS_H
#define TAFFO_TOOLS_TAFFO_EXPORTS_H

#include "Unit.h"

#include "llvm/ADT/StringSet.h"

namespace taffo::driver {

struct Exports {
  enum Extent : uint8_t {
    /// An executable: only what Names lists.
    Named,
    /// A shared library: also whatever has default visibility.
    Visible,
    /// An object file.
    All,
  };
  Extent Scope = Named;
  /// Symbols that native code or the link line refers to, or may override.
  llvm::StringSet<> Names;
  /// The same for the accelerator.
  llvm::StringSet<> DeviceNames;
};

/// Gives the rest internal linkage, so that the tuner sees all of its uses.
void hideUnexported(Unit &Whole, Exports Visible);

/// Calls \p Visit with each word of assembly or of a linker script.
void forEachWord(llvm::StringRef Text,
                 llvm::function_ref<void(llvm::StringRef)> Visit);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_EXPORTS_H
