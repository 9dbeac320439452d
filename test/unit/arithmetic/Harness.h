// Runs what Arithmetic emits on this machine, for any core's costs.

#ifndef TAFFO_TEST_ARITHMETIC_HARNESS_H
#define TAFFO_TEST_ARITHMETIC_HARNESS_H

#include "convert/Arithmetic.h"
#include "estimate/Operations.h"

#include "llvm/IR/IRBuilder.h"

#include <gtest/gtest.h>

#include <functional>
#include <random>

namespace taffo::test {

/// Holds any 64-bit number exactly.
using Exact = long double;

/// A number as the two words of a register format, or any other value's bits.
struct Raw {
  int64_t Bits = 0;
  int64_t Exponent = 0;
};

Exact decode(Raw X, Format Form);
/// Toward zero.
Raw encode(Exact X, Format Form);
std::string describe(Operand X);
/// Whether a result in \p To has room for the error in \p Bound.
bool hasRoom(Operand To, const Price &Bound);

Board boardNamed(const std::string &Name,
                 std::vector<std::string> Settings = {});
/// One board for each kind of multiplier, and two with little room for tables.
std::vector<Board> testedBoards();

/// A compiled operation.
class Kernel {
public:
  using Body = std::function<Number(Arithmetic &, llvm::IRBuilderBase &,
                                    llvm::ArrayRef<Number>)>;
  /// An IEEE input arrives as a float or double in Number::Bits, and a result
  /// that is no Number leaves there too.
  Kernel(const Board &Profile, std::vector<Operand> Inputs, const Body &Emit);
  ~Kernel();

  Raw run(llvm::ArrayRef<Raw> Arguments) const;
  Exact operator()(std::initializer_list<Exact> Arguments) const;
  /// Whether the result for \p Arguments is well formed, inside the range that
  /// Arithmetic gave it, and within \p Bound of \p Expected.
  testing::AssertionResult agrees(llvm::ArrayRef<Raw> Arguments, Exact Expected,
                                  const Price &Bound) const;

private:
  struct Code;
  std::unique_ptr<Code> Compiled;
  std::vector<Operand> Inputs;
  Operand Result{Format::ieee(), Interval::unbounded()};
  void (*Entry)(const Raw *, Raw *) = nullptr;
};

/// Seeded random formats, ranges and values, weighted toward their edges.
class Draw {
public:
  explicit Draw(unsigned Seed) : Engine(Seed) {}

  int between(int Lo, int Hi);
  double uniform();
  Rounding rounding();
  Interval range();
  /// A format that holds \p Range, with or without bits to spare.
  Format formatFor(Interval Range);
  /// A range, moved onto the grid of its format.
  Operand operand();
  Raw value(Operand X);
  /// Any bits at all.
  Raw garbage();

private:
  std::mt19937_64 Engine;
};

/// Calls \p Check for \p Cases seeds on each board; TAFFO_TEST_CASES asks for
/// another number.
void forEachCase(const std::function<void(const Board &, Draw &)> &Check,
                 int Cases = 150);

} // namespace taffo::test

#endif // TAFFO_TEST_ARITHMETIC_HARNESS_H
