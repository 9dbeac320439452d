// The stages before and after tuning, which are mostly LLVM's own passes.

#ifndef TAFFO_SIMPLIFY_H
#define TAFFO_SIMPLIFY_H

namespace taffo {

class Guide;
class Program;
class Seeds;

/// Spells out OpenMP's and the compound operations, and changes nothing else.
void lower(Program &Whole);

/// Brings the program to the form that the analyses expect.
void simplify(Program &Whole, Seeds &Annotations, Guide &Profiles);

/// Passes on to LLVM's optimiser what only the whole program shows.
void polish(Program &Whole);

} // namespace taffo

#endif // TAFFO_SIMPLIFY_H
