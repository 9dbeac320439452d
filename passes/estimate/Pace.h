// A processor like the host's runs many operations at once, so what one costs
// depends on its loop. A float sum has to wait for the pass before it, while an
// integer sum may be split across a vector; and a loop that vectorizes in float
// seldom gains from a fixed-point product.

#ifndef TAFFO_ESTIMATE_PACE_H
#define TAFFO_ESTIMATE_PACE_H

#include "estimate/Steps.h"

namespace taffo {

/// The cycles that a node adds to its loop. On a microcontroller, and outside
/// loops, they are just its prices, and on an accelerator its data's transfers.
class Pace {
public:
  Pace(const Graph &Flow, const Subject &From, const StepPrices &Prices,
       llvm::ArrayRef<Step> Steps);

  double inFloat(NodeId Id) const;
  /// For \p Cycles of integer work.
  double converted(NodeId Id, double Cycles) const;
  /// For a conversion of one of its operands.
  double crossing(NodeId Id, double Cycles) const;

private:
  struct Place {
    /// Whether the next pass waits for it.
    bool IsOnChain = false;
    bool FloatVectorizes = false;
    bool FixedVectorizes = false;
    /// What it costs in float beyond its price, such as an access's part in the
    /// transfers that narrowing its array would save.
    double Surcharge = 0;
  };

  void creditFusedProducts();
  void chargeTransfers();
  void study(const llvm::Loop &L, llvm::ArrayRef<NodeId> Nodes);
  void markChain(llvm::ArrayRef<NodeId> Nodes,
                 const llvm::DenseSet<NodeId> &Starts,
                 const llvm::DenseSet<NodeId> &Ends);
  bool hasVectorForm(NodeId Id) const;

  const Graph &Flow;
  const Subject &From;
  const StepPrices &Prices;
  llvm::ArrayRef<Step> Steps;
  std::vector<Place> Places;
  /// The accesses whose integers will lie side by side.
  llvm::DenseSet<const llvm::Value *> Packed;
};

} // namespace taffo

#endif // TAFFO_ESTIMATE_PACE_H
