// Reads board profiles. docs/boards.md defines the keys.

#ifndef TAFFO_BOARD_PROFILE_H
#define TAFFO_BOARD_PROFILE_H

#include "board/Board.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace taffo {

/// Loads a board that is shipped in \p Directory, or a JSON file, and applies
/// \p Settings, each of the form `key=value` or `outer.inner=value`.
llvm::Expected<Board> loadBoard(llvm::StringRef Directory,
                                llvm::StringRef NameOrFile,
                                llvm::ArrayRef<std::string> Settings = {});

/// Reads the text of Board::Resolved back.
llvm::Expected<Board> parseBoard(llvm::StringRef Resolved);

/// The names of the boards in \p Directory, sorted.
std::vector<std::string> listBoards(llvm::StringRef Directory);

} // namespace taffo

#endif // TAFFO_BOARD_PROFILE_H
