// Where the tables of math functions live (LuTHet).
//
// An accelerator's tables stay in the host's program, which passes each kernel
// those that it needs. The kernel copies them into L1 before their first use
// and frees them after their last. That is done only where the program provably
// leaves room meanwhile, so no allocation fails. Any other table is in L2.

#ifndef TAFFO_TABLES_PLACEMENT_H
#define TAFFO_TABLES_PLACEMENT_H

#include "board/Board.h"
#include "tables/Usage.h"

namespace llvm {
class Module;
} // namespace llvm

namespace taffo {

/// Before planning: the accelerator as \p Device leaves it to tables. With
/// little L1 to spare they shrink, and with none a polynomial mostly wins.
Core withRoomForTables(llvm::Module &Device, Core Accelerator);

/// After conversion: places the tables, and describes them. \p Device may be
/// null.
std::vector<TableReport> placeTables(llvm::Module &Main, llvm::Module *Device,
                                     const Board &Profile);

} // namespace taffo

#endif // TAFFO_TABLES_PLACEMENT_H
