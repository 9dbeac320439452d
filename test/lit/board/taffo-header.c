// taffo.h's macros spell the annotations, and GCC ignores them quietly.
// RUN: taffo -E %s | FileCheck %s
// RUN: riscv64-unknown-elf-gcc --specs=picolibc.specs -std=c99 -Wall -Wextra \
// RUN:   -Wpedantic -Wno-comment -Werror -I %build/share/taffo/include -fsyntax-only %s
// RUN: clang -I %build/share/taffo/include -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=TEXT

// The default handler says where, and a program can replace it.
// RUN: taffo --board cortex-m3 %s -o %t
// RUN: taffo-run %t 2>&1 | FileCheck %s --check-prefix=DEFAULT
// DEFAULT: pid.c:1040: taffo: 'sum' is outside its range [-1, 1]
// RUN: taffo --board cortex-m3 -DOWN %s -o %t
// RUN: taffo-run %t 2>&1 | FileCheck %s --check-prefix=OWN
// OWN: own handler 1040

#include <stdio.h>
#include <taffo.h>

#define LIMIT 2.5

// CHECK: float a __attribute__((annotate(
// TEXT: c"scalar()\00"
float a TAFFO_SCALAR;
// TEXT: c"scalar(range(-2.5, 2.5))\00"
float b TAFFO_RANGE(-LIMIT, LIMIT);
// TEXT: c"scalar(range(0, 1) error(1e-3))\00"
float c TAFFO_RANGE_ERROR(0, 1, 1e-3);
// TEXT: c"scalar(range(0, 1) final)\00"
float d TAFFO_FINAL(0, 1);
// TEXT: c"scalar(range(0, 1) type(16 14))\00"
float e TAFFO_FORMAT(0, 1, 16, 14);
// TEXT: c"scalar(range(0, 1) disabled)\00"
float f TAFFO_KEEP_FLOAT(0, 1);
// TEXT: c"target('g') scalar()\00"
float g TAFFO_TARGET(g);
// TEXT: c"target('h') scalar(range(0, 1) final)\00"
float h TAFFO_TARGET_FINAL(h, 0, 1);
// TEXT: c"struct[void, scalar(range(0, 2.5))]\00"
struct {
  int n;
  float x;
} pair TAFFO(struct[void, scalar(range(0, LIMIT))]);

#ifdef OWN
void taffo_range_failure(const char *file, unsigned line, const char *variable,
                         const char *range) {
  printf("own handler %u %s %s %s\n", line, file, variable, range);
}
#endif

int main(void) { taffo_range_failure("pid.c", 1040, "sum", "[-1, 1]"); }
