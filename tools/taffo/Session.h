// One run of the driver: what was asked, where things are, and scratch files.

#ifndef TAFFO_TOOLS_TAFFO_SESSION_H
#define TAFFO_TOOLS_TAFFO_SESSION_H

#include "CommandLine.h"
#include "board/Board.h"

#include "llvm/IR/LLVMContext.h"

namespace taffo::driver {

class Session {
public:
  Session(CommandLine Command, Board Profile, std::string Prefix)
      : Command(std::move(Command)), Profile(std::move(Profile)),
        Prefix(std::move(Prefix)) {}
  ~Session();

  /// A new file that holds \p Contents until the session ends.
  llvm::Expected<std::string> scratchFile(llvm::StringRef Suffix,
                                          llvm::StringRef Contents = "");

  /// Runs a program, which is searched on the PATH.
  llvm::Error run(const Words &Argv) const;
  /// The same, and returns all that it printed.
  llvm::Expected<std::string> capture(const Words &Argv);

  CommandLine Command;
  Board Profile;
  /// The installation: it holds bin/, lib/taffo/ and share/taffo/.
  std::string Prefix;
  llvm::LLVMContext Context;

private:
  Words ScratchFiles;
};

llvm::Expected<std::string> readFile(const std::string &Path);
/// Writes all or nothing; "-" is standard output.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Contents);

void printCommand(const Words &Argv);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_SESSION_H
