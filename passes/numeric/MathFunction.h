// The catalogue of libm functions that have a fixed-point form.

#ifndef TAFFO_NUMERIC_MATHFUNCTION_H
#define TAFFO_NUMERIC_MATHFUNCTION_H

#include "numeric/Interval.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace taffo {

/// Each has the meaning of the C function of that name.
enum class MathFunction : uint8_t {
  Sqrt,
  Cbrt,
  Hypot,
  Pow,
  Exp,
  Exp2,
  Exp10,
  Expm1,
  Log,
  Log2,
  Log10,
  Log1p,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Atan2,
  Sinh,
  Cosh,
  Tanh,
  Asinh,
  Acosh,
  Atanh,
  Erf,
  Erfc,
  Floor,
  Ceil,
  Trunc,
  Round,
  Rint,
  Fmod,
  Copysign,
};

/// How well a result must be computed.
struct Accuracy {
  /// The absolute error allowed, besides rounding to the result's format.
  double Absolute = 0;
  /// Whether results near zero must keep their leading bits too.
  bool Relative = false;
  /// The relative error that the call would have if it stayed float.
  double InFloat = 0;
};

/// The function with a C name such as "sin" or "sinf".
std::optional<MathFunction> findMathFunction(std::string_view Name);
std::string_view nameOf(MathFunction Function);
unsigned arityOf(MathFunction Function);

using RealFunction = double (*)(double);
/// The host's version of a function of one argument.
RealFunction unaryOf(MathFunction Function);
double evaluate(MathFunction Function, std::span<const double> Arguments);

/// All results for arguments in these ranges; NaN among them if an argument
/// may be outside the domain.
Interval rangeOf(MathFunction Function, std::span<const Interval> Arguments);

/// The first arguments that give a number or an infinity, and not NaN.
Interval domainOf(MathFunction Function);
/// Holds every result but NaN.
Interval imageOf(MathFunction Function);

} // namespace taffo

#endif // TAFFO_NUMERIC_MATHFUNCTION_H
