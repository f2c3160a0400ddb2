/* Encodes again every intact frame on stdin, which it reads argv[1] bytes at a time. */
#include "frame.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    uint8_t chunk[argc > 1 ? atoi(argv[1]) : 1];
    frame_receiver_t receiver = {0};
    frame_init();
    for (size_t count; (count = fread(chunk, 1, sizeof chunk, stdin));) {
        const uint8_t *cursor = chunk;
        frame_t frame;
        while (frame_receive(&receiver, &cursor, chunk + count, &frame)) {
            uint8_t wire[FRAME_MAX_WIRE_BYTES];
            fwrite(wire, 1, frame_encode(&frame, wire), stdout);
        }
    }
    return 0;
}
