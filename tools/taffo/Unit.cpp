#include "Unit.h"
#include "Diagnostics.h"
#include "Jobs.h"
#include "Toolchain.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;
using namespace clang::options;

namespace taffo::driver {
namespace {

// Named metadata; each is one list of strings.
constexpr const char *HardwareKey = "taffo.hardware";
constexpr const char *ArgsKey = "taffo.args";
constexpr const char *DeviceKey = "taffo.device";

void putStrings(Module &Code, StringRef Key, const Words &Strings) {
  SmallVector<Metadata *> Operands;
  for (const std::string &Each : Strings)
    Operands.push_back(MDString::get(Code.getContext(), Each));
  Code.getOrInsertNamedMetadata(Key)->addOperand(
      MDTuple::get(Code.getContext(), Operands));
}

Words takeStrings(Module &Code, StringRef Key) {
  Words Strings;
  NamedMDNode *Node = Code.getNamedMetadata(Key);
  if (!Node)
    return Strings;
  for (const MDNode *List : Node->operands())
    for (const MDOperand &Operand : List->operands())
      if (const auto *Text = dyn_cast_or_null<MDString>(Operand))
        Strings.push_back(Text->getString().str());
  Node->eraseFromParent();
  return Strings;
}

Part unpackPart(std::unique_ptr<Module> Code) {
  Words Args = takeStrings(*Code, ArgsKey);
  return Part::of(std::move(Code), std::move(Args));
}

/// All of a profile that the front end's output depends on.
Words hardwareOf(const Board &Profile) {
  Words Options = targetOptions(Profile.Main);
  if (Profile.Accelerator)
    append(Options, targetOptions(*Profile.Accelerator));
  return Options;
}

/// Code that comes without options gets those of the command line.
Expected<Words> defaultArgs(const Session &Run, const Core &Processor) {
  Words Options = targetOptions(Processor);
  Options.push_back("-O2");
  for (const ClangArg &Each : Run.Command.Clang)
    if (Each.is({OPT_O_Group, OPT_g_Group}) ||
        (&Processor == &Run.Profile.Main &&
         Each.is({OPT_mcpu_EQ, OPT_march_EQ, OPT_mabi_EQ, OPT_mfpu_EQ,
                  OPT_mfloat_abi_EQ})))
      append(Options, Each.Spelling);
  if (Run.Command.Clang.has({OPT_shared}))
    Options.push_back("-fPIC");
  return frontEndArgsFor(Options);
}

size_t rank(const Part &Code) {
  return Code.Args.empty() ? 0
                           : 1 + StringRef("01zs23").find(Code.optimization());
}

Expected<Part> mergeParts(Session &Run, std::vector<Part> Parts,
                          const Core &Processor) {
  Part Whole;
  std::optional<Linker> Combiner;
  for (Part &Each : Parts) {
    if (rank(Each) > rank(Whole))
      Whole.Args = Each.Args;
    Whole.Debug = std::max(Whole.Debug, Each.Debug);
    if (!Each.Code)
      continue;
    if (!Whole.Code) {
      Whole.Code = std::move(Each.Code);
      continue;
    }
    if (!Combiner)
      Combiner.emplace(*Whole.Code);
    if (Combiner->linkInModule(std::move(Each.Code)))
      return alreadyReported();
  }
  if (!Whole.Code)
    Whole.Code = std::make_unique<Module>("taffo", Run.Context);
  if (Whole.Args.empty())
    if (Error Problem = defaultArgs(Run, Processor).moveInto(Whole.Args))
      return Problem;
  return Whole;
}

} // namespace

Part Part::of(std::unique_ptr<Module> Code, Words Args) {
  ClangArgs Split = ClangArgs::ofFrontEnd(Args);
  DebugLevel Debug = DebugLevel::None;
  if (const ClangArg *Kind = Split.last({OPT_debug_info_kind_EQ}))
    Debug = StringRef(Kind->Value).starts_with("line") ? DebugLevel::Lines
                                                       : DebugLevel::Full;
  // The remarks of LLVM's own passes need source lines too.
  else if (any_of(Split, [](const ClangArg &Each) {
             return Each.is({OPT_Rpass_EQ, OPT_Rpass_missed_EQ,
                             OPT_Rpass_analysis_EQ}) &&
                    Each.Value != "taffo";
           }))
    Debug = DebugLevel::Lines;
  return {std::move(Code), std::move(Args), Debug};
}

std::string Part::optimization() const {
  auto Level = find_if(reverse(Args),
                       [](StringRef Word) { return Word.starts_with("-O"); });
  std::string Name = Level == Args.rend() ? "0" : Level->substr(2);
  if (Name.empty() || Name == "g")
    return "1";
  return Name.size() == 1 && StringRef("012sz").contains(Name) ? Name : "3";
}

std::string toBitcode(const Module &Code) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  // The order of uses steers some choices, and -flto must not change results.
  WriteBitcodeToFile(Code, Out, /*ShouldPreserveUseListOrder=*/true);
  return Bytes;
}

std::string packUnit(const Session &Run, Unit Source) {
  Module &Code = *Source.Main.Code;
  putStrings(Code, HardwareKey, hardwareOf(Run.Profile));
  putStrings(Code, ArgsKey, Source.Main.Args);
  // A file with nothing for the device has only the blank module of a merge.
  if (Source.Device.Code && !Source.Device.Code->getTargetTriple().empty()) {
    putStrings(*Source.Device.Code, ArgsKey, Source.Device.Args);
    putStrings(Code, DeviceKey, {toBitcode(*Source.Device.Code)});
  }
  return toBitcode(Code);
}

Expected<Unit> unpackUnit(Session &Run, std::unique_ptr<Module> Code) {
  std::string Name = Code->getModuleIdentifier();
  Words Hardware = takeStrings(*Code, HardwareKey);
  Triple Wanted(Run.Profile.Main.Triple);
  if (Hardware.empty()
          ? Code->getTargetTriple().getArch() != Wanted.getArch() &&
                !Code->getTargetTriple().empty()
          : Hardware != hardwareOf(Run.Profile))
    return createStringError(
        Name + " was compiled for another board than '" + Run.Profile.Name +
        "'; give the same --board and --set fpu to every command");
  Unit Result;
  for (const std::string &Bytes : takeStrings(*Code, DeviceKey)) {
    auto Device = parseBitcodeFile(MemoryBufferRef(Bytes, Name), Run.Context);
    if (!Device)
      return createFileError(Name, Device.takeError());
    Result.Device = unpackPart(std::move(*Device));
  }
  Result.Main = unpackPart(std::move(Code));
  return Result;
}

Expected<Unit> readUnit(Session &Run, MemoryBufferRef Bitcode) {
  Expected<std::unique_ptr<Module>> Code =
      parseBitcodeFile(Bitcode, Run.Context);
  if (!Code)
    return createFileError(Bitcode.getBufferIdentifier(), Code.takeError());
  return unpackUnit(Run, std::move(*Code));
}

Expected<Unit> mergeUnits(Session &Run, std::vector<Unit> Units) {
  handleDiagnostics(Run.Context, {});
  std::vector<Part> Mains;
  std::vector<Part> Devices;
  for (Unit &Each : Units) {
    Mains.push_back(std::move(Each.Main));
    Devices.push_back(std::move(Each.Device));
  }
  Unit Whole;
  if (Error Problem = mergeParts(Run, std::move(Mains), Run.Profile.Main)
                          .moveInto(Whole.Main))
    return Problem;
  if (Run.Profile.Accelerator)
    if (Error Problem =
            mergeParts(Run, std::move(Devices), *Run.Profile.Accelerator)
                .moveInto(Whole.Device))
      return Problem;
  return Whole;
}

} // namespace taffo::driver
