// The proven bounds of curves, against dense samples and complex arithmetic.

#include "numeric/Approximation.h"

#include <gtest/gtest.h>

#include <complex>
#include <numbers>

namespace taffo {
namespace {

using enum MathFunction;
using Complex = std::complex<double>;

Complex errorFunction(Complex Z) {
  Complex Sum = 0, Term = Z;
  for (int N = 0; N < 200; ++N, Term *= -Z * Z / static_cast<double>(N))
    Sum += Term / (2.0 * N + 1);
  return 2 * std::numbers::inv_sqrtpi * Sum;
}

struct Case {
  MathFunction Function;
  Complex (*At)(Complex);
  double Lo;
  double Hi;
};

const Case Cases[] = {
    {Sqrt, [](Complex Z) { return sqrt(Z); }, 1, 4},
    {Cbrt, [](Complex Z) { return pow(Z, 1.0 / 3); }, 0.5, 9},
    {Exp, [](Complex Z) { return exp(Z); }, -3, 2},
    {Exp2, [](Complex Z) { return pow(2.0, Z); }, -0.5, 0.5},
    {Exp10, [](Complex Z) { return pow(10.0, Z); }, -1, 1},
    {Expm1, [](Complex Z) { return exp(Z) - 1.0; }, -1, 1},
    {Log, [](Complex Z) { return log(Z); }, 0.25, 2},
    {Log2, [](Complex Z) { return log(Z) / std::numbers::ln2; }, 1, 2},
    {Log10, [](Complex Z) { return log10(Z); }, 1, 30},
    {Log1p, [](Complex Z) { return log(Z + 1.0); }, -0.5, 0.5},
    {Sin, [](Complex Z) { return sin(Z); }, 0, 1.6},
    {Cos, [](Complex Z) { return cos(Z); }, 3, 4},
    {Tan, [](Complex Z) { return tan(Z); }, 2, 4},
    {Asin, [](Complex Z) { return asin(Z); }, 0, 0.9},
    {Acos, [](Complex Z) { return acos(Z); }, -0.9, 0.5},
    {Atan, [](Complex Z) { return atan(Z); }, 0, 4},
    {Sinh, [](Complex Z) { return sinh(Z); }, 0, 3},
    {Cosh, [](Complex Z) { return cosh(Z); }, 0, 3},
    {Tanh, [](Complex Z) { return tanh(Z); }, 0, 8},
    {Asinh, [](Complex Z) { return asinh(Z); }, 0, 5},
    {Acosh, [](Complex Z) { return acosh(Z); }, 1.25, 5},
    {Atanh, [](Complex Z) { return atanh(Z); }, 0, 0.9},
    {Erf, errorFunction, 0, 2},
    {Erfc, [](Complex Z) { return 1.0 - errorFunction(Z); }, -2, 2},
};

TEST(Approximation, EnvelopesHoldOnTheRimsOfTheirDiscs) {
  for (const Case &Each : Cases)
    for (double Share : {0.0, 0.3, 0.7, 1.0})
      for (int Power = 0; Power < 21; ++Power) {
        double Radius = 0.01 * std::pow(1.3, Power);
        double Centre = std::lerp(Each.Lo, Each.Hi, Share);
        double Bound = envelopeOf(Each.Function)(Centre, Radius);
        for (int Step = 0; Step <= 32; ++Step)
          ASSERT_LE(
              abs(Each.At(Centre +
                          std::polar(Radius, Step * std::numbers::pi / 32))),
              Bound * (1 + 1e-9))
              << nameOf(Each.Function) << " at " << Centre << " within "
              << Radius;
      }
}

TEST(Approximation, BoundsHoldAndAreTight) {
  constexpr int Points = 4000;
  for (const Case &Each : Cases)
    for (auto [Degree, WidthExponent] :
         {std::pair{1U, -5}, {2U, -3}, {4U, -2}}) {
      SCOPED_TRACE(std::string(nameOf(Each.Function)) + " of degree " +
                   std::to_string(Degree));
      RealFunction At = unaryOf(Each.Function);
      Segments Where{Interval::between(Each.Lo, Each.Hi), 0, WidthExponent};
      auto Fit = approximate(At, envelopeOf(Each.Function), Where, Degree);
      double Worst = 0;
      for (int I = 0; I <= Points; ++I) {
        double X = std::lerp(Each.Lo, Each.Hi, static_cast<double>(I) / Points);
        int64_t Node = Where.nodeNearest(X);
        double T = std::ldexp(X, -WidthExponent) - static_cast<double>(Node);
        double Sum = 0;
        for (unsigned Power = Degree + 1; Power-- > 0;) {
          Sum = Sum * T + Fit->Coefficients[Power][Node - Where.first()];
          ASSERT_LE(std::abs(Sum), Fit->Peaks[Power] * (1 + 1e-12));
        }
        ASSERT_TRUE(Fit->Values.widenedBy(1e-12).contains(Sum));
        ASSERT_LE(std::abs(Each.At({X, 1e-7}).imag() / 1e-7), Fit->Slope);
        Worst = std::max(Worst, std::abs(Sum - At(X)));
      }
      EXPECT_LE(Worst, Fit->Error);
      EXPECT_LE(Fit->Error, 1.5 * Worst);
    }
}

TEST(Approximation, HasNoBoundAtASingularity) {
  for (auto [Function, Lo, Hi] :
       {std::tuple{Sqrt, 0.0, 1.0}, {Tan, 1.0, 2.0}, {Asin, 0.0, 1.0}})
    EXPECT_EQ(approximate(unaryOf(Function), envelopeOf(Function),
                          {Interval::between(Lo, Hi), 0, -4}, 3)
                  ->Error,
              Infinity);
}

} // namespace
} // namespace taffo
