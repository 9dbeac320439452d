// Carries out a plan. This is the only stage that changes arithmetic.

#ifndef TAFFO_CONVERT_CONVERT_H
#define TAFFO_CONVERT_CONVERT_H

#include "convert/Narrow.h"

namespace taffo {

/// Afterwards the graph and the analyses behind it are out of date.
void applyPlan(const Graph &Flow, const Subject &From, const Plan &Chosen,
               const Board &Profile, llvm::MutableArrayRef<Narrowing> Narrowed);

} // namespace taffo

#endif // TAFFO_CONVERT_CONVERT_H
