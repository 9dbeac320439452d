#include "numeric/Approximation.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <tuple>

namespace taffo {
namespace {

/// With this many samples to a ripple, its peak is missed by under 4%.
constexpr unsigned SamplesPerRipple = 6;
constexpr double SamplingMargin = 1.1;
constexpr size_t MostRemembered = 4096;

/// Chebyshev points of [Lo, Hi], one of them moved to zero if that is inside.
std::vector<double> interpolationPoints(double Lo, double Hi, unsigned Degree) {
  std::vector<double> Points(Degree + 1);
  for (unsigned I = 0; I <= Degree; ++I)
    Points[I] =
        std::midpoint(Lo, Hi) -
        (Hi - Lo) / 2 * std::cos(std::numbers::pi * (I + 0.5) / (Degree + 1));
  if (Lo <= 0 && Hi >= 0) {
    auto Nearest = std::ranges::min_element(
        Points, {}, [](double Point) { return std::abs(Point); });
    // Coming first, it makes the constant term exact.
    *Nearest = Points.front();
    Points.front() = 0;
  }
  return Points;
}

/// The monomial coefficients of the polynomial through the given points.
std::vector<double> interpolate(const std::vector<double> &Points,
                                std::vector<double> Values) {
  size_t Count = Points.size();
  for (size_t Order = 1; Order < Count; ++Order)
    for (size_t I = Count - 1; I >= Order; --I)
      Values[I] = (Values[I] - Values[I - 1]) / (Points[I] - Points[I - Order]);
  for (size_t Point = Count - 1; Point-- > 0;)
    for (size_t I = Point; I + 1 < Count; ++I)
      Values[I] -= Points[Point] * Values[I + 1];
  return Values;
}

/// Adds the segment in which \p At is to be matched from \p Lo to \p Hi.
template <typename Callable>
void addSegment(Approximation &Result, Callable At, double Lo, double Hi) {
  unsigned Degree = Result.Peaks.size() - 1;
  std::vector<double> Points = interpolationPoints(Lo, Hi, Degree);
  std::vector<double> Values(Points.size());
  std::ranges::transform(Points, Values.begin(), At);
  std::vector<double> Terms = interpolate(Points, Values);
  for (unsigned Power = 0; Power <= Degree; ++Power) {
    Result.Coefficients[Power].push_back(Terms[Power]);
    Result.Peaks[Power] = std::max(Result.Peaks[Power], std::abs(Terms[Power]));
  }

  unsigned Samples = SamplesPerRipple * (Degree + 1);
  for (unsigned I = 0; I <= Samples; ++I) {
    double T =
        std::lerp(Lo, Hi, (1 - std::cos(std::numbers::pi * I / Samples)) / 2);
    double Sum = 0;
    double Derivative = 0;
    for (unsigned Power = Degree + 1; Power-- > 0;) {
      Derivative = Derivative * T + Sum;
      Sum = Sum * T + Terms[Power];
      Result.Peaks[Power] = std::max(Result.Peaks[Power], std::abs(Sum));
    }
    double Miss = std::abs(Sum - At(T));
    Result.Error = std::isnan(Miss) ? Infinity : std::max(Result.Error, Miss);
    Result.Slope = std::max(Result.Slope, std::abs(Derivative));
    Result.Values = Result.Values.join(Interval::point(Sum));
  }
}

Approximation fit(RealFunction Function, const Segments &Where,
                  unsigned Degree) {
  Approximation Result;
  Result.Coefficients.resize(Degree + 1);
  Result.Peaks.resize(Degree + 1);
  double Width = std::ldexp(1.0, Where.WidthExponent);
  for (int64_t I = 0, Count = Where.count(); I < Count; ++I) {
    double Node = Where.Origin + static_cast<double>(Where.first() + I) * Width;
    double Lo = std::max(-0.5, (Where.Domain.lo() - Node) / Width);
    double Hi = std::min(0.5, (Where.Domain.hi() - Node) / Width);
    // A sliver at either end would make the fit ill-conditioned.
    if (Hi - Lo < 0.125) {
      Lo = I == 0 && Count > 1 ? Lo : Hi - 0.125;
      Hi = Lo + 0.125;
    }
    addSegment(
        Result, [&](double T) { return Function(Node + T * Width); }, Lo, Hi);
  }
  Result.Error = Result.Error * SamplingMargin + Result.Peaks[0] * 0x1p-45;
  Result.Slope *= SamplingMargin / Width;
  // Between samples a sum strays from the chord by little of the next one.
  double Stray = Degree < 2 ? 0 : Result.Peaks[2] / 64;
  Result.Values = Result.Values.widenedBy(Stray);
  Result.Peaks[0] += Stray;
  for (unsigned Power = 1; Power <= Degree; ++Power)
    Result.Peaks[Power] *= 1.02;
  return Result;
}

} // namespace

int64_t Segments::nodeNearest(double X) const {
  return static_cast<int64_t>(
      std::floor(std::ldexp(X - Origin, -WidthExponent) + 0.5));
}

std::shared_ptr<const Approximation>
approximate(RealFunction Function, const Segments &Where, unsigned Degree) {
  // The search for formats prices the same calls over and over. A fit depends
  // on its key alone, so remembering it changes no result.
  using Key = std::tuple<uintptr_t, double, double, double, int, unsigned>;
  thread_local std::map<Key, std::shared_ptr<const Approximation>> Remembered;
  if (Remembered.size() > MostRemembered)
    Remembered.clear();
  auto &Known = Remembered[{reinterpret_cast<uintptr_t>(Function),
                            Where.Domain.lo(), Where.Domain.hi(), Where.Origin,
                            Where.WidthExponent, Degree}];
  if (!Known)
    Known = std::make_shared<Approximation>(fit(Function, Where, Degree));
  return Known;
}

} // namespace taffo
