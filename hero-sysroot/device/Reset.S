/* Every core starts here, with its number in a0. */

  .section .text._start, "ax"
  .globl _start
  .type _start, @function
_start:
  addi t0, a0, 1
  lui t1, %hi(__hero_stack_size)
  addi t1, t1, %lo(__hero_stack_size)
  mul t0, t0, t1
  la sp, __hero_stacks
  add sp, sp, t0

  lui t0, %hi(__hero_tls_size)
  addi t0, t0, %lo(__hero_tls_size)
  mul t0, t0, a0
  la tp, __hero_tls
  add tp, tp, t0
#ifdef __riscv_flen
  li t0, 1 << 13 /* mstatus.FS */
  csrs mstatus, t0
#endif
  tail __hero_start
  .size _start, . - _start
