// The search for a plan.

#ifndef TAFFO_CHOOSE_CHOOSE_H
#define TAFFO_CHOOSE_CHOOSE_H

#include "plan/Plan.h"

namespace taffo {

/// A plan that is precise enough, that pays, and in which no value can leave
/// its format unchecked.
Plan choosePlan(const Graph &Flow, const Subject &From, const Board &Profile);

} // namespace taffo

#endif // TAFFO_CHOOSE_CHOOSE_H
