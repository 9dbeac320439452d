// One run of a program: what the user asked for.

#ifndef TAFFO_RUN_MACHINE_RUN_H
#define TAFFO_RUN_MACHINE_RUN_H

#include "machine/Meter.h"

namespace taffo::run {

struct RunOptions {
  /// The program's path, then its arguments.
  std::vector<std::string> Command;
  /// The source function to measure; everything if empty.
  std::string Measure;
  std::string StatisticsPath;
  std::string TracePath;
  bool Profile = false;
};

/// The error for a --measure that names no function of the program.
llvm::Error measuredFunctionMissing(const RunOptions &Options);

/// Writes the statistics and the profile, if they were asked for.
llvm::Error writeResults(Meter &Counter, const RunOptions &Options);

/// Prints a line to stderr under the tool's name.
void report(llvm::StringRef Kind, llvm::StringRef Message);

} // namespace taffo::run

#endif // TAFFO_RUN_MACHINE_RUN_H
