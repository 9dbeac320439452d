// What the analyses know about library functions whose code they can't see.

#ifndef TAFFO_PROGRAM_CATALOGUE_H
#define TAFFO_PROGRAM_CATALOGUE_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace llvm {
class CallBase;
} // namespace llvm

namespace taffo {

enum class Effect : uint8_t {
  /// May keep, read and write whatever its arguments reach.
  Unknown,
  /// Neither reads nor writes the program's numbers, or only moves them between
  /// the host's and the accelerator's copy of one object.
  Harmless,
  /// Returns a new object.
  Allocate,
  AllocateZeroed,
  /// Returns a new object with the contents of argument 0.
  Reallocate,
  /// Stores a pointer to a new object through argument 0.
  AllocateInto,
  /// Copies from argument 1 to argument 0.
  Copy,
  /// Fills argument 0 with the byte in argument 1.
  Fill,
  /// Returns argument 0, or the calling thread's own version of it.
  Identity,
  /// Calls argument 2 on each thread of a team, with the arguments after it.
  Fork,
  /// Writes the bounds of this thread's share of a loop through its arguments.
  Share,
};

struct KnownCall {
  Effect Does = Effect::Unknown;
  /// For a copy or a fill of adjacent bytes, the argument that counts them.
  std::optional<unsigned> Length = std::nullopt;
};

KnownCall lookUpCall(const llvm::CallBase &Site);

/// The number of bytes copied or filled, if it is a constant.
std::optional<int64_t> constantLength(const llvm::CallBase &Site);

/// For a call of a library function or an intrinsic whose arguments are all
/// float or all double: the C name of its double version. Otherwise empty.
llvm::StringRef mathNameOf(const llvm::CallBase &Site);

} // namespace taffo

#endif // TAFFO_PROGRAM_CATALOGUE_H
