// Wait states slow each branch and each read of a constant, unless the flash
// accelerator has kept the line.
// DEFINE: %{flags} =
// DEFINE: %{run} = taffo --board stm32f207 -O2 %s -o %t %{flags} && \
// DEFINE:   taffo-run --measure kernel --stats - %t | FileCheck %s --check-prefix

// A round is a load (2), a subtraction (1) and a taken branch (3).
// REDEFINE: %{flags} = --set main.memories.flash.waitStates=0
// RUN: %{run} IDEAL
// IDEAL: "cycles": 60{{[0-2][0-9]}},
// REDEFINE: %{flags} =
// RUN: %{run} IDEAL
// REDEFINE: %{flags} = --set main.memories.flash.cacheLines=0
// RUN: %{run} SLOW
// SLOW: "cycles": 120{{[0-2][0-9]}},

static const int constant = 7;

__attribute__((noinline)) void kernel(void) {
  int rounds = 1000, value;
  __asm__ volatile("1: ldr %1, [%2]; subs %0, #1; bne 1b"
                   : "+l"(rounds), "=&l"(value)
                   : "l"(&constant)
                   : "cc");
}

int main(void) { kernel(); }
