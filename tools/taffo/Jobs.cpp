#include "Jobs.h"
#include "Diagnostics.h"
#include "Toolchain.h"

#include "clang/Basic/Diagnostic.h"
#include "clang/Driver/Compilation.h"
#include "clang/Driver/Driver.h"
#include "clang/Driver/Tool.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Options/Options.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace clang::options;

namespace taffo::driver {
namespace {

/// Clang's driver, with all that it refers to.
struct Planner {
  explicit Planner(Words Command)
      : Args(std::move(Command)),
        Options(clang::CreateAndPopulateDiagOpts(toArgv(Args))),
        Printer(errs(), *Options),
        Engine(clang::DiagnosticIDs::create(), *Options, &Printer, false),
        Clang(Args[0], sys::getDefaultTargetTriple(), Engine) {
    Printer.setPrefix("taffo");
    clang::ProcessWarningOptions(Engine, *Options, Clang.getVFS(), false);
    // A header precompiled for one core would be refused for the other.
    Clang.setProbePrecompiled(false);
    Plan.reset(Clang.BuildCompilation(toArgv(Args)));
  }

  Words Args;
  std::unique_ptr<clang::DiagnosticOptions> Options;
  clang::TextDiagnosticPrinter Printer;
  clang::DiagnosticsEngine Engine;
  clang::driver::Driver Clang;
  std::unique_ptr<clang::driver::Compilation> Plan;
};

Job describe(const clang::driver::Command &Command) {
  Job Result;
  Result.Argv = {Command.getExecutable()};
  append_range(Result.Argv, Command.getArguments());
  if (!Command.getOutputFilenames().empty())
    Result.Output = Command.getOutputFilenames().front();
  if (Command.getCreator().isLinkJob())
    Result.Kind = Job::Step::Link;
  else if (Result.Argv.size() > 1 && Result.Argv[1] == "-cc1")
    Result.Kind =
        ClangArgs::ofFrontEnd(Result.frontEndArgs())
                .has({OPT_emit_obj, OPT_S, OPT_emit_llvm, OPT_emit_llvm_bc})
            ? Job::Step::Compile
            : Job::Step::Parse;
  return Result;
}

} // namespace

Expected<JobList> planJobs(const Words &ClangOptions) {
  Words Command = {llvmTool("clang")};
  append(Command, ClangOptions);
  auto Owner = std::make_shared<Planner>(std::move(Command));
  if (!Owner->Plan || Owner->Plan->containsError() ||
      Owner->Engine.hasErrorOccurred())
    return alreadyReported();
  JobList Result{{}, Owner};
  for (const clang::driver::Command &Each : Owner->Plan->getJobs())
    Result.Jobs.push_back(describe(Each));
  return Result;
}

Expected<Words> frontEndArgsFor(Words ClangOptions) {
  append(ClangOptions, {"-Qunused-arguments", "-c", "-x", "c", "/dev/null"});
  Expected<JobList> List = planJobs(ClangOptions);
  if (!List)
    return List.takeError();
  return List->Jobs.front().frontEndArgs();
}

} // namespace taffo::driver
