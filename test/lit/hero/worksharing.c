// OpenMP's constructs on the cluster, at several sizes of it.
// RUN: taffo --board hero -O2 %s -o %t && %t | FileCheck %s -D#CORES=8
// RUN: taffo --board hero -O0 --set fpu=hard --set accelerator.cores=5 %s -o %t
// RUN: taffo-run %t | FileCheck %s -D#CORES=5
// RUN: taffo --board hero -O1 --set accelerator.cores=16 %s -o %t
// RUN: taffo-run %t | FileCheck %s -D#CORES=16

#include <hero-target.h>
#include <stdio.h>

#pragma omp declare target
enum { Most = 101 };
static int visits[Most];

// Whether the first n were visited once and the rest not at all.
static int visitedOnce(int n) {
  int right = 1;
  for (int i = 0; i < Most; i++) {
    right &= visits[i] == (i < n);
    visits[i] = 0;
  }
  return right;
}

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define CHECK_SCHEDULE(Counter, ...)                                           \
  for (int n = 1; n <= Most; n += n < 9 ? 2 : 46) {                            \
    int last = -1;                                                             \
    PRAGMA(omp parallel for lastprivate(last) schedule(__VA_ARGS__))           \
    for (Counter i = 0; i < n; i++)                                            \
      visits[last = i]++;                                                      \
    if (!visitedOnce(n) || last != n - 1)                                      \
      printf("wrong: %s %s %d\n", #Counter, #__VA_ARGS__, n);                  \
  }

static void schedules(void) {
  CHECK_SCHEDULE(int, static)
  CHECK_SCHEDULE(unsigned, static, 1)
  CHECK_SCHEDULE(int, static, 7)
  CHECK_SCHEDULE(int, static, 2000000000)
  CHECK_SCHEDULE(long long, static)
  CHECK_SCHEDULE(unsigned long long, static, 3)
  CHECK_SCHEDULE(int, dynamic)
  CHECK_SCHEDULE(unsigned, dynamic, 5)
  CHECK_SCHEDULE(long long, guided)
  CHECK_SCHEDULE(unsigned long long, guided, 4)
  CHECK_SCHEDULE(int, auto)
  CHECK_SCHEDULE(int, runtime)
  omp_set_schedule(omp_sched_dynamic, 3);
  CHECK_SCHEDULE(int, runtime)
  // CHECK-NOT: wrong
  // CHECK: schedules done
  puts("schedules done");
}

static void loops(int rows) {
#pragma omp parallel for collapse(2)
  for (int i = 0; i < rows; i++)
    for (int j = 19; j >= 0; j -= 2)
      visits[i * 10 + j / 2]++;
  // CHECK-NEXT: collapse 1
  printf("collapse %d\n", visitedOnce(rows * 10));

  // Threads drift apart, and so are in different loops at once.
#pragma omp parallel
  for (int round = 0; round < 10; round++) {
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < 9; i++) {
      for (volatile int delay = 0; delay < 200 * (i == 3); delay++)
        continue;
#pragma omp parallel for schedule(dynamic)
      for (int once = 0; once < 1; once++)
        visits[round * 10 + i]++;
    }
#pragma omp single nowait
    visits[round * 10 + 9]++;
  }
  // CHECK-NEXT: nowait 1
  printf("nowait %d\n", visitedOnce(100));

  char order[27] = "", *next = order;
#pragma omp parallel
  {
#pragma omp for ordered schedule(dynamic, 2) nowait
    for (int i = 0; i < 13; i++) {
#pragma omp ordered
      *next++ = 'a' + i;
    }
#pragma omp for ordered
    for (int i = 13; i < 26; i++) {
#pragma omp ordered
      *next++ = 'a' + i;
    }
  }
  // CHECK-NEXT: abcdefghijklmnopqrstuvwxyz
  puts(order);
}

static void synchronisation(void) {
  int critical = 0, atomic = 0, masters = 0, locked = 0, agreed = 0;
  int sections = 0, tasks = 0;
  float real = 0;
  double wide = 0;
  char narrow = 0;
  omp_lock_t lock;
  omp_nest_lock_t nested;
  omp_init_lock(&lock);
  omp_init_nest_lock(&nested);
#pragma omp parallel num_threads(4)
  {
    for (int i = 0; i < 25; i++) {
#pragma omp critical
      critical++;
#pragma omp atomic
      atomic += 2;
#pragma omp atomic
      real += 0.5f;
#pragma omp atomic
      wide -= 0.25;
#pragma omp atomic
      narrow++;
      omp_set_nest_lock(&nested);
      omp_set_nest_lock(&nested);
      locked++;
      omp_unset_nest_lock(&nested);
      omp_unset_nest_lock(&nested);
    }
#pragma omp barrier
    int seen = critical, chosen = 0;
#pragma omp master
    masters++;
#pragma omp single copyprivate(chosen)
    {
      chosen = 42;
      for (int i = 1; i <= 4; i++) {
#pragma omp task shared(tasks)
#pragma omp atomic
        tasks += i;
      }
#pragma omp taskwait
    }
    omp_set_lock(&lock);
    agreed += seen == 100 && chosen == 42;
    omp_unset_lock(&lock);
#pragma omp sections reduction(+ : sections)
    {
      sections += 1;
#pragma omp section
      sections += 10;
#pragma omp section
      sections += 100;
    }
  }
  // CHECK-NEXT: 100 200 50 -25 100 100 1 4 111 10
  printf("%d %d %g %g %d %d %d %d %d %d\n", critical, atomic, real, wide,
         narrow, locked, masters, agreed, sections, tasks);
}

static void reductions(void) {
  float sum = 0;
  double largest = 0;
  int parity = 0, bins[3] = {0};
#pragma omp parallel for reduction(+ : sum, bins) reduction(max : largest)     \
    reduction(^ : parity)
  for (int i = 1; i <= 100; i++) {
    sum += i;
    largest = i > largest ? i : largest;
    parity ^= i;
    bins[i % 3]++;
  }
  // CHECK-NEXT: 5050 100 100 33 34 33
  printf("%g %g %d %d %d %d\n", sum, largest, parity, bins[0], bins[1],
         bins[2]);
}

static void teams(void) {
  double start = omp_get_wtime();
  int cores = 0, inner = 0, few = 0, serial = 0;
#pragma omp parallel reduction(+ : inner)
  {
    hero_atomic_or(&cores, 1 << hero_rt_core_id());
    int id = omp_get_thread_num();
#pragma omp parallel
    inner += omp_get_num_threads() == 1 && omp_get_level() == 2 &&
             omp_in_parallel() && omp_get_ancestor_thread_num(1) == id;
    inner -= omp_get_thread_num() != id;
  }
  omp_set_num_threads(3);
#pragma omp parallel
#pragma omp single
  few = omp_get_num_threads();
#pragma omp parallel if (few == 0)
  serial = omp_get_num_threads();
  // CHECK-NEXT: [[#CORES]] [[#CORES]] 3 1 0 1
  printf("%d %d %d %d %d %d\n", __builtin_popcount(cores), inner, few, serial,
         omp_is_initial_device(), omp_get_wtime() > start);
}

// More captures than fit in registers, and than in the next size of call.
static void captures(volatile int x) {
  int a = x, b = x, c = x, d = x, e = x, f = x, g = x, h = x, i = x, j = x;
  int k = x, l = x, m = x, n = x, o = x, p = x, q = x;
#pragma omp parallel
#pragma omp single
  a += b++ + c++ + d++ + e++ + f++ + g++ + h++;
#pragma omp parallel
#pragma omp single
  a += b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q++;
  // CHECK-NEXT: captures 31 2
  printf("captures %d %d\n", a, q);
}
#pragma omp end declare target

int main(void) {
#pragma omp target
  {
    schedules();
    loops(7);
    synchronisation();
    reductions();
    teams();
    captures(1);
  }

  int squares[50], total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < 50; i++)
    total += squares[i] = i * i;
  // CHECK-NEXT: teams 40425 2401
  printf("teams %d %d\n", total, squares[49]);
}
