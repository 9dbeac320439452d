// What a library must know of a kernel to classify its batches and to run it a
// second time.

#ifndef TAFFO_VERSIONS_SIGNATURE_H
#define TAFFO_VERSIONS_SIGNATURE_H

#include "../../runtime/include/taffo/kernel.h"
#include "Pipeline.h"

namespace llvm {
class Function;
} // namespace llvm

namespace taffo {

struct KernelVariable {
  std::string Name;
  bool HasRange = false;
  bool IsInteger = false;
  unsigned Parameter = 0;
  /// None unless it is an input.
  std::vector<autotune::detail::Field> Fields{};
};

struct Signature {
  std::vector<KernelVariable> Variables;
};

struct ParameterAnnotation {
  std::string Name;
  std::string Text;
};

/// For each parameter, an annotation that names all of its numbers and says
/// nothing of them. Refuses what a batch can't be made of.
llvm::Expected<std::vector<ParameterAnnotation>>
blankAnnotations(const llvm::Function &Kernel);

/// Refuses a kernel with effects beyond its arguments. Spoils \p In.
llvm::Expected<Signature> readSignature(Side In, llvm::StringRef Kernel,
                                        const Board &Profile);

} // namespace taffo

#endif // TAFFO_VERSIONS_SIGNATURE_H
