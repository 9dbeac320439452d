// The cluster is within 10% of the figures measured on HERO's RTL, whose
// external memory answered after 21 cycles.
// RUN: taffo --board hero -O2 --set accelerator.memories.l3.waitStates=21 %s -o %t
// RUN: %t | FileCheck %s
// CHECK-NOT: wrong
// CHECK: 24 figures

#include <hero-target.h>
#include <stdio.h>

#pragma omp declare target
static int figures;

static void expect(const char *name, int modelled, int measured) {
  int error = modelled > measured ? modelled - measured : measured - modelled;
  printf("%-40s %5d %5d %s\n", name, modelled, measured,
         10 * error > measured ? "wrong" : "");
  figures++;
}

#define TIME(statement)                                                        \
  ({                                                                           \
    int start = hero_get_clk_counter();                                        \
    statement;                                                                 \
    hero_get_clk_counter() - start;                                            \
  })

// The cycles of one run in a warm cache, from the difference between 32 and 16.
#define RUN4(statement) statement, statement, statement, statement
#define RUN16(statement) RUN4((RUN4(statement)))
#define CYCLES(statement)                                                      \
  ({                                                                           \
    int few, many;                                                             \
    for (volatile int warm = 0; warm < 2; warm++) {                            \
      few = TIME(RUN16(statement));                                            \
      many = TIME((RUN16(statement), RUN16(statement)));                       \
    }                                                                          \
    (many - few + 8) / 16;                                                     \
  })

#ifdef __riscv
#define ASSEMBLY(text, place) ({ __asm__ volatile(text ::"r"(place) : "t0"); })
#else
#define ASSEMBLY(text, place) (void)0
#endif
#define LOAD(place) ASSEMBLY("lw t0, (%0)", place)
#define STORE(place) ASSEMBLY("sw zero, (%0)", place)
#define AMO(place) ASSEMBLY(".insn r 0x2F, 2, 0, zero, %0, zero", place)

static void accesses(char *l1, char *l2, char *l3) {
  expect("L1 load", CYCLES(LOAD(l1)), 1);
  expect("L1 store", CYCLES(STORE(l1)), 1);
  expect("L1 AMO", CYCLES(AMO(l1)), 2);
  expect("L1 load across words", CYCLES(LOAD(l1 + 2)), 2);
  expect("L2 load", CYCLES(LOAD(l2)), 17);
  expect("L2 store", CYCLES(STORE(l2)), 18);
  expect("L2 AMO", CYCLES(AMO(l2)), 21);
  expect("L3 load", CYCLES(LOAD(l3)), 37);
  expect("L3 store", CYCLES(STORE(l3)), 38);
}

__attribute__((noinline)) static void lines128(void) {
  ASSEMBLY(".rept 512\n.insn i 0x13, 0, t0, t0, 100\n.endr", 0);
}

static void cache(void) {
  int cold = TIME(lines128()), warm = TIME(lines128());
  expect("instruction cache miss", (cold - warm) / 128, 19);
}

#define EXPECT_DMA(copy, to, from, bytes, measured)                            \
  expect("DMA from " #from " to " #to,                                         \
         CYCLES(hero_memcpy_##copy(to, from, bytes)), measured)

static void transfers(char *l1, char *l2, char *l3) {
  const int sizes[] = {8, 256, 2048, 8192};
  const int fromL2[] = {36, 66, 288, 1080}, fromL3[] = {54, 84, 312, 1164};
  const int toL3[] = {54, 84, 306, 1080};
  for (int i = 0; i < 4; i++) {
    int size = sizes[i];
    EXPECT_DMA(host2dev, l1, l2, size, fromL2[i]);
    EXPECT_DMA(host2dev, l1, l3, size, fromL3[i]);
    EXPECT_DMA(dev2host, l3, l1, size, toL3[i]);
  }
  expect("stream of 64-byte reads",
         TIME(hero_memcpy2d_host2dev(l1, l3, 64, 64, 64, 128)) / 128, 48);
}

static void barrier(void) {
#pragma omp parallel
  {
    // The address, the store to the event unit, and wfi.
    int cycles = CYCLES(ASSEMBLY("lui t0, 0x1B204; sw zero, 4(t0); wfi", 0));
#pragma omp master
    expect("hardware barrier", cycles, 12);
  }
}
#pragma omp end declare target

int main(void) {
  static char l3[8192];
#pragma omp target
  {
    char *l1 = hero_l1malloc(8192), *l2 = hero_l2malloc(8192);
    cache();
    accesses(l1, l2, l3);
    transfers(l1, l2, l3);
    barrier();
    printf("%d figures\n", figures);
  }
}
