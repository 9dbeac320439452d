// Writes a report to a file.

#ifndef TAFFO_REPORT_WRITE_H
#define TAFFO_REPORT_WRITE_H

#include "report/Report.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace taffo {

/// Fails unless \p Path ends in .txt, .json or .html, in any letter case.
llvm::Error checkReportPath(llvm::StringRef Path);

/// Writes the kind of report that the suffix of \p Path names. The file is
/// replaced whole or not at all.
llvm::Error writeReport(const Report &R, llvm::StringRef Path);

} // namespace taffo

#endif // TAFFO_REPORT_WRITE_H
