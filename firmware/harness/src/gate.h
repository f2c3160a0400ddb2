/* The switch between the privileged harness and the unprivileged engine (gate.S). */
#ifndef GATE_H
#define GATE_H

#include <stdint.h>

/* Calls entry(input, output) unprivileged on the process stack, and returns the number of the
 * exception that ended it. `call` is only for the meter, which reads it from r0. */
uint32_t sandbox_enter(uint32_t call, uint32_t entry, const void *input, void *output);

/* The handler of every exception that can end a call. */
void sandbox_trap(void);

/* The stacked pc of a call that ended by returning. */
extern const uint8_t gate_returned[];

#endif
