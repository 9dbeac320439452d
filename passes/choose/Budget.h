// The search for the quickest plan whose proven errors are within maxError.

#ifndef TAFFO_CHOOSE_BUDGET_H
#define TAFFO_CHOOSE_BUDGET_H

#include "plan/Plan.h"

namespace taffo {

/// Replaces the usual plan \p Chosen, if any target has a budget. Where no plan
/// meets them all, it becomes the one that comes nearest. Where double is
/// best computed in float, the code is changed and \p Rebuild gives its graph.
void fitToBudget(Graph &Flow, const Subject &From, const Board &Profile,
                 Plan &Chosen, llvm::function_ref<Graph()> Rebuild);

} // namespace taffo

#endif // TAFFO_CHOOSE_BUDGET_H
