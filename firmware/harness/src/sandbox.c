#include "sandbox.h"

#include "board.h"
#include "cortex_m.h"
#include "gate.h"
#include "mpu.h"

#include <string.h>

#define ENGINE_MAGIC 0x3156414Eu /* "NAV1" */
#define PAINT        0xC5A3E19Bu

/* Written by navharness/image.py from the linked engine, never by the engine's own sources. */
typedef struct {
    uint32_t magic;
    uint32_t entries[CALL_KINDS];
    uint32_t code_bytes; /* The initial data follows the code in flash. */
    uint32_t data_bytes;
    uint32_t ram_bytes;
    uint32_t stack_bytes;
} engine_header_t;

typedef struct {
    union {
        nav_config_t config;
        nav_imu_t imu;
        nav_wheel_t wheel;
        nav_gnss_t gnss;
    } input;
    nav_solution_t solution;
    uint32_t unused[]; /* Up to the gate's exception frame at the end. */
} mailbox_t;

enum { REGION_GATE, REGION_FLASH, REGION_RAM, REGION_STACK, REGION_MAILBOX };

extern const engine_header_t engine_header;
extern const uint8_t gate_start[], gate_end[], engine_flash[], engine_flash_end[], stack_guard[];
extern uint8_t engine_ram[], engine_ram_end[];
extern uint32_t engine_stack[], engine_stack_end[], mailbox_end[];
extern mailbox_t mailbox;

static uint32_t call_timeout_ms;

static size_t span(const void *start, const void *end) {
    return (uintptr_t)end - (uintptr_t)start;
}

static uint32_t *stack_top(void) {
    return engine_stack + engine_header.stack_bytes / sizeof(uint32_t);
}

static void paint(uint32_t *start, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof *start; i++)
        start[i] = PAINT;
}

/* The offset of the first word that has lost its paint, or `bytes`. */
static size_t painted_bytes(const uint32_t *start, size_t bytes) {
    size_t offset = 0;
    while (offset < bytes && start[offset / sizeof *start] == PAINT)
        offset += sizeof *start;
    return offset;
}

static size_t mailbox_unused_bytes(void) {
    return span(mailbox.unused, mailbox_end) - sizeof(exception_frame_t);
}

static bool header_is_valid(const engine_header_t *header) {
    size_t flash_bytes = span(engine_flash, engine_flash_end);
    return header->magic == ENGINE_MAGIC && header->code_bytes <= flash_bytes &&
           header->data_bytes <= flash_bytes - header->code_bytes &&
           header->data_bytes <= header->ram_bytes &&
           header->ram_bytes <= span(engine_ram, engine_ram_end) &&
           header->stack_bytes <= span(engine_stack, engine_stack_end);
}

bool sandbox_load(uint32_t watchdog_ms) {
    const engine_header_t *header = &engine_header;
    if (!header_is_valid(header))
        return false;
    mpu_grant(REGION_GATE, gate_start, span(gate_start, gate_end), MPU_READ_EXECUTE);
    mpu_grant(REGION_FLASH, engine_flash, header->code_bytes, MPU_READ_EXECUTE);
    mpu_grant(REGION_STACK, engine_stack, header->stack_bytes, MPU_READ_WRITE);
    mpu_grant(REGION_MAILBOX, &mailbox, span(&mailbox, mailbox_end), MPU_READ_WRITE);
    size_t ram_bytes = mpu_grant(REGION_RAM, engine_ram, header->ram_bytes, MPU_READ_WRITE);
    mpu_enable();

    memset(engine_ram, 0, ram_bytes);
    memcpy(engine_ram, engine_flash + header->code_bytes, header->data_bytes);
    paint(engine_stack, header->stack_bytes);
    paint(mailbox.unused, mailbox_unused_bytes());
    reset_fpscr();
    call_timeout_ms = watchdog_ms;
    return true;
}

static void note_stack_use(uintptr_t lowest_address, result_t *result) {
    uintptr_t top = (uintptr_t)stack_top();
    if (lowest_address < (uintptr_t)stack_guard || lowest_address > top)
        return;
    if (top - lowest_address > result->stack_bytes)
        result->stack_bytes = top - lowest_address;
    if (lowest_address < (uintptr_t)engine_stack)
        result->status = STATUS_STACK_OVERFLOW;
}

static void diagnose(uint32_t exception, result_t *result) {
    uint32_t cfsr = SCB_CFSR;
    result->status = exception == EXCEPTION_SVCALL      ? STATUS_SUPERVISOR_CALL
                     : exception >= EXCEPTION_FIRST_IRQ ? STATUS_HANG
                                                        : STATUS_FAULT;
    result->cfsr = cfsr;
    result->address = cfsr & CFSR_MMARVALID ? SCB_MMFAR : cfsr & CFSR_BFARVALID ? SCB_BFAR : 0;
    SCB_CFSR = cfsr;

    /* The engine chose the stack pointer. Only if the processor could push a frame there, with
     * the engine's own rights, is it safe to follow. */
    exception_frame_t *frame = (exception_frame_t *)process_stack_pointer();
    if (!(cfsr & (CFSR_MSTKERR | CFSR_STKERR))) {
        result->pc = frame->pc;
        result->lr = frame->lr;
        paint(&frame->r0, sizeof *frame);
    }
    uintptr_t stack_pointer = (uintptr_t)(frame + 1);
    note_stack_use(stack_pointer, result);
    /* A push that faults leaves the stack pointer above the address that it tried. */
    const uintptr_t longest_push_bytes = 32 * sizeof(uint32_t);
    if (stack_pointer - result->address <= longest_push_bytes)
        note_stack_use(result->address, result);
}

void sandbox_call(call_t call, const void *input, size_t input_bytes, nav_solution_t *solution,
                  result_t *result) {
    memcpy(&mailbox.input, input, input_bytes);
    if (call == CALL_IMU)
        mailbox.solution = (nav_solution_t){0};
    set_process_stack_pointer((uintptr_t)stack_top());

    if (call_timeout_ms)
        board_watchdog_start(call_timeout_ms);
    uint32_t exception =
        sandbox_enter(call, engine_header.entries[call], &mailbox.input, &mailbox.solution);
    if (call_timeout_ms)
        board_watchdog_stop();

    const exception_frame_t *frame = (const exception_frame_t *)process_stack_pointer();
    if (exception != EXCEPTION_SVCALL || frame->pc != (uintptr_t)gate_returned)
        diagnose(exception, result);
    else if (call == CALL_IMU)
        *solution = mailbox.solution;
}

void sandbox_inspect(result_t *result) {
    size_t untouched_bytes = painted_bytes(engine_stack, engine_header.stack_bytes);
    note_stack_use((uintptr_t)engine_stack + untouched_bytes, result);

    size_t intact_bytes = painted_bytes(mailbox.unused, mailbox_unused_bytes());
    if (result->status == STATUS_OK && intact_bytes < mailbox_unused_bytes()) {
        result->status = STATUS_STRAY_WRITE;
        result->address = (uintptr_t)mailbox.unused + intact_bytes;
    }
}
