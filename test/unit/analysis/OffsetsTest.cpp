#include "memory/Offsets.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

using namespace taffo;

namespace {

/// Those near the start of the object.
std::set<int64_t> membersOf(const Offsets &All) {
  std::set<int64_t> Members;
  int64_t Repeats = All.Period != 0 ? 400 / All.Period : 0;
  for (int64_t Repeat = -Repeats; Repeat <= Repeats; ++Repeat) {
    Members.insert(All.First + Repeat * All.Period);
    for (int64_t At = All.First; At < All.End && All.hasWindow();
         At += All.Stride)
      Members.insert(At + Repeat * All.Period);
  }
  return Members;
}

Offsets draw(std::mt19937 &Random) {
  auto Below = [&](int64_t Limit) {
    return static_cast<int64_t>(Random() % Limit);
  };
  Offsets All = Offsets::at(4 * Below(12));
  if (Below(2) == 0)
    All = All.steppedWithin(All.First, All.First + 8 * (2 + Below(3)),
                            4 * (1 + Below(2)));
  return Below(2) == 0 ? All : All.repeatedEvery(8 * (1 + Below(8)));
}

TEST(Offsets, NeverMissAnOverlapOrAMisalignment) {
  std::mt19937 Random(11);
  unsigned Apart = 0;
  for (unsigned Trial = 0; Trial < 2000; ++Trial) {
    Region A{draw(Random), 4 << Random() % 2}, B{draw(Random), 4};
    bool Overlaps = false, IsSkewed = false;
    for (int64_t X : membersOf(A.At))
      for (int64_t Y : membersOf(B.At))
        if (X < Y + B.Bytes && Y < X + A.Bytes) {
          Overlaps = true;
          IsSkewed |= X != Y || A.Bytes != B.Bytes;
        }
    ASSERT_TRUE(!Overlaps || (A.mayOverlap(B) && B.mayOverlap(A))) << Trial;
    ASSERT_TRUE(!IsSkewed || !A.linesUpWith(B)) << Trial;
    Apart += !A.mayOverlap(B);
  }
  EXPECT_GT(Apart, 500U);
}

TEST(Offsets, JoinHoldsBoth) {
  std::mt19937 Random(13);
  for (unsigned Trial = 0; Trial < 500; ++Trial) {
    Offsets A = draw(Random), B = draw(Random);
    for (const Offsets &Each : {A, B})
      for (int64_t At : membersOf(Each))
        ASSERT_TRUE((Region{A.join(B), 1}.mayOverlap({Offsets::at(At), 1})));
  }
}

} // namespace
