// How far a libm function's result moves when an argument does.

#ifndef TAFFO_NUMERIC_SLOPE_H
#define TAFFO_NUMERIC_SLOPE_H

#include "numeric/MathFunction.h"

namespace taffo {

/// Holds the slope of every chord along argument \p Index inside these ranges.
/// Unbounded where the function jumps, or has a pole or a vertical tangent.
Interval slopesOf(MathFunction Function, std::span<const Interval> Arguments,
                  unsigned Index);

/// The most that the result moves when the first argument alone moves by
/// \p Change, for the functions that stay continuous where their slope is
/// unbounded, as a root does at zero. Infinite for the others.
double changeAtTangent(MathFunction Function,
                       std::span<const Interval> Arguments, double Change);

} // namespace taffo

#endif // TAFFO_NUMERIC_SLOPE_H
