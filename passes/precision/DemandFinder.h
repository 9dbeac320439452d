// What the parts of findDemands() share: Demand.cpp finds absolute errors,
// Leading.cpp relative ones, Exactness.cpp what must not be rounded, and
// Aims.cpp what the guards would like.

#ifndef TAFFO_PRECISION_DEMANDFINDER_H
#define TAFFO_PRECISION_DEMANDFINDER_H

#include "precision/Demand.h"

namespace taffo {

class DemandFinder {
public:
  DemandFinder(const Graph &Flow, const Subject &From, const Ranges &Proven,
               llvm::ArrayRef<Typical> Sizes, const Requirements &Required,
               const Board &Profile)
      : Needs(Flow.size()), Flow(Flow), From(From), Proven(Proven),
        Sizes(Sizes), Required(Required), Profile(Profile) {}

  void findGrains();
  /// What each node asks by itself, which the others pass back.
  void findOwn();
  void findAbsolute();
  void findRelative();
  void findTinyRoots();
  void findIeee();
  void findAims();

  std::vector<Demand> Needs;

private:
  int grainAt(NodeId Id) const;
  double size(NodeId Id) const { return Sizes[Id].size(); }
  void demand(NodeId Id, double Noise, double Bias);
  void demandForComparison(NodeId Id);
  bool isKeptFromZero(const Input &In) const;
  void demandOwn(NodeId Id);
  double slope(NodeId Id, unsigned Index) const;
  void passBack(NodeId Id, unsigned Index);
  void passBack(NodeId Id);
  double shareOf(NodeId Id) const;
  void aimAtGuard(NodeId Id, unsigned Index);
  void passAimBack(NodeId Id, unsigned Index);
  void aimAtInitialValues(NodeId Id);
  void demandForCancellation(NodeId Id);
  Relative relativeFor(NodeId Id, unsigned Index) const;
  std::vector<bool> findMagnified() const;
  bool countsInSteps(const Component &Cycle) const;

  const Graph &Flow;
  const Subject &From;
  const Ranges &Proven;
  llvm::ArrayRef<Typical> Sizes;
  const Requirements &Required;
  const Board &Profile;
  /// For each slot, the size of its largest view.
  llvm::DenseMap<SlotId, double> Largest;
};

} // namespace taffo

#endif // TAFFO_PRECISION_DEMANDFINDER_H
