#include "autotune/Policy.h"

#include <gtest/gtest.h>
#include <random>

using namespace taffo::autotune;

namespace {

using Ends = std::pair<double, double>;

TEST(Magnitudes, AreThePowersAroundTheBatch) {
  EXPECT_EQ(roundOutward(3, 7, 10), Ends(1, 10));
  EXPECT_EQ(roundOutward(-700, -30, 10), Ends(-1000, -10));
  EXPECT_EQ(roundOutward(-0.5, 3, 2), Ends(-4, 4));
  EXPECT_EQ(roundOutward(1000, 1000, 10), Ends(1000, 1000));
  EXPECT_EQ(roundOutward(0.003, 1, 10), Ends(0, 1));
  EXPECT_EQ(roundOutward(0, 0, 10), Ends(0, 0));
}

TEST(Magnitudes, HoldTheBatchAndAreTight) {
  std::mt19937 Random(1);
  std::uniform_real_distribution<double> Exponent(-290, 290), Share(-1, 1);
  for (double Base : {1.001, 1.5, 2.0, 10.0, 256.0})
    for (int I = 0; I < 4000; ++I) {
      double A = std::copysign(std::pow(10, Exponent(Random)), Share(Random));
      double B = A * Share(Random);
      auto [Lo, Hi] = roundOutward(std::min(A, B), std::max(A, B), Base);
      ASSERT_LE(Lo, std::min(A, B)) << A << " in base " << Base;
      ASSERT_GE(Hi, std::max(A, B)) << A << " in base " << Base;
      ASSERT_LE(std::max(-Lo, Hi), std::abs(A) * Base * (1 + 1e-9)) << A;
    }
}

TEST(Policy, WaitsForTheGainToCoverTheCompileTime) {
  Policy Rules(1);
  for (int I = 0; I < 40; ++I) {
    Rules.learnCompileTime(0.05);
    Rules.learnGain(0.25);
  }
  EXPECT_FALSE(Rules.wouldHavePaid(0.19));
  EXPECT_TRUE(Rules.wouldHavePaid(0.21));
  for (int I = 0; I < 40; ++I)
    Rules.learnGain(0);
  EXPECT_FALSE(Rules.wouldHavePaid(4));
  EXPECT_TRUE(Rules.wouldHavePaid(6));
  EXPECT_TRUE(Policy(0).wouldHavePaid(0));
}

TEST(Trial, TakesTurnsAndIgnoresAnInterruption) {
  Trial Race;
  for (unsigned I = 0; I < 2 * Trial::Rounds; ++I) {
    EXPECT_FALSE(Race.relativeTime());
    EXPECT_EQ(Race.wantsVersion(), I % 2 == 0);
    Race.add(Race.wantsVersion(), I < 2 ? 1000 : I % 2 == 0 ? 3 : 4);
  }
  EXPECT_EQ(Race.relativeTime(), 0.75);
}

TEST(Skipping, SparesFewBatchesWhileSomeClassHasAVersion) {
  EXPECT_EQ(batchesToSkip(15, true), 0);
  EXPECT_GT(batchesToSkip(15, false), 100);
  EXPECT_EQ(batchesToSkip(1'000'000, true), batchesToSkip(1'000'000, false));
}

} // namespace
