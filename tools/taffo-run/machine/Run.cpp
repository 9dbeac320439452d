#include "machine/Run.h"
#include "program/Failure.h"

using namespace llvm;

namespace taffo::run {

Error measuredFunctionMissing(const RunOptions &Options) {
  return failure("--measure: {0} has no function '{1}'; check the name, and "
                 "mark the function __attribute__((noinline))",
                 Options.Command.front(), Options.Measure);
}

Error writeResults(Meter &Counter, const RunOptions &Options) {
  if (!Options.Measure.empty() && Counter.cycles() == 0)
    report("warning", text("nothing ran inside '{0}'; if it was called, mark "
                           "it __attribute__((noinline))",
                           Options.Measure));
  if (Options.Profile)
    Counter.printProfile(errs());
  if (Options.StatisticsPath.empty())
    return Error::success();
  return Counter.writeStatistics(Options.StatisticsPath);
}

void report(StringRef Kind, StringRef Message) {
  errs() << text("taffo-run: {0}: {1}\n", Kind, Message);
}

} // namespace taffo::run
