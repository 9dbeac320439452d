// Recipes for arithmetic on real numbers, with the error of each.
//
// The contracts are those of convert/Arithmetic.h. Errors accumulate, so a
// function composed from these operations knows its own bound.

#ifndef TAFFO_RECIPES_REAL_H
#define TAFFO_RECIPES_REAL_H

#include "numeric/Format.h"
#include "recipes/Words.h"

namespace taffo::recipes {

/// A Format::Scaled number is Mantissa * 2^(Exponent - ScaledBias). Zero is two
/// zero words; otherwise the mantissa's magnitude has exactly ScaledBits bits
/// and the exponent is from 1 to MaxScaledExponent. That leaves room in a word
/// for a sum with a guard bit. Underflow gives zero, and overflow saturates.
inline constexpr int ScaledBits = 29;
inline constexpr int ScaledBias = 4096;
inline constexpr int MaxScaledExponent = 2 * ScaledBias - 1;

/// A product in which zero beats infinity, for bounds.
inline double times(double A, double B) { return A == 0 || B == 0 ? 0 : A * B; }

/// Bounds the distance from an exact result by Absolute plus Relative times the
/// magnitude of that result.
struct ErrorBound {
  double Absolute = 0;
  double Relative = 0;

  double over(Interval Range) const {
    return Absolute + times(Relative, Range.magnitude());
  }
  ErrorBound operator+(ErrorBound Other) const {
    return {Absolute + Other.Absolute, Relative + Other.Relative};
  }
};

struct Real {
  Format Form;
  Word Bits;
  /// Only for Format::Scaled.
  Word Exponent;
  /// Holds the computed value.
  Interval Range = Interval::unbounded();
  ErrorBound Error;

  Recipe &recipe() const { return Bits.recipe(); }
  double absoluteError() const { return Error.over(Range); }
  double cycles() const { return recipe().cyclesFor({Bits, Exponent}); }
  double cost() const { return recipe().costOf({Bits, Exponent}); }
};

/// A number taken apart: Magnitude * 2^Exponent, with a sign.
struct Floating {
  /// If set, the other fields mean nothing.
  Word IsZero;
  /// As from signOf.
  Word Sign;
  /// Unsigned, of 32 or 64 bits.
  Word Magnitude;
  Word Exponent;
};

/// Takes the next one or two inputs of \p Code.
Real input(Recipe &Code, Format Form, Interval Range);
/// The nearest number to \p X, with the error of that.
Real constant(Recipe &Code, double X, Format To);
/// \p Bits as a fixed-point number that is known to lie in \p Range.
Real fixed(Word Bits, int Fraction, Interval Range = Interval::unbounded(),
           ErrorBound Error = {});
/// \p X, known to lie in \p Range wherever the result matters.
Real assume(const Real &X, Interval Range);
/// Both must have the same format.
Real select(Word Test, const Real &Then, const Real &Else,
            Odds Holds = Odds::Even);
/// The finest fixed format for \p Range, with a little room for rounding.
Format formatFor(Interval Range, unsigned Bits = 32);
/// \p Exact, widened by an error that never changes a sign.
Interval widened(Interval Exact, ErrorBound By);
/// The error of rounding once to \p To.
ErrorBound roundingTo(Format To, Rounding Mode);

Floating takeApart(const Real &X);
/// With the top bit of the magnitude set.
Floating normalize(const Floating &X);
/// Normalized, and cut to 32 bits.
Floating shorten(const Floating &X);
/// \p X, which lies in \p Range and has \p Error, rounded to \p To.
Real assemble(const Floating &X, Interval Range, ErrorBound Error, Format To,
              Rounding Mode);

/// A Scaled number from a normal mantissa and a biased exponent of any size.
Real packScaled(Word IsZero, Word Mantissa, Word Exponent, Interval Range,
                ErrorBound Error);

Real convert(const Real &X, Format To, Rounding Mode = Rounding::Down);
/// Toward zero, in 32 or 64 bits.
Word toInteger(const Real &X, unsigned Width);
/// From an integer of 32 or 64 bits.
Real fromInteger(Word X, bool Signed, Interval Range, Format To);
/// From and to the bits of a float or a double, as \p Width says.
Real fromIeee(Word X, Interval Range, Format To);
Word toIeee(const Real &X, unsigned Width);
Word ieeeIsWithin(Word X, Interval Bounds);
/// Whether the core's FPU converts between \p Form and that IEEE type.
bool convertsInHardware(const Core &Processor, Format Form, unsigned Width);

Real negate(const Real &X);
Real absolute(const Real &X);
/// \p X, negated where \p Sign is all ones.
Real withSign(const Real &X, Word Sign);
/// \p X times 2^Power, exactly. A fixed format moves its point.
Real timesPowerOfTwo(const Real &X, int Power);
/// \p X, or the nearest value of its format inside \p Bounds.
Real clamp(const Real &X, Interval Bounds);

Real add(const Real &A, const Real &B, Format To,
         Rounding Mode = Rounding::Down);
Real subtract(const Real &A, const Real &B, Format To,
              Rounding Mode = Rounding::Down);
Real multiply(const Real &A, const Real &B, Format To,
              Rounding Mode = Rounding::Down, double Tolerance = 0);
Real multiplyOrSaturate(const Real &A, const Real &B, Format To);
Real divide(const Real &A, const Real &B, Format To, double Share = 0,
            Rounding Mode = Rounding::Down);

/// Exact comparisons.
Word less(const Real &A, const Real &B);
Word equal(const Real &A, const Real &B);
Word less(const Real &A, double B);
Word less(double A, const Real &B);
Word isWithin(const Real &X, Interval Bounds);

} // namespace taffo::recipes

#endif // TAFFO_RECIPES_REAL_H
