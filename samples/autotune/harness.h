// Takes a tuner through one class of batches after another, and prints a line
// of JSON for each. scripts/bench makes a table of them.

#ifndef SAMPLES_AUTOTUNE_HARNESS_H
#define SAMPLES_AUTOTUNE_HARNESS_H

#include "../common/sample.h"

#include <chrono>
#include <taffo/autotune.h>

using taffo::autotune::Class;
using taffo::autotune::ClassStatus;
using taffo::autotune::Stage;
using taffo::autotune::Tuner;

/// Serves as the array that a tuner takes, and as the pointer that a kernel
/// does.
template <class T> struct Buffer : std::vector<T> {
  explicit Buffer(int count) : std::vector<T>(static_cast<size_t>(count)) {}
  operator T *() { return this->data(); }
};

template <class Action> double secondsFor(Action action) {
  auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

/// Calls `serve` until the next class has a version, or is float for good.
template <class Tuned, class Action>
ClassStatus warmUp(Tuned &tuner, Action serve) {
  constexpr int MostBatches = 1000;
  size_t known = tuner.classes().size();
  for (int i = 0; i < MostBatches; i++) {
    serve(i);
    tuner.wait();
    if (auto all = tuner.classes();
        all.size() > known && all.back().Is >= Stage::Tuned)
      break;
  }
  return tuner.classes().back();
}

/// The sum of the differences from float, over the sum of float's results.
template <class Batch, class Plain, class Other>
double errorOf(std::vector<Batch> &batches, Plain plain, Other &other) {
  double difference = 0, size = 0;
  for (Batch &batch : batches) {
    batch.run(plain);
    auto wanted = batch.results;
    batch.run(other);
    for (size_t i = 0; i < wanted.size(); i++) {
      difference += fabs(static_cast<double>(wanted[i]) - batch.results[i]);
      size += fabs(static_cast<double>(wanted[i]));
    }
  }
  return size > 0 ? difference / size : difference;
}

/// `fixed` is the kernel as it is tuned for its annotations, which cover every
/// class. A Batch is made from `shape`, and has run(kernel) and `results`.
template <class Batch, auto plain, class... Shape>
void measureClass(Tuner<plain> &tuner, decltype(plain) fixed, Shape... shape) {
  constexpr int Batches = 8, Repeats = 15;
  std::vector<Batch> batches;
  batches.reserve(Batches);
  for (int i = 0; i < Batches; i++)
    batches.emplace_back(shape...);
  ClassStatus warm =
      warmUp(tuner, [&](int i) { batches[i % Batches].run(tuner); });

  auto timeAll = [&](auto &&kernel) {
    return secondsFor([&] {
             for (Batch &batch : batches)
               batch.run(kernel);
           }) /
           Batches;
  };
  double floatSeconds = INFINITY, tunerSeconds = INFINITY;
  for (int i = 0; i < Repeats; i++) {
    floatSeconds = fmin(floatSeconds, timeAll(plain));
    tunerSeconds = fmin(tunerSeconds, timeAll(tuner));
  }
  ClassStatus after = tuner.classes().back();
  printf("{\"ranges\": \"%s\", \"tag\": %ld, \"reason\": \"%s\", "
         "\"compile_s\": %g, \"float_s\": %g, \"tuner_s\": %g, \"trial\": %g, "
         "\"tuned_share\": %g, \"error\": %g, \"static_error\": %g}\n",
         after.Ranges.c_str(), after.Tag,
         after.Reason.substr(0, after.Reason.find_first_of("\"\\\n")).c_str(),
         after.CompileSeconds, floatSeconds, tunerSeconds, after.RelativeTime,
         static_cast<double>(after.TunedBatches - warm.TunedBatches) /
             (Batches * Repeats),
         errorOf(batches, plain, tuner), errorOf(batches, plain, fixed));
}

#endif // SAMPLES_AUTOTUNE_HARNESS_H
