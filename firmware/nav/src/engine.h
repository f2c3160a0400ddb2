/* The navigation engine as one object, so that any number can run side by side. */
#ifndef NAV_ENGINE_H
#define NAV_ENGINE_H

#include "history.h"
#include "nav.h"
#include "strapdown.h"
#include "tuning.h"
#include "vibration.h"

typedef enum {
    PHASE_LEVELLING, /* Finding which way is down. */
    PHASE_UNALIGNED, /* Dead reckoning on an arbitrary heading, which already finds the biases. */
    PHASE_NAVIGATING
} phase_t;

/* The car's motion over one step, in its own axes. */
typedef struct {
    float duration_s;
    vec3_t mean_velocity_mps;
    vec3_t velocity_gain_mps;
    float yaw_rate_radps;
} vehicle_motion_t;

typedef struct {
    bool started;
    uint32_t time_us;
    inertial_t latest;
    float period_s;  /* The usual time between samples. */
    float missing_s; /* Lost samples in this step. */
    float fault_s;   /* How much longer the fault flag stays up. */
} imu_status_t;

typedef struct {
    float duration_s;
    vec3_t push_mps;
    vec3_t turn_rad;
    bool mount_guessed;
    float roll_distance_m; /* How much road the mounting's roll is a mean over. */
    /* For a receiver with no velocity: one stretch of road, as reckoned and as fixed. */
    vec3_t reckoned_chord_m;
    vec3_t fixed_chord_m;
} alignment_t;

typedef struct {
    bool started;
    uint32_t time_us;
    uint16_t ticks;
    float metres_per_tick;
    bool has_speed;
    float speed_mps; /* Over the last whole interval. */

    /* The interval that is being gathered for the next update. */
    float duration_s;
    float rolled_m; /* Signed where the direction is known. */
    bool direction_unknown;
    bool covered; /* The IMU has been integrated over all of it. */
    float inertial_s;
    float speed_gain_mps;
    float surplus_m; /* Distance covered, less what the present speed would have covered. */
    vec3_t gyro_rad;

    float rejected_s;
} wheel_status_t;

typedef struct {
    float duration_s;
    /* The latest still interval, held back until the next shows that the car was not moving off. */
    float held_s;
    vec3_t held_gyro_radps;
} standstill_t;

typedef struct {
    bool has_position;
    uint32_t time_us;
    float since_fix_s;
    float since_position_used_s;
    float since_velocity_used_s;
    float confirmed_s; /* How long fixes have agreed with the track. */
    float rejected_s;
    int near_misses;
    float velocity_agreed_s; /* In all, since the calibration was started. */
    float velocity_rejected_s;
    vec3_t velocity_residual_mps; /* What the previous update left. */
    float velocity_variance;
} gnss_status_t;

typedef struct {
    const tuning_t *tuning;
    phase_t phase;
    state_t state;
    filter_t filter;
    step_t step;
    bool predicted; /* The step has ended with this motion, and awaits its constraints. */
    vehicle_motion_t motion;
    history_t history;
    imu_status_t imu;
    vibration_t vibration;
    alignment_t alignment;
    wheel_status_t wheel;
    standstill_t standstill;
    gnss_status_t gnss;
} engine_t;

/* `tuning` must outlive the engine. */
void engine_init(engine_t *engine, const nav_config_t *config, const tuning_t *tuning);
void engine_imu(engine_t *engine, const nav_imu_t *sample);
void engine_wheel(engine_t *engine, const nav_wheel_t *sample);
void engine_gnss(engine_t *engine, const nav_gnss_t *fix);

/* The solution at the time of the latest IMU sample. */
void engine_solution(const engine_t *engine, nav_solution_t *solution);

#endif
