// Piecewise polynomials for smooth functions.

#ifndef TAFFO_NUMERIC_APPROXIMATION_H
#define TAFFO_NUMERIC_APPROXIMATION_H

#include "numeric/MathFunction.h"

#include <cstdint>
#include <functional>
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
  /// Bounds the distance from the function. Infinite if a segment comes too
  /// near a singularity for a proof.
  double Error = 0;
};

/// Bounds a function's magnitude on a disc of the complex plane, given a real
/// centre and a radius. Infinite unless the function is analytic there.
using Envelope = std::function<double(double Centre, double Radius)>;

/// That of a smooth function of one argument.
Envelope envelopeOf(MathFunction Function);
/// That of f(x) / x, for an f that is zero at zero.
Envelope overArgument(Envelope Whole);

/// Interpolates \p Function near the Chebyshev points of each segment.
std::shared_ptr<const Approximation> approximate(RealFunction Function,
                                                 const Envelope &Growth,
                                                 const Segments &Where,
                                                 unsigned Degree);

} // namespace taffo

#endif // TAFFO_NUMERIC_APPROXIMATION_H
