// The tuner's entry points.

#ifndef TAFFO_PIPELINE_H
#define TAFFO_PIPELINE_H

#include "board/Board.h"
#include "report/Report.h"

#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace taffo {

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
};

/// Tunes a whole program in place. \p Device is empty without an accelerator,
/// and otherwise shares \p Main's context. Warnings and remarks go to that
/// context's diagnostic handler. The caller optimises and emits the result.
llvm::Expected<Report> tune(Side Main, Side Device, const Board &Profile,
                            const TuneOptions &Options);

} // namespace taffo

#endif // TAFFO_PIPELINE_H
