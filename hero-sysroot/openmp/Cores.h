// What the OpenMP runtime needs of the hardware. Besides the cluster, it serves
// a cross-compiled host, for which there is no libomp, with one thread.

#ifndef TAFFO_OPENMP_CORES_H
#define TAFFO_OPENMP_CORES_H

#include "Peripherals.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

namespace taffo::openmp {

#ifdef __riscv

extern "C" char __hero_cores[];

constexpr bool OnCluster = true;

inline unsigned coreCount() { return hero::linkedValue(__hero_cores); }

inline void wakeCores(unsigned TeamSize) {
  hero::orderAccesses();
  hero::peripheral(hero::Register::StartTeam) = TeamSize;
}

inline void meetCores() { hero::sleepOn(hero::Register::Barrier); }

inline double secondsPerTick() {
  return 1.0 / hero::peripheral(hero::Register::ClockHz);
}

inline uint64_t ticks() {
  uint64_t High = hero::peripheral(hero::Register::CyclesHigh);
  return High << 32 | hero::peripheral(hero::Register::CyclesLow);
}

[[noreturn]] inline void refuseCaptures(unsigned Limit, const void *Caller) {
  hero::notify(hero::Notice::TooManyCaptures, Limit, Caller);
  abort();
}

#else

constexpr bool OnCluster = false;

inline unsigned coreCount() { return 1; }
inline void wakeCores(unsigned) {}
inline void meetCores() {}
inline double secondsPerTick() { return 1e-9; }

inline uint64_t ticks() {
  timespec Now = {};
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * uint64_t{1000000000} + Now.tv_nsec;
}

[[noreturn]] inline void refuseCaptures(unsigned Limit, const void *) {
  fprintf(stderr, "taffo: a parallel region uses more than %u variables\n",
          Limit);
  abort();
}

#endif

} // namespace taffo::openmp

#endif // TAFFO_OPENMP_CORES_H
