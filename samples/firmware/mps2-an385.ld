MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 64K
}

ENTRY(resetHandler)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .data : ALIGN(4) { DataStart = .; *(.data*) . = ALIGN(4); DataEnd = .; } > RAM AT > FLASH
  DataImage = LOADADDR(.data);
  .bss : { BssStart = .; *(.bss*) *(COMMON) . = ALIGN(4); BssEnd = .; } > RAM
  end = .;
  StackTop = ORIGIN(RAM) + LENGTH(RAM);
}
