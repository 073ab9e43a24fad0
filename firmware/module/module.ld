/* A loadable module for ARM, RISC-V or x64: code and tables in one block, and state in another.
   The top four bits of an address say what it is relative to; see codegen/native/image.py. */
ENTRY(py_import)
py_loader_names = 0x20000000;
py_loader_table = 0x30000000;
SECTIONS {
    .text 0 : { KEEP(*(.entry)) *(.links) *(.text*) *(.rodata*) *(.srodata*) *(.data.rel.ro*) }
    .data 0x10000000 : { *(.state) }
    .unwanted : { *(.data*) *(.sdata*) *(.bss*) *(.sbss*) *(COMMON) *(.got*) }
    /DISCARD/ : { *(.ARM.exidx*) *(.eh_frame*) *(.comment) *(.note*) }
}
ASSERT(SIZEOF(.unwanted) == 0, "a module may have no mutable globals and no global offset table")
