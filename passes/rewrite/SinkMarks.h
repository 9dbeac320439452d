// Moves an annotation to the branches that use its value.

#ifndef TAFFO_REWRITE_SINKMARKS_H
#define TAFFO_REWRITE_SINKMARKS_H

namespace taffo {

class Program;
class Seeds;

/// A value is checked and converted at its mark. Where only some branches
/// compute with it, each gets a mark of its own, and the others pay nothing.
void sinkMarks(Program &Whole, const Seeds &Annotations);

} // namespace taffo

#endif // TAFFO_REWRITE_SINKMARKS_H
