#include "numeric/Components.h"
#include "numeric/Format.h"
#include "numeric/MinCut.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

using namespace taffo;

namespace {

const std::vector<double> Ends = {-Infinity, -1e300, -3,  -0.1,  -1e-300, 0,
                                  1e-300,    0.1,    0.7, 1e300, Infinity};

std::vector<Interval> allIntervals() {
  std::vector<Interval> All;
  for (double Lo : Ends)
    for (double Hi : Ends)
      if (Lo <= Hi)
        All.push_back(Interval::between(Lo, Hi));
  return All;
}

bool holds(Interval Range, long double X) {
  return std::isnan(X) ? Range.mayBeNaN() : Range.lo() <= X && X <= Range.hi();
}

TEST(Interval, HoldsEveryResult) {
  for (Interval A : allIntervals())
    for (Interval B : allIntervals())
      for (long double X : Ends)
        for (long double Y : Ends) {
          if (!holds(A, X) || !holds(B, Y))
            continue;
          ASSERT_TRUE(holds(A + B, X + Y) && holds(A - B, X - Y) &&
                      holds(A * B, X * Y) && holds(A / B, X / Y) &&
                      holds(A.squared(), X * X) &&
                      holds(A.absolute(), std::abs(X)))
              << X << " in " << A.str() << ", " << Y << " in " << B.str();
        }
}

TEST(Interval, IsTightWhereArithmeticIsExact) {
  Interval A = Interval::between(-2, 3), B = Interval::between(4, 8);
  EXPECT_EQ(A + B, Interval::between(2, 11));
  EXPECT_EQ(A * B, Interval::between(-16, 24));
  EXPECT_EQ(A / B, Interval::between(-0.5, 0.75));
  EXPECT_EQ(A.squared(), Interval::between(0, 9));
  EXPECT_FALSE((B / A).isFinite());
  EXPECT_TRUE(A.meet(B).isEmpty());
  EXPECT_TRUE((A + Interval::empty()).isEmpty());
}

TEST(Format, FitsAsFinelyAsItCan) {
  for (unsigned Bits : {8U, 16U, 32U, 64U})
    for (double Most : {1e-12, 0.3, 0.5, 1.0, 255.0, 256.0, 1e15}) {
      Interval Range = Interval::between(-Most / 3, Most);
      Format Form = Format::fit(Range, Bits).value();
      EXPECT_TRUE(Form.span().contains(Range.join(-Range))) << Form.str();
      EXPECT_FALSE(
          Format::fixed(Bits, Form.Fraction + 1).span().contains(Range))
          << Form.str();
    }
  EXPECT_FALSE(Format::fit(Interval::between(0, Infinity), 32));
  EXPECT_FALSE(Format::fit(Interval::point(1).withNaN(true), 32));
}

TEST(Components, MatchReachability) {
  constexpr unsigned Size = 9;
  std::mt19937 Random(3);
  for (unsigned Trial = 0; Trial < 300; ++Trial) {
    Adjacency Edges(Size);
    bool Reaches[Size][Size] = {};
    for (unsigned Count = Random() % 16; Count > 0; --Count) {
      unsigned From = Random() % Size, To = Random() % Size;
      Edges[From].push_back(To);
      Reaches[From][To] = true;
    }
    for (unsigned Via = 0; Via < Size; ++Via)
      for (auto &Row : Reaches)
        for (unsigned To = 0; To < Size; ++To)
          Row[To] |= Row[Via] && Reaches[Via][To];

    unsigned Rank[Size] = {}, Next = 0;
    for (const std::vector<unsigned> &Members : findComponents(Edges)) {
      ++Next;
      for (unsigned Member : Members)
        Rank[Member] = Next;
    }
    for (unsigned A = 0; A < Size; ++A)
      for (unsigned B = 0; B < A; ++B) {
        ASSERT_EQ(Rank[A] == Rank[B], Reaches[A][B] && Reaches[B][A]);
        ASSERT_TRUE(!Reaches[A][B] || Rank[B] <= Rank[A]);
      }
  }
}

TEST(Components, TakeALongChain) {
  Adjacency Edges(200000);
  for (unsigned From = 0; From + 1 < Edges.size(); ++From)
    Edges[From].push_back(From + 1);
  EXPECT_EQ(findComponents(Edges).size(), Edges.size());
}

TEST(MinCut, FindsTheBestChoice) {
  constexpr unsigned Size = 7;
  std::mt19937 Random(5);
  for (unsigned Trial = 0; Trial < 300; ++Trial) {
    MinCut Cut(Size);
    double Gains[Size], Penalties[Size][Size] = {};
    for (unsigned Item = 0; Item < Size; ++Item) {
      Cut.addGain(Item, Gains[Item] = static_cast<int>(Random() % 21) - 10);
      for (unsigned Other = 0; Other < Size; ++Other)
        if (Other != Item && Random() % 4 == 0)
          Cut.addPenalty(Item, Other, Penalties[Item][Other] = Random() % 8);
    }
    auto Worth = [&](unsigned Chosen) {
      double Sum = 0;
      for (unsigned Item = 0; Item < Size; ++Item) {
        if ((Chosen >> Item & 1) == 0)
          continue;
        Sum += Gains[Item];
        for (unsigned Other = 0; Other < Size; ++Other)
          Sum -= (Chosen >> Other & 1) == 0 ? Penalties[Item][Other] : 0;
      }
      return Sum;
    };
    std::vector<bool> Answer = Cut.solve();
    unsigned Found = 0;
    for (unsigned Item = 0; Item < Size; ++Item)
      Found |= static_cast<unsigned>(Answer[Item]) << Item;
    for (unsigned Chosen = 0; Chosen < 1U << Size; ++Chosen)
      ASSERT_GE(Worth(Found), Worth(Chosen)) << Trial;
  }
}

} // namespace
