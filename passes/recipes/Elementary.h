// The parts from which Functions.cpp builds each function of libm.
//
// Each takes an argument inside its domain, in any format, and passes on that
// argument's error. Its result is in whichever format falls out, unless the
// goal's format is cheaper to reach directly.

#ifndef TAFFO_RECIPES_ELEMENTARY_H
#define TAFFO_RECIPES_ELEMENTARY_H

#include "numeric/MathFunction.h"
#include "recipes/Curve.h"

namespace taffo::recipes {

struct Goal {
  Format To;
  /// The error allowed, and that as a share of the largest result.
  double Absolute;
  double Relative;
  /// Whether small results must be within Relative too.
  bool KeepsSmall;

  /// For an inner result that may have \p Share of the error.
  Goal part(double Share, Format Form) const {
    return {Form, Absolute * Share, Relative * Share, KeepsSmall};
  }
  /// The same, as a Scaled number with its leading bits.
  Goal scaledPart(double Share) const {
    return {Format::scaled(), Absolute * Share, Relative * Share, true};
  }
};

/// Any function, by its cheapest method that meets \p Aim, in Aim.To.
std::optional<Real> evaluate(MathFunction Function,
                             llvm::ArrayRef<Real> Arguments, const Goal &Aim);

// Steps that the methods share.

/// A whole constant.
Real whole(const Real &Beside, int Value);
/// \p X, whose range is finite, as 32-bit fixed point.
Real toWord(const Real &X);
/// \p X clamped to \p Bounds, even if its format has no values near their ends.
Real saturate(const Real &X, Interval Bounds);
/// The narrowest fixed format for \p Range whose step is within \p Step.
Format formatWithin(Interval Range, double Step);
/// \p X, whose range is finite, times \p Factor, in fixed point.
Real timesConstant(const Real &X, double Factor, double Tolerance);
/// \p X with its error as a share of its magnitude, at least \p Least.
Real withRelativeError(Real X, double Least);
/// A function that is zero at zero, as \p X times its ratio to \p X.
Real throughRatio(MathFunction Function, const Real &X, const Goal &Aim);

// Exponential.cpp

/// 2 to the power of \p X times \p Factor.
Real exponential(const Real &X, double Factor, const Goal &Aim, bool Snaps);
/// \p Function is Log, Log2 or Log10.
Real logarithm(MathFunction Function, const Real &X, const Goal &Aim);
Real squareRoot(const Real &X, const Goal &Aim, bool Inverted = false);
Real cubeRoot(const Real &X, const Goal &Aim);
Real hypotenuse(const Real &A, const Real &B, const Goal &Aim);
std::optional<Real> power(const Real &X, const Real &Y, const Goal &Aim);

// Trigonometry.cpp

std::optional<Real> sine(const Real &X, const Goal &Aim, bool IsCosine);
std::optional<Real> tangent(const Real &X, const Goal &Aim);
Real arcSine(const Real &X, const Goal &Aim, bool IsCosine);
Real arcTangent(const Real &Y, const Real &X, const Goal &Aim);

// Composite.cpp

/// The hyperbolic functions, their inverses, expm1, log1p and erfc.
std::optional<Real> composite(MathFunction Function, const Real &X,
                              const Goal &Aim);

// Whole.cpp

/// \p Function is one of Floor to Rint.
Real roundToWhole(MathFunction Function, const Real &X, Format To);
std::optional<Real> remainder(const Real &A, const Real &B);

} // namespace taffo::recipes

#endif // TAFFO_RECIPES_ELEMENTARY_H
