// hero-target.h gives the same results in each DMA mode, and on the host.
// RUN: taffo --board hero -O1 %s -o %t
// RUN: taffo-run --stats - %t | FileCheck %s --check-prefixes=CHECK,DEVICE,DMA
// RUN: env OMP_TARGET_OFFLOAD=disabled %t | FileCheck %s
// RUN: taffo --board hero -O1 --set dma=sync %s -o %t
// RUN: taffo-run --stats - %t | FileCheck %s --check-prefixes=CHECK,DEVICE,DMA
// RUN: taffo --board hero -O1 --set dma=off %s -o %t
// RUN: taffo-run --stats - %t | FileCheck %s --check-prefixes=CHECK,DEVICE,OFF

#include <hero-target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma omp declare target
static void copies(__host char *text) {
  __device char *l1 = hero_l1malloc(32), *l2 = hero_l2malloc(32);
  memset(l1, 0, 32);
  hero_memcpy_host2dev(l1 + 1, text + 2, 5);
  hero_dma_wait(hero_memcpy_host2dev_async(l1, text + 25, 1));
  hero_memcpy2d_host2dev(l1 + 6, text, 2, 2, 10, 3);
  hero_memcpy_host2dev(l1, text, 0);
  // CHECK: zcdefgabkluv
  puts(l1);
  hero_memcpy_dev2host(l2, l1, 13);
  hero_dma_wait(hero_memcpy_dev2host_async(text, l2, 3));
  hero_memcpy2d_dev2host(text + 20, l1, 1, 2, 1, 3);
  hero_store_uint8((uintptr_t)text + 3, hero_load_uint16((uintptr_t)l1) & 0xFF);
  hero_l1free(l1);
  hero_l2free(l2);
}

static void atomics(void) {
  int32_t x = 5;
  // CHECK-NEXT: 5 7 10 2 11 14 20 -3 9 -1
  printf("%d ", hero_atomic_swap(&x, 7));
  printf("%d ", hero_atomic_add(&x, 3));
  printf("%d ", hero_atomic_and(&x, 3));
  printf("%d ", hero_atomic_or(&x, 9));
  printf("%d ", hero_atomic_xor(&x, 5));
  printf("%d ", hero_atomic_max(&x, 20));
  printf("%d ", hero_atomic_min(&x, -3));
  printf("%d ", (int)hero_atomic_minu(&x, 9));
  printf("%d ", (int)hero_atomic_maxu(&x, -1));
  printf("%d\n", x);
}

// Seeded allocations and frees neither overlap nor leave the heap in pieces.
static void heap(void) {
  unsigned char *blocks[16] = {0};
  unsigned sizes[16], seed = 1, wrong = 0;
  for (int step = 0; step < 416; step++) {
    seed = seed * 1664525u + 1013904223u;
    unsigned slot = step < 400 ? seed >> 28 : step - 400;
    if (blocks[slot]) {
      for (unsigned i = 0; i < sizes[slot]; i++)
        wrong += blocks[slot][i] != slot;
      hero_l1free(blocks[slot]);
      blocks[slot] = NULL;
    } else if (step < 400) {
      blocks[slot] = hero_l1malloc(sizes[slot] = seed >> 8 & 63);
      wrong += (uintptr_t)blocks[slot] % 8;
      memset(blocks[slot], slot, sizes[slot]);
    }
  }
  void *volatile all = hero_l1malloc(110 * 1024);
  int *grown = calloc(2, sizeof(int));
  grown[0] = 6;
  grown = realloc(grown, 400);
  // CHECK-NEXT: heap 0 1 6 0
  printf("heap %u %d %d %d\n", wrong, all != NULL, grown[0], grown[1]);
  free(grown);
  hero_l1free(all);
}

static void counters(volatile char *far) {
  hero_perf_init();
  int missing = hero_perf_read(hero_perf_event_load);
  hero_perf_alloc(hero_perf_event_load_external);
  hero_perf_alloc(hero_perf_event_store_external);
  int third = hero_perf_alloc(hero_perf_event_load);
  int again = hero_perf_alloc(hero_perf_event_load_external);
  hero_perf_alloc(hero_perf_event_cycle);
  hero_perf_continue_all();
  far[0] = far[0] + far[1] - far[1];
  hero_perf_pause_all();
  far[0] = far[0];
  // DEVICE-NEXT: counters -22 -16 -114 3 1 1
  printf("counters %d %d %d %d %d %d\n", missing, third, again,
         (int)hero_perf_read(hero_perf_event_load_external),
         (int)hero_perf_read(hero_perf_event_store_external),
         hero_perf_read(hero_perf_event_cycle) > 100);
  hero_perf_reset(hero_perf_event_cycle);
  // DEVICE-NEXT: reset 0 0
  printf("reset %d ", (int)hero_perf_read(hero_perf_event_cycle));
  printf("%d\n", hero_perf_dealloc(hero_perf_event_cycle));
  hero_perf_deinit();
}
#pragma omp end declare target

int main(void) {
  char *text = hero_l3malloc(27);
  strcpy(text, "abcdefghijklmnopqrstuvwxyz");
#pragma omp target map(text[0 : 27])
  {
    copies(text);
    atomics();
    heap();
    counters(text);
  }
  // CHECK: zcdzefghijklmnopqrstzvcxdz
  puts(text);
  hero_l3free(text);
}

// DMA: "dmaBytes": 31,
// OFF: "dmaBytes": 0,
// DEVICE: "l1PeakBytes": 11{{[2-4]...}},
