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
  Envelope Growth;
  /// Where the result must be exact: zero or a power of two.
  std::optional<double> Anchor = std::nullopt;
};

/// \p Shape at \p X, which is 32-bit fixed point, and so is the result. Takes
/// the cheapest way with an error of its own under \p Tolerance, or else the
/// most accurate.
Real follow(const Curve &Shape, const Real &X, double Tolerance);
/// The same, then rounded to nearest at \p Fraction. The table holds the half.
Real followRounded(const Curve &Shape, const Real &X, double Tolerance,
                   int Fraction);
/// The same, rounded to a grid just coarser than twice the error, so that a
/// result which should be a short number is exactly that: (int)sqrt(49) is 7.
/// \p Tolerance covers the error of \p X too.
Real followSnapped(const Curve &Shape, const Real &X, double Tolerance);

/// That grid's fraction bits, and the error that ends within \p Tolerance.
int snappedFraction(double Error);
double beforeSnap(double Tolerance);

} // namespace taffo::recipes

#endif // TAFFO_RECIPES_CURVE_H
