// JSON as people write it, checked against a schema. Private to this folder.

#ifndef TAFFO_BOARD_JSON_H
#define TAFFO_BOARD_JSON_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <nlohmann/json.hpp>

namespace taffo {

using Json = nlohmann::json;

/// Accepts comments and a byte-order mark; refuses duplicate keys and deep
/// nesting. Errors don't name the file.
llvm::Expected<Json> parseJson(llvm::StringRef Text);

/// Checks \p Value against the subset of JSON Schema that boards/schema.json
/// uses, and gives each name and size its canonical spelling. A null member
/// always passes, since it removes an inherited one.
llvm::Error conform(Json &Value, const Json &Schema);

/// "did you mean 'x'?" if one of \p Known is close to \p Word, else the list.
std::string suggest(llvm::StringRef Word, llvm::ArrayRef<std::string> Known);

/// Prints without throwing on text that isn't UTF-8.
std::string printJson(const Json &Value, int Indent = -1);

} // namespace taffo

#endif // TAFFO_BOARD_JSON_H
