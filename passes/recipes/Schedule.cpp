#include "recipes/Schedule.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace taffo::recipes {

double shareOf(Odds Holds) {
  return Holds == Odds::Even ? 0.5 : Holds == Odds::Seldom ? 0.25 : 0x1p-10;
}

/// The innermost region that holds both. A parent comes before its children.
unsigned Schedule::around(unsigned A, unsigned B) const {
  if (A == Nowhere || B == Nowhere)
    return std::min(A, B);
  while (A != B) {
    unsigned &Later = A > B ? A : B;
    Later = Regions[Later].Parent;
  }
  return A;
}

/// Gathers the selections of the branch that ends with step \p Last.
void Schedule::openBranch(const Recipe &Code, unsigned Last) {
  const Step &Selection = Code.steps()[Last];
  auto Members = llvm::make_filter_range(
      llvm::seq(*Selection.Branch, Last + 1), [&](unsigned Index) {
        return RegionOf[Index] != Nowhere && Code.steps()[Index].Branch;
      });
  unsigned Home = Nowhere;
  for (unsigned Index : Members)
    Home = around(Home, RegionOf[Index]);
  for (unsigned Index : Members)
    RegionOf[Index] = Home;
  FirstArm[*Selection.Branch] = Regions.size();
  double Reached = Regions[Home].Share;
  double Taken = shareOf(static_cast<Odds>(Selection.Immediate));
  Regions.push_back({Home, Reached * Taken, {}});
  Regions.push_back({Home, Reached * (1 - Taken), {}});
}

Schedule::Schedule(const Recipe &Code, llvm::ArrayRef<unsigned> Results,
                   size_t Begin)
    : Regions(1), RegionOf(Code.steps().size(), Nowhere),
      FirstArm(RegionOf.size(), Nowhere) {
  for (unsigned Result : Results)
    RegionOf[Result] = 0;
  // Backward, so that all of a step's users are placed before it is.
  for (size_t Index = RegionOf.size(); Index-- > Begin;) {
    if (RegionOf[Index] == Nowhere)
      continue;
    const Step &S = Code.steps()[Index];
    if (S.Branch && FirstArm[*S.Branch] == Nowhere)
      openBranch(Code, Index);
    for (auto [Position, Operand] : llvm::enumerate(S.Operands))
      RegionOf[Operand] =
          around(RegionOf[Operand], S.Branch && Position > 0
                                        ? FirstArm[*S.Branch] + Position - 1
                                        : RegionOf[Index]);
  }
  for (size_t Index = Begin; Index < RegionOf.size(); ++Index)
    if (RegionOf[Index] != Nowhere && !Code.steps()[Index].Operands.empty())
      Regions[RegionOf[Index]].Steps.push_back(Index);
}

} // namespace taffo::recipes
