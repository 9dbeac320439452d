// The three kinds of report, and the wording that they share.

#ifndef TAFFO_REPORT_RENDER_H
#define TAFFO_REPORT_RENDER_H

#include "report/Report.h"

#include "llvm/Support/raw_ostream.h"

namespace taffo {

void renderText(const Report &R, llvm::raw_ostream &OS);
void renderJson(const Report &R, llvm::raw_ostream &OS);
/// Reads the source files that \p R names; one that is gone is left out.
void renderHtml(const Report &R, llvm::raw_ostream &OS);

inline constexpr const char *PrecisionNote =
    "Formats aim at each value's typical magnitude, which is an estimate. So "
    "are cycles and stack sizes; an error bound is proven.";

/// Ordered by file, line and name, whatever order the tuner met them in.
std::vector<const VariableReport *> inSourceOrder(const Report &R);
/// "proven", "checked" or "unbounded".
const char *rangeStatus(const VariableReport &Variable);
std::optional<double> predictedSpeedup(const Report &R);
/// How much was converted and what that should gain, in one or two sentences.
std::string summary(const Report &R);
std::string location(const std::string &File, unsigned Line);
std::string errorBoundText(const TargetReport &Target);
/// Such as "40% from rounding a product in s8.24 at gemm.c:12".
std::string sourceText(const TargetReport &Target, const ErrorSource &Source);
/// \p Bound to three significant digits, rounded up so that it is a bound too.
std::string atMost(double Bound);
/// \p Value to three significant digits.
std::string roughly(double Value);

} // namespace taffo

#endif // TAFFO_REPORT_RENDER_H
