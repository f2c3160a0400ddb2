/* Takes requests from the tape if there is one, and from the UART if not. */
#include "board.h"
#include "drive.h"

/* Far past every deadline: it catches a call that will never return. */
enum { WATCHDOG_MS = 2000 };

static frame_receiver_t receiver;

static void send(const frame_t *reply) {
    uint8_t wire[FRAME_MAX_WIRE_BYTES];
    board_uart_write(wire, frame_encode(reply, wire));
}

/* No watchdog here: its timing would vary from run to run, and the meter catches hangs. */
static void play_tape(const uint8_t *cursor, const uint8_t *end) {
    drive_t drive = {.watchdog_ms = 0};
    frame_t request;
    while (frame_receive(&receiver, &cursor, end, &request)) {
        const frame_t *reply = drive_handle(&drive, &request);
        if (reply->type != REPLY_ACK)
            send(reply);
        if (reply->type == REPLY_RESULT)
            return;
    }
}

static _Noreturn void serve_uart(void) {
    drive_t drive = {.watchdog_ms = WATCHDOG_MS};
    for (;;) {
        const uint8_t byte = board_uart_read();
        const uint8_t *cursor = &byte;
        frame_t request;
        if (frame_receive(&receiver, &cursor, &byte + 1, &request))
            send(drive_handle(&drive, &request));
    }
}

int main(void) {
    board_init();
    frame_init();
    size_t tape_bytes;
    const uint8_t *tape = board_tape(&tape_bytes);
    if (!tape)
        serve_uart();
    play_tape(tape, tape + tape_bytes);
    return 0;
}
