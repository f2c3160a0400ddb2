/* What the engine's parts call in one another. */
#ifndef NAV_INTERNAL_H
#define NAV_INTERNAL_H

#include "engine.h"

/* A measurement further than this from the latest IMU sample cannot be placed on the track. */
#define MAX_MEASUREMENT_AGE_S 1.0f
#define MAX_SPEED_MPS         120.0f

/* Right across a timer wrap, for times up to 35 minutes apart. */
static inline float seconds_between(uint32_t earlier_us, uint32_t later_us) {
    return (float)(int32_t)(later_us - earlier_us) * 1e-6f;
}

/* step.c: brings the covariance up to the latest IMU sample. Call it before fusing anything, and
 * step_correct() after. */
void step_close(engine_t *engine);
void step_correct(engine_t *engine);
/* Drops the step under way, and all that was gathered across steps, after a break in the IMU. */
void step_discard(engine_t *engine);
/* The two halves of step_close(). No sample may be integrated between them. */
void step_predict(engine_t *engine);
void step_constrain(engine_t *engine);
/* Sets the gradient of the velocity error along a level-frame direction, `age_s` ago. */
void step_past_velocity_gradient(const engine_t *engine, vec3_t direction, float age_s,
                                 measurement_t *measurement);

/* alignment.c */
void alignment_forget_calibration(engine_t *engine);
void alignment_restart(engine_t *engine);
void alignment_level(engine_t *engine, const inertial_t *mean, float dt_s);
/* Tries to find the heading from a fix, before that fix is used for anything else. */
void alignment_find_heading(engine_t *engine, const nav_gnss_t *fix, float age_s);
/* Turns the whole solution anticlockwise about the vertical. */
void alignment_turn(engine_t *engine, float angle_rad);
void alignment_lose_heading(engine_t *engine);
void alignment_average_roll(engine_t *engine, float distance_m);

/* coast.c */
void coast(engine_t *engine, const inertial_t *mean, float gap_s);

/* fuse_no_slip.c */
void no_slip_fuse(engine_t *engine, const vehicle_motion_t *motion);

/* fuse_wheel.c */
void wheel_follow_step(engine_t *engine, const vehicle_motion_t *motion);

/* fuse_standstill.c */
void standstill_fuse(engine_t *engine, bool still);
void standstill_hold_heading(engine_t *engine, transition_t *transition);

/* fuse_gnss.c */
void gnss_pass_time(gnss_status_t *gnss, float duration_s);

#endif
