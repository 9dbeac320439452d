// A thread, a signal's handler and a catch block see right values in converted
// memory, while the code that writes it falls back and returns.
// RUN: taffo -O2 --board host-soft %s -o %t -pthread --report %t.txt && %t | FileCheck %s
// RUN: grep -E "'Shared': [su][0-9]" %t.txt
// CHECK: wrong 0, fell back 1

#include <cmath>
#include <csignal>
#include <cstdio>
#include <pthread.h>
#include <taffo.h>

namespace {

constexpr int Length = 32, Rounds = 300;
const volatile float Levels[] = {0.5F, 1e-9F, 0.25F, 3e7F};
float Shared[Length] TAFFO_FINAL(-2, 2);
volatile int Round;
volatile int Wrong;

__attribute__((noinline)) void write() {
  float Level TAFFO_RANGE(-1, 1) = Levels[Round % 4];
  for (int I = 0; I < Length; ++I)
    Shared[I] = Level * (0.5F + static_cast<float>(I) * 0.01F);
  std::raise(SIGUSR1);
  if (Round % 3 == 0)
    throw 1;
}

__attribute__((noinline)) void read() {
  float Sum = 0;
  for (float Each : Shared)
    Sum += Each * 0.3F;
  volatile float Total = Sum;
  double Ratio = Total / Levels[Round % 4];
  if (!(std::abs(Ratio - 6.288) < 1e-4))
    Wrong = Wrong + 1;
}

void *readInThread(void *Nothing) {
  read();
  return Nothing;
}

} // namespace

int main() {
  std::signal(SIGUSR1, [](int) { read(); });
  for (; Round < Rounds; Round = Round + 1) {
    try {
      write();
    } catch (int) {
      read();
    }
    pthread_t Readers[2];
    for (pthread_t &Each : Readers)
      pthread_create(&Each, nullptr, readInThread, nullptr);
    for (pthread_t Each : Readers)
      pthread_join(Each, nullptr);
  }
  std::printf("wrong %d, fell back %d\n", Wrong, taffo_fallbacks() > 0);
}
