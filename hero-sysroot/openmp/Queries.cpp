// The omp_* routines about threads, teams and time.

#include "openmp/Cores.h"
#include "openmp/Team.h"
#include <omp.h>

using namespace taffo::openmp;

static int asInt(unsigned Value) { return static_cast<int>(Value); }

int omp_get_thread_num() { return asInt(Self.Id); }
int omp_get_num_threads() { return asInt(Self.TeamSize); }
int omp_get_num_procs() { return asInt(coreCount()); }
int omp_get_thread_limit() { return asInt(coreCount()); }

void omp_set_num_threads(int Threads) { Self.MaxThreads = Threads; }
int omp_get_max_threads() {
  return asInt(Self.MaxThreads ? Self.MaxThreads : coreCount());
}

int omp_in_parallel() { return Self.ActiveLevel != 0; }
int omp_get_level() { return asInt(Self.Level); }
int omp_get_active_level() { return Self.ActiveLevel != 0; }

int omp_get_ancestor_thread_num(int Level) {
  if (Level < 0 || Level > omp_get_level())
    return -1;
  return Level && Level == asInt(Self.ActiveLevel) ? asInt(Self.ActiveId) : 0;
}

int omp_get_team_size(int Level) {
  if (Level < 0 || Level > omp_get_level())
    return -1;
  return Level && Level == asInt(Self.ActiveLevel) ? asInt(Active.Size) : 1;
}

// OpenMP lets a runtime without these abilities ignore the requests.
void omp_set_dynamic(int) {}
int omp_get_dynamic() { return 0; }
void omp_set_nested(int) {}
int omp_get_nested() { return 0; }
void omp_set_max_active_levels(int) {}
int omp_get_max_active_levels() { return 1; }

int omp_get_num_teams() { return 1; }
int omp_get_team_num() { return 0; }

double omp_get_wtick() { return secondsPerTick(); }
double omp_get_wtime() {
  return static_cast<double>(ticks()) * secondsPerTick();
}

int omp_is_initial_device() { return !OnCluster; }

#ifdef __riscv
#include <hero-target.h>

int omp_get_device_num() { return BIGPULP_MEMCPY; }
int omp_get_num_devices() { return HOST; }
int omp_get_initial_device() { return HOST; }
#endif
