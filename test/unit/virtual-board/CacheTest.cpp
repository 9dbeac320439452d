#include "timing/LineCache.h"
#include <gtest/gtest.h>

using taffo::run::LineCache;

namespace {

constexpr unsigned Miss = 19;

unsigned read(LineCache &Cache, uint32_t Begin, uint32_t End, uint64_t Now) {
  LineCache::Residence Unknown;
  return Cache.read(Begin, End, Now, Miss, Miss, Unknown);
}

TEST(LineCache, ChargesEachLineOnce) {
  LineCache Cache(64, 4);
  EXPECT_EQ(read(Cache, 14, 18, 0), 2 * Miss);
  EXPECT_EQ(read(Cache, 0, 4096, 100), 254 * Miss);
  EXPECT_EQ(read(Cache, 0, 4096, 10000), 0U);
}

TEST(LineCache, ASecondCoreWaitsForWhatIsLeftOfAMiss) {
  LineCache Cache(64, 4);
  EXPECT_EQ(read(Cache, 0, 16, 100), Miss);
  EXPECT_EQ(read(Cache, 0, 16, 110), Miss - 10);
  EXPECT_EQ(read(Cache, 0, 16, 0), Miss);
}

TEST(LineCache, RememberingResidenceChangesNothing) {
  LineCache Plain(4, 2), Remembering(4, 2);
  std::vector<LineCache::Residence> Known(12);
  std::minstd_rand Random(7);
  unsigned Misses = 0;
  for (uint64_t Now = 0; Now < 200000; Now += 100) {
    uint32_t Block = Random() % (Now % 20000 < 10000 ? 3 : 12);
    unsigned Waited = read(Plain, Block * 24, Block * 24 + 24, Now);
    ASSERT_EQ(Remembering.read(Block * 24, Block * 24 + 24, Now, Miss, Miss,
                               Known[Block]),
              Waited);
    Misses += Waited != 0;
  }
  EXPECT_GT(Misses, 100U);
  EXPECT_LT(Misses, 1500U);
}

} // namespace
