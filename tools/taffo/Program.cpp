#include "Program.h"
#include "Carried.h"
#include "Device.h"
#include "Diagnostics.h"
#include "Pipeline.h"
#include "Versions.h"
#include "plan/Plan.h"
#include "program/Offload.h"
#include "report/Write.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace taffo::driver {
namespace {

/// Holds the -O of a function's own source file until conversion is over.
constexpr const char *OptimizationKey = "taffo-optimization";

void recordOptimization(Part &Code) {
  if (!Code.Code)
    return;
  std::string Level = Code.optimization();
  for (Function &Each : *Code.Code)
    if (!Each.isDeclaration())
      Each.addFnAttr(OptimizationKey, Level);
}

void applyOptimization(Function &Each) {
  StringRef Level = Each.getFnAttribute(OptimizationKey).getValueAsString();
  Each.removeFnAttr(OptimizationKey);
  if (Each.hasOptNone())
    return;
  if (Level == "s" || Level == "z")
    Each.addFnAttr(Attribute::OptimizeForSize);
  if (Level == "z")
    Each.addFnAttr(Attribute::MinSize);
  if (Level == "0" && !Each.hasOptSize() &&
      !Each.hasFnAttribute(Attribute::AlwaysInline)) {
    Each.addFnAttr(Attribute::OptimizeNone);
    Each.addFnAttr(Attribute::NoInline);
  }
}

Error applyUserOptions(Part &Code) {
  for (Function &Each : *Code.Code)
    applyOptimization(Each);
  if (Code.Debug == DebugLevel::None)
    StripDebugInfo(*Code.Code);
  else if (Code.Debug == DebugLevel::Lines)
    stripNonLineTableDebugInfo(*Code.Code);
  std::string Message;
  raw_string_ostream Out(Message);
  if (verifyModule(*Code.Code, &Out))
    return createStringError("internal error: the tuned code is invalid; "
                             "--no-tune builds it in float\n" +
                             Message);
  return Error::success();
}

Error keepStage(const Session &Run, const Part &Code, StringRef Stage) {
  const std::string &Folder = Run.Command.TempDir;
  if (Folder.empty() || !Code.Code)
    return Error::success();
  if (std::error_code Failure = sys::fs::create_directories(Folder))
    return createFileError(Folder, Failure);
  bool IsDevice =
      Run.Profile.Accelerator && !Code.Code->getTargetTriple().isOSLinux();
  std::string Text;
  raw_string_ostream(Text) << *Code.Code;
  return writeFile((Folder + "/" +
                    sys::path::stem(Code.Code->getSourceFileName()) +
                    (IsDevice ? ".device." : ".") + Stage + ".ll")
                       .str(),
                   Text);
}

Error keepStage(const Session &Run, const Unit &Whole, StringRef Stage) {
  if (Error Problem = keepStage(Run, Whole.Main, Stage))
    return Problem;
  return keepStage(Run, Whole.Device, Stage);
}

Error writeReports(const CommandLine &Command, const Report &Decisions) {
  for (const std::string &Path : Command.Reports)
    if (Error Problem = writeReport(Decisions, Path))
      return Problem;
  if (Command.ErrorOutput.empty())
    return Error::success();
  std::string Text;
  raw_string_ostream Out(Text);
  for (const TargetReport &Target : Decisions.Targets) {
    Out << "target " << Target.Name << ": ";
    if (Target.ErrorBound)
      Out << format("absolute error at most %.3e\n",
                    *Target.ErrorBound * 1.0005);
    else
      Out << "no error bound is proven\n";
  }
  return writeFile(Command.ErrorOutput, Text);
}

/// With an FPU, often nothing pays. The analyses' simplifications alone could
/// then make the code slower, so the original is built.
Expected<Report> tuneOrLeave(std::unique_ptr<Module> &Code,
                             TargetMachine &Target, const Board &Profile,
                             TuneOptions Options) {
  std::unique_ptr<Module> Original = CloneModule(*Code);
  bool IsInVain = false;
  Options.Observe = [&](const Graph &, const Subject &, const Plan &Chosen) {
    IsInVain = !Chosen.changesCode();
  };
  Expected<Report> Result = tune({Code.get(), &Target}, {}, Profile, Options);
  if (!Result || !IsInVain)
    return Result;
  Code = std::move(Original);
  Options.Tune = false;
  if (Error Problem =
          tune({Code.get(), &Target}, {}, Profile, Options).takeError())
    return Problem;
  Result->TunedCycles = Result->FloatCycles;
  for (auto &Each : Result->Functions)
    Each.TunedCycles = Each.FloatCycles;
  return Result;
}

/// Runs the tuner with a target machine for each processor.
Expected<Report> runTuner(Session &Run, Unit &Whole, bool IsWhole) {
  std::unique_ptr<TargetMachine> Main;
  std::unique_ptr<TargetMachine> Device;
  if (Error Problem = createTargetMachine(Whole.Main).moveInto(Main))
    return Problem;
  if (Whole.Device.Code)
    if (Error Problem = createTargetMachine(Whole.Device).moveInto(Device))
      return Problem;
  if (Error Problem = keepStage(Run, Whole, "linked"))
    return Problem;
  TuneOptions Options;
  if (!Run.Command.Kernel.empty()) {
    if (IsWhole)
      return createStringError("--kernel makes an object of its own; add -c");
    // Beside its versions, the kernel itself is built as float.
    Options.Tune = false;
    Expected<Report> First = addVersions(Run, Whole);
    if (!First)
      return First;
    if (Error Problem =
            tune({Whole.Main.Code.get(), Main.get()}, {}, Run.Profile, Options)
                .takeError())
      return Problem;
    return First;
  }
  Options.Tune = Run.Command.Tune;
  Options.Reports =
      !Run.Command.Reports.empty() || !Run.Command.ErrorOutput.empty();
  Options.IsWhole = IsWhole;
  Options.Instrument = Run.Command.Instrument;
  Options.Profiles = Run.Command.Profiles;
  if (Options.Tune && !Options.Instrument && !Device &&
      Run.Profile.Main.HasFloatUnit && Run.Profile.MaxError.empty())
    return tuneOrLeave(Whole.Main.Code, *Main, Run.Profile, Options);
  return tune({Whole.Main.Code.get(), Main.get()},
              {Whole.Device.Code.get(), Device.get()}, Run.Profile, Options);
}

} // namespace

Expected<Unit> compileUnit(Session &Run, const Words &FrontEndArgs) {
  Unit Result;
  bool IsIr = FrontEndArgs.end()[-2] == "ir";
  if (Run.Profile.Accelerator && !IsIr) {
    if (Error Problem = compileBothSides(Run, FrontEndArgs).moveInto(Result))
      return Problem;
  } else if (Error Problem =
                 runFrontEnd(Run, FrontEndArgs).moveInto(Result.Main)) {
    return Problem;
  }
  if (IsIr) {
    if (Error Problem =
            unpackUnit(Run, std::move(Result.Main.Code)).moveInto(Result))
      return Problem;
    Result.Main = Part::of(std::move(Result.Main.Code), FrontEndArgs);
  }
  // They are for the link, whose command line a build system keeps apart.
  Result.Main.Args.push_back("-Wno-unknown-warning-option");
  append(Result.Main.Args, Run.Command.WarningOptions);
  recordOptimization(Result.Main);
  recordOptimization(Result.Device);
  return Result;
}

Error tuneUnit(Session &Run, Unit &Whole, Exports Visible) {
  Words Options = Whole.Main.Args;
  append(Options, Run.Command.Clang.spell());
  append(Options, Run.Command.WarningOptions);
  handleDiagnostics(Run.Context, Options);
  SmallVector<Module *> Modules = {Whole.Main.Code.get(),
                                   Whole.Device.Code.get()};
  erase(Modules, nullptr);
  bool IsWhole = Visible.Scope != Exports::All;
  deliverCarried(Modules, Run.Command.Tune && IsWhole);
  hideUnexported(Whole, std::move(Visible));
  if (Whole.Device.Code)
    if (Error Problem = prepareDevice(Run, Whole))
      return Problem;
  Expected<Report> Decisions = runTuner(Run, Whole, IsWhole);
  if (!Decisions)
    return Decisions.takeError();
  if (Error Problem = keepStage(Run, Whole, "tuned"))
    return Problem;
  if (Error Problem = writeReports(Run.Command, *Decisions))
    return Problem;
  if (Error Problem = checkDiagnostics(Run.Context))
    return Problem;
  if (Run.Command.DeviceOnly)
    fitToCluster(Whole.Main);
  if (Whole.Device.Code) {
    finishOffloads(*Whole.Main.Code, *Whole.Device.Code);
    fitToCluster(Whole.Device);
    if (Error Problem = applyUserOptions(Whole.Device))
      return Problem;
  }
  return applyUserOptions(Whole.Main);
}

Expected<std::string> buildPiece(Session &Run, std::vector<Unit> Units,
                                 OutputKind Kind) {
  Expected<Unit> Whole = mergeUnits(Run, std::move(Units));
  if (!Whole)
    return Whole.takeError();
  Exports Visible;
  Visible.Scope = Run.Command.WholeProgram ? Exports::Named : Exports::All;
  if (Error Problem = tuneUnit(Run, *Whole, std::move(Visible)))
    return Problem;
  if (Whole->Device.Code)
    if (Error Problem = embedDeviceObject(Run, *Whole))
      return Problem;
  return emitPart(Run, Whole->Main, Kind);
}

Expected<std::string> emitPart(const Session &Run, Part &Code,
                               OutputKind Kind) {
  Expected<std::string> Bytes = runBackEnd(Code, Kind);
  if (Bytes)
    if (Error Problem = keepStage(Run, Code, "optimized"))
      return Problem;
  return Bytes;
}

void embedBytes(Module &Code, const Twine &Directives, StringRef Bytes,
                const Twine &After) {
  std::string Text;
  raw_string_ostream Out(Text);
  Out << Directives << "\n.ascii \"";
  Out.write_escaped(Bytes) << "\"\n" << After << "\n.popsection\n";
  Code.appendModuleInlineAsm(Text);
}

void embedProfile(Module &Code, const Board &Profile) {
  embedBytes(Code, ".pushsection .taffo.board,\"\",%progbits",
             Profile.Resolved);
}

} // namespace taffo::driver
