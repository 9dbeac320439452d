// The object of a kernel for run-time autotuning; see docs/autotuning.md.

#ifndef TAFFO_TOOLS_TAFFO_VERSIONS_H
#define TAFFO_TOOLS_TAFFO_VERSIONS_H

#include "Unit.h"

namespace taffo {
struct Report;
} // namespace taffo

namespace taffo::driver {

/// Leaves in \p Whole the kernel that --kernel names, still to be built as
/// float, and its description, with its versions or with its bitcode. The
/// report is that of its first listed class.
llvm::Expected<Report> addVersions(Session &Run, Unit &Whole);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_VERSIONS_H
