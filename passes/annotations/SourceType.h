// A variable's type as the source spells it. Debug information has what LLVM's
// types lack: names, signedness, and what a pointer points to.

#ifndef TAFFO_ANNOTATIONS_SOURCETYPE_H
#define TAFFO_ANNOTATIONS_SOURCETYPE_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class DIType;
} // namespace llvm

namespace taffo {

class SourceType {
public:
  enum Kind : uint8_t { Unknown, Number, Pointer, Array, Record };
  struct Member;

  /// \p Type may be null.
  explicit SourceType(const llvm::DIType *Type);

  Kind kind() const;
  /// Zero if it is known only at run time.
  int64_t bytes() const;
  /// Whether it is float or double.
  bool isReal() const;
  bool isInteger() const;
  bool isUnsigned() const;
  std::string name() const;
  /// What an array holds, whatever its dimensions, or a pointer points to.
  SourceType element() const;
  /// Base classes and fields in order; a complex number has two.
  std::vector<Member> members() const;
  /// For std::vector, std::unique_ptr and their like: the pointer to what they
  /// hold, however deep in the library's own types it lies.
  std::optional<Member> ownedData() const;

private:
  const llvm::DIType *Type;
  /// Set for one half of a complex number.
  bool IsHalf = false;
};

struct SourceType::Member {
  std::string Name;
  int64_t Offset;
  SourceType Type;
  bool IsBitField;
};

} // namespace taffo

#endif // TAFFO_ANNOTATIONS_SOURCETYPE_H
