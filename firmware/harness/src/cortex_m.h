/* The few ARMv7-M system registers and instructions that the harness uses. */
#ifndef CORTEX_M_H
#define CORTEX_M_H

#include <stdint.h>

#define SYSTEM_REGISTER(address) (*(volatile uint32_t *)(address))

#define NVIC_ISER SYSTEM_REGISTER(0xE000E100)
#define NVIC_ICER SYSTEM_REGISTER(0xE000E180)
#define NVIC_ICPR SYSTEM_REGISTER(0xE000E280)
#define SCB_AIRCR SYSTEM_REGISTER(0xE000ED0C)
#define SCB_CFSR  SYSTEM_REGISTER(0xE000ED28)
#define SCB_MMFAR SYSTEM_REGISTER(0xE000ED34)
#define SCB_BFAR  SYSTEM_REGISTER(0xE000ED38)
#define SCB_CPACR SYSTEM_REGISTER(0xE000ED88)
#define MPU_CTRL  SYSTEM_REGISTER(0xE000ED94)
#define MPU_RNR   SYSTEM_REGISTER(0xE000ED98)
#define MPU_RBAR  SYSTEM_REGISTER(0xE000ED9C)
#define MPU_RASR  SYSTEM_REGISTER(0xE000EDA0)
#define FPU_FPCCR SYSTEM_REGISTER(0xE000EF34)

#define AIRCR_SYSTEM_RESET 0x05FA0004u
#define CPACR_FPU_ENABLE   (0xFu << 20)
#define CFSR_MSTKERR       (1u << 4)
#define CFSR_MMARVALID     (1u << 7)
#define CFSR_STKERR        (1u << 12)
#define CFSR_BFARVALID     (1u << 15)

enum { EXCEPTION_SVCALL = 11, EXCEPTION_FIRST_IRQ = 16 };

typedef void (*handler_t)(void);

/* What the processor pushes when it takes an exception. */
typedef struct {
    uint32_t r0, r1, r2, r3, r12, lr, pc, xpsr;
} exception_frame_t;

static inline void synchronise(void) {
    __asm__ volatile("dsb\n\tisb" ::: "memory");
}

static inline void mask_interrupts(void) {
    __asm__ volatile("cpsid i" ::: "memory");
}

static inline void unmask_interrupts(void) {
    __asm__ volatile("cpsie i" ::: "memory");
}

static inline void wait_for_interrupt(void) {
    __asm__ volatile("wfi" ::: "memory");
}

static inline uintptr_t process_stack_pointer(void) {
    uintptr_t psp;
    __asm__ volatile("mrs %0, psp" : "=r"(psp)::"memory");
    return psp;
}

static inline void set_process_stack_pointer(uintptr_t psp) {
    __asm__ volatile("msr psp, %0" ::"r"(psp) : "memory");
}

static inline void reset_fpscr(void) {
    __asm__ volatile("vmsr fpscr, %0" ::"r"(0));
}

#endif
