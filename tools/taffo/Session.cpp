#include "Session.h"
#include "Diagnostics.h"

#include "clang/Options/Options.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"

using namespace llvm;

namespace taffo::driver {
namespace {

Error execute(const Words &Argv, ArrayRef<std::optional<StringRef>> Redirects) {
  ErrorOr<std::string> Program = sys::findProgramByName(Argv[0]);
  if (!Program)
    return createFileError(Argv[0], Program.getError());
  std::string Message;
  std::vector<StringRef> Args(Argv.begin(), Argv.end());
  int Status = sys::ExecuteAndWait(*Program, Args, std::nullopt, Redirects, 0,
                                   0, &Message);
  if (Status < 0)
    return createStringError(Argv[0] + ": " + Message);
  return Status == 0 ? Error::success() : alreadyReported();
}

} // namespace

Session::~Session() {
  for (const std::string &Path : ScratchFiles)
    consumeError(errorCodeToError(sys::fs::remove(Path)));
}

Expected<std::string> Session::scratchFile(StringRef Suffix,
                                           StringRef Contents) {
  SmallString<128> Path;
  if (std::error_code Code =
          sys::fs::createTemporaryFile("taffo", Suffix, Path))
    return createStringError("can't make a temporary file: " + Code.message());
  sys::RemoveFileOnSignal(Path);
  ScratchFiles.push_back(Path.str().str());
  if (Error Problem = writeFile(Path, Contents))
    return Problem;
  return ScratchFiles.back();
}

Error Session::run(const Words &Argv) const {
  if (Command.Clang.has({clang::options::OPT_v}))
    printCommand(Argv);
  return execute(Argv, {});
}

Expected<std::string> Session::capture(const Words &Argv) {
  Expected<std::string> Log = scratchFile("log");
  if (!Log)
    return Log;
  Error Problem = execute(Argv, {StringRef(), *Log, *Log});
  Expected<std::string> Text = readFile(*Log);
  if (!Problem)
    return Text;
  errs() << expectedToOptional(std::move(Text)).value_or("");
  return Problem;
}

Expected<std::string> readFile(const std::string &Path) {
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return createFileError(Path, Buffer.getError());
  return (*Buffer)->getBuffer().str();
}

Error writeFile(StringRef Path, StringRef Contents) {
  return writeToOutput(Path, [&](raw_ostream &Out) {
    Out << Contents;
    return Error::success();
  });
}

void printCommand(const Words &Argv) {
  for (const std::string &Word : Argv)
    sys::printArg(errs() << ' ', Word, /*Quote=*/true);
  errs() << '\n';
}

} // namespace taffo::driver
