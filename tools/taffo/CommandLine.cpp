#include "CommandLine.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Support/CommandLine.h"

#include <bit>

using namespace llvm;
using namespace llvm::opt;

namespace taffo::driver {
namespace {

// NOLINTBEGIN(readability-identifier-naming): TableGen chooses these names.
enum OwnID : uint8_t {
  OPT_INVALID,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};
// NOLINTEND(readability-identifier-naming)

#define OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#include "Options.inc"
#undef OPTTABLE_STR_TABLE_CODE
#undef OPTTABLE_PREFIXES_TABLE_CODE

constexpr OptTable::Info OwnInfo[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

struct OwnTable : GenericOptTable {
  OwnTable() : GenericOptTable(OptionStrTable, OptionPrefixesTable, OwnInfo) {}
};

/// Takes the option at \p Index, and moves past it and its values.
ClangArg takeClangArg(const Words &Args, const InputArgList &List,
                      unsigned &Index, unsigned Mode) {
  const OptTable &Table = clang::getDriverOptTable();
  auto First = Args.begin() + Index;
  std::unique_ptr<Arg> Parsed =
      Table.ParseOneArg(List, Index, Visibility(Mode));
  Index = std::min<unsigned>(Index, Args.size());
  Words Spelling(First, Args.begin() + Index);
  // A value is missing; Clang will say so.
  if (!Parsed)
    return {Table.getOption(clang::options::OPT_UNKNOWN), Spelling, ""};
  return {Parsed->getOption(), Spelling,
          Parsed->getNumValues() ? Parsed->getValue() : ""};
}

std::optional<Request> requestOf(unsigned ID) {
  static constexpr std::pair<OwnID, Request> Requests[] = {
      {OPT_help, Request::Help},
      {OPT_version, Request::Version},
      {OPT_list_boards, Request::ListBoards},
      {OPT_print_board, Request::PrintBoard},
      {OPT_check_board, Request::CheckBoard},
      {OPT_calibrate, Request::Calibrate},
      {OPT_print_clang, Request::PrintClang},
      {OPT_print_llvm_bin_dir, Request::PrintLlvmBinDir},
      {OPT_tune_archive, Request::TuneArchive}};
  for (auto [Option, Wanted] : Requests)
    if (Option == ID)
      return Wanted;
  return std::nullopt;
}

void applyOwnOption(CommandLine &Command, unsigned ID, const std::string &Value,
                    const Words &Spelling) {
  switch (ID) {
  case OPT_board:
    Command.BoardName = Value;
    break;
  case OPT_set:
    Command.Settings.push_back(Value);
    break;
  case OPT_report:
    Command.Reports.push_back(Value);
    break;
  case OPT_profile_generate:
    Command.Instrument = true;
    break;
  case OPT_profile_use:
    Command.Profiles.push_back(Value);
    break;
  case OPT_kernel:
    Command.Kernel = Value;
    break;
  case OPT_kernel_class:
    Command.Classes.push_back(Value);
    break;
  case OPT_suggest_inputs:
    Command.SuggestsInputs = true;
    break;
  case OPT_device_only:
    Command.DeviceOnly = true;
    break;
  case OPT_no_tune:
    Command.Tune = false;
    break;
  case OPT_flto:
  case OPT_fno_lto:
    Command.Lto = ID == OPT_flto;
    break;
  case OPT_fwhole_program:
    Command.WholeProgram = true;
    break;
  case OPT_Wno_taffo:
  case OPT_Werror_taffo:
  case OPT_Wno_error_taffo:
    append(Command.WarningOptions, Spelling);
    break;
  case OPT_tune_archive:
    Command.Archive = Value;
    break;
  case OPT_replace:
  case OPT_adopt:
    Command.ProjectCompiler = Value;
    Command.AdoptsToolchain = ID == OPT_adopt;
    break;
  case OPT_launcher:
    Command.Launcher.push_back(Value);
    break;
  default:
    break;
  }
}

/// Upstream's options. What is meant for its allocator goes to \p Allocator.
void applyUpstreamOption(CommandLine &Command, unsigned ID,
                         const std::string &Value, Words &Allocator) {
  if (ID == OPT_float_output)
    Command.FloatOutput = Value;
  else if (ID == OPT_Xfloat)
    Command.FloatOptions.push_back(Value);
  else if (ID == OPT_temp_dir || ID == OPT_save_temps)
    Command.TempDir = ID == OPT_temp_dir ? Value : ".";
  else if (ID == OPT_err_out)
    Command.ErrorOutput = Value;
  else if (ID == OPT_enable_err && Command.ErrorOutput.empty())
    Command.ErrorOutput = "-";
  else if (ID == OPT_Xdta)
    Allocator.push_back(Value);
}

/// Upstream joins the values of -Xdta with spaces, so a number may follow its
/// option in the same word or in the next.
Error applyAllocatorOptions(CommandLine &Command, const Words &Allocator) {
  constexpr unsigned MinBits = 8;
  constexpr unsigned MaxBits = 64;
  std::string Joined = join(Allocator, " ");
  SmallVector<StringRef> Parts;
  SplitString(Joined, Parts, " =");
  for (size_t I = 0; I < Parts.size(); ++I) {
    unsigned Bits = 0;
    if (Parts[I].ltrim('-') != "totalbits") {
      if (Parts[I].starts_with("-"))
        Command.Notes.push_back("'-Xdta " + Parts[I].str() + "' has no effect");
    } else if (++I; I == Parts.size() || Parts[I].getAsInteger(10, Bits) ||
                    Bits == 0 || Bits > MaxBits) {
      return createStringError("-Xdta -totalbits: expected 1 to 64");
    } else {
      Bits = std::bit_ceil(std::max(Bits, MinBits));
      Command.Settings.push_back("maxBits=" + utostr(Bits));
    }
  }
  return Error::success();
}

Expected<Words> expandResponseFiles(const Words &Args) {
  BumpPtrAllocator Memory;
  auto Argv = to_vector(toArgv(Args));
  if (Error Problem = cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                          .expandResponseFiles(Argv))
    return Problem;
  Words Result(Argv.begin(), Argv.end());
  return Result;
}

} // namespace

std::vector<const char *> toArgv(const Words &Args) {
  std::vector<const char *> Argv;
  for (const std::string &Word : Args)
    Argv.push_back(Word.c_str());
  return Argv;
}

ClangArgs ClangArgs::ofFrontEnd(const Words &Args) {
  std::vector<const char *> Argv = toArgv(Args);
  InputArgList List(Argv.data(), Argv.data() + Argv.size());
  ClangArgs Result;
  for (unsigned Index = 0; Index < Args.size();)
    Result.push_back(
        takeClangArg(Args, List, Index, clang::options::CC1Option));
  return Result;
}

const ClangArg *ClangArgs::last(std::initializer_list<unsigned> IDs) const {
  for (const ClangArg &Candidate : reverse(*this))
    if (Candidate.is(IDs))
      return &Candidate;
  return nullptr;
}

void ClangArgs::remove(std::initializer_list<unsigned> IDs) {
  erase_if(*this, [&](const ClangArg &Candidate) { return Candidate.is(IDs); });
}

Words ClangArgs::spell() const {
  Words Result;
  for (const ClangArg &Each : *this)
    append(Result, Each.Spelling);
  return Result;
}

Expected<CommandLine> parseCommandLine(const Words &Typed) {
  Expected<Words> Args = expandResponseFiles(Typed);
  if (!Args)
    return Args.takeError();
  std::vector<const char *> Argv = toArgv(*Args);
  InputArgList List(Argv.data(), Argv.data() + Argv.size());
  OwnTable Table;
  CommandLine Command;
  Words Allocator;
  for (unsigned Index = 0; Index < Args->size();) {
    unsigned First = Index;
    if ((*Args)[First].empty()) {
      ++Index;
      continue;
    }
    std::unique_ptr<Arg> Own = Table.ParseOneArg(List, Index);
    if (!Own)
      return createStringError("'" + (*Args)[First] + "' needs a value");
    unsigned ID = Own->getOption().getID();
    if (ID == OPT_INPUT || ID == OPT_UNKNOWN) {
      Index = First;
      Command.Clang.push_back(
          takeClangArg(*Args, List, Index, clang::options::ClangOption));
      continue;
    }
    Words Spelling(Args->begin() + First, Args->begin() + Index);
    std::string Value = Own->getNumValues() ? Own->getValue() : "";
    Command.Wanted = requestOf(ID).value_or(Command.Wanted);
    applyOwnOption(Command, ID, Value, Spelling);
    applyUpstreamOption(Command, ID, Value, Allocator);
    if (Own->getOption().matches(OPT_NoEffect))
      Command.Notes.push_back("'" + join(Spelling, " ") + "' has no effect");
    if (!Own->getOption().matches(OPT_Build))
      append(Command.Own, Spelling);
  }
  if (Command.Instrument && !Command.Profiles.empty())
    return createStringError(
        "give --profile-generate or --profile-use, not both");
  if (Command.Instrument && Command.DeviceOnly)
    return createStringError("--profile-generate needs a host to write the "
                             "file; leave out --device-only");
  if (Command.Kernel.empty() &&
      (!Command.Classes.empty() || Command.SuggestsInputs))
    return createStringError("--class and --suggest-inputs need --kernel");
  if (!Command.Kernel.empty() &&
      (Command.Instrument || !Command.Profiles.empty() || Command.Lto))
    return createStringError("--kernel goes with neither a profile nor -flto");
  if (Error Problem = applyAllocatorOptions(Command, Allocator))
    return Problem;
  return Command;
}

void printHelp(raw_ostream &Out) {
  OwnTable().printHelp(Out, "taffo [options] FILE...",
                       "Compiles C and C++ as Clang does, and turns annotated "
                       "floating point into fixed point");
}

} // namespace taffo::driver
