// Proven bounds on how far each value of a plan lies from its value in exact
// arithmetic, for the same inputs and while the annotations are true.

#ifndef TAFFO_ESTIMATE_BOUNDS_H
#define TAFFO_ESTIMATE_BOUNDS_H

#include "estimate/Formula.h"

#include <map>

namespace taffo {

enum class ErrorCause : uint8_t {
  /// Of a converted step or of float.
  Rounding,
  Constant,
  /// What error(...) says.
  Input,
  /// The node is a comparison, a cast or a call whose outcome may differ.
  Decision,
  /// A cycle may amplify errors, or add them up without end.
  Feedback,
  /// A pole, a jump or a value without a range.
  Steep,
  /// Arithmetic that the graph doesn't show.
  Hidden,
};

struct Contribution {
  NodeId At;
  ErrorCause Cause;
  /// Its part of a bound; infinite if it is why there is none.
  double Error;
};

/// An error is at most the form, plus the largest of Least and the options.
struct ErrorEquation {
  /// One of the values that a move may give.
  struct Option {
    NodeId From;
    double Added;
    /// For a head: how often it is passed, and how often its error then counts.
    double Passes = 0;
    double Times = 1;
    /// Whether it is a part of its cycle's bound, and not hidden by a larger.
    bool Counts = true;
  };

  AffineError Form;
  llvm::SmallVector<Option, 1> Options;
  Contribution Least{0, ErrorCause::Rounding, 0};
  /// Whether the node's range bounds its error better than this does.
  bool IsCapped = false;
};

struct TargetError {
  /// All the values that the variable is given.
  std::vector<NodeId> Nodes;
  /// The one that sets the bound.
  NodeId Worst = 0;
  /// It includes the rounding to float where the variable is read as one.
  double Bound = Infinity;
};

class ErrorBounds {
public:
  ErrorBounds(const Graph &Flow, const Subject &From, const Plan &Chosen,
              const Board &Profile);

  double of(NodeId Id) const { return Errors[Id]; }
  const std::map<std::string, TargetError> &targets() const { return Targets; }
  /// The comparisons, casts and step functions that an error could flip.
  llvm::ArrayRef<NodeId> flips() const { return Flips; }

  /// What the bound of \p Target is made of, in no order.
  std::vector<Contribution> contributionsTo(const TargetError &Target) const;
  /// For each node, about how much an error there adds to a weighted sum of
  /// the nodes' errors.
  std::vector<double> sensitivities(std::vector<double> Weights) const;

private:
  friend class BoundSolver;
  friend class Attribution;

  const Graph *Flow;
  std::vector<ErrorEquation> Equations;
  std::vector<double> Errors;
  std::vector<double> Stated;
  std::vector<NodeId> Flips;
  std::map<std::string, TargetError> Targets;
};

} // namespace taffo

#endif // TAFFO_ESTIMATE_BOUNDS_H
