// The tests that converted code makes at run time. Where one fails, its region
// runs again in floating point.

#ifndef TAFFO_PLAN_GUARDS_H
#define TAFFO_PLAN_GUARDS_H

#include "graph/Graph.h"

namespace taffo {

/// Another number whose size shows that the source is no more precise either: a
/// term of the sum that cancelled, or the state's value before.
struct Witness {
  NodeId Of;
  /// Which of its operands; none for the node itself.
  std::optional<unsigned> Index;
  double Least;
};

/// Passes a number that is large enough beside its error.
struct SizeGuard {
  double Least = 0;
  /// What a smaller number may pass by instead. The first is that it has no
  /// error after all: it is a zero that was made of zeros, or a float that
  /// fits.
  bool AllowsExact = false;
  bool KeepsSignOfZero = false;
  llvm::SmallVector<Witness, 0> Witnesses{};
  /// The second is that it is a sample of a signal whose others are large.
  /// Their credit is kept during one call, or from call to call.
  enum Credit : uint8_t { None, Local, Static } Signal = None;
  /// Below this, such a sample is no longer precise by itself, and has to be
  /// rare.
  double LeastSample = 0;
};

/// The guards on one operand.
struct InputGuards {
  std::optional<Interval> Within;
  std::optional<SizeGuard> Size;
  /// The least magnitude with which the float copy's value for this operand
  /// goes back to fixed point, unless it fits exactly.
  double LeastToReturn = 0;
  bool KeepsSignOfZero = false;
};

struct Guards {
  /// Indexed like the node's inputs, or empty.
  llvm::SmallVector<InputGuards, 0> Inputs;
  /// On a value that is used in other regions.
  std::optional<SizeGuard> Leaving;
  /// A comparison, a cast or a step must be decided by more than this.
  double Margin = 0;
  /// On a result that may be too large for the source's type or its own range.
  std::optional<Interval> ResultWithin;

  /// Whether it may be a float at run time: it is in the speculative set.
  bool MayEscape = false;
  /// Whether that float may lie outside its range.
  bool MayStray = false;
  /// For a cell and its accesses: whether its words are tagged.
  bool IsTagged = false;
  /// For a load: whether it rounds an escape that is in range, and goes on.
  bool RoundsEscapes = false;
  /// Whether it is zero in fixed point only where it is in the source.
  bool HasExactZero = false;
  /// An estimate of the share of its runs in which a guard fails.
  double Failures = 0;

  const InputGuards &at(unsigned Index) const {
    static const InputGuards Unguarded;
    return Index < Inputs.size() ? Inputs[Index] : Unguarded;
  }
  /// The tests on the usual path, besides those of ranges that were assumed.
  unsigned count() const {
    unsigned Tests =
        Leaving.has_value() + (Margin > 0) + ResultWithin.has_value();
    for (const InputGuards &Each : Inputs)
      Tests += Each.Within.has_value() + Each.Size.has_value();
    return Tests;
  }
};

} // namespace taffo

#endif // TAFFO_PLAN_GUARDS_H
