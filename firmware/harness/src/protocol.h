/* What frames mean. navharness/protocol.py is the other end. Everything is little-endian. */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <stdint.h>

enum {
    REQUEST_IMU = 0,          /* nav_imu_t */
    REQUEST_WHEEL = 1,        /* nav_wheel_t */
    REQUEST_GNSS = 2,         /* nav_gnss_t */
    REQUEST_IMU_REPORTED = 3, /* nav_imu_t, answered with its solution */
    REQUEST_START = 4,        /* nav_config_t */
    REQUEST_FINISH = 5,       /* empty, answered with the result */

    REPLY_ACK = 0x80,      /* empty */
    REPLY_SOLUTION = 0x81, /* nav_solution_t */
    REPLY_RESULT = 0x82    /* result_t: the drive is over */
};

typedef enum {
    STATUS_OK = 0,
    STATUS_HANG = 1,
    STATUS_FAULT = 2,
    STATUS_NAN = 3,
    STATUS_STACK_OVERFLOW = 4,
    STATUS_SUPERVISOR_CALL = 5,
    STATUS_STRAY_WRITE = 6,
    /* The rest are not the engine's doing. */
    STATUS_NO_ENGINE = 7,
    STATUS_BAD_REQUEST = 8,
    STATUS_OUT_OF_SEQUENCE = 9
} status_t;

typedef struct {
    uint32_t status;
    uint32_t calls; /* Into the engine, with nav_init and the one that failed. */
    uint32_t stack_bytes;
    uint32_t pc;      /* Where the engine was stopped, or 0 if that is unknown. */
    uint32_t lr;      /* Its link register then. */
    uint32_t cfsr;    /* The Configurable Fault Status Register after a fault. */
    uint32_t address; /* Of a bad access; for STATUS_NAN, the offset in nav_solution_t. */
} result_t;

#endif
