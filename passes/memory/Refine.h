// Rewrites that write what is known of pointers into the code.

#ifndef TAFFO_MEMORY_REFINE_H
#define TAFFO_MEMORY_REFINE_H

namespace taffo {

class Cells;
class PointsTo;
class Program;

/// Turns indirect calls with a few known targets into a choice of direct ones.
/// Returns whether there were any.
bool resolveIndirectCalls(Program &Whole, const PointsTo &Pointers);

/// Empties the functions that nothing can call, so that no code is left which
/// the analyses have not seen. Returns whether there were any.
bool emptyUnusedFunctions(Program &Whole, const PointsTo &Pointers);

/// Turns integer loads and stores that only move reals, as copies of small
/// structs do, into loads and stores of those reals.
void retypeMoves(Program &Whole, const Cells &Memory);

/// Tells LLVM which accesses in each loop nest touch different objects.
void markDisjointAccesses(Program &Whole, const PointsTo &Pointers);
void unmarkDisjointAccesses(Program &Whole);

} // namespace taffo

#endif // TAFFO_MEMORY_REFINE_H
