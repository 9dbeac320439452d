// A call of libm that stays float takes thousands of cycles without an FPU,
// whatever keeps it there. For ordinary arguments, a table gives the same float
// to within libm's own error.

#ifndef TAFFO_CHOOSE_SHORTCUTS_H
#define TAFFO_CHOOSE_SHORTCUTS_H

#include "plan/Plan.h"

namespace taffo {

/// Gives such calls in \p Chosen a shortcut, where they take much of the time.
void addShortcuts(const Graph &Flow, const Subject &From, const Board &Profile,
                  Plan &Chosen);

} // namespace taffo

#endif // TAFFO_CHOOSE_SHORTCUTS_H
