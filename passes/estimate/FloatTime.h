// Where a plan still spends cycles on float.

#ifndef TAFFO_ESTIMATE_FLOATTIME_H
#define TAFFO_ESTIMATE_FLOATTIME_H

#include "plan/Plan.h"

namespace taffo {

/// For each node that stays float, the estimated cycles of all the float
/// arithmetic that it is connected to; zero for the others.
std::vector<double> floatCyclesAround(const Graph &Flow, const Subject &From,
                                      const Plan &Chosen, const Board &Profile);

} // namespace taffo

#endif // TAFFO_ESTIMATE_FLOATTIME_H
