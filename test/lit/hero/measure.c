// On HERO, --measure takes a host function or a device function.
// RUN: taffo --board hero -O2 %s -o %t
// RUN: taffo-run --stats %t.json --trace %t.trace %t
// RUN: FileCheck %s --check-prefix=ALL < %t.json
// RUN: taffo-run --stats - %t | diff - %t.json
// RUN: taffo-run --measure kernel --stats - %t \
// RUN:   | FileCheck %s --check-prefix=HOST
// RUN: taffo-run --measure work --stats - %t \
// RUN:   | FileCheck %s --check-prefix=DEVICE
// RUN: not taffo-run --measure missing %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING
// RUN: python3 -m json.tool --sort-keys %t.trace \
// RUN:   | FileCheck %s --check-prefix=TRACE
// RUN: not env TAFFO_RUN=%t.absent %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NO-BOARD

// Eight cores each spend 40,000 cycles, side by side.
// ALL: "cycles": 8{{[0-4]...}},
// ALL: "dmaBytes": 192,
// ALL: "offloads": 2
// HOST: "cycles": 4{{[0-2]...}},
// HOST: "dmaBytes": 128,
// HOST: "offloads": 1
// DEVICE: "cycles": 8{{[0-1]...}},
// DEVICE: "instructions": 32{{[0-3]...}},
// DEVICE: "dmaBytes": 0,
// MISSING: has no function 'missing'
// TRACE: "name": "core 7"
// TRACE: "bytes": 64
// TRACE: "name": "DMA in"
// TRACE: "name": "parallel region"
// NO-BOARD: can't start the virtual board, {{.*}}.absent

#include <hero-target.h>

#pragma omp declare target
__attribute__((noinline)) void work(void) {
#pragma omp parallel
  {
#ifdef __riscv
    __asm__ volatile("li t0, 10000\n.balign 4\n1: addi t0, t0, -1; bnez t0, 1b"
                     :
                     :
                     : "t0");
#endif
  }
}
#pragma omp end declare target

static char data[128];

__attribute__((noinline)) void offload(int bytes) {
#pragma omp target
  {
    void *buffer = hero_l1malloc(bytes);
    hero_memcpy_host2dev(buffer, data, bytes);
    hero_l1free(buffer);
    work();
  }
}

__attribute__((noinline)) void kernel(void) { offload(128); }

int main(void) {
  offload(64);
  kernel();
}
