#include "CrossCompiler.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <map>

using namespace llvm;
using namespace clang::options;

namespace taffo::driver {
namespace {

using Macros = std::map<StringRef, StringRef>;

Macros readMacros(StringRef Log) {
  Macros Defined;
  for (StringRef Line : split(Log, '\n'))
    if (Line.consume_front("#define "))
      Defined.insert(Line.split(' '));
  return Defined;
}

/// The macros by which GCC and Clang disagree on the types of <stdint.h>, which
/// shows in C++ symbol names and in the layout of int_fast8_t.
Words integerMacros(const Macros &Defined) {
  Words Options;
  for (auto [Name, Value] : Defined)
    if ((Name.starts_with("__INT") || Name.starts_with("__UINT")) &&
        (Name.ends_with("_TYPE__") || Name.ends_with("_MAX__") ||
         Name.ends_with("_WIDTH__")))
      append(Options, {("-U" + Name).str(), ("-D" + Name + "=" + Value).str()});
  return Options;
}

/// The system folders that `-v` lists, less the compiler's own headers.
Words includeFolders(StringRef Log) {
  Words Options = {"-nostdlibinc"};
  StringRef List = Log.split("<...> search starts here:\n").second;
  for (StringRef Line : split(List.split("End of search").first, '\n')) {
    SmallString<128> Folder;
    if (Line.empty() || sys::fs::real_path(Line.trim(), Folder) ||
        sys::fs::exists(Folder + "/stdarg.h") ||
        Folder.ends_with("include-fixed"))
      continue;
    // libstdc++ reaches the C headers with #include_next, so it goes first.
    Options.push_back(
        ((Folder.str().contains("/c++/") ? "-stdlib++-isystem" : "-idirafter") +
         Folder)
            .str());
  }
  return Options;
}

/// The project's flags choose the instructions, but the board chooses the costs
/// and our library. If they disagree, code is tuned for the wrong core, or the
/// library has instructions that the real one lacks.
std::optional<StringRef> findMismatch(const Core &Processor,
                                      const Macros &Defined) {
  auto Has = [&](StringRef Name) { return Defined.contains(Name); };
  StringRef Runtime = Processor.Runtime;
  bool IsArm = Runtime.starts_with("thumb");
  if (!IsArm && !Runtime.starts_with("rv32"))
    return std::nullopt;
  if (IsArm ? !Has("__thumb__") || Has("__ARM_ARCH_ISA_ARM")
            : !Has("__riscv_mul") || Has("__riscv_32e") || Has("__LP64__"))
    return IsArm ? "they select no Cortex-M; add -mcpu"
                 : "they select no 32-bit RISC-V with 32 registers and a "
                   "multiplier; check -march";
  if (Runtime.starts_with("thumbv7") && !Has("__thumb2__"))
    return "their core lacks Thumb-2; choose cortex-m0plus";
  if (Runtime.starts_with("thumbv7em") && !Has("__ARM_FEATURE_DSP"))
    return "their core lacks the DSP instructions; choose cortex-m3";

  bool UsesFpu = Has("__ARM_FP") || Has("__riscv_flen");
  if (Processor.HasFloatUnit && !UsesFpu)
    return "they use no FPU; set fpu=soft";
  if (!Processor.HasFloatUnit && UsesFpu)
    return IsArm ? "they use an FPU; choose cortex-m4f, with fpu=hard"
                 : "they use an FPU; set fpu=hard";
  if (Runtime.ends_with("-hard") && !Has("__ARM_PCS_VFP"))
    return "they pass floats in integer registers; set "
           "main.hard.runtime=thumbv7em";
  if (Runtime == "rv32imafc" && Has("__riscv_float_abi_soft"))
    return "they pass floats in integer registers; set "
           "main.hard.runtime=rv32imac";
  return std::nullopt;
}

} // namespace

Expected<Words> adoptCrossCompiler(Session &Run) {
  Words Argv = {Run.Command.ProjectCompiler};
  bool IsCxx = false;
  for (const ClangArg &Each : Run.Command.Clang) {
    if (Each.is({OPT_m_Group, OPT_specs_EQ, OPT__sysroot_EQ, OPT_target,
                 OPT_nostdinc, OPT_nostdincxx}))
      append(Argv, Each.Spelling);
    IsCxx |= Each.is({OPT_INPUT}) && !StringRef(Each.Value).ends_with(".c");
  }
  append(Argv, {"-E", "-dM", "-v", "-x", IsCxx ? "c++" : "c", "/dev/null"});
  Expected<std::string> Log = Run.capture(Argv);
  if (!Log)
    return Log.takeError();
  Macros Defined = readMacros(*Log);
  if (std::optional<StringRef> Text = findMismatch(Run.Profile.Main, Defined))
    return createStringError("the project's flags don't fit the board '" +
                             Run.Profile.Name + "': " + *Text);
  Words Options = includeFolders(*Log);
  append(Options, integerMacros(Defined));
  return Options;
}

} // namespace taffo::driver
