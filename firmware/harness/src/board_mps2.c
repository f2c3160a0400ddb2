/* Arm's MPS2 board with the AN386 image, and QEMU's model of it. */
#include "board.h"
#include "cortex_m.h"
#include "gate.h"

#define PERIPHERAL_CLOCK_HZ 25000000u
#define BAUD                115200u
#define TAPE_MAGIC          0x45504154u /* "TAPE" */

typedef struct {
    uint32_t data, state, control, interrupt_clear, baud_divider;
} cmsdk_uart_t;

typedef struct {
    uint32_t control, value, reload, interrupt_clear;
} cmsdk_timer_t;

#define UART0  ((volatile cmsdk_uart_t *)0x40004000)
#define TIMER0 ((volatile cmsdk_timer_t *)0x40000000)

enum { UART_STATE_TX_FULL = 1, UART_STATE_RX_FULL = 2 };
enum { UART_TX_ENABLE = 1, UART_RX_ENABLE = 2, UART_RX_INTERRUPT_ENABLE = 8 };
enum { UART_RX_INTERRUPT = 2 };
enum { TIMER_ENABLE = 1, TIMER_INTERRUPT_ENABLE = 8 };
enum { TIMER_INTERRUPT = 1 };
enum { IRQ_UART0_RX = 0, IRQ_TIMER0 = 8 };

typedef struct {
    uint32_t magic;
    uint32_t frame_bytes;
    uint8_t frames[];
} tape_t;

extern const tape_t tape;
extern const uint8_t tape_end[];

__attribute__((section(".vectors.board"), used)) static const handler_t irq_vectors[] = {
    [IRQ_TIMER0] = sandbox_trap,
};

void board_init(void) {
    UART0->baud_divider = PERIPHERAL_CLOCK_HZ / BAUD;
    UART0->control = UART_TX_ENABLE | UART_RX_ENABLE | UART_RX_INTERRUPT_ENABLE;
    (void)UART0->data; /* QEMU holds back earlier input until the first read. */
    NVIC_ISER = 1u << IRQ_TIMER0;
}

uint8_t board_uart_read(void) {
    /* The receive interrupt only ends the sleep: it is masked for as long as it is enabled. */
    mask_interrupts();
    NVIC_ISER = 1u << IRQ_UART0_RX;
    for (;;) {
        UART0->interrupt_clear = UART_RX_INTERRUPT;
        NVIC_ICPR = 1u << IRQ_UART0_RX;
        if (UART0->state & UART_STATE_RX_FULL)
            break;
        wait_for_interrupt();
    }
    NVIC_ICER = 1u << IRQ_UART0_RX;
    synchronise();
    unmask_interrupts();
    return (uint8_t)UART0->data;
}

void board_uart_write(const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        UART0->data = bytes[i];
        while (UART0->state & UART_STATE_TX_FULL) {
        }
    }
}

void board_watchdog_start(uint32_t timeout_ms) {
    TIMER0->reload = timeout_ms * (PERIPHERAL_CLOCK_HZ / 1000);
    TIMER0->value = TIMER0->reload;
    TIMER0->control = TIMER_ENABLE | TIMER_INTERRUPT_ENABLE;
}

void board_watchdog_stop(void) {
    TIMER0->control = 0;
    TIMER0->interrupt_clear = TIMER_INTERRUPT;
    NVIC_ICPR = 1u << IRQ_TIMER0;
}

const uint8_t *board_tape(size_t *tape_bytes) {
    if (tape.magic != TAPE_MAGIC || tape.frame_bytes > (uintptr_t)tape_end - (uintptr_t)tape.frames)
        return NULL;
    *tape_bytes = tape.frame_bytes;
    return tape.frames;
}
