// The cycles that a report predicts, in float and tuned.

#ifndef TAFFO_ESTIMATE_PREDICTION_H
#define TAFFO_ESTIMATE_PREDICTION_H

#include "plan/Plan.h"

namespace taffo {

struct Prediction {
  const llvm::Function *Of;
  double FloatCycles = 0;
  double TunedCycles = 0;
};

/// For all the calls of each function, with its callees; callers come first.
/// The first is for the whole program, and has no function. Calls of libraries
/// other than libm count for nothing.
std::vector<Prediction> predictCycles(const Graph &Flow, const Subject &From,
                                      const Plan &Chosen, const Board &Profile);

/// For each node that stays float, the estimated cycles of all the float
/// arithmetic that it is connected to; zero for the others.
std::vector<double> floatCyclesAround(const Graph &Flow, const Subject &From,
                                      const Plan &Chosen, const Board &Profile);

} // namespace taffo

#endif // TAFFO_ESTIMATE_PREDICTION_H
