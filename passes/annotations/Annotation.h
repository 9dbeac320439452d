// The annotation language, as docs/annotations.md describes it.

#ifndef TAFFO_ANNOTATIONS_ANNOTATION_H
#define TAFFO_ANNOTATIONS_ANNOTATION_H

#include "numeric/Format.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace taffo {

inline constexpr size_t MaxAnnotationBytes = 65536;
inline constexpr unsigned MaxPatternDepth = 32;

/// What `scalar(...)` says of some numbers.
struct Facts {
  std::optional<Interval> Range;
  std::optional<Format> Type;
  double Error = 0;
  bool Final = false;
  bool Disabled = false;
  std::optional<std::string> Buffer;
  /// Precision is judged as if the values were this share of what Range allows.
  double Share = 1;
};

struct Pattern {
  enum Kind : uint8_t { Void, Scalar, Struct };

  Kind Is = Void;
  Facts Says;
  std::vector<Pattern> Members;
};

struct Annotation {
  Pattern Data;
  std::optional<std::string> Target;
};

/// None for a string that belongs to another tool. An error gives the column,
/// what was expected there and what was found.
llvm::Expected<std::optional<Annotation>> parseAnnotation(llvm::StringRef Text);

} // namespace taffo

#endif // TAFFO_ANNOTATIONS_ANNOTATION_H
