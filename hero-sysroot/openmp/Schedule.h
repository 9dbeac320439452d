// Loop schedules, numbered as Clang passes them.

#ifndef TAFFO_OPENMP_SCHEDULE_H
#define TAFFO_OPENMP_SCHEDULE_H

#include <stdint.h>

namespace taffo::openmp {

enum class Schedule : uint8_t {
  StaticChunked = 1,
  Static = 2,
  Dynamic = 3,
  Guided = 4,
  Runtime = 5,
  RuntimeSimd = 15,
  DistributeChunked = 27,
  Distribute = 28
};

inline Schedule scheduleOf(int32_t Code) {
  return static_cast<Schedule>(Code & 31);
}

inline bool isOrdered(int32_t Code) { return Code & 64; }

/// Clang calls one of four entry points, by the type of the loop's counter.
#define TAFFO_FOR_EACH_COUNTER(Define)                                         \
  Define(4, int32_t, int32_t, uint32_t)                                        \
      Define(4u, uint32_t, int32_t, uint32_t)                                  \
          Define(8, int64_t, int64_t, uint64_t)                                \
              Define(8u, uint64_t, int64_t, uint64_t)

} // namespace taffo::openmp

#endif // TAFFO_OPENMP_SCHEDULE_H
