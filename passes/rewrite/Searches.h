// Searches for a least or a greatest value.

#ifndef TAFFO_REWRITE_SEARCHES_H
#define TAFFO_REWRITE_SEARCHES_H

namespace taffo {

class Program;

/// Keeps the far number that starts a search out of its loop, where floating
/// point is slow.
void lowerSearches(Program &Whole);

} // namespace taffo

#endif // TAFFO_REWRITE_SEARCHES_H
