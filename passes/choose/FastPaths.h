// Lets a formula that might give an infinity or a NaN run in fixed point
// wherever it doesn't.

#ifndef TAFFO_CHOOSE_FASTPATHS_H
#define TAFFO_CHOOSE_FASTPATHS_H

#include "plan/Plan.h"

namespace taffo {

/// Guards the divisors and arguments for which \p Chosen leaves hot code in
/// float. If it returns true, the program has changed and every analysis is
/// stale.
bool addFastPaths(const Graph &Flow, const Subject &From, const Plan &Chosen,
                  const Board &Profile);

} // namespace taffo

#endif // TAFFO_CHOOSE_FASTPATHS_H
