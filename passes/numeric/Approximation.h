// Piecewise polynomials for smooth functions.

#ifndef TAFFO_NUMERIC_APPROXIMATION_H
#define TAFFO_NUMERIC_APPROXIMATION_H

#include "numeric/MathFunction.h"

#include <cstdint>
#include <memory>
#include <vector>

namespace taffo {

/// Equal segments around the nodes Origin + I * 2^WidthExponent, as many as
/// cover Domain.
struct Segments {
  Interval Domain;
  double Origin = 0;
  int WidthExponent = 0;

  int64_t first() const { return nodeNearest(Domain.lo()); }
  int64_t count() const { return nodeNearest(Domain.hi()) - first() + 1; }
  int64_t nodeNearest(double X) const;
};

/// A polynomial for each segment, in the distance from its node as a share of
/// its width, from -1/2 to 1/2. It is exact at the node.
struct Approximation {
  /// Coefficients[Power][Segment].
  std::vector<std::vector<double>> Coefficients;
  /// For each power, bounds the partial sum of Horner's rule that ends with it.
  std::vector<double> Peaks;
  /// The values of the polynomials.
  Interval Values = Interval::empty();
  /// Bounds the function's derivative.
  double Slope = 0;
  /// Bounds the distance from the function: the largest of samples that resolve
  /// each ripple, plus a margin. Infinite if the function is not finite.
  double Error = 0;
};

/// Interpolates \p Function near the Chebyshev points of each segment.
std::shared_ptr<const Approximation>
approximate(RealFunction Function, const Segments &Where, unsigned Degree);

} // namespace taffo

#endif // TAFFO_NUMERIC_APPROXIMATION_H
