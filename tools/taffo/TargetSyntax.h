// What the syntax trees of the host's and the device's compile must agree on.

#ifndef TAFFO_TOOLS_TAFFO_TARGETSYNTAX_H
#define TAFFO_TOOLS_TAFFO_TARGETSYNTAX_H

#include "CommandLine.h"
#include "program/Offload.h"

#include <map>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace taffo::driver {

/// One item of a clause that moves data.
struct MappedItem {
  std::string Name;
  std::string Type;
  /// Sizes and offsets, as text that is equal where they are.
  std::string Layout;
};

/// Places are "file:line:column". A template has one element for each instance.
struct TargetSyntax {
  /// Whether the file has anything for the accelerator.
  bool UsesDevice = false;
  /// The symbols of the functions that hold target regions, by place.
  std::map<std::string, Words> Parents;
  std::map<std::string, std::vector<MappedItem>> Mapped;
};

/// Fills \p Result. On the device it also pads the user's structs, so that
/// their fields lie where they do on the host.
std::unique_ptr<clang::ASTConsumer> readTargetSyntax(TargetSyntax &Result);

/// C++ names differ where a parameter's type does, as size_t's.
ParentNames matchParents(const TargetSyntax &Host, const TargetSyntax &Device);

/// Refuses data that the two sides would read differently.
llvm::Error checkLayouts(const TargetSyntax &Host, const TargetSyntax &Device);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_TARGETSYNTAX_H
