// Puts each step of a recipe into the innermost branch that needs it.

#ifndef TAFFO_RECIPES_SCHEDULE_H
#define TAFFO_RECIPES_SCHEDULE_H

#include "recipes/Recipe.h"

namespace taffo::recipes {

/// The share of runs in which a test with these odds holds.
double shareOf(Odds Holds);

class Schedule {
public:
  /// Steps that run together: all that always run, or one arm of a branch.
  struct Region {
    unsigned Parent = 0;
    /// The share of runs that reach it.
    double Share = 1;
    /// In order. A branch is listed by each of its selections.
    llvm::SmallVector<unsigned> Steps;
  };

  /// Places the steps from \p Begin on that \p Results depend on.
  Schedule(const Recipe &Code, llvm::ArrayRef<unsigned> Results,
           size_t Begin = 0);

  /// The first is the one that always runs.
  llvm::ArrayRef<Region> regions() const { return Regions; }
  /// The arm that computes the given operand, 1 or 2, of a branch's selection.
  const Region &armOf(const Step &Selection, unsigned Operand) const {
    return Regions[FirstArm[*Selection.Branch] + Operand - 1];
  }

private:
  static constexpr unsigned Nowhere = ~0U;

  unsigned around(unsigned A, unsigned B) const;
  void openBranch(const Recipe &Code, unsigned Last);

  std::vector<Region> Regions;
  /// By step.
  std::vector<unsigned> RegionOf;
  std::vector<unsigned> FirstArm;
};

} // namespace taffo::recipes

#endif // TAFFO_RECIPES_SCHEDULE_H
