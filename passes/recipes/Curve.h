// Evaluates a smooth function from a table of polynomials, or from just one.

#ifndef TAFFO_RECIPES_CURVE_H
#define TAFFO_RECIPES_CURVE_H

#include "numeric/Approximation.h"
#include "recipes/Real.h"

#include <string_view>

namespace taffo::recipes {

struct Curve {
  /// Names its table.
  std::string_view Name;
  RealFunction At;
  /// Where the result must be exact: zero or a power of two.
  std::optional<double> Anchor = std::nullopt;
};

/// \p Shape at \p X, which is 32-bit fixed point, and so is the result. Takes
/// the cheapest way with an error of its own under \p Tolerance, or else the
/// most accurate.
Real follow(const Curve &Shape, const Real &X, double Tolerance);

} // namespace taffo::recipes

#endif // TAFFO_RECIPES_CURVE_H
