// --measure covers a function, its copies and their callees, and nothing else.
// RUN: taffo --board cv32e40p -O2 %s -o %t
// RUN: taffo-run --measure kernel --stats - %t | FileCheck %s
// RUN: taffo-run --measure kernel --profile %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PROFILE --implicit-check-not=main
// RUN: taffo-run --measure scale --stats - %t \
// RUN:   | FileCheck %s --check-prefix=FLOAT
// RUN: taffo-run --measure unused %t 2>&1 | FileCheck %s --check-prefix=UNUSED
// UNUSED: warning: nothing ran inside 'unused'

// clang-format off
#define FUNCTION(name, body)                                                   \
  ".globl " name "\n.type " name ", @function\n.balign 4\n" name ":\n" body    \
  "\n.size " name ", . - " name "\n"

__asm__(".text\n.option norvc\n.option norelax\n"
        // 2 cycles, and a copy of 1 + 2 that ends in a tail call of 5 + 2.
        FUNCTION("kernel", "ret")
        FUNCTION("kernel.narrow", "nop; j kernel2")
        FUNCTION("kernel2", "mulh a0, a0, a0; ret")
        FUNCTION("unused", "ret")
        ".option rvc\n");

// CHECK: "cycles": 22,
// CHECK-NEXT: "instructions": 9,
// CHECK-NEXT: "softFloatCalls": 0,
// CHECK-NEXT: "fallbacks": 0,
// CHECK-NEXT: "dmaBytes": 0,
// CHECK-NEXT: "l1PeakBytes": 0,

// PROFILE: cycles share calls function
// PROFILE-NEXT: 14 63.6% 2 kernel2
// PROFILE-NEXT: 6 27.3% 2 kernel.narrow
// PROFILE-NEXT: 2 9.1% 1 kernel
// clang-format on

void kernel(void), kernel2(void), narrow(void) __asm__("kernel.narrow");
volatile float value = 3;

// FLOAT: "softFloatCalls": 2,
__attribute__((noinline)) void scale(void) { value = value / 7 - 1; }

int main(void) {
  kernel();
  narrow();
  narrow();
  kernel2();
  scale();
  value *= 3;
}
