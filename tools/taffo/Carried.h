// Annotations on declarations whose definition is in another file, and on
// fields. They travel as metadata, and at the link become the calls and the
// table that Clang would have written, or a message that they can't.

#ifndef TAFFO_TOOLS_TAFFO_CARRIED_H
#define TAFFO_TOOLS_TAFFO_CARRIED_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace taffo::driver {

struct CarriedAnnotation {
  std::string Text;
  std::string Name;
  std::string File;
  unsigned Line = 0;
  /// The variable, or the parameter's function; empty for a field.
  std::string Symbol;
  /// As debug information numbers it; zero for anything else.
  unsigned Parameter = 0;
  /// An annotation that comes with a type yields to any other.
  bool FromType = false;
};

/// Other tools' annotations are left alone; a misspelt one of ours is not.
bool mayBeOurs(llvm::StringRef Annotation);

void storeCarried(llvm::Module &Code,
                  llvm::ArrayRef<CarriedAnnotation> Carried);

/// Only in a \p WholeProgram is it known that one has no effect.
void deliverCarried(llvm::ArrayRef<llvm::Module *> Modules, bool WholeProgram);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_CARRIED_H
