// The tuner's entry points.

#ifndef TAFFO_PIPELINE_H
#define TAFFO_PIPELINE_H

#include "board/Board.h"
#include "report/Report.h"

#include "llvm/Support/Error.h"

#include <functional>

namespace llvm {
class Module;
class PassBuilder;
class TargetMachine;
} // namespace llvm

namespace taffo {

class Seeds;
struct Graph;
struct Plan;
struct Subject;

/// The linked code for one processor, as the front end wrote it. Whatever has
/// external linkage is taken to be used by code that we can't see, except that
/// `main` runs once and a device kernel runs only where the host launches it.
struct Side {
  llvm::Module *Code = nullptr;
  llvm::TargetMachine *Target = nullptr;
};

struct TuneOptions {
  /// False builds the float baseline: annotations are checked and removed.
  bool Tune = true;
  /// False leaves out of the report what takes time: error bounds and L1.
  bool Reports = true;
  /// Whether this is all of the program, and not an object that is linked
  /// later.
  bool IsWhole = false;
  /// Builds a float program that records its values, in place of tuning.
  bool Instrument = false;
  /// The files that such programs wrote.
  std::vector<std::string> Profiles;
  /// May change the annotations, once they are read.
  std::function<llvm::Error(Seeds &)> Amend;
  /// Sees the plan before it is carried out.
  std::function<void(const Graph &, const Subject &, const Plan &)> Observe;
};

/// Tunes a whole program in place. \p Device is empty without an accelerator,
/// and otherwise shares \p Main's context. Warnings and remarks go to that
/// context's diagnostic handler. The caller optimises and emits the result.
llvm::Expected<Report> tune(Side Main, Side Device, const Board &Profile,
                            const TuneOptions &Options);

/// Adds to LLVM's optimiser the passes that tuned code counts on.
void extendOptimizer(llvm::PassBuilder &Passes);

} // namespace taffo

#endif // TAFFO_PIPELINE_H
