/* The navigation engine as one object, so that any number can run side by side. */
#ifndef NAV_ENGINE_H
#define NAV_ENGINE_H

#include "history.h"
#include "imu.h"
#include "nav.h"
#include "receiver.h"
#include "strapdown.h"
#include "track_fit.h"
#include "tuning.h"
#include "vibration.h"

typedef enum {
    PHASE_LEVELLING, /* Finding which way is down. */
    PHASE_UNALIGNED, /* Dead reckoning, which already finds the biases, and fitting it to fixes. */
    PHASE_NAVIGATING
} phase_t;

/* The car's motion over one step, in its own axes. */
typedef struct {
    float duration_s;
    vec3_t mean_velocity_mps;
    vec3_t velocity_gain_mps;
    float yaw_rate_radps;
    float pitch_rate_radps;
    float roll_rad;
} vehicle_motion_t;

typedef struct {
    float duration_s;
    vec3_t push_mps;
    vec3_t turn_rad;
    track_fit_t fit;
    bool on_clear_fixes;
    bool on_courses; /* Some of them had a velocity, which a lull in a canyon does not fake. */
    /* For how much longer the fixes that aligned it may yet turn out false, and what they could
     * spoil meanwhile, as it was before. */
    float probation_s;
    float yaw_bias_radps;
    float yaw_bias_sigma_radps;
    float wheel_scale;
    float wheel_scale_sigma;
} alignment_t;

typedef struct {
    bool guessed;
    float roll_distance_m; /* How much road its roll is a mean over. */
    float suspect_s;       /* How long the unit has seemed to be out of place, */
    float rolled_rad;      /* and how far it has rolled in that time. */
    /* The mean square of the no-slip innovations, in units of their expected variance. */
    float sideways_misfit;
    float heave_misfit;
} mounting_t;

typedef struct {
    bool started;
    uint32_t time_us;
    uint16_t ticks;
    float metres_per_tick;
    bool has_direction; /* The latest sample had. */
    bool has_speed;
    /* Over the last whole interval, and since the one before. Unsigned with no direction signal. */
    float speed_mps;
    float accel_mps2;

    /* The interval that is being gathered for the next update. */
    float duration_s;
    float rolled_m; /* Signed where the direction is known. */
    bool direction_unknown;
    bool covered; /* The IMU has been integrated over all of it. */
    float inertial_s;
    float speed_gain_mps;
    float surplus_m; /* Distance covered, less what the present speed would have covered. */
    vec3_t gyro_rad;

    float scatter_m2ps2; /* Of sound wheels about the inertial speed. */
    float rejected_s;
    bool agreed; /* The previous interval did, even if it was not used. */
    bool stuck;  /* The count stopped while the car moved, and has not moved since. */
} wheel_status_t;

/* For a car with no direction signal that was already moving when the engine started. */
typedef struct {
    bool proven;
    bool reversing; /* The present guess. */
    float contradiction_mps;
} direction_t;

typedef struct {
    float duration_s;
    /* The latest still interval, held back until the next shows that the car was not moving off. */
    float held_s;
    vec3_t held_gyro_radps;
} standstill_t;

/* The fixes since an outage, while none has been used. */
typedef struct {
    int count;
    vec3_t surplus_mps;   /* The latest one's velocity, less the track's. */
    vec3_t unexplained_m; /* How far they have moved beyond what their velocities say. */
} trial_t;

typedef struct {
    bool has_position;
    bool returning; /* No fix has been used since an outage. */
    trial_t trial;
    uint32_t time_us;
    float since_fix_s;
    float since_position_used_s;
    float since_velocity_used_s;
    float confirmed_s; /* How long fixes have agreed with the track. */
    float rejected_s;
    bool from_canyon;  /* That fix was. */
    vec3_t way_back_m; /* To where the track was before it last gave way, */
    float way_back_s;  /* and for how much longer that counts. */
    float disputed_m2; /* Added to the reported variance. */
    float misfit;      /* Of recent fixes under open sky: 1 where all is as modelled. */
    int near_misses;
    int unsteady_fixes; /* Rejected ones in a row. */
    bool jumped;        /* Since the last fix that was used. */
    vec3_t pull; /* In a canyon: the mean direction in which the fixes lie, 0 to 1 in length. */
    /* What was not known on leaving the last canyon, until the sky has been clear for a while. */
    float canyon_yaw_rad2;
    float canyon_position_m2;
    vec3_t velocity_residual_mps; /* What the previous update left. */
    float velocity_variance;
} gnss_status_t;

typedef struct {
    float prior_rad2ps4; /* The variance that its rate would have, had nothing been measured. */
    vec3_t lean_m;       /* From the filter's estimate to the output, */
    float lean_rad;      /* and anticlockwise. */
} warming_t;

/* All but the position at the end of the last batch, and how the heading moves on from there. */
typedef struct {
    nav_solution_t solution;
    float turn_radps;
} output_t;

typedef struct {
    imu_t imu;
    output_t output;
    const tuning_t *tuning;
    phase_t phase;
    state_t state;
    step_t step;
    bool predicted; /* The step has ended with this motion, and awaits its constraints. */
    vehicle_motion_t motion;
    vibration_t vibration;
    wheel_status_t wheel;
    direction_t direction;
    standstill_t standstill;
    gnss_status_t gnss;
    receiver_t receiver;
    mounting_t mounting;
    warming_t warming;
    float calibration_agreed_s; /* How long fixes have, in all, since it was started. */
    alignment_t alignment;
    history_t history;
    filter_t filter; /* Last, so that the rest is within reach of short offsets. */
} engine_t;

/* `tuning` must outlive the engine. */
void engine_init(engine_t *engine, const nav_config_t *config, const tuning_t *tuning);
void engine_imu(engine_t *engine, const nav_imu_t *sample);
void engine_wheel(engine_t *engine, const nav_wheel_t *sample);
void engine_gnss(engine_t *engine, const nav_gnss_t *fix);

/* The solution at the time of the latest IMU sample. */
void engine_solution(const engine_t *engine, nav_solution_t *solution);

#endif
