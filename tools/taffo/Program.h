// From sources to units, and from linked units to code.

#ifndef TAFFO_TOOLS_TAFFO_PROGRAM_H
#define TAFFO_TOOLS_TAFFO_PROGRAM_H

#include "Compiler.h"
#include "Exports.h"

namespace taffo::driver {

/// Compiles one source for every processor of the board.
llvm::Expected<Unit> compileUnit(Session &Run, const Words &FrontEndArgs);

/// Tunes \p Whole, writes the reports, and applies the user's -O and -g.
llvm::Error tuneUnit(Session &Run, Unit &Whole, Exports Visible);

/// Tunes and emits code that is linked later, so that what it exports keeps
/// its float interface.
llvm::Expected<std::string> buildPiece(Session &Run, std::vector<Unit> Units,
                                       OutputKind Kind);

/// runBackEnd, and a copy of the optimised IR under -temp-dir.
llvm::Expected<std::string> emitPart(const Session &Run, Part &Code,
                                     OutputKind Kind);

/// Adds \p Bytes to \p Code through its assembler text, after \p Directives.
void embedBytes(llvm::Module &Code, const llvm::Twine &Directives,
                llvm::StringRef Bytes, const llvm::Twine &After = "");

/// Adds the section from which taffo-run learns the board.
void embedProfile(llvm::Module &Code, const Board &Profile);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_PROGRAM_H
