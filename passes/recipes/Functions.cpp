#include "recipes/Functions.h"

namespace taffo::recipes {

std::optional<Real> call(MathFunction, llvm::ArrayRef<Real>, Format, Accuracy) {
  return std::nullopt;
}

} // namespace taffo::recipes
