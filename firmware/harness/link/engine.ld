/* The engine is an image of its own: it shares no symbol and no library code with the harness. */
INCLUDE memory.ld
ENTRY(nav_init)

SECTIONS
{
    .text : { *(.text .text.* .rodata .rodata.*) } > ENGINE_FLASH
    .constructors : { KEEP(*(.preinit_array* .init_array* .ctors*)) } > ENGINE_FLASH
    .data : { *(.data .data.*) } > ENGINE_RAM AT > ENGINE_FLASH
    .bss (NOLOAD) : { *(.bss .bss.* COMMON) } > ENGINE_RAM
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}

/* Where newlib's heap begins. */
PROVIDE(end = ALIGN(ADDR(.bss) + SIZEOF(.bss), 8));

ASSERT(SIZEOF(.constructors) == 0, "constructors are never run: do their work in nav_init")
