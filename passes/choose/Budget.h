// The search for the quickest plan whose proven errors are within maxError.

#ifndef TAFFO_CHOOSE_BUDGET_H
#define TAFFO_CHOOSE_BUDGET_H

#include "plan/Plan.h"

namespace taffo {

/// What \p Profile allows the target \p Name, if it sets a limit.
std::optional<double> budgetOf(const Board &Profile, const std::string &Name);

/// Where no plan meets every budget, gives the one that comes nearest. Without
/// any budget it is choosePlan().
Plan chooseWithinBudget(const Graph &Flow, const Subject &From,
                        const Board &Profile);

} // namespace taffo

#endif // TAFFO_CHOOSE_BUDGET_H
