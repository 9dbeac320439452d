// The cycles and the error of each operation that convert/Arithmetic emits.

#ifndef TAFFO_ESTIMATE_OPERATIONS_H
#define TAFFO_ESTIMATE_OPERATIONS_H

#include "board/Board.h"
#include "numeric/Format.h"
#include "numeric/MathFunction.h"

namespace taffo {

/// An operand or a result.
struct Operand {
  Format Form;
  Interval Range;
};

struct Price {
  double Cycles = 0;
  /// The computed result differs from the exact one, for the same operands, by
  /// at most AbsoluteError plus RelativeError times its magnitude.
  double AbsoluteError = 0;
  double RelativeError = 0;
};

/// Either side may be Format::Ieee: a double if its Bits are 64, else a float.
Price priceConvert(const Core &Processor, Operand From, Format To,
                   Rounding Mode);
Price priceAdd(const Core &Processor, Operand A, Operand B, Operand Result,
               Rounding Mode);
Price priceSubtract(const Core &Processor, Operand A, Operand B, Operand Result,
                    Rounding Mode);
Price priceMultiply(const Core &Processor, Operand A, Operand B, Operand Result,
                    Rounding Mode, double Tolerance);
/// For a product that a test keeps within \p Result's range.
Price priceCheckedProduct(const Core &Processor, Operand A, Operand B,
                          Operand Result);
Price priceDivide(const Core &Processor, Operand A, Operand B, Operand Result,
                  double Share = 0, Rounding Mode = Rounding::Down);
Price priceCompare(const Core &Processor, Operand A, Operand B);
/// None where the function has no fixed-point form for such arguments, or none
/// that is accurate enough.
std::optional<Price> priceCall(const Core &Processor, const Board &Profile,
                               MathFunction Function,
                               std::span<const Operand> Arguments,
                               Operand Result, Accuracy Wanted);

} // namespace taffo

#endif // TAFFO_ESTIMATE_OPERATIONS_H
