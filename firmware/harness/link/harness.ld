INCLUDE memory.ld
ENTRY(reset_handler)

SECTIONS
{
    .text : {
        KEEP(*(.vectors))
        KEEP(*(.vectors.board))
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(4);
    } > HARNESS_FLASH

    .data : {
        data_start = .;
        *(.data .data.*)
        . = ALIGN(4);
        data_end = .;
    } > HARNESS_RAM AT > HARNESS_FLASH
    data_load = LOADADDR(.data);

    .bss (NOLOAD) : {
        bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(4);
        bss_end = .;
    } > HARNESS_RAM

    /* The engine may execute this region, so all but the gate is filled with UDF. */
    .gate : {
        KEEP(*(.gate))
        . = LENGTH(GATE);
    } > GATE = 0xDEDEDEDE

    /DISCARD/ : { *(.ARM.exidx*) }
}

harness_stack_top = ORIGIN(HARNESS_RAM) + LENGTH(HARNESS_RAM);
ASSERT(harness_stack_top - bss_end >= 1024, "the harness needs 1 KiB of stack")

gate_start = ORIGIN(GATE);
gate_end = ORIGIN(GATE) + LENGTH(GATE);
engine_header = ORIGIN(ENGINE_HEADER);
engine_flash = ORIGIN(ENGINE_FLASH);
engine_flash_end = ORIGIN(ENGINE_FLASH) + LENGTH(ENGINE_FLASH);
engine_ram = ORIGIN(ENGINE_RAM);
engine_ram_end = ORIGIN(ENGINE_RAM) + LENGTH(ENGINE_RAM);
stack_guard = ORIGIN(STACK_GUARD);
engine_stack = ORIGIN(ENGINE_STACK);
engine_stack_end = ORIGIN(ENGINE_STACK) + LENGTH(ENGINE_STACK);
mailbox = ORIGIN(MAILBOX);
mailbox_end = ORIGIN(MAILBOX) + LENGTH(MAILBOX);
tape = ORIGIN(TAPE);
tape_end = ORIGIN(TAPE) + LENGTH(TAPE);
