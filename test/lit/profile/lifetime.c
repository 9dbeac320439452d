// No value is lost between threads or processes, and no end of a run harms the
// file.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: taffo -O2 %s --profile-generate -pthread -o learn
// RUN: sh -c 'for i in 1 2 3 4 5; do ./learn threads & done; wait'
// RUN: python3 %S/Inputs/tallies.py taffo.profile | FileCheck %s
// CHECK: count_up sitofp count 1000000 range 1 200000

// RUN: cp taffo.profile before
// RUN: not --crash ./learn killed && cmp taffo.profile before
// This one is killed while it writes.
// RUN: not --crash ./learn small-disk && cmp taffo.profile before

// RUN: env TAFFO_PROFILE=flushed not --crash ./learn flushes
// RUN: python3 %S/Inputs/tallies.py flushed | grep -c "sitofp count 50000 " | grep 2
// RUN: env TAFFO_PROFILE=interrupted ./learn interrupted
// RUN: python3 %S/Inputs/tallies.py interrupted | grep "sitofp .* range 1 "

// RUN: env TAFFO_PROFILE=absent/file ./learn threads 2>&1 \
// RUN:   | grep "not added to absent/file: No such file"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <taffo.h>
#include <unistd.h>

enum { Threads = 4, Each = 50000 };
static _Thread_local volatile float latest;

static void *count_up(void *part) {
  for (int i = 1; i <= Each; i++)
    latest = (int)(intptr_t)part * Each + i;
  return NULL;
}

static void leave(int signal) { exit(0); }

int main(int argc, char **argv) {
  if (strcmp(argv[1], "threads") == 0) {
    pthread_t threads[Threads];
    for (intptr_t i = 0; i < Threads; i++)
      pthread_create(&threads[i], NULL, count_up, (void *)i);
    for (int i = 0; i < Threads; i++)
      pthread_join(threads[i], NULL);
    return 0;
  }
  count_up(NULL);
  if (strcmp(argv[1], "small-disk") == 0)
    return setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
  if (strcmp(argv[1], "interrupted") == 0) {
    signal(SIGALRM, leave);
    ualarm(1000, 0);
    for (;;)
      count_up(NULL);
  }
  if (strcmp(argv[1], "flushes") == 0) {
    taffo_write_profile();
    count_up(NULL);
    taffo_write_profile();
  }
  raise(SIGKILL);
}
