// Each operation, on random formats and ranges, against its stated price.

#include "Harness.h"

#include <cmath>

using namespace llvm;

namespace taffo::test {
namespace {

constexpr int ValuesPerCase = 150;
const Format Float = Format::ieee();
const Format Double = {Format::Ieee, true, 64, 0};
const Format Q16 = Format::fixed(32, 16);

/// Now and then without any bound.
Operand wideOperand(Draw &Random) {
  if (Random.between(0, 15) > 0)
    return Random.operand();
  return {Format::scaled(),
          Interval::between(Random.between(0, 1) ? 0 : -Infinity, Infinity)};
}

void checkBinary(const Kernel &Code, Draw &Random, Operand A, Operand B,
                 const Price &Bound, Exact (*Reference)(Exact, Exact)) {
  for (int I = 0; I < ValuesPerCase; ++I) {
    Raw X = Random.value(A);
    Raw Y = Random.value(B);
    Exact Expected = Reference(decode(X, A.Form), decode(Y, B.Form));
    if (std::isfinite(Expected)) {
      ASSERT_TRUE(Code.agrees({X, Y}, Expected, Bound));
    }
    Code.run({Random.garbage(), Random.garbage()});
  }
}

/// The most error that an operation may state, besides \p Steps of its result.
void expectTight(const Price &Bound, Operand A, Operand B, Format To,
                 double Steps, double Relative = 0x1p-26) {
  bool AllFixed = A.Form.isFixed() && B.Form.isFixed() && To.isFixed();
  EXPECT_LE(Bound.RelativeError, Relative);
  if (AllFixed) {
    EXPECT_LE(Bound.AbsoluteError, 1.01 * Steps * To.step())
        << describe(A) << " and " << describe(B) << " to " << To.str();
  }
}

TEST(Arithmetic, Converts) {
  forEachCase([](const Board &Profile, Draw &Random) {
    Operand From = wideOperand(Random);
    Format To = Random.formatFor(From.Range);
    Rounding Mode = Random.rounding();
    Price Bound = priceConvert(Profile.Main, From, To, Mode);
    expectTight(Bound, From, From, To, Mode == Rounding::Down ? 1 : 0.5);
    if (!hasRoom({To, From.Range}, Bound))
      return;
    Kernel Code(Profile, {From}, [&](Arithmetic &Math, auto &, auto In) {
      return Math.convert(In[0], To, Mode);
    });
    for (int I = 0; I < ValuesPerCase; ++I) {
      Raw X = Random.value(From);
      ASSERT_TRUE(Code.agrees(X, decode(X, From.Form), Bound));
    }
  });
}

TEST(Arithmetic, AddsAndSubtracts) {
  forEachCase([](const Board &Profile, Draw &Random) {
    Operand A = wideOperand(Random);
    Operand B = Random.between(0, 3) ? wideOperand(Random) : A;
    bool Subtracts = Random.between(0, 1);
    Interval Range = Subtracts ? A.Range - B.Range : A.Range + B.Range;
    Operand To{Random.formatFor(Range), Range};
    Rounding Mode = Random.rounding();
    Price Bound =
        (Subtracts ? priceSubtract : priceAdd)(Profile.Main, A, B, To, Mode);
    expectTight(Bound, A, B, To.Form, 2);
    if (!hasRoom(To, Bound))
      return;
    Kernel Code(Profile, {A, B}, [&](Arithmetic &Math, auto &, auto In) {
      return Subtracts ? Math.subtract(In[0], In[1], To.Form, Mode)
                       : Math.add(In[0], In[1], To.Form, Mode);
    });
    checkBinary(
        Code, Random, A, B, Bound,
        Subtracts ? +[](Exact X, Exact Y) { return X - Y; }
                  : +[](Exact X, Exact Y) { return X + Y; });
  });
}

TEST(Arithmetic, Multiplies) {
  forEachCase([](const Board &Profile, Draw &Random) {
    Operand A = wideOperand(Random);
    Operand B = wideOperand(Random);
    Interval Range = A.Range * B.Range;
    Operand To{Random.formatFor(Range), Range};
    Rounding Mode = Random.rounding();
    double Steps = Random.between(0, 1) ? 0 : 1 << Random.between(0, 20);
    double Tolerance = To.Form.isFixed() ? Steps * To.Form.step() : 0;
    Price Bound = priceMultiply(Profile.Main, A, B, To, Mode, Tolerance);
    expectTight(Bound, A, B, To.Form, std::max(Steps, 4.0));
    if (!hasRoom(To, Bound))
      return;
    Kernel Code(Profile, {A, B}, [&](Arithmetic &Math, auto &, auto In) {
      return Math.multiply(In[0], In[1], To.Form, Mode, Tolerance);
    });
    checkBinary(Code, Random, A, B, Bound,
                [](Exact X, Exact Y) { return X * Y; });
    if (B.Range.contains(0)) {
      EXPECT_EQ(Code.run({Random.value(A), Raw{}}).Bits, 0);
    }
    if (A.Range.contains(0)) {
      EXPECT_EQ(Code.run({Raw{}, Random.value(B)}).Bits, 0);
    }
  });
}

TEST(Arithmetic, SaturatesProductsThatDoNotFit) {
  forEachCase([](const Board &Profile, Draw &Random) {
    Operand A = wideOperand(Random), B = wideOperand(Random);
    Interval Range = (A.Range * B.Range) *
                     Interval::point(std::ldexp(1, -Random.between(0, 40)));
    Operand To{Random.formatFor(Range), Range};
    if (!To.Form.isFixed() || !Range.isFinite())
      return;
    Price Bound = priceCheckedProduct(Profile.Main, A, B, To);
    Kernel Code(Profile, {A, B}, [&](Arithmetic &Math, auto &, auto In) {
      return Math.multiplyOrSaturate(In[0], In[1], To.Form);
    });
    Exact End = To.Form.span().magnitude() * (1 - 0x1p-11);
    for (int Try = 0; Try < 200; ++Try) {
      Raw X = Random.value(A), Y = Random.value(B);
      Exact Product = decode(X, A.Form) * decode(Y, B.Form);
      if (std::abs(Product) <= End)
        ASSERT_TRUE(Code.agrees({X, Y}, Product, Bound));
      else
        ASSERT_GE(decode(Code.run({X, Y}), To.Form) * (Product < 0 ? -1 : 1),
                  End * (1 - 0x1p-20));
    }
  });
}

TEST(Arithmetic, SquaresAreNeverNegative) {
  forEachCase([](const Board &Profile, Draw &Random) {
    Operand A = Random.operand();
    Operand To{Random.formatFor(A.Range.squared()), A.Range.squared()};
    Rounding Mode = Random.rounding();
    double Tolerance = Random.between(0, 1) * To.Range.hi() * 0x1p-12;
    Price Bound = priceMultiply(Profile.Main, A, A, To, Mode, Tolerance);
    if (!hasRoom(To, Bound))
      return;
    Kernel Code(Profile, {A}, [&](Arithmetic &Math, auto &, auto In) {
      return Math.multiply(In[0], In[0], To.Form, Mode, Tolerance);
    });
    for (int I = 0; I < ValuesPerCase; ++I) {
      Raw X = Random.value(A);
      ASSERT_GE(Code.run(X).Bits, 0) << describe(A);
      ASSERT_TRUE(Code.agrees(X, decode(X, A.Form) * decode(X, A.Form), Bound));
    }
  });
}

TEST(Arithmetic, Divides) {
  forEachCase([](const Board &Profile, Draw &Random) {
    Operand A = wideOperand(Random);
    Operand B = wideOperand(Random);
    Interval Range = A.Range / B.Range;
    Operand To{Random.formatFor(Range), Range};
    double Share =
        Random.between(0, 1) * std::ldexp(1.0, -Random.between(8, 26));
    Rounding Mode = Share == 0 && Random.between(0, 1) != 0 ? Rounding::Nearest
                                                            : Rounding::Down;
    Price Bound = priceDivide(Profile.Main, A, B, To, Share, Mode);
    expectTight(Bound, A, B, To.Form, Share > 0 ? 9 : 3, Share + 0x1p-26);
    if (!hasRoom(To, Bound))
      return;
    Kernel Code(Profile, {A, B}, [&](Arithmetic &Math, auto &, auto In) {
      return Math.divide(In[0], In[1], To.Form, Share, Mode);
    });
    checkBinary(Code, Random, A, B, Bound,
                [](Exact X, Exact Y) { return X / Y; });
    if (A.Range.contains(0)) {
      EXPECT_EQ(Code.run({Raw{}, Random.value(B)}).Bits, 0);
    }
    if (B.Range.contains(0) && A.Range.hi() > 0) {
      EXPECT_GT(std::abs(Code({std::min(A.Range.hi(), 1e300), 0})), 1e300);
    }
  });
}

TEST(Arithmetic, NearestQuotientsHaveNoBias) {
  constexpr int Count = 4000;
  Operand A{Format::fixed(32, 30), Interval::between(0, 1.75)};
  Draw Random(2);
  for (const Board &Profile : testedBoards())
    for (Interval Divisors : {Interval::point(400), Interval::point(256),
                              Interval::between(300, 500)})
      for (int Fraction : {30, 36}) {
        Operand B{Format::fixed(32, 20), Divisors};
        Kernel Code(Profile, {A, B}, [&](Arithmetic &Math, auto &, auto In) {
          return Math.divide(In[0], In[1], Format::fixed(32, Fraction), 0,
                             Rounding::Nearest);
        });
        Exact Steps = 0;
        for (int I = 0; I < Count; ++I) {
          Raw X = Random.value(A), Y = Random.value(B);
          Steps += Code.run({X, Y}).Bits -
                   std::ldexp(decode(X, A.Form) / decode(Y, B.Form), Fraction);
        }
        EXPECT_LT(std::abs(Steps / Count), 0.1)
            << Divisors.str() << " at " << Fraction;
        EXPECT_EQ(Code({std::ldexp(Divisors.lo(), -9), Divisors.lo()}), 0x1p-9);
      }
}

TEST(Arithmetic, WholeQuotientsAreExact) {
  Operand Whole{Format::fixed(32, 0), Interval::between(-INT32_MAX, INT32_MAX)};
  Draw Random(1);
  for (const Board &Profile : testedBoards()) {
    Kernel Code(Profile, {Whole, Whole},
                [&](Arithmetic &Math, auto &, auto In) {
                  return Math.divide(In[0], In[1], Whole.Form);
                });
    for (int I = 0; I < 100000; ++I) {
      int64_t B =
          Random.between(1, (1 << Random.between(1, 30)) - 1) * 2 - I % 2;
      int64_t Quotient = INT32_MAX / B - Random.between(0, 1);
      Quotient *= I % 3 == 0 ? -1 : 1;
      ASSERT_EQ(Code.run({Raw{Quotient * B}, Raw{B}}).Bits, Quotient) << B;
    }
  }
}

TEST(Arithmetic, WholeQuotientsByConstantsAreExact) {
  for (const Board &Profile : testedBoards())
    for (double B : {3.0, 7.0, 9.0, 10.0, -60.0, 0.375})
      for (Format To : {*Format::fit(Interval::point(1000 / B), 32), Q16,
                        Format::fixed(64, 32), Format::scaled()}) {
        Operand A{Format::fixed(32, 21), Interval::between(-1000, 1000)};
        Kernel Code(Profile, {A}, [&](Arithmetic &Math, auto &, auto In) {
          return Math.divide(In[0], Math.constant(B, Q16), To);
        });
        for (int Quotient = -16; Quotient <= 16; ++Quotient)
          ASSERT_EQ(Code({Quotient * B}), Quotient)
              << Profile.Name << ", by " << B << " to " << To.str();
      }
}

TEST(Arithmetic, RoundsWithoutBias) {
  Operand X{Format::fixed(32, 30), Interval::between(0, 1.9)};
  Format To = Format::fixed(32, 28);
  for (const Board &Profile : testedBoards()) {
    Kernel Code(Profile, {X, X}, [&](Arithmetic &Math, auto &, auto In) {
      Number Product = Math.multiply(In[0], In[1], To, Rounding::Nearest);
      return Math.add(Product, In[0], To, Rounding::Nearest);
    });
    Draw Random(2);
    Exact Drift = 0;
    constexpr int Count = 20000;
    for (int I = 0; I < Count; ++I) {
      Exact A = decode(encode(1.9 * Random.uniform(), X.Form), X.Form);
      Exact B = decode(encode(1.9 * Random.uniform(), X.Form), X.Form);
      Drift += Code({A, B}) - (A * B + A);
    }
    EXPECT_LT(std::abs(Drift) / Count, 0.07 * To.step()) << Profile.Name;
  }
}

TEST(Arithmetic, ScaledExponentsSaturate) {
  Operand Any{Format::scaled(), Interval::unbounded()};
  Kernel Square(boardNamed("cv32e40p"), {Any},
                [&](Arithmetic &Math, auto &, auto In) {
                  return Math.multiply(In[0], In[0], Any.Form, Rounding::Down);
                });
  Raw Large = encode(3, Any.Form);
  Raw Small = encode(0.3, Any.Form);
  for (int I = 0; I < 100; ++I) {
    Large = Square.run(Large);
    Small = Square.run(Small);
  }
  EXPECT_GT(decode(Large, Any.Form), 1e308);
  EXPECT_EQ(Small.Bits, 0);
  EXPECT_EQ(Small.Exponent, 0);
}

TEST(Arithmetic, Compares) {
  forEachCase([](const Board &Profile, Draw &Random) {
    Operand A = wideOperand(Random);
    Operand B = wideOperand(Random);
    auto Test = static_cast<CmpInst::Predicate>(Random.between(0, 15));
    Kernel Code(Profile, {A, B}, [&](Arithmetic &Math, auto &, auto In) {
      return Number{Float, Math.compare(Test, In[0], In[1])};
    });
    for (int I = 0; I < ValuesPerCase; ++I) {
      Raw X = Random.value(A);
      Raw Y = Random.value(B);
      Exact First = decode(X, A.Form);
      if (I % 2 && First > B.Range.lo() && First < B.Range.hi())
        Y = encode(First, B.Form);
      Exact Second = decode(Y, B.Form);
      unsigned Outcome = First == Second  ? CmpInst::FCMP_OEQ
                         : First > Second ? CmpInst::FCMP_OGT
                                          : CmpInst::FCMP_OLT;
      ASSERT_EQ(Code.run({X, Y}).Bits != 0, (Test & Outcome) != 0)
          << First << " in " << describe(A) << ", " << Second << " in "
          << describe(B) << ", predicate " << Test;
    }
  });
}

TEST(Arithmetic, ChecksBounds) {
  forEachCase([](const Board &Profile, Draw &Random) {
    Operand X = wideOperand(Random);
    if (Random.between(0, 1))
      X = {Random.between(0, 1) ? Float : Double, Interval::between(-128, 128)};
    Interval Bounds = Random.range();
    Kernel Code(Profile, {X}, [&](Arithmetic &Math, auto &, auto In) {
      return Number{Float, X.Form.isIeee() ? Math.isWithin(In[0].Bits, Bounds)
                                           : Math.isWithin(In[0], Bounds)};
    });
    std::vector<Raw> Values;
    for (int I = 0; I < ValuesPerCase; ++I)
      Values.push_back(Random.value(X));
    for (double End : {Bounds.lo(), Bounds.hi()})
      for (int Offset : {-1, 0, 1})
        if (Raw Near = encode(End, X.Form);
            X.Range.contains(End) && (!X.Form.isScaled() || Offset == 0))
          // The bits of -0.0 wrap round.
          Values.push_back(
              {static_cast<int64_t>(static_cast<uint64_t>(Near.Bits) + Offset),
               Near.Exponent});
    if (X.Form.isIeee())
      for (double Special : {-0.0, Infinity, -Infinity, +NAN * 1.0, -NAN * 1.0})
        Values.push_back(encode(Special, X.Form));
    for (Raw Value : Values) {
      Exact Number = decode(Value, X.Form);
      ASSERT_EQ(Code.run(Value).Bits != 0,
                Number >= Bounds.lo() && Number <= Bounds.hi())
          << Number << " in " << describe(X) << " against " << Bounds.str();
    }
  });
}

/// Any range of the type, or its subnormal numbers, or all of it.
Operand ieeeOperand(Draw &Random) {
  Format Form = Random.between(0, 1) ? Float : Double;
  double Tiny = Form == Float ? 0x1p-124 : 0x1p-1020;
  double Huge = Form == Float ? 0x1p127 : 0x1p1000;
  Interval Range =
      std::array{Random.range(), Random.range(), Random.range(),
                 Interval::between(-Tiny, Tiny),
                 Interval::between(-Huge, Huge)}[Random.between(0, 4)];
  auto OnGrid = [&](double X) {
    return static_cast<double>(decode(encode(X, Form), Form));
  };
  return {Form, Interval::between(OnGrid(Range.lo()), OnGrid(Range.hi()))};
}

TEST(Arithmetic, ReadsFloats) {
  forEachCase([](const Board &Profile, Draw &Random) {
    Operand From = ieeeOperand(Random);
    Format To = From.Range.magnitude() < 1e-300 ? Format::scaled()
                                                : Random.formatFor(From.Range);
    Price Bound = priceConvert(Profile.Main, From, To, Rounding::Nearest);
    EXPECT_LE(Bound.AbsoluteError, To.isFixed() ? 0.51 * To.step() : 0);
    if (!hasRoom({To, From.Range}, Bound))
      return;
    Kernel Code(Profile, {From}, [&](Arithmetic &Math, auto &, auto In) {
      return Math.fromFloat(In[0].Bits, From.Range, To);
    });
    for (int I = 0; I < ValuesPerCase; ++I) {
      Raw X = Random.value(From);
      ASSERT_TRUE(Code.agrees(X, decode(X, From.Form), Bound));
      Code.run(Random.garbage());
    }
  });
}

TEST(Arithmetic, WritesFloats) {
  forEachCase([](const Board &Profile, Draw &Random) {
    Operand From = wideOperand(Random);
    if (Random.between(0, 7) == 0)
      From = {Format::fixed(32, 150), Interval::between(-0x1p-120, 0x1p-120)};
    Format To = Random.between(0, 1) ? Float : Double;
    Kernel Code(
        Profile, {From}, [&](Arithmetic &Math, IRBuilderBase &B, auto In) {
          return Number{To, Math.toFloat(In[0], To == Float ? B.getFloatTy()
                                                            : B.getDoubleTy())};
        });
    for (int I = 0; I < ValuesPerCase; ++I) {
      Raw X = Random.value(From);
      Exact Value = decode(X, From.Form);
      Exact Nearest = decode(encode(Value, To), To);
      Exact Result = decode(Code.run(X), To);
      // A tie may go either way.
      ASSERT_TRUE(Result == Nearest ||
                  std::abs(Result - Value) == std::abs(Nearest - Value))
          << Result << " for " << Value << " in " << describe(From);
    }
  });
}

TEST(Arithmetic, ConvertsIntegers) {
  forEachCase([](const Board &Profile, Draw &Random) {
    unsigned Width = std::array{8U, 16U, 32U, 64U}[Random.between(0, 3)];
    bool Signed = Random.between(0, 1);
    double Limit = std::ldexp(0.99, static_cast<int>(Width) - Signed);
    Interval Range = Interval::between(Signed ? -Limit : 0, Limit);
    Format Form = Random.formatFor(Range);
    Operand Whole{Format::fixed(64, 0), Interval::unbounded()};
    Kernel Read(
        Profile, {Whole}, [&](Arithmetic &Math, IRBuilderBase &B, auto In) {
          return Math.fromInteger(B.CreateTrunc(In[0].Bits, B.getIntNTy(Width)),
                                  Signed, Range, Form);
        });
    Kernel Write(Profile, {{Form, Range}},
                 [&](Arithmetic &Math, IRBuilderBase &B, auto In) {
                   Value *Result = Math.toInteger(In[0], B.getIntNTy(Width));
                   return Number{
                       Float, B.CreateIntCast(Result, B.getInt64Ty(), Signed)};
                 });
    auto BitsOf = [](Exact X) {
      return X < 0 ? static_cast<int64_t>(X)
                   : static_cast<int64_t>(static_cast<uint64_t>(X));
    };
    Price Bound{0, Form.isFixed() ? Form.step() / 2 : 0,
                Form.isFixed() ? 0 : 0x1p-29};
    for (int I = 0; I < ValuesPerCase; ++I) {
      Raw X = Random.value({Form, Range});
      Exact Value = decode(X, Form);
      ASSERT_EQ(Write.run(X).Bits, BitsOf(Value))
          << Value << " in " << Form.str();
      Value = std::trunc(Value * Random.uniform());
      ASSERT_TRUE(Read.agrees(Raw{BitsOf(Value)}, Value, Bound));
    }
  });
}

TEST(Arithmetic, ReachesTheMostNegativeValue) {
  Operand Unit{Float, Interval::between(-1, 0.5)};
  Format Q31 = Format::fixed(32, 31);
  for (const Board &Profile : testedBoards()) {
    Kernel Code(
        Profile, {Unit}, [&](Arithmetic &Math, IRBuilderBase &B, auto In) {
          Number X = Math.fromFloat(In[0].Bits, Unit.Range, Q31);
          X = Math.convert(Math.convert(X, Format::scaled(), Rounding::Down),
                           Q31, Rounding::Down);
          return Number{Float, Math.toFloat(X, B.getFloatTy())};
        });
    for (Exact X : {-1.0L, -0.75L, 0.0L, 0.5L})
      EXPECT_EQ(Code({X}), X) << Profile.Name;
  }
}

} // namespace
} // namespace taffo::test
