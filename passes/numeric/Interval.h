// Closed intervals of extended reals, with a flag for NaN. Every operation
// rounds outward, so its result holds all the results of its operands' points.

#ifndef TAFFO_NUMERIC_INTERVAL_H
#define TAFFO_NUMERIC_INTERVAL_H

#include <limits>
#include <string>

namespace taffo {

inline constexpr double Infinity = std::numeric_limits<double>::infinity();

class [[nodiscard]] Interval {
public:
  /// No value at all: the range of code that never runs.
  static Interval empty() { return {Infinity, -Infinity, false}; }
  /// Any value, infinities and NaN included.
  static Interval unknown() { return {-Infinity, Infinity, true}; }
  /// Any value but NaN.
  static Interval unbounded() { return {-Infinity, Infinity, false}; }
  static Interval point(double X);
  /// Empty if \p Lo is above \p Hi.
  static Interval between(double Lo, double Hi);

  double lo() const { return Lo; }
  double hi() const { return Hi; }
  bool mayBeNaN() const { return NaN; }
  bool hasNumbers() const { return Lo <= Hi; }
  bool isEmpty() const { return !hasNumbers() && !NaN; }
  bool isPoint() const { return Lo == Hi && !NaN; }
  /// Whether it holds neither an infinity nor NaN.
  bool isFinite() const { return !NaN && Lo > -Infinity && Hi < Infinity; }
  bool contains(double X) const { return Lo <= X && X <= Hi; }
  bool contains(Interval Other) const { return join(Other) == *this; }
  /// The largest and the smallest absolute value; zero when empty.
  double magnitude() const;
  double leastMagnitude() const;

  Interval join(Interval Other) const;
  Interval meet(Interval Other) const;
  Interval withNaN(bool May) const { return {Lo, Hi, May}; }
  /// Moves both ends outward by \p Margin.
  Interval widenedBy(double Margin) const;

  Interval operator-() const { return {-Hi, -Lo, NaN}; }
  Interval operator+(Interval Other) const;
  Interval operator-(Interval Other) const { return *this + -Other; }
  Interval operator*(Interval Other) const;
  Interval operator/(Interval Other) const;
  Interval absolute() const;
  Interval squared() const;

  bool operator==(const Interval &) const = default;
  std::string str() const;

private:
  Interval(double Lo, double Hi, bool NaN) : Lo(Lo), Hi(Hi), NaN(NaN) {}

  double Lo;
  double Hi;
  bool NaN;
};

} // namespace taffo

#endif // TAFFO_NUMERIC_INTERVAL_H
