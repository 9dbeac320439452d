// What becomes what. A plan is data only: choose/ makes it, convert/ carries it
// out, and report/ describes it.

#ifndef TAFFO_PLAN_PLAN_H
#define TAFFO_PLAN_PLAN_H

#include "plan/Guards.h"
#include "precision/Typical.h"

#include <functional>

namespace taffo {

/// Why a node stays in the source's type.
enum class Obstacle : uint8_t {
  None,
  /// No annotated value is connected to it.
  Unconnected,
  /// It comes from, or goes to, something that has no integer form.
  Foreign,
  Disabled,
  /// Its memory is seen by other code, or as bits.
  Exposed,
  Unbounded,
  /// No integer format has enough bits for both its range and its precision.
  Starved,
  /// The same, because it leads to results in double.
  Precise,
  /// The program depends on its very bits.
  Exact,
  /// Its forced type is wider than the memory that it has.
  TooWide,
  /// Rounding errors could take it out of any format.
  Unverified,
  /// It would have to escape, and its memory has no room for that.
  Untaggable,
  NoGain,
};

struct Step {
  /// For a comparison or a cast to an integer: Ieee unless it is converted.
  Format Form = Format::ieee();
  Obstacle Why = Obstacle::None;
  /// The node that the obstacle was found at, where several share a format.
  NodeId Blamed = 0;
  /// The format that each input is brought to first.
  llvm::SmallVector<Format, 2> Operands;
  Rounding Mode = Rounding::Down;
  Accuracy Wanted;
  /// For a call: whether it covers a round range, so that others can use its
  /// code.
  bool IsShared = false;
  /// For a quotient that need not be exact: the relative error that it may
  /// have.
  double Share = 0;
  /// Whether its format holds every value that it can take, exactly.
  bool IsExact = false;
  /// What a comparison tests in place of its constant, and on which side.
  std::optional<double> Threshold;
  unsigned ThresholdSide = 0;
  Guards Guarded;
  /// For a slot: its initial values escape unless they keep this many bits.
  int InitialBits = 0;
  /// Whether converted code relies on its range.
  bool IsReliedOn = false;
  /// For a slot that takes less memory than its float did: the bits that it
  /// has.
  unsigned NarrowedBits = 0;

  /// For all its runs; tuned, with the conversions of its operands.
  double FloatCycles = 0;
  double TunedCycles = 0;

  bool isConverted() const { return !Form.isIeee(); }
  std::optional<double> thresholdAt(unsigned Index) const {
    return Index == ThresholdSide ? Threshold : std::nullopt;
  }
};

struct Plan {
  /// Indexed by node.
  std::vector<Step> Steps;
  std::vector<Typical> Sizes;
  /// They hold for the converted program, roundings included.
  Ranges Proven;
  /// Indexed by region: whether it has a float copy.
  std::vector<bool> FallsBack;
  /// The sums of the steps'.
  double FloatCycles = 0;
  double TunedCycles = 0;

  const Step &operator[](NodeId Id) const { return Steps[Id]; }
  bool changesCode() const {
    return llvm::any_of(Steps, std::mem_fn(&Step::isConverted));
  }
  bool checks(NodeId Id) const {
    return Steps[Id].IsReliedOn && Proven.isChecked(Id);
  }
};

} // namespace taffo

#endif // TAFFO_PLAN_PLAN_H
