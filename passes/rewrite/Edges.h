// Gives the reals that travel along an edge a block in which to change format.

#ifndef TAFFO_REWRITE_EDGES_H
#define TAFFO_REWRITE_EDGES_H

#include "program/Program.h"

namespace taffo {

/// A value on its way to a phi is then converted and guarded only if that way
/// is taken, and the result of an invoke has a block in which to be unpacked.
void splitEdges(Program &Whole);

} // namespace taffo

#endif // TAFFO_REWRITE_EDGES_H
