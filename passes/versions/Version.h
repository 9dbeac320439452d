// A version is a kernel tuned for the ranges of one class of batches. The
// driver makes them ahead of time, and the autotuner while a program runs.

#ifndef TAFFO_VERSIONS_VERSION_H
#define TAFFO_VERSIONS_VERSION_H

#include "Pipeline.h"

namespace llvm {
class Constant;
class Function;
} // namespace llvm

namespace taffo {

/// The range that a class gives to a variable of the kernel.
struct ClassRange {
  std::string Name;
  Interval Range;
  /// How many times smaller than the range a batch of the class may be.
  double Slack = 1;
};

struct MadeVersion {
  /// The only symbol that the module still exports.
  llvm::Function *Entry = nullptr;
  Report Decisions;
};

/// Tunes the function \p Kernel, which is all that \p In exports, in place. An
/// error says why float must serve the class.
llvm::Expected<MadeVersion> makeVersion(Side In, llvm::StringRef Kernel,
                                        llvm::ArrayRef<ClassRange> Class,
                                        Board Profile, bool Reports);

/// An integer parameter that a version has one value for.
struct PinnedInteger {
  unsigned Index;
  llvm::Constant *Value;
};

/// Adds a function of the type Entry (taffo/kernel.h) that calls \p Kernel,
/// unless an argument is not what it was pinned to.
llvm::Function *addEntry(llvm::Function &Kernel,
                         llvm::ArrayRef<PinnedInteger> Pinned = {});

/// Narrows the annotations in \p Kernel to \p Class.
llvm::Error narrowTo(llvm::ArrayRef<ClassRange> Class, llvm::StringRef Kernel,
                     Seeds &Annotations);

/// The variables of \p Kernel that feed an operation whose range is ten times
/// as large or as small as its operands', when \p Class holds. Spoils \p In.
llvm::Expected<std::vector<std::string>>
findSensitiveVariables(Side In, llvm::StringRef Kernel,
                       llvm::ArrayRef<ClassRange> Class, Board Profile);

} // namespace taffo

#endif // TAFFO_VERSIONS_VERSION_H
