// Tells the user what a plan does with each variable, and why.

#ifndef TAFFO_REPORT_DESCRIBE_H
#define TAFFO_REPORT_DESCRIBE_H

#include "estimate/Prediction.h"
#include "plan/Plan.h"
#include "report/Report.h"

namespace llvm {
class DILocation;
class DIVariable;
} // namespace llvm

namespace taffo {

/// Also issues a remark for each variable, and a warning for each annotated one
/// that stays float on a processor without an FPU.
Report describePlan(const Graph &Flow, const Subject &From, const Plan &Chosen,
                    llvm::ArrayRef<double> FloatCycles);

/// The variables that the debug information says node \p Each is a value of.
llvm::SmallVector<const llvm::DIVariable *, 1> variablesOf(const Node &Each);

/// The line of \p V, or of the user's call if it is in a library's header.
const llvm::DILocation *sourceLineOf(const llvm::Value *V);

struct Explanation {
  std::string Reason;
  std::string Remedy;
};

/// Why node \p Id stays float.
Explanation explain(const Graph &Flow, const Subject &From, const Plan &Chosen,
                    NodeId Id);

/// Lists the regions that have a float copy.
void describeFallbacks(const Graph &Flow, const Subject &From,
                       const Plan &Chosen, const Board &Profile,
                       Report &Result);

/// Copies of one source function are added up.
void describeCycles(llvm::ArrayRef<Prediction> Cycles, Report &Result);

} // namespace taffo

#endif // TAFFO_REPORT_DESCRIBE_H
