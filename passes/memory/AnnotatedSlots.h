// Which annotations describe which slots.

#ifndef TAFFO_MEMORY_ANNOTATEDSLOTS_H
#define TAFFO_MEMORY_ANNOTATEDSLOTS_H

#include "annotations/Seeds.h"
#include "memory/Cells.h"

namespace taffo {

using PartList = llvm::SmallVector<const Part *, 1>;

/// Indexed by slot.
std::vector<PartList> findAnnotatedSlots(const Program &Whole,
                                         const Seeds &Annotations,
                                         const Cells &Memory);

/// Marks what is stored in slots with a range, so that the range still applies
/// once LLVM keeps those values in registers.
void markStoredValues(const Program &Whole, const Seeds &Annotations,
                      const Cells &Memory);

} // namespace taffo

#endif // TAFFO_MEMORY_ANNOTATEDSLOTS_H
