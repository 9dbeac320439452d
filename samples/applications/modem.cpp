// The receiver of a software radio, in C++ with the standard library: a chain
// of stages behind one interface, which removes the offset, sets the gain,
// mixes down, filters, equalises and tracks the carrier of a QPSK signal.

#include "application.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <memory>
#include <numeric>
#include <vector>

namespace {

using Sample = std::complex<float>;
using Block = std::vector<Sample>;

constexpr int Blocks = 8 * SCALE;
constexpr int SymbolsPerBlock = 64;
constexpr int Oversampling = 4;
constexpr int PulseTaps = 25;
constexpr float Pi = 3.14159265F;
constexpr float Carrier = 0.11F;

#define COMPLEX_IN(Most)                                                       \
  TAFFO(struct[scalar(range(-Most, Most) final),                               \
               scalar(range(-Most, Most) final)])

struct Pair {
  int16_t inPhase, quadrature;
};

float wrap(float phase) {
  while (phase > Pi)
    phase -= 2 * Pi;
  while (phase < -Pi)
    phase += 2 * Pi;
  return phase;
}

Sample decide(Sample x) {
  constexpr float Half = 0.70710678F;
  return {x.real() < 0 ? -Half : Half, x.imag() < 0 ? -Half : Half};
}

// A windowed sinc with a gain of one.
template <size_t Taps> std::array<float, Taps> lowPass(float cutoff) {
  std::array<float, Taps> taps{};
  for (size_t i = 0; i < Taps; i++) {
    float t = static_cast<float>(i) - (Taps - 1) / 2.0F;
    float sinc = t == 0 ? 2 * cutoff : std::sin(2 * Pi * cutoff * t) / (Pi * t);
    taps[i] = sinc * (0.54F + 0.46F * std::cos(2 * Pi * t / (Taps - 1)));
  }
  float sum = std::accumulate(taps.begin(), taps.end(), 0.0F);
  std::transform(taps.begin(), taps.end(), taps.begin(),
                 [sum](float tap) { return tap / sum; });
  return taps;
}

template <typename T, size_t Length> class DelayLine {
public:
  void push(T value) {
    std::copy_backward(items.begin(), items.end() - 1, items.end());
    items.front() = value;
  }
  const T &operator[](size_t age) const { return items[age]; }

private:
  std::array<T, Length> items{};
};

class Stage {
public:
  virtual ~Stage() = default;
  virtual void process(Block &block) = 0;
  // One number that shows how the stage is doing.
  virtual float status() const = 0;
};

class OffsetRemover : public Stage {
public:
  void process(Block &block) override {
    for (Sample &x : block) {
      offset += 0.002F * (x - offset);
      x -= offset;
    }
  }
  float status() const override { return std::abs(offset); }

private:
  Sample offset COMPLEX_IN(1);
};

class GainControl : public Stage {
public:
  void process(Block &block) override {
    for (Sample &x : block) {
      x *= gain;
      gain = std::clamp(gain * (1 + 0.004F * (1 - std::norm(x))), 0.25F, 16.0F);
    }
  }
  float status() const override { return 20 * std::log10(gain); }

private:
  float gain TAFFO_FINAL(0.25, 16) = 2;
};

class Mixer : public Stage {
public:
  explicit Mixer(float cyclesPerSample) : step(-2 * Pi * cyclesPerSample) {}
  void process(Block &block) override {
    for (Sample &x : block) {
      x *= std::polar(1.0F, step * static_cast<float>(count));
      count = (count + 1) % 100;
    }
  }
  float status() const override { return step; }

private:
  float step TAFFO_RANGE(-3.2, 3.2);
  uint8_t count = 0;
};

class Decimator : public Stage {
public:
  Decimator() : taps(lowPass<PulseTaps>(0.6F / Oversampling)) {}
  void process(Block &block) override {
    size_t kept = 0;
    for (size_t i = 0; i < block.size(); i++) {
      line.push(block[i]);
      if (i % Oversampling != 0)
        continue;
      Sample sum;
      for (size_t k = 0; k < taps.size(); k++)
        sum += taps[k] * line[k];
      block[kept++] = sum;
    }
    block.resize(kept);
  }
  float status() const override { return taps[PulseTaps / 2]; }

private:
  std::array<float, PulseTaps> taps TAFFO_FINAL(-1, 1);
  DelayLine<Sample, PulseTaps> line;
};

// Needs no known symbols: it only pushes each one's modulus toward one.
class Equaliser : public Stage {
public:
  Equaliser() { weights[Taps / 2] = 1; }
  void process(Block &block) override {
    for (Sample &x : block) {
      line.push(x);
      Sample y;
      for (size_t k = 0; k < Taps; k++)
        y += weights[k] * line[k];
      Sample error = 0.01F * y * (1 - std::norm(y));
      for (size_t k = 0; k < Taps; k++)
        weights[k] += error * std::conj(line[k]);
      x = y;
    }
  }
  float status() const override {
    return std::accumulate(
        std::begin(weights), std::end(weights), 0.0F,
        [](float sum, Sample weight) { return sum + std::norm(weight); });
  }

private:
  static constexpr size_t Taps = 7;
  Sample weights[Taps] COMPLEX_IN(3);
  DelayLine<Sample, Taps> line;
};

class CarrierLoop : public Stage {
public:
  void process(Block &block) override {
    for (Sample &x : block) {
      x *= Sample(std::cos(phase), -std::sin(phase));
      // The fourth power has no steps, as a decision would.
      Sample square = x * x;
      float error = std::clamp(-(square * square).imag() / 4, -1.0F, 1.0F);
      frequency += 0.002F * error;
      phase = wrap(phase + frequency + 0.08F * error);
    }
  }
  float status() const override { return frequency; }

private:
  float phase TAFFO_FINAL(-4, 4) = 0;
  float frequency TAFFO_FINAL(-0.5, 0.5) = 0;
};

struct Quality {
  float errorVector = 0;
  float signalToNoise = 0;
  float peak = 0;
};

Quality assess(const Block &symbols) {
  float signal = 0, error = 0;
  for (Sample x : symbols) {
    signal += std::norm(x);
    error += std::norm(x - decide(x));
  }
  auto strongest =
      std::max_element(symbols.begin(), symbols.end(), [](Sample a, Sample b) {
        return std::norm(a) < std::norm(b);
      });
  Quality quality;
  quality.errorVector = 100 * std::sqrt(error / SymbolsPerBlock);
  quality.signalToNoise = 10 * std::log10(signal / (error + 1e-6F));
  quality.peak = std::abs(*strongest);
  return quality;
}

class Receiver {
public:
  Receiver() {
    stages.push_back(std::make_unique<OffsetRemover>());
    stages.push_back(std::make_unique<GainControl>());
    stages.push_back(std::make_unique<Mixer>(Carrier));
    stages.push_back(std::make_unique<Decimator>());
    stages.push_back(std::make_unique<Equaliser>());
    stages.push_back(std::make_unique<CarrierLoop>());
  }

  Quality receive(const std::vector<Pair> &pairs) {
    block.resize(pairs.size());
    std::transform(pairs.begin(), pairs.end(), block.begin(), [](Pair p) {
      return Sample(p.inPhase, p.quadrature) / 32768.0F;
    });
    for (const auto &stage : stages)
      stage->process(block);
    return assess(block);
  }

  void print() const {
    for (const auto &stage : stages)
      printf("%.7g ", stage->status());
    printf("%.7g %.7g ", block.back().real(), block.back().imag());
  }

private:
  std::vector<std::unique_ptr<Stage>> stages;
  Block block COMPLEX_IN(8);
};

// The other end and the air between, which no annotation touches.
class Transmitter {
public:
  std::vector<Pair> send() {
    std::vector<Pair> pairs;
    for (int i = 0; i < SymbolsPerBlock * Oversampling; i++)
      pairs.push_back(digitise(propagate(shape(i % Oversampling == 0))));
    return pairs;
  }

private:
  using Wave = std::complex<double>;

  Wave shape(bool isNewSymbol) {
    if (isNewSymbol) {
      bits = bits * 1103515245U + 12345U;
      symbol = {bits & 0x10000 ? 1.0 : -1.0, bits & 0x200000 ? 1.0 : -1.0};
    }
    smoothed += 0.7 * (symbol - smoothed);
    return smoothed;
  }

  Wave propagate(Wave x) {
    echoes.push(x);
    double turns = (0.11 + 1e-4) * time++;
    Wave heard = x + Wave(0.12, -0.08) * echoes[5];
    return 0.25 * heard *
           std::polar(1.0, 2 * M_PI * (turns - std::floor(turns)));
  }

  static Pair digitise(Wave x) {
    auto convert = [](double part) {
      return static_cast<int16_t>(std::lround(32767 * (part + 0.01 * noise())));
    };
    int16_t inPhase = convert(x.real() + 0.02);
    return {inPhase, convert(x.imag() - 0.015)};
  }

  uint32_t bits = 1;
  int time = 0;
  Wave symbol, smoothed;
  DelayLine<Wave, 6> echoes;
};

} // namespace

extern "C" KERNEL void kernel(void *receiver, const std::vector<Pair> &pairs,
                              Quality &quality) {
  quality = static_cast<Receiver *>(receiver)->receive(pairs);
}

int main() {
  Transmitter transmitter;
  Receiver receiver;
  for (int i = 0; i < Blocks; i++) {
    Quality quality;
    kernel(&receiver, transmitter.send(), quality);
    receiver.print();
    printf("%.7g %.7g %.7g\n", quality.errorVector, quality.signalToNoise,
           quality.peak);
  }
  return 0;
}
