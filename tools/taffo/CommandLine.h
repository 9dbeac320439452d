// What the user asked for: our own options, and the rest for Clang.

#ifndef TAFFO_TOOLS_TAFFO_COMMANDLINE_H
#define TAFFO_TOOLS_TAFFO_COMMANDLINE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Option/Option.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace taffo::driver {

using Words = std::vector<std::string>;

/// One of Clang's options, or an input, with the words that spell it.
struct ClangArg {
  llvm::opt::Option Kind;
  Words Spelling;
  /// Its first value, if it has any.
  std::string Value;

  /// Whether it is one of these options, or in one of these groups.
  bool is(std::initializer_list<unsigned> IDs) const {
    return llvm::any_of(IDs, [&](unsigned ID) { return Kind.matches(ID); });
  }
};

struct ClangArgs : std::vector<ClangArg> {
  /// Splits the arguments of `clang -cc1`.
  static ClangArgs ofFrontEnd(const Words &Args);

  const ClangArg *last(std::initializer_list<unsigned> IDs) const;
  bool has(std::initializer_list<unsigned> IDs) const { return last(IDs); }
  void remove(std::initializer_list<unsigned> IDs);
  Words spell() const;
};

enum class Request : uint8_t {
  Build,
  Help,
  Version,
  ListBoards,
  PrintBoard,
  CheckBoard,
  Calibrate,
  PrintClang,
  PrintLlvmBinDir,
  TuneArchive,
};

struct CommandLine {
  Request Wanted = Request::Build;
  std::string BoardName = "host";
  Words Settings;
  bool DeviceOnly = false;
  bool Tune = true;
  bool Instrument = false;
  Words Profiles;
  Words Reports;
  /// The function for autotuning, and the classes to build versions for.
  std::string Kernel;
  Words Classes;
  bool SuggestsInputs = false;
  bool Lto = false;
  bool WholeProgram = false;
  /// -Wno-taffo and its relatives, which Clang doesn't know.
  Words WarningOptions;
  std::string Archive;

  /// The project's compiler, when a build system runs us in its place.
  std::string ProjectCompiler;
  /// Whether that compiler's C library and link command are kept.
  bool AdoptsToolchain = false;
  Words Launcher;

  std::string FloatOutput;
  Words FloatOptions;
  std::string TempDir;
  /// Where the targets' error bounds go, if anywhere; "-" is standard output.
  std::string ErrorOutput;
  Words Notes;

  /// Our own options as typed, but for those of a build system's launcher.
  Words Own;
  ClangArgs Clang;
};

/// Also expands response files.
llvm::Expected<CommandLine> parseCommandLine(const Words &Args);

void printHelp(llvm::raw_ostream &Out);

/// The pointers last as long as \p Args.
std::vector<const char *> toArgv(const Words &Args);

inline void append(Words &To, const Words &More) {
  llvm::append_range(To, More);
}

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_COMMANDLINE_H
