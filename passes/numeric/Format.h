// The ways in which a tuned program holds a real number.

#ifndef TAFFO_NUMERIC_FORMAT_H
#define TAFFO_NUMERIC_FORMAT_H

#include "numeric/Interval.h"

#include <cstdint>
#include <optional>
#include <string>

namespace taffo {

enum class Rounding : uint8_t {
  /// Whatever is cheapest. The error may always have the same sign.
  Down,
  /// Without a bias, for values that are fed back.
  Nearest,
};

struct [[nodiscard]] Format {
  enum Kind : uint8_t {
    /// The source's own float or double.
    Ieee,
    /// An integer of Bits bits, times 2^-Fraction.
    Fixed,
    /// A 32-bit mantissa and a 32-bit exponent, held only in registers. It has
    /// no infinity and no NaN.
    Scaled,
  };

  Kind Is = Ieee;
  bool Signed = true;
  unsigned Bits = 0;
  /// May be negative, or larger than Bits.
  int Fraction = 0;

  static Format ieee() { return {}; }
  static Format scaled() { return {Scaled, true, 32, 0}; }
  static Format fixed(unsigned Bits, int Fraction, bool Signed = true) {
    return {Fixed, Signed, Bits, Fraction};
  }
  /// The finest signed format that holds \p Range and its negation, if it is
  /// finite.
  static std::optional<Format> fit(Interval Range, unsigned Bits);

  bool isIeee() const { return Is == Ieee; }
  bool isFixed() const { return Is == Fixed; }
  bool isScaled() const { return Is == Scaled; }

  /// The distance between neighbouring values of a fixed format.
  double step() const;
  /// The values that a fixed format holds.
  Interval span() const;
  /// The signed 32- or 64-bit format in which a stored format is computed.
  Format inRegister() const;

  bool operator==(const Format &) const = default;
  std::string str() const;
};

/// Whether rounding \p X to the fixed format \p Form leaves it \p Bits bits.
bool keepsBits(double X, Format Form, int Bits);

} // namespace taffo

#endif // TAFFO_NUMERIC_FORMAT_H
