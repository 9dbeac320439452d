// Finds the annotations that Clang's code generator would drop.

#ifndef TAFFO_TOOLS_TAFFO_ANNOTATIONSYNTAX_H
#define TAFFO_TOOLS_TAFFO_ANNOTATIONSYNTAX_H

#include "Carried.h"

#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace taffo::driver {

/// Copies the annotation of a typedef or a struct onto what is declared with
/// it, and adds to \p Carried those that must wait for the link.
std::unique_ptr<clang::ASTConsumer>
readAnnotationSyntax(std::vector<CarriedAnnotation> &Carried);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_ANNOTATIONSYNTAX_H
