// Where a pointer may be after one getelementptr.

#ifndef TAFFO_MEMORY_INDEXING_H
#define TAFFO_MEMORY_INDEXING_H

#include "memory/Object.h"

namespace llvm {
class GEPOperator;
} // namespace llvm

namespace taffo {

class Program;

Offsets afterIndexing(llvm::GEPOperator &Step, const Object &Target,
                      Offsets From, const llvm::DataLayout &Layout,
                      const Program &Whole);

} // namespace taffo

#endif // TAFFO_MEMORY_INDEXING_H
