/* The error-state Kalman filter's algebra: its covariance, and scalar measurement updates.
 *
 * Each error is true minus estimated. The attitude error is a small rotation in the level frame.
 * The velocity error is what remains after the estimate has been turned by that rotation,
 *     v_true = (I + [attitude x]) v + velocity,
 * so that nothing measured in the vehicle's frame seems to say anything about the heading.
 */
#ifndef NAV_FILTER_H
#define NAV_FILTER_H

#include <stdbool.h>

#include "geometry.h"

typedef enum {
    /* East, north, up. */
    ERR_POSITION = 0,
    ERR_NORTH,
    ERR_ALTITUDE,
    ERR_VELOCITY = 3,
    ERR_ATTITUDE = 6,
    ERR_YAW = ERR_ATTITUDE + 2,
    ERR_GNSS_DRIFT = 9, /* East, north. */
    ERR_DYNAMIC_COUNT = 11,

    /* Calibration, constant but for a random walk. */
    ERR_GYRO_BIAS = ERR_DYNAMIC_COUNT,
    ERR_YAW_BIAS = ERR_GYRO_BIAS + 2,
    ERR_ACCEL_BIAS = ERR_GYRO_BIAS + 3,
    ERR_GYRO_SCALE = ERR_ACCEL_BIAS + 3,
    ERR_MOUNT_PITCH,
    ERR_MOUNT_YAW,
    ERR_WHEEL_SCALE,
    ERR_WHEEL_DELAY,
    ERR_LEVER_ARM,
    ERR_SIDESLIP,
    ERR_GYRO_WARMING,
    ERR_COUNT
} error_index_t;

typedef struct {
    float covariance[ERR_COUNT][ERR_COUNT]; /* Exactly symmetric between calls. */
    float error[ERR_COUNT];                 /* Estimated, and not yet fed back. */
} filter_t;

/* The motion over one step, as far as errors grow with it. */
typedef struct {
    float duration_s;
    mat3_t sensor_to_level_s; /* Integrated over the step. */
    vec3_t velocity_mps;
    float gravity_mps2;
    float turn_rad;
    bool heading_held; /* The turn is being undone, so the gyro's errors do not reach the yaw. */
    float drift_kept;
    /* The vehicle's axes in the level frame, and what sensor noise adds along them. */
    vec3_t axes[3];
    float angle_noise_rad2[3];
    float velocity_noise_m2ps2[3];
} transition_t;

/* residual = gradient . error + noise, where the residual is measured minus predicted. */
typedef struct {
    float gradient[ERR_COUNT];
    float residual;
    float variance;
} measurement_t;

typedef struct {
    float cross_covariance[ERR_COUNT];
    float value;
    float variance;
} innovation_t;

/* In standard deviations of the innovation. Past `soft` a measurement loses weight (Huber). */
typedef struct {
    float soft;
    float reject;
} gate_t;

void filter_predict(filter_t *filter, const transition_t *step);

void filter_innovate(const filter_t *filter, const measurement_t *measurement,
                     innovation_t *innovation);

/* The part of the residual that the errors estimated so far do not account for. */
float filter_unexplained(const filter_t *filter, const measurement_t *measurement);

/* Both return whether the measurement passed the gate and was used. */
bool filter_update(filter_t *filter, const innovation_t *innovation, gate_t gate);
bool filter_fuse(filter_t *filter, const measurement_t *measurement, gate_t gate);

/* Makes `count` states independent of all others, with this standard deviation. */
void filter_reset(filter_t *filter, error_index_t first, int count, float sigma);

/* state += factor source, where the two may be the same. */
void filter_add_scaled(filter_t *filter, error_index_t state, error_index_t source, float factor);

/* Scales a state down until its standard deviation is at most `sigma`. */
void filter_limit(filter_t *filter, error_index_t state, float sigma);

/* Turns a pair of east and north states anticlockwise. */
void filter_rotate(filter_t *filter, error_index_t east, float cosine, float sine);

/* False once rounding or an absurd input has made a variance negative or not finite. */
bool filter_is_sound(const filter_t *filter);

static inline float filter_variance(const filter_t *filter, error_index_t state) {
    return filter->covariance[state][state];
}

static inline float filter_position_m2(const filter_t *filter) {
    return filter_variance(filter, ERR_POSITION) + filter_variance(filter, ERR_NORTH);
}

static inline void filter_add_variance(filter_t *filter, error_index_t first, int count,
                                       float variance) {
    for (int i = (int)first; i < (int)first + count; i++) {
        filter->covariance[i][i] += variance;
    }
}

#endif
