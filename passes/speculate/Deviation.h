// The error that a value has gathered since its region began.

#ifndef TAFFO_SPECULATE_DEVIATION_H
#define TAFFO_SPECULATE_DEVIATION_H

#include <algorithm>
#include <cmath>

namespace taffo {

struct [[nodiscard]] Deviation {
  /// The sum of the largest errors of its roundings, and that of their squares.
  double Worst = 0;
  double Squares = 0;
  /// The part of Worst that may have the same sign every time.
  double Bias = 0;
  /// A share of the value, where that is more than the source's own rounding.
  double Relative = 0;

  static Deviation rounding(double Most, bool IsBiased) {
    return {Most, Most * Most, IsBiased ? Most / 2 : 0};
  }
  Deviation operator+(Deviation Other) const {
    return {Worst + Other.Worst, Squares + Other.Squares, Bias + Other.Bias,
            Relative + Other.Relative};
  }
  /// Scales the absolute part.
  Deviation operator*(double Slope) const {
    if (Worst == 0 || Slope == 0)
      return {.Relative = Relative};
    return {Worst * Slope, Squares * Slope * Slope,
            Bias == 0 ? 0 : Bias * Slope, Relative};
  }
  Deviation join(Deviation Other) const {
    return {std::max(Worst, Other.Worst), std::max(Squares, Other.Squares),
            std::max(Bias, Other.Bias), std::max(Relative, Other.Relative)};
  }
  /// With no relative part, for a value of up to \p Magnitude.
  Deviation absolute(double Magnitude) const {
    Deviation Rest{Worst, Squares, Bias};
    return Relative == 0 ? Rest : Rest + rounding(Relative * Magnitude, false);
  }
};

} // namespace taffo

#endif // TAFFO_SPECULATE_DEVIATION_H
