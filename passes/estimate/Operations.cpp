// Each price is read off the recipe that convert/Arithmetic would emit.

#include "estimate/Operations.h"

#include "recipes/Functions.h"

#include <algorithm>

namespace taffo {
namespace {

using recipes::Real;
using recipes::Recipe;

/// Recipes add errors to first order; this covers their products.
constexpr double SecondOrder = 1 + 0x1p-10;
/// How far a call may miss the accuracy wanted.
constexpr double MissAllowed = 4;
constexpr double SmallRelative = 0x1p-20;
/// Beyond this, a result has not kept its leading bits.
constexpr double WorstRelative = 0x1p-16;

Real inputOf(Recipe &Code, Operand X) {
  return recipes::input(Code, X.Form.inRegister(), X.Range);
}

Price priceOf(const Real &Result) {
  return {Result.cycles(), Result.Error.Absolute * SecondOrder,
          Result.Error.Relative * SecondOrder};
}

unsigned widthOf(Format Ieee) { return Ieee.Bits == 64 ? 64 : 32; }

const FloatCosts &costsOf(const Core &Processor, Format Ieee) {
  return widthOf(Ieee) == 64 ? Processor.Cycles.Double : Processor.Cycles.Float;
}

Price priceFromIeee(const Core &Processor, Operand From, Format To) {
  Recipe Code(Processor);
  unsigned Width = widthOf(From.Form);
  Price Result = priceOf(recipes::fromIeee(Code.input(Width), From.Range, To));
  if (recipes::convertsInHardware(Processor, To, Width)) {
    const FloatCosts &Cost = costsOf(Processor, From.Form);
    Result.Cycles = Cost.Multiply + Cost.Add + Cost.Convert;
  }
  return Result;
}

Price priceToIeee(const Core &Processor, Operand From, Format To) {
  Recipe Code(Processor);
  unsigned Width = widthOf(To);
  const FloatCosts &Cost = costsOf(Processor, To);
  double Cycles =
      recipes::convertsInHardware(Processor, From.Form.inRegister(), Width)
          ? Cost.Convert + Cost.Multiply
          : Code.cyclesFor(recipes::toIeee(inputOf(Code, From), Width));
  return {Cycles, 0, Width == 64 ? 0x1p-53 : 0x1p-24};
}

} // namespace

Price priceConvert(const Core &Processor, Operand From, Format To,
                   Rounding Mode) {
  if (From.Form.isIeee())
    return To.isIeee() ? Price{}
                       : priceFromIeee(Processor, From, To.inRegister());
  if (To.isIeee())
    return priceToIeee(Processor, From, To);
  Recipe Code(Processor);
  return priceOf(recipes::convert(inputOf(Code, From), To.inRegister(), Mode));
}

Price priceAdd(const Core &Processor, Operand A, Operand B, Operand Result,
               Rounding Mode) {
  Recipe Code(Processor);
  Real First = inputOf(Code, A);
  Real Second = inputOf(Code, B);
  return priceOf(recipes::add(First, Second, Result.Form.inRegister(), Mode));
}

Price priceSubtract(const Core &Processor, Operand A, Operand B, Operand Result,
                    Rounding Mode) {
  Recipe Code(Processor);
  Real First = inputOf(Code, A);
  Real Second = inputOf(Code, B);
  return priceOf(
      recipes::subtract(First, Second, Result.Form.inRegister(), Mode));
}

Price priceMultiply(const Core &Processor, Operand A, Operand B, Operand Result,
                    Rounding Mode, double Tolerance) {
  Recipe Code(Processor);
  Real First = inputOf(Code, A);
  Real Second = inputOf(Code, B);
  Format To = Result.Form.inRegister();
  Price Product =
      priceOf(recipes::multiply(First, Second, To, Mode, Tolerance));
  // Equal operands may be one value, and a square may be computed another way.
  if (A.Form == B.Form && A.Range == B.Range) {
    Price Square =
        priceOf(recipes::multiply(First, First, To, Mode, Tolerance));
    Product.AbsoluteError =
        std::max(Product.AbsoluteError, Square.AbsoluteError);
    Product.RelativeError =
        std::max(Product.RelativeError, Square.RelativeError);
  }
  return Product;
}

Price priceCheckedProduct(const Core &Processor, Operand A, Operand B,
                          Operand Result) {
  Recipe Code(Processor);
  Real First = inputOf(Code, A);
  Real Second = inputOf(Code, B);
  return priceOf(
      recipes::multiplyOrSaturate(First, Second, Result.Form.inRegister()));
}

Price priceDivide(const Core &Processor, Operand A, Operand B, Operand Result,
                  double Share, Rounding Mode) {
  Recipe Code(Processor);
  Real First = inputOf(Code, A);
  Real Second = inputOf(Code, B);
  Price Quotient = priceOf(
      recipes::divide(First, Second, Result.Form.inRegister(), Share, Mode));
  // The profile's limit on tables may change which rough reciprocal is used.
  if (Share > 0 && !B.Range.isPoint()) {
    Quotient.RelativeError = std::max(Quotient.RelativeError, Share + 0x1p-26);
    Quotient.AbsoluteError = std::max(
        Quotient.AbsoluteError,
        Result.Form.isFixed()
            ? Result.Form.step() * (recipes::roughProductError(Code) + 0.5) *
                  SecondOrder
            : 0);
  }
  return Quotient;
}

Price priceCompare(const Core &Processor, Operand A, Operand B) {
  Recipe Code(Processor);
  Real First = inputOf(Code, A);
  Real Second = inputOf(Code, B);
  return {Code.cyclesFor(recipes::less(First, Second)), 0, 0};
}

std::optional<Price> priceCall(const Core &Processor, const Board &Profile,
                               MathFunction Function,
                               std::span<const Operand> Arguments,
                               Operand Result, Accuracy Wanted) {
  Recipe Code(Processor, Profile.LutEntries);
  llvm::SmallVector<Real, 2> Inputs;
  for (const Operand &Argument : Arguments)
    Inputs.push_back(inputOf(Code, Argument));
  Format To = Result.Form.inRegister();
  std::optional<Real> Value = recipes::call(Function, Inputs, To, Wanted);
  if (!Value)
    return std::nullopt;
  // A small error that shrinks with the result is accepted where the result has
  // no fixed precision to hold it against.
  recipes::ErrorBound Error = Value->Error;
  if (Error.Relative <=
      (To.isScaled() || Wanted.Relative ? SmallRelative : Wanted.InFloat))
    Error.Relative = 0;
  if (Wanted.Relative && Error.Relative > WorstRelative)
    return std::nullopt;
  double Rounding = To.isFixed() ? To.step() : 0;
  if (!(Error.over(Value->Range) <= MissAllowed * (Wanted.Absolute + Rounding)))
    return std::nullopt;
  return priceOf(*Value);
}

} // namespace taffo
