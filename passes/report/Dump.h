// Prints the graph with its plan, for work on the tuner and for its tests.

#ifndef TAFFO_REPORT_DUMP_H
#define TAFFO_REPORT_DUMP_H

#include "plan/Plan.h"

namespace taffo {

void dumpPlan(llvm::raw_ostream &Out, const Graph &Flow, const Plan &Chosen);

} // namespace taffo

#endif // TAFFO_REPORT_DUMP_H
