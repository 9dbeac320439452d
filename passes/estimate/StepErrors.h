// What each step of a plan does to errors: those that it adds, and how it
// scales those of its operands.

#ifndef TAFFO_ESTIMATE_STEPERRORS_H
#define TAFFO_ESTIMATE_STEPERRORS_H

#include "estimate/Steps.h"

namespace taffo {

/// A product of bounds, in which zero beats infinity.
inline double scaledBy(double Error, double Gain) {
  return Error == 0 || Gain == 0 ? 0 : Error * Gain;
}

/// The error of one rounding.
struct Loss {
  double Absolute = 0;
  double Relative = 0;
  /// A share of the power of two below the value, as in IEEE's formats.
  double OfBinade = 0;

  double at(double Size) const;
  /// Holds the values of \p Range, before and after the rounding.
  Interval around(Interval Range) const;
};

/// Every range here holds both the computed value and the exact one.
class StepErrors {
public:
  using Operands = llvm::SmallVector<Interval, 2>;

  StepErrors(const Graph &Flow, const Subject &From, const Plan &Chosen,
             const Board &Profile);

  Interval of(NodeId Id) const { return Values[Id]; }
  /// The largest error that the range of \p Id leaves room for.
  double widthOf(NodeId Id) const;
  /// As they arrive, before they change their formats.
  const Operands &operandsOf(NodeId Id) const { return Arriving[Id]; }

  /// The rounding of the result; for a slot, of its initial contents.
  Loss own(NodeId Id) const { return Own[Id]; }
  /// The rounding of operand \p Index on its way in.
  double onEntry(NodeId Id, unsigned Index, Interval Operand) const {
    return Entries[Id][Index].at(Operand.magnitude());
  }
  double onEntry(NodeId Id, unsigned Index) const {
    return onEntry(Id, Index, Arriving[Id][Index]);
  }
  /// What error(...) says of the inputs that reach \p Id.
  double stated(NodeId Id) const;

  /// Whether a check may move \p Id back into its range.
  bool mayClamp(NodeId Id) const;

  /// Whether \p Id is a function of its operands alone, and no choice of one.
  bool isFormula(NodeId Id) const;
  /// For a formula whose operands lie in \p Given: its values, how it scales
  /// the error of an operand, and all the error that it adds.
  Interval apply(NodeId Id, const Operands &Given) const;
  Interval slopes(NodeId Id, unsigned Index, const Operands &Given) const;
  double added(NodeId Id, const Operands &Given) const;

private:
  void findRanges();
  void addFallbacks();
  void narrowOperandsOf(NodeId Id);
  Loss entryLoss(NodeId Id, unsigned Index, const Core &Processor) const;
  Loss floatLoss(NodeId Id) const;
  Loss integerLoss(NodeId Id, const StepPrices &Prices) const;
  Loss initialLoss(NodeId Id, const Slot &Place) const;
  Operands entered(NodeId Id, const Operands &Given) const;

  const Graph &Flow;
  const Plan &Chosen;
  const Literals &Written;
  bool Saturates;
  std::vector<Interval> Values;
  std::vector<Operands> Arriving;
  std::vector<Loss> Own;
  std::vector<llvm::SmallVector<Loss, 2>> Entries;
};

} // namespace taffo

#endif // TAFFO_ESTIMATE_STEPERRORS_H
