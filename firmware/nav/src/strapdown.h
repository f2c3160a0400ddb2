/* The best estimate of the vehicle's state, and its integration from IMU samples.
 *
 * Frames: "sensor" is the IMU's axes, "vehicle" is forward-left-up, "level" is east-north-up.
 */
#ifndef NAV_STRAPDOWN_H
#define NAV_STRAPDOWN_H

#include "earth.h"
#include "filter.h"

typedef struct {
    vec3_t accel_mps2;
    vec3_t gyro_radps;
} inertial_t;

/* A rotation with its matrix. */
typedef struct {
    quat_t quat;
    mat3_t matrix;
} frame_t;

typedef struct {
    vec3_t gyro_bias_radps;
    vec3_t accel_bias_mps2;
    float gyro_scale_error; /* One for all axes; only in yaw does a car turn enough to show it. */
    float gyro_warming_radps2; /* The rate at which the bias of its z axis moves. */
    frame_t sensor_to_vehicle;
    float wheel_scale;
    float wheel_delay_s;
    float lever_arm_m;           /* From the rear axle forward to the IMU. */
    float sideslip_rad_per_mps2; /* Of lateral acceleration. */
} calibration_t;

typedef struct {
    earth_t earth;
    vec3_t position_m; /* East and north of the anchor, and altitude. */
    vec3_t velocity_mps;
    frame_t sensor_to_level;
    vec3_t gnss_drift_m;
    calibration_t calibration;
} state_t;

/* Integrals over one step of the filter. No correction ever falls inside a step. */
typedef struct {
    float duration_s;
    vec3_t gyro_rad;          /* Uncorrected. */
    vec3_t sensor_distance_m; /* Of the velocity in sensor axes. */
    vec3_t start_velocity_mps;
    mat3_t start_sensor_to_level;
} step_t;

void frame_set(frame_t *frame, quat_t rotation);
/* By a small angle, about axes of the frame that it leads to. */
void frame_turn(frame_t *frame, vec3_t angle_rad);

void strapdown_begin_step(const state_t *state, step_t *step);

/* Advances by `dt_s`, given the mean of the readings over that time. */
void strapdown_integrate(state_t *state, step_t *step, const inertial_t *mean, float dt_s);

/* How errors grew over the step, with no noise yet. */
transition_t strapdown_transition(const state_t *state, const step_t *step);

/* The Earth's rotation and curvature, which are slow enough to apply once per step. */
void strapdown_follow_earth(state_t *state, float duration_s);

/* Feeds the filter's error estimate back into the state, and clears it. */
void strapdown_correct(state_t *state, filter_t *filter);

/* An axis of the vehicle, given as a row of the mounting matrix, in the level frame. */
static inline vec3_t state_axis(const state_t *state, vec3_t axis_in_sensor) {
    return mat3_apply(&state->sensor_to_level.matrix, axis_in_sensor);
}

static inline vec3_t state_forward(const state_t *state) {
    return state_axis(state, state->calibration.sensor_to_vehicle.matrix.x);
}

static inline vec3_t state_vehicle_velocity_mps(const state_t *state) {
    return mat3_apply(&state->calibration.sensor_to_vehicle.matrix,
                      mat3_apply_inverse(&state->sensor_to_level.matrix, state->velocity_mps));
}

#endif
