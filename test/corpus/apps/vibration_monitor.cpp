// Vibration monitor in modern C++: gravity removal per axis, then windowed RMS,
// peak and crest factor. Tests templates, classes with float members,
// operators, std::array, std::vector, lambdas, <algorithm>, <numeric> and std::
// maths. Must convert.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

#define ANN(s) __attribute__((annotate(s)))

static volatile uint32_t seed = 82281u;
static uint32_t rng;

static float uniform(float lo, float hi) {
  rng = rng * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(rng >> 8) / 16777216.0f);
}

template <typename T, std::size_t N> struct Vec {
  std::array<T, N> v;
  T &operator[](std::size_t i) { return v[i]; }
  const T &operator[](std::size_t i) const { return v[i]; }
  T norm() const {
    return std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), T(0)));
  }
};

template <typename T> class HighPass {
public:
  T operator()(T x) {
    mean_ += T(0.05) * (x - mean_);
    return x - mean_;
  }

private:
  T mean_ = 0;
};

struct Report {
  float rms, peak, crest;
};

constexpr std::size_t kWindow = 64;

__attribute__((noinline)) void kernel(HighPass<float> (&filters)[3],
                                      const float (&samples)[kWindow][3],
                                      Report &report) {
  std::vector<float> level;
  level.reserve(kWindow);
  for (const auto &sample : samples) {
    Vec<float, 3> ac;
    for (std::size_t axis = 0; axis < 3; axis++)
      ac[axis] = filters[axis](sample[axis]);
    float magnitude ANN("scalar()") = ac.norm();
    level.push_back(std::clamp(magnitude, 0.0f, 3.0f));
  }
  float weight ANN("scalar()") = 1.0f / kWindow;
  float energy ANN("scalar()") = std::accumulate(
      level.begin(), level.end(), 0.0f,
      [weight](float sum, float x) { return sum + weight * x * x; });
  report.rms = std::sqrt(energy);
  report.peak = *std::max_element(level.begin(), level.end());
  report.crest = report.peak / std::max(report.rms, 0.01f);
}

int main() {
  HighPass<float> filters[3] ANN("struct[scalar(range(-4, 4) final)]");
  float samples[kWindow][3] ANN("scalar(range(-4, 4))");
  Report report ANN("target('report') struct[scalar(), scalar(), scalar()]");

  rng = seed;
  for (int w = 0; w < 10; w++) {
    auto shake = [w](std::size_t i, float step) {
      return 0.2f * (w + 1) * std::sin(step * i);
    };
    for (std::size_t i = 0; i < kWindow; i++) {
      samples[i][0] = shake(i, 0.9f) + uniform(-0.1f, 0.1f);
      samples[i][1] = 0.5f * shake(i, 1.7f) + uniform(-0.1f, 0.1f);
      samples[i][2] = 1.0f + uniform(-0.3f, 0.3f);
    }
    kernel(filters, samples, report);
    std::printf("%.9g %.9g %.9g\n", report.rms, report.peak, report.crest);
  }
  return 0;
}
