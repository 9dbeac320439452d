// Makes the guard that lets a value with a given error count as precise enough.

#ifndef TAFFO_SPECULATE_SIZEGUARDS_H
#define TAFFO_SPECULATE_SIZEGUARDS_H

#include "speculate/Deviation.h"
#include "speculate/Speculate.h"

namespace taffo {

/// The least magnitude at which the value \p Of, with \p Error and in \p Form,
/// is what \p Asked requires. Infinite if there is none.
double leastMagnitude(const Draft &Plan, const Requirement &Asked, NodeId Of,
                      Deviation Error, Format Form);

/// An estimate of how often \p Size is below \p Least.
double shareBelow(Typical Size, double Least);

/// Guards operand \p Index of \p Id if it needs that, or the node itself as it
/// leaves its region.
void guardSize(const Draft &Plan, NodeId Id, std::optional<unsigned> Index,
               Deviation Error);

/// Whether the initial values of the slot \p Id keep their bits. Those of a
/// slot that is stored to escape if they don't.
bool guardInitialValues(const Draft &Plan, NodeId Id);

} // namespace taffo

#endif // TAFFO_SPECULATE_SIZEGUARDS_H
