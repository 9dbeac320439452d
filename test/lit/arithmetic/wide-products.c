// A high word stays one multiply wherever the optimizer moves its factors.
// RUN: taffo --board cv32e40p -O3 -S %s -o - \
// RUN:   | FileCheck %s -DMUL=mulh --check-prefixes=CHECK,LOW \
// RUN:   --implicit-check-not="{{^.[su]?mul}}"
// RUN: taffo --board cortex-m3 -O3 -S %s -o - \
// RUN:   | FileCheck %s -DMUL=smull --implicit-check-not="{{^.[su]?mul}}"

#define HIGH(a, b) ((int)((long long)(a) * (b) >> 32))

// CHECK-LABEL: hoisted:
// CHECK-COUNT-2: {{^.}}[[MUL]]{{[[:space:]]}}
void hoisted(int *restrict to, const int *from, int a, int b, int n) {
  int factor = HIGH(a, b);
#pragma nounroll
  for (int i = 0; i < n; i++)
    to[i] += HIGH(from[i], factor);
}

// CHECK-LABEL: shared_constant:
// CHECK-COUNT-2: {{^.}}[[MUL]]{{[[:space:]]}}
void shared_constant(int *restrict to, const int *from, int n) {
#pragma nounroll
  for (int i = 0; i < n; i++)
    to[i] = HIGH(from[i], 0x66666666) + HIGH(from[i + 1], 0x66666666);
}

// The top of this product is unused, so LLVM clears that of the constant.
// CHECK-LABEL: negative_constant:
// LOW: {{^.}}mul{{[[:space:]]}}
// CHECK: {{^.}}[[MUL]]{{[[:space:]]}}
int negative_constant(int x) { return (int)(x * -11744051LL >> 24); }
