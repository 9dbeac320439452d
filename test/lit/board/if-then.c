// The emulator ends a block at a page, even inside an IT. Pausing there, as the
// virtual board does now and then, changes neither the result nor the count.
// RUN: taffo --board cortex-m3 -O1 %s -o %t
// RUN: taffo-run --measure count --stats - %t | FileCheck %s
// CHECK: 2000000
// CHECK: "instructions": 8000003,

#include <stdio.h>

__asm__(".text\n.balign 4096\n.space 4096 - 8\n"
        ".globl count\n.type count, %function\n"
        "count: movs r1, #0\n"
        "1: cmp r0, #0; ittet ne; addne r1, #1\n"
        // The next page.
        "addne r1, #2; addeq r1, #7; subne r1, #1\n"
        "subs r0, #1; bne 1b; mov r0, r1; bx lr\n"
        ".size count, . - count");

int count(int rounds);

int main(void) { printf("%d\n", count(1000000)); }
