#include "tuned/Fallback.h"
#include "tuned/Escape.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>
#include <random>

using namespace taffo;

namespace {

constexpr int Cases = 200000;

uint32_t bitsOf(float X) { return std::bit_cast<uint32_t>(X); }
float floatOf(uint32_t Bits) { return std::bit_cast<float>(Bits); }

template <typename Code, typename Word, typename Real> Real escaped(Real X) {
  Word Stored = Code::encode(std::bit_cast<Word>(X));
  EXPECT_TRUE(Code::isEscape(Stored)) << X;
  return std::bit_cast<Real>(Code::decode(Stored));
}

template <typename Code, typename Word, typename Real>
void checkEscapes(int LeastExact, int MostExact) {
  using Limits = std::numeric_limits<Real>;
  for (Real X :
       {Real(0), Limits::denorm_min(), Limits::max(), Limits::infinity()})
    for (Real Signed : {X, -X})
      EXPECT_EQ(std::bit_cast<Word>(escaped<Code, Word>(Signed)),
                std::bit_cast<Word>(Signed));
  std::mt19937_64 Random(1);
  for (int Case = 0; Case < Cases; ++Case) {
    auto X = std::bit_cast<Real>(static_cast<Word>(Random()));
    Real Back = escaped<Code, Word>(X);
    if (std::isnan(X))
      ASSERT_TRUE(std::isnan(Back));
    else if (std::ilogb(X) >= LeastExact && std::ilogb(X) < MostExact)
      ASSERT_EQ(Back, X);
    else
      ASSERT_LE(std::abs(Back - X), std::abs(X) * (16 * Limits::epsilon()));
  }
}

TEST(Escape, KeepsAFloat) {
  checkEscapes<FloatEscape, uint32_t, float>(-65, 53);
}

TEST(Escape, KeepsADouble) {
  checkEscapes<DoubleEscape, uint64_t, double>(-527, 417);
}

TEST(Escape, LeavesThirtyOneBitsToFixedPoint) {
  for (int32_t Word : {0, -1, (1 << 30) - 1, -(1 << 30)})
    EXPECT_FALSE(FloatEscape::isEscape(Word));
}

TEST(Escape, RoundsToTheNearestWord) {
  std::mt19937 Random(2);
  std::uniform_real_distribution<float> Exponent(-40, 5);
  for (int Case = 0; Case < Cases; ++Case) {
    float X = std::exp2(Exponent(Random)) * (Case % 2 ? 1.0F : -1.0F);
    ASSERT_EQ(__taffo_round_escape(FloatEscape::encode(bitsOf(X)), 24),
              std::lround(std::ldexp(X, 24)));
  }
  EXPECT_EQ(__taffo_round_escape(FloatEscape::encode(bitsOf(1e9F)), 24),
            INT32_MIN);
}

TEST(SoftFloat, AgreesWithTheHardware) {
  std::mt19937 Random(3);
  auto Same = [](uint32_t Ours, float Theirs) {
    return std::isnan(Theirs) ? std::isnan(floatOf(Ours))
                              : Ours == bitsOf(Theirs);
  };
  for (int Case = 0; Case < Cases; ++Case) {
    uint32_t A = Random(), B = Random();
    // Close exponents make sums cancel and carry.
    if (Case % 2)
      B = A ^ (B & 0x80000000) ^ (B >> (6 + Case % 25));
    ASSERT_TRUE(Same(__taffo_add32(A, B), floatOf(A) + floatOf(B)))
        << A << " " << B;
    ASSERT_TRUE(Same(__taffo_multiply32(A, B), floatOf(A) * floatOf(B)))
        << A << " " << B;
    int32_t Word = static_cast<int32_t>(A) >> Case % 32;
    // The nudge takes a tie away from zero.
    ASSERT_EQ(floatOf(__taffo_to_float(Word, 20)),
              static_cast<float>(std::ldexp(Word, -20) * (1 + 0x1p-40)));
  }
}

TEST(Signal, LetsOnlyAShortRunOfSmallSamplesThrough) {
  uint32_t Signal = FirstCredit * OneCredit + LongestQuietRun, Run = 0;
  while ((Signal = __taffo_admit_sample(Signal, 1 << ShareBits)) != 0)
    ++Run;
  EXPECT_EQ(Run, LongestQuietRun);
  EXPECT_EQ(__taffo_admit_sample(MostCredit * OneCredit + LongestQuietRun, 0),
            0U);
}

} // namespace
