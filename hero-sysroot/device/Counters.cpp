// hero_perf_*: each core's performance counters.

#include "Peripherals.h"
#include <hero-target.h>

using namespace taffo::hero;

static thread_local bool IsInitialised;
/// A mask of events.
static thread_local uint32_t Allocated;

static uint32_t maskOf(hero_perf_event_t Event) {
  return static_cast<unsigned>(Event) < CounterEvents ? 1U << Event : 0;
}

int hero_perf_init() {
  if (IsInitialised)
    return -HERO_EALREADY;
  IsInitialised = true;
  return 0;
}

void hero_perf_deinit() {
  hero_perf_pause_all();
  Allocated = 0;
  IsInitialised = false;
}

int hero_perf_alloc(hero_perf_event_t Event) {
  if (!maskOf(Event))
    return -HERO_ENODEV;
  if (Allocated & maskOf(Event))
    return -HERO_EALREADY;
  constexpr int SharedCounters = 2;
  if (Event >= hero_perf_event_load &&
      __builtin_popcount(Allocated >> hero_perf_event_load) == SharedCounters)
    return -HERO_EBUSY;
  Allocated |= maskOf(Event);
  return hero_perf_reset(Event);
}

int hero_perf_dealloc(hero_perf_event_t Event) {
  if (hero_perf_pause(Event))
    return -HERO_EALREADY;
  Allocated &= ~maskOf(Event);
  return 0;
}

int hero_perf_reset(hero_perf_event_t Event) {
  if (!(Allocated & maskOf(Event)))
    return -HERO_EINVAL;
  peripheral(Register::CountersReset) = maskOf(Event);
  return 0;
}

int hero_perf_pause(hero_perf_event_t Event) {
  if (!(Allocated & maskOf(Event)))
    return -HERO_EINVAL;
  peripheral(Register::CountersRunning) =
      peripheral(Register::CountersRunning) & ~maskOf(Event);
  return 0;
}

int hero_perf_continue(hero_perf_event_t Event) {
  if (!(Allocated & maskOf(Event)))
    return -HERO_EINVAL;
  peripheral(Register::CountersRunning) =
      peripheral(Register::CountersRunning) | maskOf(Event);
  return 0;
}

void hero_perf_reset_all() { peripheral(Register::CountersReset) = Allocated; }
void hero_perf_pause_all() { peripheral(Register::CountersRunning) = 0; }

void hero_perf_continue_all() {
  peripheral(Register::CountersRunning) = Allocated;
}

int64_t hero_perf_read(hero_perf_event_t Event) {
  if (!(Allocated & maskOf(Event)))
    return -HERO_EINVAL;
  return peripheral(Register::FirstCounter, Event);
}
