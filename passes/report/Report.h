// What the tuner decided, as plain data for the text, JSON and HTML reports.

#ifndef TAFFO_REPORT_REPORT_H
#define TAFFO_REPORT_REPORT_H

#include "numeric/Format.h"
#include "numeric/Interval.h"
#include "tables/Usage.h"

#include <optional>
#include <string>
#include <vector>

namespace taffo {

/// One version of a source variable, or of one field of it.
struct VariableReport {
  std::string Name;
  /// Empty for a global.
  std::string Function;
  std::string File;
  unsigned Line = 0;
  bool Annotated = false;
  Interval Range = Interval::unknown();
  /// Whether a run-time check, and not a proof, keeps it within Range.
  bool Checked = false;
  /// An estimate, which its format aims at.
  double TypicalMagnitude = 0;
  Format Form = Format::ieee();
  /// The size of its elements in memory, if that is less than the source's.
  unsigned NarrowedBits = 0;
  /// For a variable that stays float: why, and what would change that.
  std::string Reason;
  std::string Remedy;
  /// Also the estimated cycles of the float arithmetic that it takes part in.
  double FloatCycles = 0;
};

/// Something said of one line of the source.
struct SourceNote {
  std::string File;
  unsigned Line = 0;
  std::string Text;

  auto operator<=>(const SourceNote &) const = default;
};

struct ErrorSource {
  SourceNote Note;
  /// Its part of the bound; infinite if it is why there is none.
  double Error = 0;
};

struct TargetReport {
  std::string Name;
  /// A bound on the absolute error, where one is proven.
  std::optional<double> ErrorBound;
  std::string File{};
  unsigned Line = 0;
  /// What maxError allows it.
  std::optional<double> Budget{};
  /// The largest first.
  std::vector<ErrorSource> Sources{};
};

/// How much of the program's arithmetic the profiled runs went through.
struct CoverageReport {
  unsigned Operations = 0;
  unsigned Reached = 0;
  /// The file and the line of the others, in order.
  std::vector<std::pair<std::string, unsigned>> Unreached;
};

/// The estimated cycles of all the calls of a function, with its callees.
struct FunctionReport {
  std::string Name;
  double FloatCycles = 0;
  double TunedCycles = 0;
};

/// A float copy, which runs where a guard fails.
struct FallbackReport {
  std::string File;
  unsigned Line = 0;
  /// Estimates for one run of it, beyond what the fixed-point code takes.
  double Cycles = 0;
  unsigned StackBytes = 0;
};

struct Report {
  std::string BoardName;
  std::vector<VariableReport> Variables;
  std::vector<TargetReport> Targets;
  /// The comparisons and casts whose outcome an error could change.
  std::vector<SourceNote> Flips;
  /// In the order of the source.
  std::vector<FallbackReport> Fallbacks;
  std::vector<TableReport> Tables;
  /// Together they are all of L1; empty without an accelerator.
  std::vector<MemoryUse> L1;
  std::optional<CoverageReport> Coverage;
  /// The slowest after tuning first.
  std::vector<FunctionReport> Functions;
  /// Estimated cycles of the program's own code, before and after tuning.
  double FloatCycles = 0;
  double TunedCycles = 0;
};

} // namespace taffo

#endif // TAFFO_REPORT_REPORT_H
