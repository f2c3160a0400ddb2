#include "frame.h"

#include <string.h>

/* CRC-32 of IEEE 802.3 and zlib. A message followed by its own CRC always gives the residue. */
#define CRC_POLYNOMIAL 0xEDB88320u
#define CRC_RESIDUE    0x2144DF1Cu

_Static_assert(FRAME_MAX_BODY_BYTES < 254, "COBS would need its code for a long run");

static uint32_t crc_table[256];

void frame_init(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++)
            crc = (crc >> 1) ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
        crc_table[byte] = crc;
    }
}

static uint32_t crc32(const uint8_t *bytes, size_t count) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < count; i++)
        crc = (crc >> 8) ^ crc_table[(crc ^ bytes[i]) & 0xFF];
    return ~crc;
}

size_t frame_encode(const frame_t *frame, uint8_t wire[FRAME_MAX_WIRE_BYTES]) {
    size_t end = 1;
    wire[end++] = frame->type;
    wire[end++] = frame->sequence;
    for (size_t i = 0; i < frame->payload_bytes; i++)
        wire[end++] = frame->payload[i];
    uint32_t crc = crc32(wire + 1, end - 1);
    for (int i = 0; i < FRAME_CRC_BYTES; i++)
        wire[end++] = (uint8_t)(crc >> 8 * i);
    wire[end] = 0;

    /* The first byte and every zero become the distance to the next zero. */
    size_t link = 0;
    for (size_t i = 1; i <= end; i++) {
        if (wire[i] == 0) {
            wire[link] = (uint8_t)(i - link);
            link = i;
        }
    }
    return end + 1;
}

/* Decodes in place. `end` is where the closing zero was. */
static bool decode(uint8_t *wire, size_t end, frame_t *frame) {
    if (end < 1 + FRAME_HEADER_BYTES + FRAME_CRC_BYTES || end > 1 + FRAME_MAX_BODY_BYTES)
        return false;
    size_t link = 0;
    while (link < end) {
        size_t distance = wire[link];
        wire[link] = 0;
        link += distance;
    }
    const uint8_t *body = wire + 1;
    size_t body_bytes = end - 1;
    if (link != end || crc32(body, body_bytes) != CRC_RESIDUE)
        return false;
    *frame = (frame_t){.type = body[0],
                       .sequence = body[1],
                       .payload = body + FRAME_HEADER_BYTES,
                       .payload_bytes = body_bytes - FRAME_HEADER_BYTES - FRAME_CRC_BYTES};
    return true;
}

bool frame_receive(frame_receiver_t *receiver, const uint8_t **cursor, const uint8_t *end,
                   frame_t *frame) {
    while (*cursor < end) {
        const uint8_t *zero = memchr(*cursor, 0, (size_t)(end - *cursor));
        size_t count = (size_t)((zero ? zero : end) - *cursor);
        /* An overlong frame fills the buffer, which is longer than any that decodes. */
        size_t room = sizeof receiver->wire - receiver->wire_bytes;
        size_t kept = count < room ? count : room;
        memcpy(receiver->wire + receiver->wire_bytes, *cursor, kept);
        receiver->wire_bytes += kept;
        *cursor = zero ? zero + 1 : end;
        if (zero) {
            size_t wire_bytes = receiver->wire_bytes;
            receiver->wire_bytes = 0;
            if (decode(receiver->wire, wire_bytes, frame))
                return true;
        }
    }
    return false;
}
