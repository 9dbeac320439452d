#include "Launcher.h"
#include "Build.h"
#include "CrossCompiler.h"
#include "Link.h"
#include "Toolchain.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace clang::options;

namespace taffo::driver {
namespace {

/// Options that only steer GCC's own optimiser or its reports, after "-f" or
/// "-fno-". Clang names any other option that it doesn't know.
constexpr StringLiteral GccTuning[] = {"aggressive-loop-",
                                       "analyzer",
                                       "callgraph-info",
                                       "concepts-diagnostics",
                                       "conserve-stack",
                                       "cyclomatic-",
                                       "devirtualize",
                                       "diagnostics-",
                                       "dump-",
                                       "gcse",
                                       "graphite",
                                       "if-conversion",
                                       "ipa-",
                                       "isolate-",
                                       "lifetime-dse",
                                       "loop-",
                                       "move-loop-",
                                       "opt-info",
                                       "partial-inlining",
                                       "reorder-",
                                       "sched",
                                       "split-",
                                       "strict-volatile-bitfields",
                                       "toplevel-reorder",
                                       "tree-",
                                       "use-linker-plugin",
                                       "var-tracking",
                                       "vect-cost-model"};

bool isGccOnly(const ClangArg &Each) {
  StringRef Name = Each.Spelling.front();
  if (Each.is({OPT_specs_EQ, OPT_specs, OPT__param}) ||
      Name == "-mthumb-interwork")
    return true;
  // The listings of GNU's assembler.
  if (Each.is({OPT_Wa_COMMA}))
    return Each.Value.starts_with("-a");
  return Each.is({OPT_UNKNOWN}) &&
         (Name.consume_front("-fno-") || Name.consume_front("-f")) &&
         any_of(GccTuning,
                [&](StringRef Known) { return Name.starts_with(Known); });
}

bool isAssembly(const ClangArg &Each) {
  return Each.is({OPT_INPUT}) &&
         StringRef(Each.Value).ends_with_insensitive(".s");
}

/// The same command for Clang.
Expected<Words> translate(Session &Run) {
  Words Args = Run.Command.Own;
  append(Args, lenientOptions(Run.Command.Clang));
  append(Args, {"-Wno-unknown-warning-option", "-Wno-overriding-option",
                "-Wno-ignored-optimization-argument", "-Qunused-arguments"});
  if (Run.Command.AdoptsToolchain && Run.Profile.Main.isBareMetal()) {
    Expected<Words> Headers = adoptCrossCompiler(Run);
    if (!Headers)
      return Headers;
    append(Args, *Headers);
  }
  bool SkipsPrecompiled = false;
  for (const ClangArg &Each : Run.Command.Clang) {
    // CMake also includes the header itself, which serves every core.
    bool IsPrecompiled = Each.is({OPT_Xclang}) && Each.Value == "-include-pch";
    if (std::exchange(SkipsPrecompiled, IsPrecompiled) || IsPrecompiled)
      continue;
    if (!isGccOnly(Each) && !Each.is({OPT_target}))
      append(Args, Each.Spelling);
  }
  return Args;
}

/// The arguments of the linker that the compiler command \p Argv would start.
Expected<Words> findLinkerArgs(Session &Run, Words Argv) {
  Argv.push_back("-###");
  Expected<std::string> Log = Run.capture(Argv);
  if (!Log)
    return Log.takeError();
  StringRef Last;
  for (StringRef Line : split(*Log, '\n'))
    if (Line.starts_with(" "))
      Last = Line;
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Linker;
  cl::TokenizeGNUCommandLine(Last, Saver, Linker);
  if (Linker.empty())
    return createStringError(Argv[0] + " -### shows no link command");
  return Words(Linker.begin() + 1, Linker.end());
}

bool linksOpenMP(const ClangArg &Each) {
  StringRef Name = sys::path::filename(Each.Value);
  return Each.is({OPT_fopenmp, OPT_fopenmp_EQ}) ||
         (Each.is({OPT_l}) && Name == "gomp") || Name.starts_with("libgomp.");
}

Error linkWithProjectCompiler(Session &Run) {
  LinkStep Step;
  if (Error Problem = Run.scratchFile("o").moveInto(Step.ProgramObject))
    return Problem;
  Step.Argv = {Run.Command.ProjectCompiler, Step.ProgramObject};
  for (const ClangArg &Each : Run.Command.Clang)
    if (!Each.is({OPT_R_Group}) && !linksOpenMP(Each))
      append(Step.Argv, Each.Spelling);
  append(Step.Argv,
         adoptedLinkOptions(Run, any_of(Run.Command.Clang, linksOpenMP)));
  if (Error Problem = findLinkerArgs(Run, Step.Argv).moveInto(Step.LinkerArgs))
    return Problem;
  return linkProgram(Run, Step, {});
}

} // namespace

Error launch(Session &Run) {
  // The linker's list would name our scratch files, and never be up to date.
  erase_if(Run.Command.Clang, [](const ClangArg &Each) {
    return Each.is({OPT_Wl_COMMA, OPT_Xlinker}) &&
           Each.Value.starts_with("--dependency-file");
  });
  bool Links = links(Run.Command.Clang);
  if (Links && Run.Command.AdoptsToolchain)
    return linkWithProjectCompiler(Run);
  // Clang's assembler doesn't accept all that the project's does.
  if (Run.Command.AdoptsToolchain && any_of(Run.Command.Clang, isAssembly)) {
    Words Argv = {Run.Command.ProjectCompiler};
    append(Argv, Run.Command.Clang.spell());
    return Run.run(Argv);
  }
  Expected<Words> Args = translate(Run);
  if (!Args)
    return Args.takeError();
  if (Links || Run.Command.Launcher.empty()) {
    if (Error Problem = parseCommandLine(*Args).moveInto(Run.Command))
      return Problem;
    return build(Run);
  }
  // A compiler cache sees the options, but not what a profile's file holds.
  Words Argv = Run.Command.Launcher;
  append(Argv,
         {Run.Prefix + "/bin/taffo",
          "-D__TAFFO_PROFILE__=" + utostr(xxh3_64bits(Run.Profile.Resolved))});
  append(Argv, *Args);
  return Run.run(Argv);
}

} // namespace taffo::driver
