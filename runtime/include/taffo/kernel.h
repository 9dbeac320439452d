// What `taffo --kernel` says of a kernel to the libraries that call it.
// Programs include dispatch.h or autotune.h instead. tools/taffo/Versions.cpp
// writes these structs member by member, for any board.

#ifndef TAFFO_KERNEL_H
#define TAFFO_KERNEL_H

#include <stddef.h>
#include <stdint.h>

namespace taffo::autotune::detail {

/// Sets of parameters and of variables are the bits of one word.
inline constexpr unsigned MaxParameters = 32;
inline constexpr unsigned MaxVariables = 64;
/// In one class.
inline constexpr unsigned MaxRanges = 16;
/// How many times smaller than a listed class its batches may be.
inline constexpr double ListedSlack = 10;

/// An array, or a lone number.
struct Argument {
  void *Address;
  size_t Bytes;
};

/// Returns false, with nothing done, if an integer is not the one it was made
/// for.
using Entry = bool (*)(const Argument *Arguments, void *Result);

struct Range {
  const char *Name;
  double Lo;
  double Hi;
};

/// Adjacent numbers in each element of an argument.
struct Field {
  enum Kind : uint8_t { Real, Signed, Unsigned };

  uint32_t Is;
  uint32_t NumberBytes;
  uint32_t Count;
  uint32_t Offset;
  uint32_t ElementBytes;
};

/// A parameter, a member of one, or an annotated local variable.
struct Variable {
  const char *Name;
  /// None unless it is an input.
  const Field *Fields;
  uint32_t FieldCount;
  uint32_t Parameter;
};

struct Version {
  /// Null if float serves the class.
  Entry Run;
  const Range *Ranges;
  uint32_t RangeCount;
};

struct Kernel {
  const char *Name;
  Entry Float;
  const Variable *Variables;
  const Version *Versions;
  /// The kernel before tuning, and its board's profile; null for a kernel with
  /// listed classes or with --no-tune.
  const char *Bitcode;
  const char *Board;
  /// The inputs that the listed classes name, or those that are suggested.
  uint64_t Chosen;
  uint32_t ParameterCount;
  uint32_t VariableCount;
  uint32_t VersionCount;
  uint32_t BitcodeBytes;
};

} // namespace taffo::autotune::detail

#endif // TAFFO_KERNEL_H
