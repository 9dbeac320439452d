// A std::map keyed by close doubles, and std::variant payloads. Host only.
// Right: the same number of keys.

#include "../common.h"

#include <map>
#include <variant>

KERNEL double kernel(std::map<double, std::variant<int, float>> &m) {
  double s = 0;
  for (auto &[k, v] : m)
    s += k * (v.index() ? std::get<1>(v) : std::get<0>(v));
  return s;
}

int main() {
  std::map<double, std::variant<int, float>> m;
  static volatile double in;
  for (int i = 0; i < 50; i++) {
    in = 1000 + i * 1e-6;
    double t ANN("scalar(range(0, 86400))") = in;
    float v ANN("scalar(range(0, 5))") = uniform(0, 5);
    if (i & 1)
      m[t * 0.5] = v;
    else
      m[t * 0.5] = i;
  }
  printf("%d %.9g\n", (int)m.size(), kernel(m));
}
