// Makes a program record the values that it computes.

#ifndef TAFFO_PROFILE_INSTRUMENT_H
#define TAFFO_PROFILE_INSTRUMENT_H

#include "program/Program.h"

namespace taffo {

/// Gives each site a tally in each calling context, and has the program add
/// them to its profile when it exits.
void instrument(Program &Whole);

} // namespace taffo

#endif // TAFFO_PROFILE_INSTRUMENT_H
