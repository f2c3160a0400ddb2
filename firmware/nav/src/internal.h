/* The engine's parts. engine.c calls them in order, and each calls only those listed above it. */
#ifndef NAV_INTERNAL_H
#define NAV_INTERNAL_H

#include "engine.h"

/* A measurement further than this from the latest IMU sample cannot be placed on the track. */
#define MAX_MEASUREMENT_AGE_S 1.0f
#define MAX_SPEED_MPS         120.0f
#define MAX_REVERSE_MPS       8.0f

/* A fix, and the track at the time when it was measured. */
typedef struct {
    const nav_gnss_t *fix;
    float age_s;
    float interval_s; /* The time that it vouches for. */
    past_t past;
    vec3_t miss_m; /* From the track to the fix. */
    vec3_t velocity_mps;
} sighting_t;

/* step.c */
vehicle_motion_t step_motion(const engine_t *engine);
transition_t step_transition(engine_t *engine);
void step_predict(engine_t *engine, const transition_t *transition);
/* Feeds the estimated errors back and begins a step. Returns false if the filter has broken. */
bool step_correct(engine_t *engine);
/* Drops the step under way, and all that was gathered across steps, after a break in the IMU. */
void step_discard(engine_t *engine);
/* Sets the gradient of the velocity error along a level-frame direction, `age_s` ago. */
void step_past_velocity_gradient(const engine_t *engine, vec3_t direction, float age_s,
                                 measurement_t *measurement);
/* Turns the whole solution anticlockwise about its anchor, by up to half a turn. */
void step_turn(engine_t *engine, float angle_rad);

/* calibration.c */
void calibration_forget(engine_t *engine);
void calibration_average_roll(engine_t *engine, float distance_m);
/* Lets the mounting be learnt again. `roll_rad` is how far the unit was seen to roll. */
void calibration_note_knock(engine_t *engine, float roll_rad);

/* warming.c */
void warming_predict(engine_t *engine, float dt_s);
/* Renews the output's lean. Call it once the errors have been fed back. */
void warming_weigh(engine_t *engine);

/* direction.c */
/* The last interval's wheel speed, with the sign that the engine believes. */
float direction_signed_mps(const engine_t *engine, float inertial_mps);
/* Returns whether the guess has just been turned round, which voids all that was built on it. */
bool direction_check_guess(engine_t *engine);
/* For a fix with a velocity, in or just after a gap in the IMU. */
void direction_follow_fix(engine_t *engine, sighting_t *sighting);

/* alignment.c */
void alignment_restart(engine_t *engine);
void alignment_level(engine_t *engine, const inertial_t *mean, float dt_s);
/* Takes the fix for the position, where there is no track yet to hold it against. */
void alignment_place(engine_t *engine, const nav_gnss_t *fix);
/* Takes an alignment back, if the fixes that it rests on prove poor soon after. */
void alignment_review(engine_t *engine, float interval_s);
void alignment_fit(engine_t *engine, const sighting_t *sighting);

/* coast.c */
void coast(engine_t *engine, vec3_t gyro_radps, float gap_s);

/* odometer.c */
/* Returns whether the sample ends an interval. */
bool odometer_add(engine_t *engine, const nav_wheel_t *sample);
void odometer_follow_step(engine_t *engine, const vehicle_motion_t *motion);
void odometer_begin_interval(wheel_status_t *wheel, bool covered);

/* fuse_no_slip.c */
void no_slip_fuse(engine_t *engine, const vehicle_motion_t *motion);

/* fuse_wheel.c */
/* `lead_s` is how far the wheel sample is ahead of the IMU's. Returns whether it was used. */
bool wheel_fuse(engine_t *engine, float lead_s);

/* fuse_standstill.c */
void standstill_fuse(engine_t *engine, bool still);
void standstill_hold_heading(engine_t *engine, transition_t *transition);

/* fuse_gnss.c */
/* The squared Mahalanobis distance of the fix from the track. */
float gnss_misfit(const engine_t *engine, const sighting_t *sighting);
void gnss_fuse_position(engine_t *engine, const sighting_t *sighting);
void gnss_fuse_velocity(engine_t *engine, const sighting_t *sighting);
/* Call it once the receiver has seen a fix. */
void gnss_follow_surroundings(engine_t *engine, bool was_in_canyon);

/* solution.c */
/* `gyro_radps` is the reading with which the heading moves on until the next call. */
void solution_refresh(engine_t *engine, vec3_t gyro_radps);

/* trust.c */
typedef enum { TRUST_NOTHING, TRUST_VELOCITY, TRUST_ALL, TRUST_TRACK_IS_LOST } trust_t;
void trust_pass_time(gnss_status_t *gnss, float duration_s);
/* Decides between a fix and the track, and loosens the track where it has to give way. */
trust_t trust_judge(engine_t *engine, const sighting_t *sighting);

#endif
