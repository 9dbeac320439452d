/* From reset to the point where C++ can run: a stack, and the FPU if the code
 * uses one. */

#if defined(__riscv)

  .section .vectors, "ax"
  .globl _start
  .type _start, @function
_start:
  .option push
  .option norelax
  la gp, __global_pointer$
  .option pop
  la sp, __stack
#ifdef __riscv_flen
  li t0, 1 << 13 /* mstatus.FS */
  csrs mstatus, t0
#endif
  tail __taffo_start
  .size _start, . - _start

#else

  .syntax unified
  .section .vectors, "a"
  .word __stack
  .word _start

  .section .text._start, "ax"
  .globl _start
  .type _start, %function
_start:
  ldr r0, =__stack
  mov sp, r0
#ifdef __ARM_FP
  ldr r0, =0xE000ED88 /* CPACR */
  ldr r1, =0xF << 20
  str r1, [r0]
  dsb
  isb
#endif
  bl __taffo_start
  .size _start, . - _start

#endif
