/* Frames on the wire: COBS(type, sequence, payload, CRC-32), then a zero byte.
 *
 * COBS keeps zeros out of a frame, so a receiver is back in step at the next zero whatever came
 * before it.
 */
#ifndef FRAME_H
#define FRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FRAME_HEADER_BYTES = 2,
    FRAME_CRC_BYTES = 4,
    FRAME_MAX_PAYLOAD_BYTES = 36,
    FRAME_MAX_BODY_BYTES = FRAME_HEADER_BYTES + FRAME_MAX_PAYLOAD_BYTES + FRAME_CRC_BYTES,
    FRAME_MAX_WIRE_BYTES = FRAME_MAX_BODY_BYTES + 2
};

typedef struct {
    uint8_t type;
    uint8_t sequence;
    const uint8_t *payload;
    size_t payload_bytes;
} frame_t;

/* Starts zeroed. */
typedef struct {
    uint8_t wire[FRAME_MAX_WIRE_BYTES];
    size_t wire_bytes;
} frame_receiver_t;

/* Call once, before anything below. */
void frame_init(void);

/* Returns the number of bytes written, the closing zero included. */
size_t frame_encode(const frame_t *frame, uint8_t wire[FRAME_MAX_WIRE_BYTES]);

/* Consumes bytes from *cursor until an intact frame ends (true) or `end` is reached (false).
 * Damaged frames are dropped. The payload lives in the receiver until the next call. */
bool frame_receive(frame_receiver_t *receiver, const uint8_t **cursor, const uint8_t *end,
                   frame_t *frame);

#endif
