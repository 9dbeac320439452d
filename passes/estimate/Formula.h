// A node's error as an affine form over the errors that enter its formula.

#ifndef TAFFO_ESTIMATE_FORMULA_H
#define TAFFO_ESTIMATE_FORMULA_H

#include "estimate/StepErrors.h"

namespace taffo {

/// The magnitudes of the form's coefficients.
struct AffineError {
  struct Rounding {
    NodeId At;
    double Gain;
    double Error;
  };

  /// Multiples of the errors of other nodes.
  llvm::SmallVector<Term, 2> Operands;
  llvm::SmallVector<Rounding, 1> Roundings;

  /// All but the operands' part.
  double rest() const;
  double total(llvm::ArrayRef<double> Errors) const;
};

/// Sees through the steps behind \p Root that \p Expands accepts. None if no
/// value occurs twice among them, since nothing could then cancel.
///
/// \p Splits is how often the operands' ranges may be halved. The form is then
/// that of the worst part, and holds only for these very \p Errors.
std::optional<AffineError>
expandFormula(const Graph &Flow, const StepErrors &Steps, NodeId Root,
              llvm::function_ref<bool(NodeId)> Expands,
              llvm::ArrayRef<double> Errors, unsigned Splits);

} // namespace taffo

#endif // TAFFO_ESTIMATE_FORMULA_H
