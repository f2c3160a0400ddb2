/* The interface between the firmware and a navigation engine.
 *
 * The firmware calls nav_init() once, then one function per sample in order of arrival. Calls never
 * overlap, and a pointer is valid only during its call.
 *
 * All time stamps come from one free-running microsecond timer, which starts anywhere and wraps.
 * The vehicle frame is x forward, y left, z up.
 */
#ifndef NAV_H
#define NAV_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    float metres_per_tick; /* As last calibrated; the true value is a few percent away. */
} nav_config_t;

/* In the sensor's own axes, which only roughly match the vehicle's. 5 to 200 Hz, with jitter. */
typedef struct {
    uint32_t time_us;
    float accel_mps2[3]; /* Specific force: z reads about +9.8 at rest. */
    float gyro_radps[3];
} nav_imu_t;

enum {
    NAV_DIRECTION_REVERSE = -1,
    NAV_DIRECTION_UNKNOWN = 0, /* The vehicle does not report one. */
    NAV_DIRECTION_FORWARD = 1
};

/* 1 to 100 Hz. */
typedef struct {
    uint32_t time_us;
    uint16_t ticks;    /* Starts anywhere, counts up whichever way the wheels turn, and wraps. */
    int16_t direction; /* NAV_DIRECTION_*, for the ticks since the previous sample. */
} nav_wheel_t;

enum { NAV_GNSS_HAS_VELOCITY = 1, NAV_GNSS_HAS_ALTITUDE = 2 };

/* About 1 Hz. Nothing arrives during an outage. */
typedef struct {
    uint32_t time_us; /* When the fix was measured; it arrives later. */
    uint32_t flags;   /* NAV_GNSS_HAS_*. */
    int32_t lat_e7;   /* WGS-84, in 1e-7 degrees. */
    int32_t lon_e7;
    float alt_m;
    float vel_east_mps;
    float vel_north_mps;
    float h_acc_m; /* The receiver's claimed horizontal RMS error, or 0. Blind to multipath. */
} nav_gnss_t;

enum {
    NAV_POSITION_VALID = 1,
    NAV_HEADING_VALID = 2,
    NAV_DEAD_RECKONING = 4, /* No recent fix has been used. */
    NAV_STANDSTILL = 8,
    NAV_GNSS_FAULT = 16, /* Fixes arrive, but are being rejected. */
    NAV_WHEEL_FAULT = 32,
    NAV_IMU_FAULT = 64
};

/* The firmware zeroes this before each call. Every float must be finite, valid or not. */
typedef struct {
    uint32_t flags; /* NAV_POSITION_VALID and the rest. */
    int32_t lat_e7;
    int32_t lon_e7;
    float heading_rad; /* Where the vehicle's nose points, clockwise from north. */
    float speed_mps;   /* Negative in reverse. */
    float cov_east_m2; /* Covariance of the position. */
    float cov_north_m2;
    float cov_east_north_m2;
    float heading_sigma_rad;
} nav_solution_t;

void nav_init(const nav_config_t *config);

/* Takes one IMU sample and writes the solution at that sample's time. */
void nav_imu(const nav_imu_t *sample, nav_solution_t *solution);

void nav_wheel(const nav_wheel_t *sample);

void nav_gnss(const nav_gnss_t *fix);

#ifdef __cplusplus
}
#endif

#endif
