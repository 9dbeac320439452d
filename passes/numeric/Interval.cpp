#include "numeric/Interval.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace taffo {
namespace {

/// The doubles either side of an exact result, given its rounded value and
/// the sign of what rounding lost. Exact results stay points, so that a range
/// which ends on zero or on a power of two still does.
Interval enclose(double Rounded, double Lost) {
  return Interval::between(
      Lost < 0 ? std::nextafter(Rounded, -Infinity) : Rounded,
      Lost > 0 ? std::nextafter(Rounded, Infinity) : Rounded);
}

Interval exactSum(double A, double B) {
  double Sum = A + B;
  if (std::isnan(Sum))
    return Interval::unbounded();
  double FromB = Sum - A;
  return enclose(Sum, (A - (Sum - FromB)) + (B - FromB));
}

Interval exactProduct(double A, double B) {
  if (A == 0 || B == 0)
    return Interval::point(0);
  double Product = A * B;
  return enclose(Product, Product == 0 ? std::copysign(1, Product)
                                       : std::fma(A, B, -Product));
}

Interval exactQuotient(double A, double B) {
  if (std::isinf(B))
    return Interval::point(0);
  double Quotient = A / B;
  return enclose(Quotient, std::fma(-Quotient, B, A) * std::copysign(1, B));
}

Interval corners(Interval A, Interval B, Interval (*Op)(double, double)) {
  if (!A.hasNumbers() || !B.hasNumbers())
    return Interval::empty();
  return Op(A.lo(), B.lo())
      .join(Op(A.lo(), B.hi()))
      .join(Op(A.hi(), B.lo()))
      .join(Op(A.hi(), B.hi()));
}

bool hasInfinity(Interval A) { return std::isinf(A.magnitude()); }

} // namespace

Interval Interval::point(double X) {
  return std::isnan(X) ? empty().withNaN(true) : Interval(X, X, false);
}

Interval Interval::between(double Lo, double Hi) {
  return Lo <= Hi ? Interval(Lo, Hi, false) : empty();
}

double Interval::magnitude() const {
  return hasNumbers() ? std::max(std::abs(Lo), std::abs(Hi)) : 0;
}

double Interval::leastMagnitude() const {
  return !hasNumbers() || contains(0) ? 0
                                      : std::min(std::abs(Lo), std::abs(Hi));
}

Interval Interval::join(Interval Other) const {
  return {std::min(Lo, Other.Lo), std::max(Hi, Other.Hi), NaN || Other.NaN};
}

Interval Interval::meet(Interval Other) const {
  return between(std::max(Lo, Other.Lo), std::min(Hi, Other.Hi))
      .withNaN(NaN && Other.NaN);
}

Interval Interval::widenedBy(double Margin) const {
  return *this + between(-Margin, Margin);
}

Interval Interval::operator+(Interval Other) const {
  bool MayBeNaN = NaN || Other.NaN;
  if (!hasNumbers() || !Other.hasNumbers())
    return empty().withNaN(MayBeNaN);
  MayBeNaN |= (Lo == -Infinity && Other.Hi == Infinity) ||
              (Hi == Infinity && Other.Lo == -Infinity);
  return {exactSum(Lo, Other.Lo).Lo, exactSum(Hi, Other.Hi).Hi, MayBeNaN};
}

Interval Interval::operator*(Interval Other) const {
  return corners(*this, Other, exactProduct)
      .withNaN(NaN || Other.NaN || (contains(0) && hasInfinity(Other)) ||
               (Other.contains(0) && hasInfinity(*this)));
}

Interval Interval::operator/(Interval Other) const {
  bool MayBeNaN = NaN || Other.NaN || (contains(0) && Other.contains(0)) ||
                  (hasInfinity(*this) && hasInfinity(Other));
  // A zero may have either sign, and so may the infinity that it gives.
  if (hasNumbers() && Other.contains(0))
    return unbounded().withNaN(MayBeNaN);
  return corners(*this, Other, exactQuotient).withNaN(MayBeNaN);
}

Interval Interval::absolute() const {
  return hasNumbers() ? Interval(leastMagnitude(), magnitude(), NaN) : *this;
}

Interval Interval::squared() const {
  Interval Size = absolute();
  return (Size * Size).withNaN(NaN);
}

std::string Interval::str() const {
  if (!hasNumbers())
    return NaN ? "NaN" : "empty";
  char Text[64];
  std::snprintf(Text, sizeof Text, "[%.6g, %.6g]%s", Lo + 0.0, Hi + 0.0,
                NaN ? " or NaN" : "");
  return Text;
}

} // namespace taffo
