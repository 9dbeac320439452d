// The little of a POSIX process that picolibc expects and doesn't supply.

#include <signal.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

extern "C" {
#include <semihost.h>

void _exit(int Status) { sys_semihost_exit_extended(Status); }

void __taffo_console(const char *Text, size_t Bytes) {
  write(STDERR_FILENO, Text, Bytes);
}

// Signals come only from raise, so there is nothing to block.
int sigprocmask(int, const sigset_t *, sigset_t *Old) {
  if (Old)
    *Old = 0;
  return 0;
}

// Every clock counts from reset, which keeps runs reproducible.
int clock_gettime(clockid_t, timespec *Time) {
  uint64_t Ticks = sys_semihost_elapsed();
  uint32_t Hertz = sys_semihost_tickfreq();
  Time->tv_sec = static_cast<time_t>(Ticks / Hertz);
  Time->tv_nsec = static_cast<long>(Ticks % Hertz * 1000000000 / Hertz);
  return 0;
}

int gettimeofday(timeval *Time, void *) {
  timespec Now;
  clock_gettime(CLOCK_REALTIME, &Now);
  *Time = {Now.tv_sec, Now.tv_nsec / 1000};
  return 0;
}

clock_t times(tms *Times) {
  auto Ticks = static_cast<clock_t>(sys_semihost_elapsed() * CLOCKS_PER_SEC /
                                    sys_semihost_tickfreq());
  *Times = {Ticks, 0, 0, 0};
  return Ticks;
}
}
