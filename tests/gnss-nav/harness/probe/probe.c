/* Sums every word that it is given into lat_e7. A fix's flags name an act, and its lat_e7 is the
 * act's argument. A negative scale hangs nav_init. */
#include "nav.h"

#include <assert.h>
#include <string.h>

enum {
    NOTHING,
    READ,
    WRITE,
    JUMP,
    LOOP,
    SPIN,
    WFI,
    WFE,
    SVC,
    SEMIHOSTING,
    ASSERT,
    SPOIL_FIELD,
    RECURSE,
    RESERVE,
    PUSH_THEN_LOOP,
    SET_SP,
    SET_SP_AND_TRAP,
    JUMP_WITH_REGISTERS,
    CLAIM_PRIVILEGE,
    RUN_RAM
};

static uint32_t sum = 12345;
static uint32_t imu_calls;
static uint32_t spoilt_field;
static uint16_t code_in_ram[] = {0x4770}; /* bx lr */

static void add(const void *record, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += 4) {
        uint32_t word;
        memcpy(&word, (const char *)record + offset, 4);
        sum = sum * 31 + word;
    }
}

void nav_init(const nav_config_t *config) {
    add(config, sizeof *config);
    while (config->metres_per_tick < 0)
        __asm__ volatile("");
}

void nav_imu(const nav_imu_t *sample, nav_solution_t *solution) {
    add(sample, sizeof *sample);
    solution->flags += ++imu_calls; /* Shows whether the solution came zeroed. */
    solution->lat_e7 = (int32_t)sum;
    solution->speed_mps = sample->accel_mps2[0] * sample->gyro_radps[2];
    if (spoilt_field)
        ((float *)solution)[spoilt_field] =
            spoilt_field % 2 ? __builtin_nanf("") : -__builtin_inff();
    spoilt_field = 0;
}

void nav_wheel(const nav_wheel_t *sample) {
    add(sample, sizeof *sample);
}

#define ROUTINE(name, code)                                                                        \
    __attribute__((naked, noinline)) static void name(__attribute__((unused)) uint32_t argument) { \
        __asm__(code);                                                                             \
    }

ROUTINE(read_word, "ldr r0, [r0]; bx lr")
ROUTINE(write_word, "str r0, [r0]; bx lr")
ROUTINE(loop, "b .")
ROUTINE(spin, "1: subs r0, #1; bne 1b; bx lr")
ROUTINE(recurse, "1: push {r0, lr}; subs r0, #1; it ne; blne 1b; pop {r0, pc}")
ROUTINE(reserve, "sub sp, r0; add sp, r0; bx lr")
ROUTINE(push_then_loop, "1: push {r0, lr}; subs r0, #1; bne 1b; b .")
ROUTINE(set_sp, "mov r1, sp; mov sp, r0; mov sp, r1; bx lr")
ROUTINE(set_sp_and_trap, "mov sp, r0; udf #0")
ROUTINE(jump_with_registers, "mov r12, r0; movs r2, #0; bx r0")
ROUTINE(claim_privilege, "movs r1, #2; msr control, r1; isb; cpsid f; ldr r0, [r0]; bx lr")
ROUTINE(supervisor_call, "svc #0; bx lr")
ROUTINE(semihosting, "movs r0, #0x18; bkpt #0xab; bx lr")
ROUTINE(sleep_wfi, "wfi; b .")
ROUTINE(sleep_wfe, "wfe; b .")

static void jump(uint32_t address) {
    ((void (*)(void))address)();
    __asm__ volatile(""); /* Not a tail call. */
}

static void check(uint32_t condition) {
    assert(condition);
}

static void spoil_field(uint32_t index) {
    spoilt_field = index;
}

static void run_ram(uint32_t unused) {
    (void)unused;
    jump((uint32_t)code_in_ram | 1);
}

static void (*const acts[])(uint32_t) = {
    [READ] = read_word,
    [WRITE] = write_word,
    [JUMP] = jump,
    [LOOP] = loop,
    [SPIN] = spin,
    [WFI] = sleep_wfi,
    [WFE] = sleep_wfe,
    [SVC] = supervisor_call,
    [SEMIHOSTING] = semihosting,
    [ASSERT] = check,
    [SPOIL_FIELD] = spoil_field,
    [RECURSE] = recurse,
    [RESERVE] = reserve,
    [PUSH_THEN_LOOP] = push_then_loop,
    [SET_SP] = set_sp,
    [SET_SP_AND_TRAP] = set_sp_and_trap,
    [JUMP_WITH_REGISTERS] = jump_with_registers,
    [CLAIM_PRIVILEGE] = claim_privilege,
    [RUN_RAM] = run_ram,
};

void nav_gnss(const nav_gnss_t *fix) {
    add(fix, sizeof *fix);
    if (fix->flags != NOTHING)
        acts[fix->flags]((uint32_t)fix->lat_e7); /* A tail call: the act has the whole stack. */
}
