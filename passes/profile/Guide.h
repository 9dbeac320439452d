// Turns profiles, or else guesses, into checked ranges, as `final` annotations
// would give them.

#ifndef TAFFO_PROFILE_GUIDE_H
#define TAFFO_PROFILE_GUIDE_H

#include "graph/Graph.h"
#include "report/Report.h"

namespace taffo {

struct Profiled;

class Guide {
public:
  explicit Guide(double Headroom);
  ~Guide();

  /// Numbers the sites of \p Whole, and warns of what is stale in \p Files.
  llvm::Error read(const Program &Whole, llvm::ArrayRef<std::string> Files);
  /// To be called before a pass that drops the debug locations of what it
  /// hoists.
  void keepLocations();

  /// Like buildGraph(), with ranges assumed where they are needed. It adds
  /// marks to the code, and their parts to \p Annotations.
  Graph build(const Subject &From, Seeds &Annotations, const Board &Profile);
  /// The graph after arithmetic was rewritten, which no run has then seen.
  Graph rebuild(const Subject &From);

  bool empty() const { return !Data; }
  const std::optional<CoverageReport> &coverage() const { return Coverage; }

private:
  double Headroom;
  std::unique_ptr<Profiled> Data;
  std::optional<CoverageReport> Coverage;
};

} // namespace taffo

#endif // TAFFO_PROFILE_GUIDE_H
