// The kernels are in share/taffo/calibrate.c, which prints the profile. It is
// built with the user's options, since -march decides what vectorises.

#include "Calibrate.h"

#include "Toolchain.h"

#include "clang/Options/Options.h"

using namespace llvm;

namespace taffo::driver {

Error calibrate(Session &Run) {
  using namespace clang::options;
  if (Run.Command.BoardName != "host")
    return createStringError(
        "--calibrate measures this machine, so it takes no --board");
  ClangArgs Options = Run.Command.Clang;
  if (Options.has({OPT_INPUT}))
    return createStringError("--calibrate takes no input files");
  const ClangArg *Output = Options.last({OPT_o});
  std::string Path = Output ? Output->Value : "-";
  Options.remove({OPT_o});

  Expected<std::string> Program = Run.scratchFile("calibrate");
  if (!Program)
    return Program.takeError();
  Words Compile{llvmTool("clang"), "-O3"};
  append(Compile, Options.spell());
  append(Compile,
         {Run.Prefix + "/share/taffo/calibrate.c", "-lm", "-o", *Program});
  if (Error Problem = Run.run(Compile))
    return Problem;
  Expected<std::string> Profile = Run.capture({*Program});
  return Profile ? writeFile(Path, *Profile) : Profile.takeError();
}

} // namespace taffo::driver
