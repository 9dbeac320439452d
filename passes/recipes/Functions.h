// Recipes for the functions of libm.

#ifndef TAFFO_RECIPES_FUNCTIONS_H
#define TAFFO_RECIPES_FUNCTIONS_H

#include "numeric/MathFunction.h"
#include "recipes/Real.h"

namespace taffo::recipes {

/// The cheapest way to meet \p Wanted, or else the most accurate. None where
/// the function has no recipe for such arguments.
std::optional<Real> call(MathFunction Function, llvm::ArrayRef<Real> Arguments,
                         Format To, Accuracy Wanted);

} // namespace taffo::recipes

#endif // TAFFO_RECIPES_FUNCTIONS_H
