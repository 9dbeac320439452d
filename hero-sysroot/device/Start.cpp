// What the cores do between kernels: core 0 waits for the host, and the others
// wait for core 0.

#include "Peripherals.h"
#include "openmp/Team.h"
#include <hero-target.h>
#include <string.h>

using namespace taffo;
using namespace taffo::hero;

extern "C" {
extern char __tdata_source[], __tdata_size[];
extern void (*__init_array_start[])(), (*__init_array_end[])();
}

static thread_local int32_t CoreId;

extern "C" [[noreturn]] void __hero_start(int32_t Id) {
  memcpy(__builtin_thread_pointer(), __tdata_source, linkedValue(__tdata_size));
  orderAccesses();
  CoreId = Id;
  if (Id != 0)
    openmp::serveTeams(Id);

  for (auto *Each = __init_array_start; Each != __init_array_end; ++Each)
    (*Each)();
  for (;;) {
    // omp_set_num_threads lasts for one target region.
    openmp::Self.MaxThreads = 0;
    sleepOn(Register::AwaitKernel);
    auto *Kernel =
        reinterpret_cast<void (*)(uint32_t)>(peripheral(Register::Kernel));
    Kernel(peripheral(Register::KernelArguments));
  }
}

int32_t hero_rt_core_id() { return CoreId; }

int32_t hero_get_clk_counter() {
  return static_cast<int32_t>(peripheral(Register::OffloadCycles));
}
