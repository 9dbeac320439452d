#include "numeric/Format.h"

#include <cmath>

namespace taffo {

std::optional<Format> Format::fit(Interval Range, unsigned Bits) {
  if (!Range.isFinite())
    return std::nullopt;
  int Exponent = 0;
  std::frexp(Range.magnitude(), &Exponent);
  Format Result = fixed(Bits, static_cast<int>(Bits) - 1 - Exponent);
  if (Range.magnitude() > Result.span().hi())
    --Result.Fraction;
  return Result;
}

double Format::step() const { return std::ldexp(1.0, -Fraction); }

Interval Format::span() const {
  double Count = std::ldexp(1.0, static_cast<int>(Bits) - (Signed ? 1 : 0));
  double Largest = std::floor(std::nextafter(Count, 0.0));
  return Interval::between(Signed ? -Count * step() : 0, Largest * step());
}

Format Format::inRegister() const {
  if (!isFixed())
    return *this;
  return fixed(Bits + (Signed ? 0 : 1) <= 32 ? 32 : 64, Fraction);
}

std::string Format::str() const {
  if (!isFixed())
    return isIeee() ? "float" : "mantissa and exponent";
  return (Signed ? "s" : "u") +
         std::to_string(static_cast<int>(Bits) - Fraction) + "." +
         std::to_string(Fraction);
}

bool keepsBits(double X, Format Form, int Bits) {
  return std::abs(std::ldexp(std::remainder(X, Form.step()), Bits)) <=
         std::abs(X);
}

} // namespace taffo
