// Each Cortex-M instruction takes the cycles listed in docs/virtual-board.md.
// RUN: taffo --board cortex-m0plus -O1 %s -o %t
// RUN: taffo-run %t | FileCheck %s --check-prefix=M0
// RUN: taffo --board cortex-m3 -O1 %s -o %t
// RUN: taffo-run %t | FileCheck %s --check-prefix=M3
// RUN: taffo --board cortex-m4f -O1 %s -o %t
// RUN: taffo-run %t | FileCheck %s --check-prefix=M4
// LINT: --target=thumbv7m-none-eabi
// LINT: -isystem /usr/lib/picolibc/arm-none-eabi/include

#include <semihost.h>
#include <stdio.h>

static int memory[8] = {(int)memory};

__attribute__((noinline)) static int elapsed(void (*code)(int *)) {
  unsigned start = sys_semihost_elapsed();
  code(memory);
  return sys_semihost_elapsed() - start;
}

// The code runs with r0 pointing to memory, which points to itself.
#define DEFINE(name, code)                                                     \
  __attribute__((naked, noinline)) static void name(int *place) {              \
    __asm__(code "\nbx lr");                                                   \
  }
#define SHOW(name) printf(#name " %d\n", elapsed(name) - elapsed(nothing))

DEFINE(nothing, "")
// M0: alu 2
// M3: alu 2
// M4: alu 2
DEFINE(alu, "adds r1, #1; muls r1, r2, r1")
// M0: loads 6
// M3: loads 4
// M4: loads 4
DEFINE(loads, "ldr r1, [r0]; ldrb r2, [r0]; ldrh r3, [r0]")
// M0: chase 4
// M3: chase 4
DEFINE(chase, "ldr r1, [r0]; ldr r2, [r1]")
// M0: stores 5
// M3: stores 4
DEFINE(stores, "movs r2, #4; str r1, [r0, #4]; str r1, [r0, r2]")
// M0: stack 6
// M3: stack 6
DEFINE(stack, "push {r4, r5}; pop {r4, r5}")
// M0: branches 4
// M3: branches 5
DEFINE(branches, "cmp r0, #0; beq 1f; bne 1f; nop; 1:")
// The pop returns, so the bx that is subtracted is the one after the nops.
// M0: call 11
// M3: call 11
DEFINE(call, "push {lr}; bl 1f; pop {pc}; 1: nop; nop")

#if __ARM_ARCH >= 7
// M3: multiplies 14
// M4: multiplies 3
DEFINE(multiplies,
       "mla r1, r2, r3, r1; smull r1, r2, r3, r3; umlal r1, r2, r3, r3")
// M3: quickDivide 4
DEFINE(quickDivide, "movs r1, #1; movs r2, #2; udiv r3, r1, r2")
// M3: slowDivide 14
DEFINE(slowDivide, "mvn r1, #0; movs r2, #1; udiv r3, r1, r2")
// M3: pair 3
DEFINE(pair, "ldrd r1, r2, [r0]")
// M3: folded 2
DEFINE(folded, "cmp r0, #0; it ne; addne r1, #1")
#endif

#ifdef __ARM_FP
// M4: independent 2
DEFINE(independent, "vadd.f32 s0, s1, s2; vmul.f32 s3, s1, s2")
// M4: dependent 3
DEFINE(dependent, "vadd.f32 s0, s1, s2; vmul.f32 s3, s0, s2")
// M4: slowFloat 33
DEFINE(slowFloat, "vldr s5, [r0]; vfma.f32 s0, s1, s2; vdiv.f32 s3, s1, s2;"
                  "vsqrt.f32 s4, s1")
#endif

int main(void) {
  SHOW(alu), SHOW(loads), SHOW(chase), SHOW(stores), SHOW(stack);
  SHOW(branches), SHOW(call);
#if __ARM_ARCH >= 7
  SHOW(multiplies), SHOW(quickDivide), SHOW(slowDivide), SHOW(pair);
  SHOW(folded);
#endif
#ifdef __ARM_FP
  SHOW(independent), SHOW(dependent), SHOW(slowFloat);
#endif
}
