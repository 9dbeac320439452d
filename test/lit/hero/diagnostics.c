// The virtual board names the core, the function and the line of a mistake.
// RUN: taffo --board hero -O1 %s -o %t
// RUN: sh %S/../board/Inputs/each-argument.sh env %t -- \
// RUN:   0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 2>&1 | FileCheck %s

// clang-format off
#include <assert.h>
#include <hero-target.h>
#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline, disable_tail_calls))
enum { Size = 1024 };

#pragma omp declare target
// CHECK: warning: core 0 in exhaust ({{.*}}diagnostics.c:[[#@LINE+4]]): allocating 200000 bytes gives NULL: L1 is exhausted
// CHECK-NEXT: device fault: core 0 in exhaust ({{.*}}:[[#@LINE+4]]): write to 0x00000000, outside mapped memory
// CHECK-NEXT: status 134
KEEP void exhaust(int *data) {
  volatile int *buffer = hero_l1malloc(200000);
  *buffer = 1;
}

// CHECK-NEXT: core 0 in freeTwice ({{.*}}:[[#@LINE+4]]): bad free
KEEP void freeTwice(int *data) {
  void *buffer = hero_l1malloc(8);
  hero_l1free(buffer);
  hero_l1free(buffer);
}

// CHECK: core 0 in freeWrongHeap ({{.*}}): bad free
KEEP void freeWrongHeap(int *data) { hero_l1free(hero_l2malloc(8)); }

// CHECK: core 7 in overrun{{.*}}:[[#@LINE+4]]): write to {{.*}}, outside mapped memory; check the sections
KEEP void overrun(int *data) {
#pragma omp parallel for
  for (int i = 0; i <= Size; i++)
    data[i] = i;
}

// CHECK: core 0 in copyTooMuch ({{.*}}:[[#@LINE+2]]): DMA of 8192 bytes from {{.*}}, outside mapped memory
KEEP void copyTooMuch(int *data) {
  hero_memcpy_host2dev(hero_l1malloc(8192), data, 8192);
}

// CHECK: core 0 in readEarly ({{.*}}:[[#@LINE+4]]): read from {{.*}} while its DMA transfer, started in readEarly ({{.*}}:[[#@LINE+3]]), is still in flight
KEEP void readEarly(int *data) {
  int *buffer = hero_l1malloc(4096);
  hero_dma_job_t job = hero_memcpy_host2dev_async(buffer, data, 4096);
  printf("%d\n", buffer[9]);
  hero_dma_wait(job);
}

// CHECK: the offload ended while a DMA transfer, started in leaveEarly ({{.*}}), is still in flight
KEEP void leaveEarly(int *data) {
  hero_memcpy_dev2host_async(data, hero_l1malloc(4096), 4096);
}

// CHECK: core 3 in deep ({{.*}}): stack overflow
KEEP int deep(int depth) {
  volatile int frame[100];
  frame[depth] = depth;
  return depth ? deep(depth - 1) + frame[depth] : 0;
}

KEEP void overflow(int *data) {
#pragma omp parallel
  data[omp_get_thread_num()] = deep(omp_get_thread_num() == 3 ? 9 : 1);
}

// CHECK: device fault: deadlock:
// CHECK-NEXT: core 0 in {{.*}} waits at a barrier
// CHECK-NEXT: status 134
KEEP void loneBarrier(int *data) {
#pragma omp parallel
  if (omp_get_thread_num() == 0) {
#pragma omp barrier
  }
}

// CHECK-NEXT: device fault: deadlock:
// CHECK-NEXT: core 0 in {{.*}} waits at a barrier
// CHECK-NEXT: core 1 in omp_set_lock spins, called from keepLock
KEEP void keepLock(int *data) {
  omp_lock_t lock;
  omp_init_lock(&lock);
  omp_set_lock(&lock);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
    omp_set_lock(&lock);
    data[0] = 1;
  }
}

// CHECK: core 0 in reserve ({{.*}}): load-reserved from {{.*}}; L1 has no LR/SC
KEEP void reserve(int *data) {
#ifdef __riscv
  __asm__ volatile(".insn r 0x2F, 2, 8, zero, sp, zero");
#endif
}

// CHECK: Assertion `data[0] == 1' failed.
// CHECK-NEXT: core 0 in fails ({{.*}}): aborted
KEEP void fails(int *data) { assert(data[0] == 1); }

// CHECK: leaving
// CHECK-NEXT: status 7
KEEP void leave(int *data) {
  puts("leaving");
  exit(7);
}

// Waiting on a flag that does get set is no deadlock.
// CHECK-NEXT: status 0
KEEP void slowFlag(int *data) {
  static volatile int flag;
#pragma omp parallel
  {
    if (omp_get_thread_num() == 5) {
      for (unsigned i = 0; i < 100000; i++)
        __asm__ volatile("");
      flag = 1;
    }
    while (!flag)
      continue;
  }
}
#pragma omp end declare target

int main(int argc, char **argv) {
  static int data[Size];
  int which = atoi(argv[1]), *pointer = data;
  if (which < 14) {
#pragma omp target
    (void (*[])(int *)){exhaust, freeTwice, freeWrongHeap, overrun, copyTooMuch,
                        readEarly, leaveEarly, overflow, loneBarrier, keepLock,
                        reserve, fails, leave, slowFlag}[which](data);
  } else if (which == 14) {
    // CHECK-NEXT: there is no device 14
#pragma omp target device(which)
    data[0] = 1;
  } else if (which == 15) {
    // CHECK: BIGPULP_SVM is modelled by copying, so it can't follow the pointer
#pragma omp target device(BIGPULP_SVM)
    pointer[0] = 1;
  } else if (which == 16) {
    // CHECK: a map of 32 bytes at {{.*}} overlaps an earlier one of 16 bytes
#pragma omp target data map(data[0 : 4])
#pragma omp target map(data[0 : 8])
    data[0] = 1;
  } else {
    // CHECK: mapping 400000000 bytes exhausts the device's L3
#pragma omp target map(alloc : pointer[0 : 100000000])
    pointer[0] = 1;
  }
}
