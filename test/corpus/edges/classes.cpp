// Virtual calls, std::complex, std::function and std::sort on tuned data.
//
// Host only.
//
// Must convert.

#include "common.h"

#include <algorithm>
#include <complex>
#include <functional>
#include <memory>
#include <vector>

namespace {
struct Stage {
  virtual ~Stage() = default;
  virtual float apply(float X) const = 0;
};
struct Gain : Stage {
  float Factor ANN("scalar(range(0, 3))");
  explicit Gain(float Factor) : Factor(Factor) {}
  float apply(float X) const override { return Factor * X; }
};
struct Square : Stage {
  float apply(float X) const override { return X * X - 1; }
};
} // namespace

using Stages = std::vector<std::unique_ptr<Stage>>;

KERNEL static void kernel(const Stages &All, std::vector<float> &In,
                          std::vector<std::complex<float>> &Out,
                          const std::function<float(float)> &Shape) {
  std::sort(In.begin(), In.end());
  for (size_t I = 0; I < In.size(); I++) {
    float Staged = All[I % All.size()]->apply(In[I]);
    std::complex<float> Point(Staged, Shape(In[I]));
    std::complex<float> Turned = Point * std::complex<float>(0.6F, 0.8F);
    Out.push_back(Turned);
  }
}

int main() {
  Stages All;
  All.push_back(std::make_unique<Gain>(uniform(0, 3)));
  All.push_back(std::make_unique<Square>());
  std::vector<float> In ANN("scalar(range(-2, 2))")(40);
  for (float &X : In)
    X = uniform(-2, 2);
  std::vector<std::complex<float>> Out;
  kernel(All, In, Out, [](float X) { return 0.5F * X + 1; });
  for (std::complex<float> Z : Out)
    printf("%.9g %.9g\n", Z.real(), Z.imag());
}
