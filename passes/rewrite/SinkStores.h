// In `for (k = 0; k < j; k++) a[i][j] -= a[i][k] * a[k][j]`, LLVM keeps the sum
// in a register but stores it in every pass, as it can't tell the elements
// apart. Each such store would have to be rescaled and checked.

#ifndef TAFFO_REWRITE_SINKSTORES_H
#define TAFFO_REWRITE_SINKSTORES_H

namespace taffo {

class Program;

/// Moves a store to a fixed address after its loop, if the bounds of the loops
/// show that nothing in it reads there.
void sinkStores(Program &Whole);

} // namespace taffo

#endif // TAFFO_REWRITE_SINKSTORES_H
