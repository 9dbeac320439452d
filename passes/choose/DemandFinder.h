// What the parts of findDemands() share: Demand.cpp finds absolute errors,
// Leading.cpp relative ones, and Exactness.cpp what must not be rounded.

#ifndef TAFFO_CHOOSE_DEMANDFINDER_H
#define TAFFO_CHOOSE_DEMANDFINDER_H

#include "choose/Demand.h"

namespace taffo {

class DemandFinder {
public:
  DemandFinder(const Graph &Flow, const Subject &From, const Ranges &Proven,
               llvm::ArrayRef<Typical> Sizes, const Board &Profile)
      : Needs(Flow.size()), Flow(Flow), From(From), Proven(Proven),
        Sizes(Sizes),
        Share(std::ldexp(
            1.0, -std::min<int>(Profile.PrecisionBits, Profile.MaxBits - 2))) {}

  void findGrains();
  /// What each node asks by itself, which the others pass back.
  void findOwn();
  void findAbsolute();
  void findLoose();
  void findRelative();
  void findTinyRoots();
  void findIeee();
  void findDeciding();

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
  void demandForSum(NodeId Id);
  void demandForCancellation(NodeId Id);
  Relative relativeFor(NodeId Id, unsigned Index) const;
  std::vector<bool> findMagnified() const;
  bool countsInSteps(const Component &Cycle) const;

  const Graph &Flow;
  const Subject &From;
  const Ranges &Proven;
  llvm::ArrayRef<Typical> Sizes;
  double Share;
  /// For each slot, the size of its largest view.
  llvm::DenseMap<SlotId, double> Largest;
};

} // namespace taffo

#endif // TAFFO_CHOOSE_DEMANDFINDER_H
