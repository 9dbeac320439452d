// One version of a function for each place that calls it, so that a helper
// called with tiny and with huge values gets formats for each.

#ifndef TAFFO_MEMORY_CLONING_H
#define TAFFO_MEMORY_CLONING_H

namespace taffo {

class Program;

/// Clones from the callers down, until the program has grown by its budget. A
/// function that unseen code may call keeps its original for that code.
void cloneByContext(Program &Whole);

/// Merges the versions of a function that came out equal.
void mergeEqualClones(Program &Whole);

} // namespace taffo

#endif // TAFFO_MEMORY_CLONING_H
