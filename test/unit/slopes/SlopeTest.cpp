#include "numeric/Slope.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

using namespace taffo;

namespace {

TEST(Slope, HoldsEveryChord) {
  // NOLINTNEXTLINE(*-random-generator-seed): a failure has to repeat.
  std::mt19937 Random(7);
  auto Draw = [&](double Lo, double Hi) {
    return Lo + (Hi - Lo) * (static_cast<double>(Random()) * 0x1p-32);
  };
  for (int Kind = 0; Kind <= static_cast<int>(MathFunction::Copysign); ++Kind) {
    auto Function = static_cast<MathFunction>(Kind);
    unsigned Arity = arityOf(Function), Bounded = 0;
    for (unsigned Trial = 0; Trial < 600; ++Trial) {
      std::vector<Interval> Box;
      std::vector<double> From;
      for (unsigned Index = 0; Index < Arity; ++Index) {
        double Lo = Draw(-3, 3);
        Box.push_back(Interval::between(Lo, Lo + Draw(0.01, 1)));
        From.push_back(Draw(Lo, Box.back().hi()));
      }
      unsigned Index = Trial % Arity;
      std::vector<double> To = From;
      To[Index] = Draw(Box[Index].lo(), Box[Index].hi());
      double Rise = evaluate(Function, To) - evaluate(Function, From);
      double Run = To[Index] - From[Index];
      if (!std::isfinite(Rise))
        continue;
      Interval Slopes = slopesOf(Function, Box, Index);
      Bounded += Slopes.isFinite();
      EXPECT_TRUE(Slopes.widenedBy(1e-7).contains(Rise / Run))
          << nameOf(Function) << " on " << Box[Index].str();
      if (Index == 0) {
        EXPECT_LE(std::abs(Rise), changeAtTangent(Function, Box, std::abs(Run)))
            << nameOf(Function);
      }
    }
    EXPECT_GT(Bounded, 20U) << nameOf(Function);
  }
}

TEST(Slope, IsUnboundedAtPolesJumpsAndTangents) {
  Interval Unit[] = {Interval::between(0, 1)};
  for (MathFunction Function : {MathFunction::Sqrt, MathFunction::Log,
                                MathFunction::Asin, MathFunction::Round})
    EXPECT_FALSE(slopesOf(Function, Unit, 0).isFinite()) << nameOf(Function);
  EXPECT_NEAR(changeAtTangent(MathFunction::Sqrt, Unit, 1e-8), 1e-4, 1e-12);
  EXPECT_EQ(changeAtTangent(MathFunction::Log, Unit, 1e-8), Infinity);
}

} // namespace
