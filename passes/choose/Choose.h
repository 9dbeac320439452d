// The search for a plan.

#ifndef TAFFO_CHOOSE_CHOOSE_H
#define TAFFO_CHOOSE_CHOOSE_H

#include "plan/Plan.h"
#include "precision/Demand.h"

namespace taffo {

/// How the search for an error budget departs from the usual plan.
struct Steering {
  /// Indexed by node; empty for the usual ones.
  std::vector<Demand> Needs;
  /// False converts whatever can be, even where that is slower.
  bool WeighsPayoff = true;
};

/// The estimates that a plan aims by.
std::vector<Typical> typicalSizes(const Graph &Flow, const Subject &From,
                                  const Ranges &Exact, const Board &Profile);

std::vector<Demand> usualDemands(const Graph &Flow, const Subject &From,
                                 const Board &Profile);

/// A plan that is precise enough, that pays, and in which no value can leave
/// its format unchecked.
Plan choosePlan(const Graph &Flow, const Subject &From, const Board &Profile,
                const Steering &Steer = {});

} // namespace taffo

#endif // TAFFO_CHOOSE_CHOOSE_H
