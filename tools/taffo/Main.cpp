// The taffo command; see docs/commands.md.

#include "Build.h"
#include "Calibrate.h"
#include "Diagnostics.h"
#include "Launcher.h"
#include "Link.h"
#include "Toolchain.h"
#include "board/Profile.h"
#include "report/Write.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace taffo;
using namespace taffo::driver;

namespace {

std::string boardFolder(const std::string &Prefix) {
  return Prefix + "/share/taffo/boards";
}

Error printBoards(const std::string &Prefix) {
  constexpr unsigned NameWidth = 15;
  for (const std::string &Name : listBoards(boardFolder(Prefix))) {
    Expected<Board> Profile = loadBoard(boardFolder(Prefix), Name);
    if (!Profile)
      return Profile.takeError();
    outs() << left_justify(Name, NameWidth) << Profile->Description << '\n';
  }
  return Error::success();
}

Error print(const Twine &Line) {
  outs() << Line << '\n';
  return Error::success();
}

Error serve(Session &Run) {
  switch (Run.Command.Wanted) {
  case Request::Help:
    printHelp(outs());
    return Error::success();
  case Request::Version:
    return print("Taffo " TAFFO_VERSION " (LLVM " LLVM_VERSION_STRING ")");
  case Request::PrintClang:
    return print(llvmTool("clang"));
  case Request::PrintLlvmBinDir:
    return print(llvmTool(""));
  case Request::ListBoards:
    return printBoards(Run.Prefix);
  case Request::PrintBoard:
    return print(Run.Profile.Resolved);
  case Request::CheckBoard:
    return checkToolchain(Run);
  case Request::Calibrate:
    return calibrate(Run);
  case Request::TuneArchive:
    return tuneArchive(Run, Run.Command.Archive);
  case Request::Build:
    return Run.Command.ProjectCompiler.empty() ? build(Run) : launch(Run);
  }
  llvm_unreachable("every request is handled");
}

Error serve(CommandLine Command, const std::string &Prefix) {
  Expected<Board> Profile =
      loadBoard(boardFolder(Prefix), Command.BoardName, Command.Settings);
  if (!Profile)
    return Profile.takeError();
  if (Command.DeviceOnly) {
    if (!Profile->Accelerator)
      return createStringError(
          "--device-only needs a board with an accelerator, such as hero");
    Profile->Main = *std::exchange(Profile->Accelerator, std::nullopt);
  }
  // A project that lays out its own memory may have far less stack than a
  // generic board.
  constexpr uint64_t MostOwnStack = 8 << 10;
  if (!Command.ProjectCompiler.empty() || namesLinkerScript(Command.Clang))
    Profile->Main.StackBytes = std::min(Profile->Main.StackBytes, MostOwnStack);
  Session Run(std::move(Command), std::move(*Profile), Prefix);
  return serve(Run);
}

/// The command behind upstream's -float-output.
Expected<CommandLine> floatTwin(const Words &Args, const CommandLine &Tuned) {
  Words Twin = Args;
  append(Twin, Tuned.FloatOptions);
  append(Twin, {"--no-tune", "-w", "-o", Tuned.FloatOutput});
  Expected<CommandLine> Command = parseCommandLine(Twin);
  if (Command) {
    Command->Reports.clear();
    Command->ErrorOutput.clear();
    Command->TempDir.clear();
  }
  return Command;
}

Error runCommand(const Words &Args, const std::string &Prefix) {
  Expected<CommandLine> Command = parseCommandLine(Args);
  if (!Command)
    return Command.takeError();
  for_each(Command->Notes, printNote);
  for (const std::string &Path : Command->Reports)
    if (Error Problem = checkReportPath(Path))
      return Problem;
  if (Error Problem = serve(*Command, Prefix))
    return Problem;
  if (Command->FloatOutput.empty())
    return Error::success();
  Expected<CommandLine> Twin = floatTwin(Args, *Command);
  return Twin ? serve(*Twin, Prefix) : Twin.takeError();
}

} // namespace

int main(int Count, char **Argv) {
  InitLLVM Process(Count, Argv);
  setBugReportMsg("taffo crashed. Please report it with the sources; "
                  "--no-tune may build them meanwhile.\n");
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  std::string Self = sys::fs::getMainExecutable(
      Argv[0], reinterpret_cast<void *>(&boardFolder));
  std::string Prefix(sys::path::parent_path(sys::path::parent_path(Self)));
  Error Problem = runCommand({Argv + 1, Argv + Count}, Prefix);
  if (!Problem)
    return 0;
  printError(std::move(Problem));
  return 1;
}
