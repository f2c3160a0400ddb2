/* All that the harness needs from a board, besides link/memory.ld. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

void board_init(void);

/* Both block. */
uint8_t board_uart_read(void);
void board_uart_write(const uint8_t *bytes, size_t count);

/* A one-shot timer whose interrupt vector is sandbox_trap. */
void board_watchdog_start(uint32_t timeout_ms);
void board_watchdog_stop(void);

/* The preloaded requests and their length, or NULL if there are none. */
const uint8_t *board_tape(size_t *tape_bytes);

#endif
