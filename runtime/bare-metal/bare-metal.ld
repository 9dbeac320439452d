/* One core with flash and RAM. Define __flash, __flash_size, __ram and
 * __ram_size before this script, and optionally __stack_size. */

ENTRY(_start)

MEMORY {
  flash (rx) : ORIGIN = __flash, LENGTH = __flash_size
  ram (rw) : ORIGIN = __ram, LENGTH = __ram_size
}

__stack = ORIGIN(ram) + LENGTH(ram);
PROVIDE(__stack_size = LENGTH(ram) / 16);

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > flash
  /* A branch costs more when its target is misaligned. Aligning the libraries
   * keeps their speed from depending on what else is linked. */
  .text.libraries : SUBALIGN(4) {
    *libtaffo-bare-metal.a:mem*(.text .text.*)
    *libgcc.a:*(.text .text.*)
    *libc.a:*(.text .text.*)
  } > flash
  .text : { *(.text .text.*) } > flash
  .rodata : {
    *(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.*)
    *(.got .got.*)
    *(.gcc_except_table .gcc_except_table.* .ARM.extab .ARM.extab.*)
  } > flash
  .ARM.exidx : {
    __exidx_start = .;
    *(.ARM.exidx .ARM.exidx.*)
    __exidx_end = .;
  } > flash
  .init_array : ALIGN(4) {
    __preinit_array_start = .;
    KEEP(*(.preinit_array))
    __preinit_array_end = .;
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
    KEEP(*(.init_array))
    __init_array_end = .;
    __fini_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
    KEEP(*(.fini_array))
    __fini_array_end = .;
  } > flash

  /* Only an image: start-up copies it to __tls_base. */
  .tdata : ALIGN(8) { *(.tdata .tdata.*) } > flash
  .tbss : { *(.tbss .tbss.*) } > flash
  __tdata_source = ADDR(.tdata);
  __tdata_size = SIZEOF(.tdata);
  __tls_align = MAX(8, MAX(ALIGNOF(.tdata), ALIGNOF(.tbss)));
  __arm32_tls_tcb_offset = __tls_align;
  __tls_size = ADDR(.tbss) + SIZEOF(.tbss) - ADDR(.tdata);

  .data : ALIGN(8) {
    __data_start = .;
    *(.data .data.*)
    __global_pointer$ = . + 0x800;
    *(.sdata .sdata.*)
    . = ALIGN(8);
    __data_end = .;
  } > ram AT> flash
  __data_source = LOADADDR(.data);

  .bss (NOLOAD) : ALIGN(8) {
    __bss_start = .;
    *(.sbss .sbss.* .bss .bss.* COMMON)
    . = ALIGN(__tls_align);
    __tls_base = .;
    . += __tls_size;
    . = ALIGN(8);
    __bss_end = .;
  } > ram AT> ram
  __heap_start = .;
  __heap_end = __stack - __stack_size;

  .taffo.board 0 (INFO) : { KEEP(*(.taffo.board)) }
  /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}

ASSERT(__heap_start <= __heap_end,
       "static data and the stack don't fit in RAM; see stackBytes and memories in the board profile")
