// A word times a constant gives the right 64 bits, whatever shifts and sums the
// back end makes of that constant.
// RUN: taffo -O2 --board cv32e40p %s -o %t && taffo-run %t | FileCheck %s
// RUN: taffo -O2 --board cortex-m3 %s -o %t && taffo-run %t | FileCheck %s
// CHECK: 0 wrong

#include <stdint.h>
#include <stdio.h>

static volatile int32_t Word = -123456789;
static volatile int64_t Factor;
static int Wrong;

__attribute__((noinline)) static void check(int64_t Signed, int64_t Unsigned,
                                            int64_t Constant) {
  Factor = Constant;
  if (Signed != Word * Factor || Unsigned != (uint32_t)Word * Factor) {
    printf("times %lld\n", (long long)Constant);
    ++Wrong;
  }
}

#define ONE(C) check(Word *(C), (uint32_t)Word *(C), C)
#define BOTH(C) ONE(C), ONE(-(C))
#define NEAR(Bit)                                                              \
  BOTH(1LL << (Bit)), BOTH((1LL << (Bit)) + 1), BOTH((1LL << (Bit)) - 1),      \
      BOTH(3LL << ((Bit) - 1))

int main(void) {
  NEAR(1), NEAR(2), NEAR(3), NEAR(11), NEAR(16), NEAR(30);
  ONE(-(1LL << 31)), BOTH(1234567891LL);
  printf("%d wrong\n", Wrong);
}
