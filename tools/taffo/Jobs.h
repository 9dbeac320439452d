// Asks Clang's driver which commands it would run.

#ifndef TAFFO_TOOLS_TAFFO_JOBS_H
#define TAFFO_TOOLS_TAFFO_JOBS_H

#include "CommandLine.h"

#include <memory>

namespace taffo::driver {

struct Job {
  enum class Step : uint8_t {
    /// `clang -cc1`, from a source to code.
    Compile,
    /// `clang -cc1`, for anything else: preprocessing, precompiled headers.
    Parse,
    Link,
    Other,
  };
  Step Kind = Step::Other;
  Words Argv;
  std::string Output;

  /// What follows `clang -cc1`.
  Words frontEndArgs() const { return {Argv.begin() + 2, Argv.end()}; }
};

struct JobList {
  std::vector<Job> Jobs;
  /// Keeps the temporary files that the jobs name.
  std::shared_ptr<void> Owner;
};

llvm::Expected<JobList> planJobs(const Words &ClangOptions);

/// The front end's arguments for an empty C file under \p ClangOptions.
llvm::Expected<Words> frontEndArgsFor(Words ClangOptions);

} // namespace taffo::driver

#endif // TAFFO_TOOLS_TAFFO_JOBS_H
