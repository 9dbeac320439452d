// Tells the user each target's error bound, and holds it against maxError.

#ifndef TAFFO_REPORT_DESCRIBEERRORS_H
#define TAFFO_REPORT_DESCRIBEERRORS_H

#include "plan/Plan.h"
#include "report/Report.h"

#include "llvm/Support/Error.h"

namespace taffo {

/// Proves the bounds of \p Chosen, and adds its targets and flips to \p Result.
void describeErrors(const Graph &Flow, const Subject &From, const Plan &Chosen,
                    const Board &Profile, Report &Result);

/// Fails for each target over its budget. If \p IsWhole, so that no other file
/// can hold them, it also fails for budgets without targets.
llvm::Error checkBudgets(const Report &Result, const Board &Profile,
                         bool IsWhole);

} // namespace taffo

#endif // TAFFO_REPORT_DESCRIBEERRORS_H
