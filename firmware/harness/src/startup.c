#include "cortex_m.h"
#include "gate.h"

#include <string.h>

extern uint8_t data_load[], data_start[], data_end[], bss_start[], bss_end[], harness_stack_top[];

int main(void);

/* QEMU runs with -no-reboot, where this ends it. */
_Noreturn void system_reset(void) {
    synchronise();
    SCB_AIRCR = AIRCR_SYSTEM_RESET;
    for (;;)
        wait_for_interrupt();
}

_Noreturn void reset_handler(void) {
    SCB_CPACR |= CPACR_FPU_ENABLE;
    /* Only the engine uses the FPU, so exceptions need not save its registers. */
    FPU_FPCCR = 0;
    synchronise();
    memcpy(data_start, data_load, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    main();
    system_reset();
}

/* The configurable faults stay disabled, so they all arrive as HardFault. */
__attribute__((section(".vectors"), used)) static const struct {
    void *stack_top;
    handler_t reset, nmi, hard_fault, unused_4_to_10[7], svcall, unused_12_to_15[4];
} vectors = {
    .stack_top = harness_stack_top,
    .reset = reset_handler,
    .nmi = system_reset,
    .hard_fault = sandbox_trap,
    .svcall = sandbox_trap,
};
