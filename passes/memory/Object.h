// The objects that a program's pointers point to, and how a pointer may move
// within one.

#ifndef TAFFO_MEMORY_OBJECT_H
#define TAFFO_MEMORY_OBJECT_H

#include "memory/Offsets.h"

#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace llvm {
class DataLayout;
class Type;
class Value;
} // namespace llvm

namespace taffo {

using ObjectId = unsigned;

struct Pointer {
  ObjectId Target;
  Offsets At;

  auto operator<=>(const Pointer &) const = default;
};

/// Sorted, and without repeats.
using PointerSet = llvm::SmallVector<Pointer, 1>;

/// Everything that one variable, allocation call or function stands for.
struct Object {
  enum Kind : uint8_t {
    Local,
    Global,
    Heap,
    Code,
    /// Whatever is behind a pointer from code that we can't see.
    Foreign,
  };

  Kind Is;
  llvm::Value *Origin;
  /// The struct that it is one or more of, if that is known.
  llvm::Type *Element = nullptr;
  const llvm::DataLayout *Layout = nullptr;
  /// Where code that we can't see gets hold of it.
  llvm::Value *EscapesAt = nullptr;
  /// Where such code only reads it.
  llvm::Value *InspectedAt = nullptr;

  /// Where a pointer may be after an unknown number of steps of \p Step bytes.
  /// It stays in the array member that it starts in, if it does.
  /// \p InDeclaredArray says that the step indexes an array type.
  Offsets step(const Offsets &From, int64_t Step, bool InDeclaredArray) const;
  /// Whether its struct has a member of type \p Ty at each of \p At.
  bool declares(const Offsets &At, llvm::Type *Ty) const;
};

/// A copy of bytes from one place to another.
struct Copy {
  Offsets From;
  const Object &Destination;
  Offsets To;
  std::optional<int64_t> Bytes;

  bool reads(const Region &Source) const;
  /// Where what lies in \p Source arrives; none if only a part of it does.
  std::optional<llvm::SmallVector<Offsets, 2>>
  image(const Region &Source) const;
};

} // namespace taffo

#endif // TAFFO_MEMORY_OBJECT_H
