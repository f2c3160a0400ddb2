/* One drive at a time: turns requests into calls of the engine, and outcomes into replies. */
#ifndef DRIVE_H
#define DRIVE_H

#include "frame.h"
#include "nav.h"
#include "protocol.h"

/* Starts zeroed, but for watchdog_ms. */
typedef struct {
    uint32_t watchdog_ms;
    bool running;
    struct {
        bool exists;
        uint8_t type;
        uint8_t payload[FRAME_MAX_PAYLOAD_BYTES];
    } last_request;
    nav_solution_t solution;
    result_t result;
    frame_t reply;
} drive_t;

/* A request that equals the one before, sequence number included, is a retry: it gets the same
 * reply again, and the engine does not see it. */
const frame_t *drive_handle(drive_t *drive, const frame_t *request);

#endif
