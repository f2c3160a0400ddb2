/* Runs the engine's image unprivileged, one call at a time. */
#ifndef SANDBOX_H
#define SANDBOX_H

#include "nav.h"
#include "protocol.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum { CALL_IMU, CALL_WHEEL, CALL_GNSS, CALL_INIT, CALL_KINDS } call_t;

/* Gives the engine fresh memory. Returns false if no valid image is in flash.
 * A call is stopped after `watchdog_ms`; with 0, never. */
bool sandbox_load(uint32_t watchdog_ms);

/* Sets result->status, and the details of a failure. Only CALL_IMU writes `solution`. */
void sandbox_call(call_t call, const void *input, size_t input_bytes, nav_solution_t *solution,
                  result_t *result);

/* Adds what the engine's memory shows: the stack's depth, and writes astray in the mailbox. */
void sandbox_inspect(result_t *result);

#endif
