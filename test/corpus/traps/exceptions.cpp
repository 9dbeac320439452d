// Over-current check that throws the offending value while a guard object is
// live. Tests invoke and landing pads, and floats that leave in an exception.
// Host only. Must convert.
#include <cstdint>
#include <cstdio>
#define ANN(s) __attribute__((annotate(s)))
static volatile uint32_t seed = 74936u;
static float uniform(float lo, float hi) {
  seed = seed * 1664525u + 1013904223u;
  return lo + (hi - lo) * ((float)(seed >> 8) / 16777216.0f);
}
struct OverCurrent {
  float amps;
};
struct Guard {
  int &exits;
  ~Guard() { exits++; }
};

__attribute__((noinline)) float kernel(float shunt_volts, int &exits) {
  Guard guard{exits};
  float amps ANN("scalar()") = shunt_volts * 40.0f;
  if (amps > 12.0f)
    throw OverCurrent{amps};
  return 0.5f * amps + 1.0f;
}

int main() {
  int exits = 0;
  for (int i = 0; i < 16; i++) {
    float shunt_volts ANN("scalar(range(0, 0.5))") = uniform(0, 0.5f);
    float result ANN("target('result') scalar()") = 0;
    try {
      result = kernel(shunt_volts, exits);
    } catch (const OverCurrent &e) {
      result = -e.amps;
    }
    std::printf("%.9g\n", result);
  }
  std::printf("%.9g\n", static_cast<double>(exits));
  return 0;
}
