// Clang's driver plans the jobs, so every option means what it does there. We
// run the compiles ourselves, hold their units back until the link, and start
// the other jobs unchanged.

#include "Build.h"
#include "Device.h"
#include "Jobs.h"
#include "Link.h"
#include "ObjectFiles.h"
#include "Program.h"
#include "Toolchain.h"

#include "clang/Driver/Types.h"
#include "clang/Options/Options.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace clang::options;

namespace taffo::driver {
namespace {

struct InputKinds {
  unsigned C = 0;
  unsigned Cxx = 0;
  unsigned Other = 0;
};

InputKinds countInputs(const ClangArgs &Args) {
  namespace types = clang::driver::types;
  InputKinds Count;
  types::ID Forced = types::TY_INVALID;
  for (const ClangArg &Each : Args) {
    if (Each.is({OPT_x}))
      Forced = types::lookupTypeForTypeSpecifier(Each.Value.c_str());
    if (!Each.is({OPT_INPUT}))
      continue;
    types::ID Type = Forced;
    if (Type == types::TY_INVALID || Type == types::TY_Nothing)
      Type = types::lookupTypeForExtension(
          sys::path::extension(Each.Value).substr(1));
    ++(types::isCXX(Type)            ? Count.Cxx
       : types::isDerivedFromC(Type) ? Count.C
                                     : Count.Other);
  }
  return Count;
}

/// The user's options, less those that the board makes wrong or needless.
ClangArgs userOptions(const Session &Run) {
  ClangArgs Args = Run.Command.Clang;
  bool BareMetal = Run.Profile.Main.isBareMetal();
  erase_if(Args, [&](const ClangArg &Each) {
    // picolibc has the math functions in libc, and HERO's API is in our
    // runtime.
    if (Each.is({OPT_l}))
      return BareMetal ? Each.Value == "m" || Each.Value == "stdc++"
                       : Run.Profile.Accelerator && Each.Value == "hero-target";
    return (BareMetal && Each.is({OPT_rdynamic})) ||
           (Run.Profile.Accelerator && Each.is({OPT_offload_targets_EQ}));
  });
  // One core runs the loops as written.
  if (BareMetal && !Run.Command.DeviceOnly)
    Args.remove({OPT_fopenmp, OPT_fopenmp_EQ});
  return Args;
}

Words quietly(const Words &Options) {
  Words Result = {"--start-no-unused-arguments"};
  append(Result, Options);
  Result.push_back("--end-no-unused-arguments");
  return Result;
}

/// Links the C++ library as clang++ would, if any input may need it.
Words cxxLibraryOptions(const Session &Run, InputKinds Inputs) {
  if (Run.Profile.Main.isBareMetal() || Inputs.Cxx + Inputs.Other == 0 ||
      Run.Command.Clang.has({OPT_nostdlib, OPT_nodefaultlibs, OPT_r}))
    return {};
  if (Inputs.C == 0 && Inputs.Cxx > 0)
    return {"--driver-mode=g++"};
  return {"-Wl,--push-state,--as-needed", "-lstdc++", "-lm", "-Wl,--pop-state"};
}

OutputKind outputKind(const Job &Compile) {
  ClangArgs Args = ClangArgs::ofFrontEnd(Compile.frontEndArgs());
  return Args.has({OPT_emit_llvm_bc}) ? OutputKind::Bitcode
         : Args.has({OPT_emit_llvm})  ? OutputKind::Ir
         : Args.has({OPT_S})          ? OutputKind::Assembly
                                      : OutputKind::Object;
}

class Builder {
public:
  explicit Builder(Session &Run) : Run(Run), User(userOptions(Run)) {}

  Error run() {
    Expected<Words> Options = clangOptions();
    if (!Options)
      return Options.takeError();
    Expected<JobList> Plan = planJobs(*Options);
    if (!Plan)
      return Plan.takeError();
    if (!Plan->Jobs.empty() && Plan->Jobs.back().Kind == Job::Step::Link)
      LinkArgv = Plan->Jobs.back().Argv;
    // As in Clang, one bad source doesn't hide the errors of the next.
    Error Problems = Error::success();
    for (const Job &Each : Plan->Jobs) {
      if (User.has({OPT__HASH_HASH_HASH}))
        printCommand(Each.Argv);
      else if (!Problems || Each.Kind == Job::Step::Compile)
        Problems = joinErrors(std::move(Problems), runJob(Each));
    }
    if (Problems || Joined.empty())
      return Problems;
    return writePiece(std::move(Joined), outputKind(Plan->Jobs.front()),
                      JoinedOutput);
  }

private:
  Expected<Words> clangOptions() {
    InputKinds Inputs = countInputs(User);
    Words Options = quietly(compileOptions(Run));
    // As upstream does, give IR text for a bare -emit-llvm, and one output for
    // several sources.
    if (User.has({OPT_emit_llvm}) && !User.has({OPT_c, OPT_S, OPT_E}))
      Options.push_back("-S");
    if (Inputs.C + Inputs.Cxx > 1 && Inputs.Other == 0 && User.has({OPT_o}) &&
        User.has({OPT_c, OPT_S, OPT_emit_llvm}) && !User.has({OPT_E})) {
      JoinedOutput = User.last({OPT_o})->Value;
      User.remove({OPT_o});
    }
    if (!links(User)) {
      append(Options, User.spell());
      return Options;
    }
    if (Error Problem = Run.scratchFile("o").moveInto(ProgramObject))
      return Problem;
    append(Options, {"-Xlinker", ProgramObject});
    append(Options, User.spell());
    append(Options, quietly(linkOptions(Run)));
    append(Options, quietly(cxxLibraryOptions(Run, Inputs)));
    return Options;
  }

  Error runJob(const Job &Each) {
    switch (Each.Kind) {
    case Job::Step::Compile:
      return compile(Each);
    case Job::Step::Parse: {
      Words Argv = Each.Argv;
      Argv.push_back(FrontEndOptimization);
      if (Run.Profile.Accelerator)
        Argv.push_back(offloadOption(Run.Profile));
      return Run.run(Argv);
    }
    case Job::Step::Link:
      if (ProgramObject.empty())
        break;
      return linkProgram(Run, linkStep(), std::move(Held));
    case Job::Step::Other:
      break;
    }
    return Run.run(Each.Argv);
  }

  LinkStep linkStep() const {
    Words Argv = LinkArgv;
    // Debian has no libomp for a foreign host; our own stands in.
    if (Run.Profile.Main.Runtime != "host")
      erase(Argv, "-lomp");
    return {Argv, {Argv.begin() + 1, Argv.end()}, ProgramObject};
  }

  Error compile(const Job &Each) {
    if (User.has({OPT_v}))
      printCommand(Each.Argv);
    Expected<Unit> Source = compileUnit(Run, Each.frontEndArgs());
    if (!Source)
      return Source.takeError();
    if (is_contained(LinkArgv, Each.Output)) {
      Held[Each.Output] = std::move(*Source);
      return Error::success();
    }
    Joined.push_back(std::move(*Source));
    if (!JoinedOutput.empty())
      return Error::success();
    return writePiece(std::exchange(Joined, {}), outputKind(Each), Each.Output);
  }

  Error writePiece(std::vector<Unit> Units, OutputKind Kind, StringRef Output) {
    if (Run.Command.Lto && User.has({OPT_c})) {
      Expected<Unit> Whole = mergeUnits(Run, std::move(Units));
      return Whole ? writeFile(Output, packUnit(Run, std::move(*Whole)))
                   : Whole.takeError();
    }
    Expected<std::string> Bytes = buildPiece(Run, std::move(Units), Kind);
    return Bytes ? writeFile(Output, *Bytes) : Bytes.takeError();
  }

  Session &Run;
  ClangArgs User;
  Words LinkArgv;
  std::string ProgramObject;
  /// Units that wait for the link, by the object that they stand for.
  StringMap<Unit> Held;
  /// Units that share one output without a link.
  std::vector<Unit> Joined;
  std::string JoinedOutput;
};

} // namespace

bool links(const ClangArgs &Args) {
  bool HasInput = any_of(Args, [](const ClangArg &Each) {
    StringRef Suffix = sys::path::extension(Each.Value);
    return Each.is({OPT_l}) ||
           (Each.is({OPT_INPUT}) && Suffix != ".h" && Suffix != ".hpp");
  });
  return HasInput && !Args.has({OPT_c, OPT_S, OPT_E, OPT_M, OPT_MM,
                                OPT_fsyntax_only, OPT_emit_llvm, OPT__analyze});
}

Error build(Session &Run) {
  // The code would be tuned for the costs of one processor and run on another.
  if (const ClangArg *Target = Run.Command.Clang.last({OPT_target}))
    if (objectArch(Target->Value) != objectArch(Run.Profile.Main.Triple))
      return createStringError(
          "--target=" + Target->Value + " doesn't match board '" +
          Run.Profile.Name +
          "'; choose the processor with --board (see --list-boards)");
  return Builder(Run).run();
}

} // namespace taffo::driver
