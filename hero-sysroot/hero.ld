/* HERO's cluster. Define __hero_l1_size, __hero_l2_size, __hero_cores,
 * __hero_stack_size and __hero_dma before this script. The host loads every
 * section at its address, and clears the rest of both memories. */

ENTRY(_start)
EXTERN(__hero_stdout __hero_stderr)

MEMORY {
  L1 (rw) : ORIGIN = 0x10000000, LENGTH = __hero_l1_size
  L2 (rwx) : ORIGIN = 0x1C000000, LENGTH = __hero_l2_size
}

SECTIONS {
  /* The runtime's own variables are here too: L2 is 17 times slower. */
  .l1 : {
    *(.data_l1 .data_l1.* .bss_l1 .bss_l1.* .heapsram .l1cluster_g .data_tiny_l1)
    *libtaffo-hero.a:*(.data .data.* .sdata .sdata.* .bss .bss.* .sbss .sbss.*)
  } > L1
  .l1.cores (NOLOAD) : ALIGN(16) {
    __hero_tls = .;
    . += __hero_cores * __hero_tls_size;
    __hero_stacks = .;
    . += __hero_cores * __hero_stack_size;
    __hero_l1_heap = .;
  } > L1

  /* Aligning the libraries to cache lines keeps their speed from depending on
   * what else is linked. */
  .text.libraries : SUBALIGN(16) {
    *libtaffo-hero.a:*(.text .text.*)
    *libgcc.a:*(.text .text.*)
    *libc.a:*(.text .text.*)
  } > L2
  .text : ALIGN(16) { *(.text .text.*) } > L2
  .rodata : {
    *(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.* .got)
  } > L2
  __hero_writable = .;
  .init_array : ALIGN(4) {
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
    KEEP(*(.init_array))
    __init_array_end = .;
  } > L2

  /* Only an image: each core copies it to its part of __hero_tls. */
  .tdata : ALIGN(16) { *(.tdata .tdata.*) } > L2
  .tbss : { *(.tbss .tbss.*) } > L2
  __tdata_source = ADDR(.tdata);
  __tdata_size = SIZEOF(.tdata);
  __hero_tls_size = ALIGN(ADDR(.tbss) + SIZEOF(.tbss) - ADDR(.tdata), 16);

  .data : { *(.data .data.* .sdata .sdata.* .l2_data) } > L2
  .bss (NOLOAD) : {
    *(.sbss .sbss.* .bss .bss.* COMMON)
    . = ALIGN(8);
    __hero_l2_heap = .;
  } > L2

  .taffo.board 0 (INFO) : { KEEP(*(.taffo.board)) }
  /DISCARD/ : { *(.eh_frame .eh_frame_hdr .fini_array .fini_array.*) }
}

/* The names that HERO's own script gives the memory map. */
__pulp_l1_base = ORIGIN(L1);
__pulp_l1_end = ORIGIN(L1) + LENGTH(L1);
__pulp_l1_alias_base = 0x1B000000;
__pulp_l1_alias_end = __pulp_l1_alias_base + LENGTH(L1);
__pulp_l2_base = ORIGIN(L2);
__pulp_l2_end = ORIGIN(L2) + LENGTH(L2);
__pulp_cluster_size = 0x400000;
__rt_nb_cluster = 1;
__rt_nb_pe = __hero_cores;
__rt_stack_size = __hero_stack_size;

ASSERT(__hero_stack_size % 16 == 0, "stackBytes must be a multiple of 16")
