// Which memory holds a signal. A sample of one has the size of its neighbours,
// so a few small samples need not have all their bits.

#ifndef TAFFO_PRECISION_SIGNALS_H
#define TAFFO_PRECISION_SIGNALS_H

#include "precision/Requirements.h"

namespace taffo {

/// Whether the slot \p Id is a long array that is read by index, and has no use
/// that tells small elements apart.
bool holdsSignal(const Graph &Flow, const Requirements &Required, NodeId Id);
/// Whether \p Id is a store that moves along such arrays.
bool storesSignal(const Graph &Flow, const Requirements &Required, NodeId Id);
/// The most times that \p I runs in one call of its function.
double runsInOneCall(const llvm::Instruction &I, const Subject &From);

} // namespace taffo

#endif // TAFFO_PRECISION_SIGNALS_H
