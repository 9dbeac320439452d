// Clang's driver won't offload to RV32, but its front end will: we compile the
// source a second time, with the host's headers and language options and the
// device's target.

#include "Device.h"
#include "Jobs.h"
#include "ObjectFiles.h"
#include "Program.h"
#include "TargetSyntax.h"
#include "Toolchain.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace clang::options;

namespace taffo::driver {
namespace {

/// Whether an option of the front end belongs to one processor.
bool describesTarget(const ClangArg &Each) {
  if (Each.Spelling.front().starts_with("-coverage-"))
    return true;
  return Each.is({OPT_triple,
                  OPT_target_cpu,
                  OPT_tune_cpu,
                  OPT_target_feature,
                  OPT_target_abi,
                  OPT_mrelocation_model,
                  OPT_pic_level,
                  OPT_pic_is_pie,
                  OPT_funwind_tables_EQ,
                  OPT_m_Group,
                  OPT_mframe_pointer_EQ,
                  OPT_stack_protector,
                  OPT_fcf_protection_EQ,
                  OPT_fstack_clash_protection,
                  OPT_fsanitize_EQ,
                  OPT_fprofile_instrument_EQ,
                  OPT_fcoverage_mapping,

                  OPT_pg,
                  OPT_split_dwarf_file,
                  OPT_split_dwarf_output}) &&
         !Each.is({OPT_mllvm});
}

Expected<Words> deviceArgs(const Session &Run, const Words &HostArgs) {
  Words Options = targetOptions(*Run.Profile.Accelerator);
  Options.push_back(FrontEndOptimization);
  Expected<Words> Model = frontEndArgsFor(Options);
  if (!Model)
    return Model;
  ClangArgs Target = ClangArgs::ofFrontEnd(*Model);
  erase_if(Target, std::not_fn(describesTarget));
  ClangArgs Source = ClangArgs::ofFrontEnd(HostArgs);
  erase_if(Source, describesTarget);
  Source.remove({OPT_dependency_file, OPT_include_pch, OPT_offload_targets_EQ});
  Words Args = Target.spell();
  append(Args, Source.spell());
  // The host's compile has given the warnings. Its macros are defined here too,
  // and __LP64__ would make the C library take long for int64_t.
  append(Args, {"-w", "-fopenmp-is-target-device", "-aux-triple",
                Run.Profile.Main.Triple, "-D__PULP__", "-U__LP64__", "-U_LP64",
                "-fno-threadsafe-statics", "-internal-externc-isystem",
                Run.Prefix + "/share/taffo/hero-sysroot/device-include"});
  return Args;
}

Expected<Part> compileDevice(Session &Run, Words Args, const Module &Host,
                             const ParentNames &Parents, TargetSyntax &Syntax) {
  Expected<std::string> List =
      Run.scratchFile("bc", toBitcode(*listOffloads(Host, Parents)));
  if (!List)
    return List.takeError();
  Words WithList = Args;
  append(WithList, {"-fopenmp-host-ir-file-path", *List});
  Syntax = {};
  Expected<Part> Device = runFrontEnd(Run, WithList, readTargetSyntax(Syntax));
  // The list is gone by the time of the link.
  if (Device)
    Device->Args = std::move(Args);
  return Device;
}

/// The same for the same source wherever it lies, and different for any two
/// files that can be linked together.
std::string unitId(const Module &Host) {
  std::string Key = sys::path::filename(Host.getSourceFileName()).str();
  for (const GlobalValue &Symbol : Host.global_values())
    if (!Symbol.isDeclaration() && Symbol.hasExternalLinkage())
      Key += " " + Symbol.getName().str();
  return utohexstr(static_cast<uint32_t>(xxh3_64bits(Key)), /*LowerCase=*/true);
}

/// An exception can't leave a target region, and the device has no unwinder.
void removeUnwinding(Module &Device) {
  for (Function &Each : Device) {
    if (!Each.hasPersonalityFn())
      continue;
    for (BasicBlock &Block : Each)
      if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
        changeToCall(Invoke);
    removeUnreachableBlocks(Each);
    Each.setPersonalityFn(nullptr);
  }
}

/// What the user wrote, for a runtime function that the device lacks.
std::string constructBehind(StringRef Callee) {
  constexpr std::pair<StringLiteral, StringLiteral> Constructs[] = {
      {"taskloop", "taskloop"},
      {"taskred", "task_reduction"},
      {"task_reduction", "task_reduction"},
      {"taskgroup", "taskgroup"},
      {"taskwait", "taskwait"},
      {"deps", "depend"},
      {"task", "task"},
      {"teams", "teams"},
      {"dist", "distribute"},
      {"doacross", "ordered(n)"},
      {"cancel", "cancel"},
      {"threadprivate", "threadprivate"},
      {"alloc", "allocate"},
      {"free", "allocate"},
      {"__tgt_", "target"}};
  for (auto [Word, Construct] : Constructs)
    if (Callee.contains(Word))
      return Construct.str();
  Callee.consume_front("__kmpc_");
  Callee.consume_front("end_");
  return Callee.str();
}

Expected<NativeSymbols> readDeviceRuntime(const Session &Run) {
  NativeSymbols Symbols;
  for (const char *Name : {"taffo-hero", "taffo"})
    if (Error Problem = Symbols.addArchive(
            runtimeLibrary(Run, *Run.Profile.Accelerator, Name)))
      return Problem;
  return Symbols;
}

std::string placeOfUse(const Function &Callee) {
  for (const User *Each : Callee.users())
    if (const auto *Call = dyn_cast<Instruction>(Each);
        Call && Call->getDebugLoc())
      return (Call->getDebugLoc()->getFilename() + ":" +
              Twine(Call->getDebugLoc().getLine()) + ": ")
          .str();
  return "";
}

} // namespace

std::string offloadOption(const Board &Profile) {
  return "--offload-targets=" + Profile.Main.Triple;
}

Expected<Unit> compileBothSides(Session &Run, const Words &FrontEndArgs) {
  Words HostArgs = FrontEndArgs;
  HostArgs.push_back(offloadOption(Run.Profile));
  Unit Result;
  TargetSyntax OnHost;
  if (Error Problem = runFrontEnd(Run, HostArgs, readTargetSyntax(OnHost))
                          .moveInto(Result.Main))
    return Problem;
  if (!OnHost.UsesDevice)
    return Result;
  Expected<Words> Args = deviceArgs(Run, HostArgs);
  if (!Args)
    return Args.takeError();
  Module &Host = *Result.Main.Code;
  TargetSyntax OnDevice;
  if (Error Problem =
          compileDevice(Run, *Args, Host, {}, OnDevice).moveInto(Result.Device))
    return Problem;
  if (Error Problem = checkLayouts(OnHost, OnDevice))
    return Problem;
  // Clang passes over a region unless the list has the device's own name for
  // the function around it, and only now do we know that name.
  ParentNames Parents = matchParents(OnHost, OnDevice);
  if (!Parents.empty())
    if (Error Problem = compileDevice(Run, *Args, Host, Parents, OnDevice)
                            .moveInto(Result.Device))
      return Problem;
  removeUnwinding(*Result.Device.Code);
  if (Error Problem =
          pairOffloads(Host, *Result.Device.Code, Parents, unitId(Host)))
    return Problem;
  return Result;
}

Expected<StringSet<>> findDeviceReferences(const Session &Run,
                                           const Words &Objects) {
  Expected<NativeSymbols> Symbols = readDeviceRuntime(Run);
  if (!Symbols)
    return Symbols.takeError();
  for (const std::string &Object : Objects)
    if (Error Problem = Symbols->add({Object, DeviceSection}).takeError())
      return Problem;
  return std::move(Symbols->Wanted);
}

Error prepareDevice(const Session &Run, Unit &Whole) {
  dropUnlaunchedKernels(*Whole.Main.Code, *Whole.Device.Code);
  Expected<NativeSymbols> Runtime = readDeviceRuntime(Run);
  if (!Runtime)
    return Runtime.takeError();
  Error Problems = Error::success();
  if (const Function *Push =
          Whole.Main.Code->getFunction("__tgt_push_mapper_component"))
    if (any_of(Push->users(), [](const User *Call) {
          return !cast<Instruction>(Call)->getFunction()->use_empty();
        }))
      Problems = joinErrors(
          std::move(Problems),
          createStringError(placeOfUse(*Push) +
                            "the accelerator doesn't support OpenMP's 'declare "
                            "mapper'; map the members directly"));
  StringSet<> Reported;
  for (const Function &Callee : *Whole.Device.Code) {
    StringRef Name = Callee.getName();
    if (!Callee.isDeclaration() || Callee.use_empty() ||
        !(Name.starts_with("__kmpc_") || Name.starts_with("__tgt_")) ||
        Runtime->Defined.contains(Name) || Runtime->Wanted.contains(Name))
      continue;
    std::string Construct = constructBehind(Name);
    if (Reported.insert(Construct).second)
      Problems = joinErrors(
          std::move(Problems),
          createStringError(
              placeOfUse(Callee) +
              "the accelerator doesn't support "
              "OpenMP's '" +
              Construct + "'; remove it, or move it out of the target region"));
  }
  return Problems;
}

void fitToCluster(Part &Device) {
  // The virtual board names the source line of a fault.
  Device.Debug = std::max(Device.Debug, DebugLevel::Lines);
  // L1 has no LR/SC. Without these features, atomics call the runtime's lock.
  for (const char *Feature : {"-a", "-zaamo", "-zalrsc"}) {
    append(Device.Args, {"-target-feature", Feature});
    for (Function &Each : *Device.Code)
      if (Attribute Own = Each.getFnAttribute("target-features"); Own.isValid())
        Each.addFnAttr("target-features",
                       (Own.getValueAsString() + "," + Feature).str());
  }
}

Error embedDeviceObject(const Session &Run, Unit &Whole) {
  if (Whole.Device.Code->empty() && Whole.Device.Code->global_empty())
    return Error::success();
  Expected<std::string> Object =
      emitPart(Run, Whole.Device, OutputKind::Object);
  if (!Object)
    return Object.takeError();
  embedBytes(*Whole.Main.Code,
             Twine(".pushsection ") + DeviceSection + ",\"e\",%progbits",
             *Object);
  return Error::success();
}

Error embedDeviceImage(Session &Run, Unit &Whole, Words Objects) {
  embedProfile(*Whole.Device.Code, Run.Profile);
  if (Error Problem = emitPart(Run, Whole.Device, OutputKind::Object)
                          .moveInto(*Objects.emplace(Objects.begin())))
    return Problem;
  Words Files;
  for (const std::string &Object : Objects)
    if (Error Problem =
            Run.scratchFile("o", Object).moveInto(Files.emplace_back()))
      return Problem;
  Expected<std::string> Path = Run.scratchFile("elf");
  if (!Path)
    return Path.takeError();
  if (Error Problem = Run.run(deviceLinkCommand(Run, Files, *Path)))
    return Problem;
  Expected<std::string> Image = readFile(*Path);
  if (!Image)
    return Image.takeError();
  auto Label = [](const std::string &Name) {
    return "\n.globl " + Name + "\n.hidden " + Name + "\n" + Name + ":";
  };
  std::string Section = ".pushsection .rodata.taffo,\"a\",%progbits\n.balign 8";
  embedBytes(*Whole.Main.Code, Section + Label("__taffo_device_image"), *Image,
             Label("__taffo_device_image_end"));
  embedBytes(*Whole.Main.Code, Section + Label("__taffo_runner"),
             Run.Prefix + "/bin/taffo-run", ".byte 0");
  return Error::success();
}

} // namespace taffo::driver
