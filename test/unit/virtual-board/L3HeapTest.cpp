#include "hero/L3Heap.h"
#include <gtest/gtest.h>
#include <random>

using namespace taffo::run;

namespace {

TEST(L3Heap, BlocksAreExactAlignedAndApart) {
  constexpr MemoryRange L3 = {0x80000000, 16384};
  L3Heap Heap(L3);
  std::vector<MemoryRange> Live;
  std::minstd_rand Random(3);
  unsigned Refused = 0;
  for (int Step = 0; Step != 3000; ++Step) {
    if (!Live.empty() && Random() % 5 < 2) {
      std::swap(Live[Random() % Live.size()], Live.back());
      ASSERT_TRUE(Heap.free(Live.back().Origin));
      ASSERT_FALSE(Heap.free(Live.back().Origin));
      ASSERT_FALSE(Heap.contains(Live.back().Origin, 1));
      Live.pop_back();
    }
    uint32_t Bytes = 1 + Random() % 700, Offset = Random();
    if (uint32_t Address = Heap.allocate(Bytes, Offset)) {
      ASSERT_EQ(Address % 64, Offset % 64);
      ASSERT_TRUE(L3.contains(Address, Bytes));
      Live.push_back({Address, Bytes});
    } else {
      ++Refused;
    }
    for (const MemoryRange &Block : Live) {
      ASSERT_TRUE(Heap.contains(Block.Origin, Block.Bytes));
      ASSERT_FALSE(Heap.contains(Block.Origin - 1, 1));
      ASSERT_FALSE(Heap.contains(Block.Origin + Block.Bytes, 1));
    }
  }
  EXPECT_GT(Refused, 0U);
  EXPECT_LT(Refused, 2000U);
}

} // namespace
