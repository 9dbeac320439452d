// A fault ends the run with a message that names the core and the function.
// RUN: taffo --board cv32e40p -O1 -g %s -o %t
// RUN: sh %S/Inputs/each-argument.sh taffo-run %t -- r w j s l t 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,RISCV
// RUN: taffo --board stm32l010 -O1 -g %s -o %t
// RUN: sh %S/Inputs/each-argument.sh taffo-run %t -- r w j s l t 2>&1 \
// RUN:   | FileCheck %s

// clang-format off
#define KEEP __attribute__((noinline))
static volatile int flag;
static int *volatile nowhere = (int *)0x40;
static const int constant = 1;

KEEP int readWild(void) {
  flag = 1;
  // CHECK: taffo-run: fault: core 0 in readWild (
  // RISCV-SAME: faults.c:[[#@LINE+3]])
  // CHECK-SAME: read from 0x00000040, outside mapped memory
  // CHECK-NEXT: status 134
  return *nowhere;
}

// CHECK: core 0 in writeFlash {{.*}}: write to read-only memory
KEEP void writeFlash(void) {
  nowhere = (int *)&constant;
  *nowhere = 2;
}

// CHECK: core 0 in jumpWild {{.*}}: jump to 0x00000040, where there is no code
KEEP void jumpWild(void) {
  ((void (*)(void))((char *)nowhere + 1))();
  flag = 1;
}

// CHECK: core 0 in recurse {{.*}}: stack overflow
KEEP int recurse(int depth) {
  volatile int frame[200];
  frame[flag] = depth;
  return flag ? 0 : recurse(depth + 1) + frame[0];
}

// CHECK: core 0 in spin {{.*}}: deadlock
KEEP void spin(void) {
  while (!flag)
    continue;
}

// CHECK: core 0 in trap {{.*}}: illegal instruction
// CHECK-NEXT: status 134
KEEP void trap(void) { __builtin_trap(); }
// clang-format on

int main(int argc, char **argv) {
  switch (argv[argc - 1][0]) {
  case 'r':
    return readWild();
  case 'w':
    writeFlash();
    break;
  case 'j':
    jumpWild();
    break;
  case 's':
    return recurse(0);
  case 'l':
    spin();
    break;
  case 't':
    trap();
  }
}
