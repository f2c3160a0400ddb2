/* Cycles of ARMv7E-M and FPv4-SP instructions on a Cortex-M4, from its Technical Reference Manual
 * (ARM DDI 0439D: tables 3-1, 3-2 and 7-1, and section 3.3.2). */
#ifndef TIMING_H
#define TIMING_H

#include <stdbool.h>
#include <stdint.h>

/* The manual's P, which is 1 to 3: what a taken branch adds. */
enum { TIMING_REFILL_CYCLES = 2 };

typedef struct {
    uint8_t bytes;
    uint8_t cycles; /* On its own, and without a refill. */
    bool is_it;
    bool sleeps;
    bool may_set_sp;         /* Other than by pushing or popping a register list. */
    bool can_overlap_load;   /* A load or store of one register that takes two cycles. */
    uint16_t address_inputs; /* Its address registers, one bit each. */
    uint16_t loaded;         /* The register of a load that the next access can overlap. */
    uint32_t float_inputs;   /* S registers that it needs in its first cycle. */
    uint32_t float_result;   /* The S register that its arithmetic delivers a cycle late. */
} instruction_t;

/* `second` is ignored if `first` is a 16-bit instruction. */
instruction_t timing_decode(uint16_t first, uint16_t second);

/* What to add to the two instructions' own cycles when one runs straight after the other. */
int timing_pair_cycles(const instruction_t *previous, const instruction_t *next);

#endif
