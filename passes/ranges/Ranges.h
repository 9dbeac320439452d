// The range of each node: abstract interpretation over the graph.

#ifndef TAFFO_RANGES_RANGES_H
#define TAFFO_RANGES_RANGES_H

#include "graph/Graph.h"

namespace taffo {

/// How a node's value differs from the exact result for its operands.
struct Inexactness {
  double Absolute = 0;
  double Relative = 0;
  /// The step of a fixed format; otherwise zero.
  double Grid = 0;
  /// Whether it stays in the source's own type.
  bool IsIeee = true;
};

/// Beyond this, a quotient that leads to a check counts as infinite.
inline constexpr double LargestQuotient = 0x1p100;

/// What a check lets through: a little more than was declared, so that rounding
/// never trips a true annotation.
Interval checkedBounds(const Assumption &Assumed);
/// What is left after a check, which takes a stray beyond zero back to zero.
Interval keptBounds(const Assumption &Assumed);

/// Finds the products that are sure to fail a check beyond some magnitude.
void addCeilings(Graph &Flow);
/// Whether \p Id is a product with a ceiling, or on its way to the check.
bool followsCeiling(const Graph &Flow, NodeId Id, unsigned Depth = 0);

class Ranges {
public:
  /// Under exact arithmetic, with the annotations as they are written.
  explicit Ranges(const Graph &Flow);
  /// Under the given roundings, with the checks' slack.
  Ranges(const Graph &Flow, const Ranges &Exact,
         std::vector<Inexactness> Roundings);

  Interval of(NodeId Id) const { return Values[Id]; }
  /// Refined by the input's conditions.
  Interval refined(const Input &In) const;
  /// What is left of that inside its window.
  Interval at(const Input &In) const { return refined(In).meet(In.Window); }
  /// The least magnitude that comparisons allow: the conditions of \p In, or
  /// those of the selection that it comes from.
  double gapAt(const Input &In) const;
  /// What arrives at a node, before its check.
  Interval arriving(NodeId Id) const { return Arriving[Id]; }
  /// Whether of() relies on a check at this node.
  bool isChecked(NodeId Id) const { return Checked[Id]; }
  /// Whether of() relies on rounding errors being kept out of a function's
  /// argument, which could otherwise leave its domain.
  bool isClamped(NodeId Id) const { return Clamped[Id]; }
  /// For a head: by how much one pass multiplies what it holds, at most.
  double gainOf(NodeId Id) const { return Gains[Id]; }

  bool isExact() const { return Roundings.empty(); }
  Inexactness roundingOf(NodeId Id) const {
    return isExact() ? Inexactness() : Roundings[Id];
  }

  /// The same for the cut graph, if there is one.
  const Ranges *ofCut() const { return Cut.get(); }

private:
  friend class RangeSolver;

  double gapOfConditions(const Input &In) const;
  Interval boundOf(const Condition &Test, NodeId Of) const;

  const Graph *Flow;
  std::shared_ptr<const Ranges> Cut;
  std::vector<Inexactness> Roundings;
  std::vector<Interval> Values;
  std::vector<Interval> Arriving;
  std::vector<double> Gains;
  std::vector<bool> Checked;
  std::vector<bool> Clamped;
  std::vector<bool> StaysInDomain;
};

} // namespace taffo

#endif // TAFFO_RANGES_RANGES_H
