// What the tuner decided, as plain data for the text, JSON and HTML reports.

#ifndef TAFFO_REPORT_REPORT_H
#define TAFFO_REPORT_REPORT_H

#include "numeric/Format.h"
#include "numeric/Interval.h"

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
  /// An estimate; precision is judged against it.
  double TypicalMagnitude = 0;
  Format Form = Format::ieee();
  /// The size of its elements in memory, if that is less than the source's.
  unsigned NarrowedBits = 0;
  /// For a variable that stays float: why, and what would change that.
  std::string Reason;
  std::string Remedy;
};

struct TargetReport {
  std::string Name;
  /// A bound on the absolute error, where one is proven.
  std::optional<double> ErrorBound;
};

struct TableReport {
  std::string Function;
  unsigned Entries = 0;
  unsigned Bytes = 0;
  /// The memory that holds it.
  std::string Place;
  double Error = 0;
};

struct Report {
  std::string BoardName;
  std::vector<VariableReport> Variables;
  std::vector<TargetReport> Targets;
  std::vector<TableReport> Tables;
  /// Estimated cycles of the program's arithmetic, before and after tuning.
  double FloatCycles = 0;
  double TunedCycles = 0;
};

} // namespace taffo

#endif // TAFFO_REPORT_REPORT_H
