// Where the tables of math functions live (LuTHet).
//
// On an accelerator a table goes into L1 only if the program provably leaves
// room for it, so it never makes an allocation fail. It is loaded once, with
// the image. Any other table stays in L2.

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

/// After conversion: places the tables of \p Code, and describes them.
std::vector<TableReport> placeTables(llvm::Module &Code, const Board &Profile,
                                     bool OnAccelerator);

} // namespace taffo

#endif // TAFFO_TABLES_PLACEMENT_H
