#include "drive.h"

#include "sandbox.h"

#include <string.h>

_Static_assert(sizeof(nav_solution_t) <= FRAME_MAX_PAYLOAD_BYTES, "a solution must fit a frame");
_Static_assert(sizeof(result_t) <= FRAME_MAX_PAYLOAD_BYTES, "a result must fit a frame");

static const struct {
    call_t call;
    size_t payload_bytes;
} requests[] = {
    [REQUEST_IMU] = {CALL_IMU, sizeof(nav_imu_t)},
    [REQUEST_WHEEL] = {CALL_WHEEL, sizeof(nav_wheel_t)},
    [REQUEST_GNSS] = {CALL_GNSS, sizeof(nav_gnss_t)},
    [REQUEST_IMU_REPORTED] = {CALL_IMU, sizeof(nav_imu_t)},
    [REQUEST_START] = {CALL_INIT, sizeof(nav_config_t)},
};

/* By bit pattern, because the FPU's registers and flags belong to the engine. */
static void check_finite(const nav_solution_t *solution, result_t *result) {
    const uint32_t exponent_mask = 0x7F800000;
    for (size_t offset = offsetof(nav_solution_t, heading_rad); offset < sizeof *solution;
         offset += sizeof(float)) {
        uint32_t bits;
        memcpy(&bits, (const uint8_t *)solution + offset, sizeof bits);
        if ((bits & exponent_mask) == exponent_mask) {
            result->status = STATUS_NAN;
            result->address = offset;
            return;
        }
    }
}

static void call_engine(drive_t *drive, const frame_t *request) {
    if (request->type >= sizeof requests / sizeof *requests ||
        request->payload_bytes != requests[request->type].payload_bytes) {
        drive->result.status = STATUS_BAD_REQUEST;
        return;
    }
    call_t call = requests[request->type].call;
    drive->result.calls++;
    sandbox_call(call, request->payload, request->payload_bytes, &drive->solution, &drive->result);
    if (call == CALL_IMU && drive->result.status == STATUS_OK)
        check_finite(&drive->solution, &drive->result);
}

static const frame_t *reply(drive_t *drive, const frame_t *request, uint8_t type,
                            const void *payload, size_t payload_bytes) {
    drive->reply = (frame_t){type, request->sequence, payload, payload_bytes};
    return &drive->reply;
}

static bool is_retry(const drive_t *drive, const frame_t *request) {
    return drive->last_request.exists && request->sequence == drive->reply.sequence &&
           request->type == drive->last_request.type &&
           memcmp(request->payload, drive->last_request.payload, request->payload_bytes) == 0;
}

const frame_t *drive_handle(drive_t *drive, const frame_t *request) {
    if (is_retry(drive, request))
        return &drive->reply;
    drive->last_request.exists = true;
    drive->last_request.type = request->type;
    memcpy(drive->last_request.payload, request->payload, request->payload_bytes);

    if (request->type == REQUEST_START) {
        drive->running = sandbox_load(drive->watchdog_ms);
        drive->result = (result_t){.status = drive->running ? STATUS_OK : STATUS_NO_ENGINE};
    } else if (!drive->running || request->sequence != (uint8_t)(drive->reply.sequence + 1)) {
        drive->result.status = STATUS_OUT_OF_SEQUENCE;
    }

    if (drive->result.status == STATUS_OK && request->type != REQUEST_FINISH) {
        call_engine(drive, request);
        if (drive->result.status == STATUS_OK)
            return request->type == REQUEST_IMU_REPORTED
                       ? reply(drive, request, REPLY_SOLUTION, &drive->solution,
                               sizeof drive->solution)
                       : reply(drive, request, REPLY_ACK, NULL, 0);
    }
    if (drive->running)
        sandbox_inspect(&drive->result);
    drive->running = false;
    return reply(drive, request, REPLY_RESULT, &drive->result, sizeof drive->result);
}
