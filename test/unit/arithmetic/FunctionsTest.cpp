// Each libm function against long double, within its stated price.

#include "Harness.h"

#include <cmath>

using namespace llvm;

namespace taffo::test {
namespace {

using enum MathFunction;

Interval span(double Lo, double Hi) { return Interval::between(Lo, Hi); }

struct Subject {
  MathFunction Function;
  Exact (*Reference)(Exact, Exact);
  /// One range for each argument of each case.
  std::vector<std::vector<Interval>> Cases;
};

template <Exact (*Function)(Exact)> Exact unary(Exact X, Exact) {
  return Function(X);
}

std::vector<Subject> subjects() {
  using Cases = std::vector<std::vector<Interval>>;
  Cases Wide{
      {span(-0.01, 0.01)}, {span(-1, 1)}, {span(-3, 8)}, {span(-1e4, 1e4)}};
  Cases Growing{
      {span(-0.01, 0.01)}, {span(-1, 1)}, {span(-20, 0)}, {span(-9, 30)}};
  Cases Positive{{span(0.75, 1.5)}, {span(0x1p-14, 1)}, {span(1, 3e4)}};
  Cases Roots{{span(0, 1)}, {span(0, 2e5)}, {span(100, 150)}, {span(0, 1e-9)}};
  Cases Angles{
      {span(-1e-3, 1e-3)}, {span(0, 1.5)}, {span(-6.3, 6.3)}, {span(0, 5e3)}};
  Cases Unit{{span(-1, 1)}, {span(0, 1)}, {span(-0.3, 0.3)}, {span(0.75, 1)}};
  Cases Plane{{span(-5, 5), span(-5, 5)},
              {span(0, 1), span(-300, 300)},
              {span(-1e-3, 1e-3), span(1, 2)}};
  return {
      {Sqrt, unary<sqrtl>, Roots},
      {Cbrt, unary<cbrtl>, {{span(-1, 1)}, {span(0, 1e6)}, {span(8, 20)}}},
      {Hypot, hypotl, Plane},
      {Pow,
       powl,
       {{span(0, 1), span(2.25, 2.25)},
        {span(0.5, 3), span(-2, 4)},
        {span(0, 2), span(0, 3)},
        {span(-3, 3), span(5, 5)},
        {span(-1.25, 1), span(41, 41)},
        {span(0.25, 9), span(-3, -3)},
        {span(0x1p-8, 90), span(-0.5, -0.5)},
        {span(10, 10), span(-3, 3)}}},
      {Exp, unary<expl>, Growing},
      {Exp2, unary<exp2l>, Growing},
      {Exp10, [](Exact X, Exact) { return powl(10, X); }, Growing},
      {Expm1, unary<expm1l>, Growing},
      {Log, unary<logl>, Positive},
      {Log2, unary<log2l>, Positive},
      {Log10, unary<log10l>, Positive},
      {Log1p, unary<log1pl>, {{span(-0.01, 0.01)}, {span(-0.96875, 5e3)}}},
      {Sin, unary<sinl>, Angles},
      {Cos, unary<cosl>, Angles},
      {Tan, unary<tanl>, {{span(-0.7, 0.7)}, {span(-1.5, 1.5)}, {span(2, 4)}}},
      {Asin, unary<asinl>, Unit},
      {Acos, unary<acosl>, Unit},
      {Atan, unary<atanl>, Wide},
      {Atan2, atan2l, Plane},
      {Sinh, unary<sinhl>, Growing},
      {Cosh, unary<coshl>, Growing},
      {Tanh, unary<tanhl>, Wide},
      {Asinh, unary<asinhl>, Wide},
      {Acosh, unary<acoshl>, {{span(1, 2)}, {span(2, 1e4)}}},
      {Atanh, unary<atanhl>, {{span(-0.25, 0.25)}, {span(-0.996, 0.996)}}},
      {Erf, unary<erfl>, Wide},
      {Erfc, unary<erfcl>, {{span(-1, 1)}, {span(-30, 30)}, {span(2, 6)}}},
      {Floor, unary<floorl>, Wide},
      {Ceil, unary<ceill>, Wide},
      {Trunc, unary<truncl>, Wide},
      {Round, unary<roundl>, Wide},
      {Rint, unary<rintl>, Wide},
      {Fmod,
       fmodl,
       {{span(-1e3, 1e3), span(6.28125, 6.28125)},
        {span(-50, 50), span(0.125, 9)},
        {span(0, 1), span(-40, -2)}}},
      {Copysign, copysignl, Plane}};
}

/// One call, with its formats chosen.
struct Call {
  MathFunction Function;
  std::vector<Operand> Arguments;
  Operand Result{Format::scaled(), Interval::unbounded()};
  Accuracy Wanted;

  /// \p Share is the error wanted, as a share of the largest result.
  Call(MathFunction Function, std::vector<Operand> Inputs, Format To,
       double Share, bool Relative = false)
      : Function(Function), Arguments(std::move(Inputs)) {
    std::vector<Interval> Ranges;
    for (Operand &X : Arguments) {
      auto OnGrid = [&](double End) {
        return std::isinf(End)
                   ? End
                   : static_cast<double>(decode(encode(End, X.Form), X.Form));
      };
      X.Range = span(OnGrid(X.Range.lo()), OnGrid(X.Range.hi()));
      Ranges.push_back(X.Range);
    }
    Result.Range = rangeOf(Function, Ranges).withNaN(false);
    double Size = Result.Range.isFinite() ? Result.Range.magnitude() : 1;
    Result.Form =
        To.isFixed() ? *Format::fit(Interval::point(Size * 1.01), To.Bits) : To;
    Wanted = {Size * Share, Relative};
  }

  std::optional<Price> price(const Board &Profile) const {
    return priceCall(Profile.Main, Profile, Function, Arguments, Result,
                     Wanted);
  }
  Kernel compile(const Board &Profile) const {
    return {Profile, Arguments, [this](Arithmetic &Math, auto &, auto In) {
              return Math.call(Function, In, Result.Form, Wanted);
            }};
  }
  std::string str(const Board &Profile) const {
    std::ostringstream Text;
    Text << Profile.Name << ": " << nameOf(Function);
    for (const Operand &X : Arguments)
      Text << " of " << describe(X);
    Text << " to " << Result.Form.str() << " within " << Wanted.Absolute
         << (Wanted.Relative ? ", relative" : "");
    return Text.str();
  }
};

const Format Word = Format::fixed(32, 0);

std::vector<Operand> fitted(const std::vector<Interval> &Ranges, Format Kind) {
  std::vector<Operand> Result;
  for (Interval Range : Ranges)
    Result.push_back(
        {Kind.isScaled() ? Kind : Format::fit(Range, Kind.Bits)->inRegister(),
         Range});
  return Result;
}

void checkDensely(const Board &Profile, const Subject &S, const Call &C,
                  int Count) {
  SCOPED_TRACE(C.str(Profile));
  std::optional<Price> Bound = C.price(Profile);
  // With few rows, a curve cannot follow erf or erfc far.
  if (!Bound && Profile.LutEntries && (S.Function == Erf || S.Function == Erfc))
    return;
  // A remainder needs a bit to spare above its divisor.
  if (!Bound && S.Function == Fmod && C.Arguments[1].Form.Bits == 64)
    return;
  ASSERT_TRUE(Bound);
  if (C.Wanted.Relative) {
    EXPECT_LE(Bound->RelativeError, 0x1p-16);
  }
  Kernel Code = C.compile(Profile);
  Draw Random(Count);
  for (int I = 0; I < Count; ++I) {
    Raw X = Random.value(C.Arguments.front());
    Raw Y = Random.value(C.Arguments.back());
    Exact Expected = S.Reference(decode(X, C.Arguments.front().Form),
                                 decode(Y, C.Arguments.back().Form));
    if (!(std::abs(Expected) < 1e308))
      continue;
    ASSERT_TRUE(Code.agrees({X, Y}, Expected, *Bound));
    Exact Value = decode(Code.run({X, Y}), C.Result.Form);
    Interval Image =
        imageOf(S.Function)
            .widenedBy(C.Result.Form.isFixed() ? C.Result.Form.step() : 0);
    ASSERT_TRUE(Image.contains(static_cast<double>(Value))) << Value;
    ASSERT_FALSE(Value < 0 && imageOf(S.Function).lo() >= 0) << Value;
    Code.run({Random.garbage(), Random.garbage()});
  }
}

class EachFunction : public testing::TestWithParam<Subject> {};

TEST_P(EachFunction, IsWithinItsBoundAt32Bits) {
  for (const Board &Profile : testedBoards())
    for (const std::vector<Interval> &Ranges : GetParam().Cases)
      for (double Share : {0x1p-18, 0x1p-24})
        checkDensely(Profile, GetParam(),
                     {GetParam().Function, fitted(Ranges, Word), Word, Share},
                     1500);
}

TEST_P(EachFunction, IsWithinItsBoundInAnyFormat) {
  std::array Kinds{Word, Format::fixed(64, 0), Format::scaled()};
  Draw Random(static_cast<unsigned>(GetParam().Function));
  for (const Board &Profile : testedBoards())
    for (const std::vector<Interval> &Ranges : GetParam().Cases)
      for (bool Relative : {false, true})
        checkDensely(Profile, GetParam(),
                     {GetParam().Function,
                      fitted(Ranges, Kinds[Random.between(0, 2)]),
                      Kinds[Random.between(0, 2)],
                      std::ldexp(1.0, -Random.between(10, 23)), Relative},
                     500);
}

TEST_P(EachFunction, IsWithinItsBoundForEvery16BitArgument) {
  const Subject &S = GetParam();
  std::vector<Board> Boards = testedBoards();
  for (auto [Index, Ranges] : enumerate(S.Cases)) {
    const Board &Profile = Boards[Index % Boards.size()];
    Call C(S.Function, fitted(Ranges, Format::fixed(16, 0)), Word, 0x1p-20);
    SCOPED_TRACE(C.str(Profile));
    std::optional<Price> Bound = C.price(Profile);
    ASSERT_TRUE(Bound);
    Kernel Code = C.compile(Profile);
    Operand First = C.Arguments.front();
    Draw Random(1);
    for (Raw X = encode(First.Range.lo(), First.Form);
         decode(X, First.Form) <= First.Range.hi(); ++X.Bits) {
      Raw Y = C.Arguments.size() > 1 ? Random.value(C.Arguments.back()) : X;
      ASSERT_TRUE(Code.agrees({X, Y},
                              S.Reference(decode(X, First.Form),
                                          decode(Y, C.Arguments.back().Form)),
                              *Bound));
    }
  }
}

TEST_P(EachFunction, IsWithinItsBoundOnRandomRanges) {
  const Subject &S = GetParam();
  forEachCase(
      [&](const Board &Profile, Draw &Random) {
        std::vector<Operand> Arguments{Random.operand()};
        if (arityOf(S.Function) == 2)
          Arguments.push_back(Random.operand());
        Call C(S.Function, Arguments, Format::scaled(),
               std::ldexp(1.0, -Random.between(6, 28)),
               Random.between(0, 2) == 0);
        if (C.Result.Range.magnitude() > 0x1p-900 &&
            C.Result.Range.magnitude() < 0x1p900)
          C.Result.Form = Random.formatFor(C.Result.Range);
        std::optional<Price> Bound = C.price(Profile);
        if (Bound && hasRoom(C.Result, *Bound))
          checkDensely(Profile, S, C, 100);
      },
      12);
}

TEST_P(EachFunction, HasASoundRange) {
  const Subject &S = GetParam();
  Draw Random(3);
  for (int Case = 0; Case < 200; ++Case) {
    std::vector<Interval> Ranges{Random.range(), Random.range()};
    if (Case % 4 == 0)
      Ranges[1] = Interval::point(Random.between(-3, 3));
    Interval Range =
        rangeOf(S.Function, std::span(Ranges).first(arityOf(S.Function)));
    Format Double{Format::Ieee, true, 64, 0};
    for (int I = 0; I < 20; ++I) {
      Exact X = decode(Random.value({Double, Ranges[0]}), Double);
      Exact Y = decode(Random.value({Double, Ranges[1]}), Double);
      auto Value = static_cast<double>(S.Reference(X, Y));
      ASSERT_TRUE(Range.contains(Interval::point(Value)))
          << Value << " from " << X << " in " << Ranges[0].str() << " and " << Y
          << " in " << Ranges[1].str() << " is outside " << Range.str();
    }
  }
  std::string Name(nameOf(S.Function));
  EXPECT_EQ(findMathFunction(Name), S.Function);
  EXPECT_EQ(findMathFunction(Name + "f"), S.Function);
  EXPECT_EQ(findMathFunction(Name + "l"), std::nullopt);
}

INSTANTIATE_TEST_SUITE_P(Libm, EachFunction, testing::ValuesIn(subjects()),
                         [](const auto &Info) {
                           return std::string(nameOf(Info.param.Function));
                         });

TEST(Functions, AreExactWhereProgramsRelyOnIt) {
  struct Point {
    MathFunction Function;
    std::vector<Interval> Ranges;
    Exact X, Y, Result;
  };
  std::vector<Point> Points{{Sin, {span(-7, 7)}, 0, 0, 0},
                            {Sin, {span(-0.5, 1)}, 0, 0, 0},
                            {Cos, {span(-7, 7)}, 0, 0, 1},
                            {Cos, {span(-1, 1)}, 0, 0, 1},
                            {Exp, {span(-30, 3)}, 0, 0, 1},
                            {Exp, {span(-1, 0)}, 0, 0, 1},
                            {Exp2, {span(-9, 9)}, 5, 0, 32},
                            {Log, {span(0.01, 90)}, 1, 0, 0},
                            {Log, {span(0.5, 2)}, 1, 0, 0},
                            {Log2, {span(1, 2000)}, 1024, 0, 10},
                            {Log10, {span(1, 2000)}, 1000, 0, 3},
                            {Sqrt, {span(0, 100)}, 0, 0, 0},
                            {Sqrt, {span(0, 100)}, 49, 0, 7},
                            {Sqrt, {span(40, 50)}, 49, 0, 7},
                            {Cbrt, {span(-100, 100)}, -27, 0, -3},
                            {Hypot, {span(-9, 9), span(-9, 9)}, 3, -4, 5},
                            {Pow, {span(0, 11), span(0, 3)}, 10, 2, 100},
                            {Pow, {span(0, 11), span(0, 3)}, 0, 0, 1},
                            {Pow, {span(0, 11), span(0, 3)}, 0, 0.125, 0},
                            {Asin, {span(-1, 1)}, 0, 0, 0},
                            {Acos, {span(-1, 1)}, 1, 0, 0},
                            {Acos, {span(-1, 1.001)}, 1.0005, 0, 0},
                            {Sqrt, {span(-0.001, 4)}, -0.0005, 0, 0},
                            {Atan2, {span(-1, 1), span(-1, 1)}, 0, 0, 0},
                            {Tanh, {span(-20, 20)}, 0, 0, 0}};
  for (const Board &Profile : testedBoards())
    for (const Point &P : Points)
      for (Format Kind : {Word, Format::scaled()}) {
        Call C(P.Function, fitted(P.Ranges, Kind), Kind, 1e-6);
        SCOPED_TRACE(C.str(Profile));
        ASSERT_TRUE(C.price(Profile));
        EXPECT_EQ(C.compile(Profile)({P.X, P.Y}), P.Result);
      }
}

TEST(Functions, TinyArgumentsKeepTheirBits) {
  for (const Board &Profile : testedBoards())
    for (const Subject &S : subjects()) {
      if (!is_contained({Sin, Tan, Asin, Atan, Sinh, Tanh, Asinh, Atanh, Expm1,
                         Log1p, Sqrt, Cbrt},
                        S.Function))
        continue;
      Interval Range = S.Function == Sin ? span(-9, 9) : span(0, 0.99);
      Call C(S.Function, {{Format::scaled(), Range}}, Format::scaled(), 0x1p-22,
             true);
      Kernel Code = C.compile(Profile);
      for (Exact X : {0x1.8p-7L, 0x1.4p-31L, 0x1.cp-200L})
        EXPECT_NEAR(Code({X}) / S.Reference(X, 0), 1, 0x1p-20)
            << C.str(Profile);
    }
}

TEST(Functions, TakeUnboundedArguments) {
  for (const Board &Profile : testedBoards())
    for (const Subject &S : subjects())
      if (is_contained({Sqrt, Cbrt, Exp, Log, Atan, Atan2, Hypot, Tanh, Asinh,
                        Cosh, Floor, Round},
                       S.Function)) {
        std::vector<Operand> Arguments(
            arityOf(S.Function), {Format::scaled(), domainOf(S.Function)});
        checkDensely(Profile, S,
                     {S.Function, Arguments, Format::scaled(), 1e-6}, 1000);
      }
}

TEST(Functions, AreRefusedWhereTheyWouldBeWrong) {
  Board Profile = boardNamed("cv32e40p");
  Format Scaled = Format::scaled();
  for (const Call &C :
       {Call(Sin, {{Scaled, span(0, 1e20)}}, Word, 1e-6),
        Call(Sin, fitted({span(0, 7)}, Word), Format::fixed(64, 0), 1e-14),
        Call(Pow, fitted({span(-2, 2), span(0, 3)}, Word), Word, 1e-6),
        Call(Fmod, {{Scaled, span(0, 1e12)}, {Scaled, span(1, 2)}}, Word,
             1e-6)})
    EXPECT_FALSE(C.price(Profile)) << C.str(Profile);
}

} // namespace
} // namespace taffo::test
