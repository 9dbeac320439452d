// Integer code for each operation on real numbers, chosen by a core's costs.
//
// Operands and results are in register formats: signed fixed point of 32 or 64
// bits, or mantissa and exponent, in any mix. The caller has proven that each
// operand lies in its Range and that the result fits the format it asks for,
// rounding included; no intermediate may overflow under those conditions.
// Nothing here has side effects or splits a block, so LLVM can hoist and share
// it. Long sequences are calls to small pure functions added to the module.

#ifndef TAFFO_CONVERT_ARITHMETIC_H
#define TAFFO_CONVERT_ARITHMETIC_H

#include "board/Board.h"
#include "numeric/Format.h"
#include "numeric/MathFunction.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/InstrTypes.h"

namespace llvm {
class FCmpInst;
class IRBuilderBase;
} // namespace llvm

namespace taffo {

/// A real number in the code being emitted.
struct Number {
  Format Form;
  /// The fixed-point integer, or the mantissa.
  llvm::Value *Bits = nullptr;
  /// Only for Format::Scaled. Phis, selects and calls may carry the pair.
  llvm::Value *Exponent = nullptr;
  Interval Range = Interval::unbounded();
};

class Arithmetic {
public:
  Arithmetic(llvm::IRBuilderBase &Builder, const Core &Processor,
             const Board &Profile);

  /// The value nearest to \p X. Its Range is that one point, by which the other
  /// operations know a constant.
  Number constant(double X, Format To);
  /// From a finite float or double in \p Range, to nearest. Defined, though
  /// meaningless, for any other bits.
  Number fromFloat(llvm::Value *X, Interval Range, Format To);
  /// To nearest; beyond the type's range, to infinity.
  llvm::Value *toFloat(Number X, llvm::Type *To);
  /// From an integer of up to 64 bits.
  Number fromInteger(llvm::Value *X, bool Signed, Interval Range, Format To);
  /// Toward zero, as a C cast.
  llvm::Value *toInteger(Number X, llvm::Type *To);
  Number convert(Number X, Format To, Rounding Mode);

  Number negate(Number X);
  Number absolute(Number X);
  /// An operand need not fit \p To, as long as the result does.
  Number add(Number A, Number B, Format To, Rounding Mode);
  Number subtract(Number A, Number B, Format To, Rounding Mode);
  /// Exact when the product of two 32-bit operands has no bits below \p To.
  /// \p Tolerance is an absolute error that the caller accepts, if a cheaper
  /// product needs more than the usual rounding.
  Number multiply(Number A, Number B, Format To, Rounding Mode,
                  double Tolerance = 0);
  /// To nearest. A product that doesn't fit comes out near the end of \p To.
  Number multiplyOrSaturate(Number A, Number B, Format To);
  /// Through a reciprocal that depends on \p B alone, so that it leaves a loop
  /// with \p B. A zero divisor gives a huge value if \p To is Scaled.
  /// \p Share is a relative error that the caller accepts for a cheaper
  /// quotient. Without one, a quotient that fits 32 bits is exact, or 30 bits
  /// if it is rounded to nearest. Only that mode has no bias.
  Number divide(Number A, Number B, Format To, double Share = 0,
                Rounding Mode = Rounding::Down);
  /// An exact ordered comparison; the predicate's unordered bit is ignored.
  llvm::Value *compare(llvm::CmpInst::Predicate Test, Number A, Number B);

  /// Whether \p X lies in \p Bounds. A float or double may be any bits, and NaN
  /// lies in no bounds.
  llvm::Value *isWithin(Number X, Interval Bounds);
  llvm::Value *isWithin(llvm::Value *Float, Interval Bounds);
  /// What \p Comparison gives, if it is with a constant and would call a
  /// library; otherwise null.
  llvm::Value *compareBits(const llvm::FCmpInst &Comparison);

  /// A libm function. An argument a little outside its domain is clamped.
  Number call(MathFunction Function, llvm::ArrayRef<Number> Arguments,
              Format To, Accuracy Wanted);

  /// While this is set, conversions and long sequences are calls that stay
  /// calls.
  bool IsCompact = false;

private:
  llvm::IRBuilderBase &Builder;
  const Core &Processor;
  const Board &Profile;
};

} // namespace taffo

#endif // TAFFO_CONVERT_ARITHMETIC_H
