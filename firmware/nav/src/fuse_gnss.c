/* Fixes: velocity, position and altitude, each behind a gate of its own. */
#include "internal.h"

/* Chi-squared with two degrees of freedom: one sound fix in 1,100 lies outside. */
#define POSITION_GATE 14.0f
/* A jump this small which stays put is the receiver changing satellites, not a reflection. */
#define NEAR_MISS_M     6.0f
#define MAX_NEAR_MISSES 3
/* Rejected fixes take over after twice as long as the track had been confirmed, within these
 * bounds. The upper one outlasts a street canyon. */
#define MIN_PATIENCE_S 3.0f
#define MAX_PATIENCE_S 30.0f
/* Fixes further apart than this are not an unbroken run. */
#define MAX_FIX_INTERVAL_S   3.5f
#define USUAL_FIX_INTERVAL_S 1.0f
/* Past this, an update would cancel most of float32's digits, and a reset loses nothing. */
#define MAX_POSITION_SIGMA_M 100.0f
/* A calibration that fixes have agreed with for this long outlives a lost heading. */
#define PROVEN_AFTER_S 30.0f
/* A velocity further off than this is not noise: the fix or the alignment is false. */
#define GROSS_VELOCITY_MPS 2.0f
#define GROSS_COURSE_RAD   0.25f
/* Receivers claim about this under open sky; only the excess counts as extra noise. */
#define OPEN_SKY_H_ACC_M 3.0f
#define MAX_H_ACC_M      100.0f

static const gate_t VELOCITY_GATE = {.soft = 2.0f, .reject = INFINITY};
static const gate_t ALTITUDE_GATE = {.soft = 2.0f, .reject = INFINITY};
static const gate_t NO_GATE = {.soft = INFINITY, .reject = INFINITY};
static const vec3_t LEVEL_AXES[2] = {{1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}};

void gnss_pass_time(gnss_status_t *gnss, float duration_s) {
    gnss->since_fix_s += duration_s;
    gnss->since_position_used_s += duration_s;
    gnss->since_velocity_used_s += duration_s;
    if (gnss->since_fix_s > MAX_FIX_INTERVAL_S) {
        gnss->confirmed_s = greater(gnss->confirmed_s - duration_s, 0.0f);
    }
}

/* Written so that a NaN fails. */
static bool is_plausible(const nav_gnss_t *fix) {
    const bool velocity_ok =
        !(fix->flags & NAV_GNSS_HAS_VELOCITY) ||
        square(fix->vel_east_mps) + square(fix->vel_north_mps) < square(MAX_SPEED_MPS);
    const bool altitude_ok = !(fix->flags & NAV_GNSS_HAS_ALTITUDE) || fabsf(fix->alt_m) < 20000.0f;
    return velocity_ok && altitude_ok && fix->h_acc_m < MAX_H_ACC_M &&
           earth_is_on_globe((geodetic_t){fix->lat_e7, fix->lon_e7});
}

static float white_variance_m2(const engine_t *engine, const nav_gnss_t *fix) {
    const float excess_m2 = square(greater(fix->h_acc_m, 0.0f)) - square(OPEN_SKY_H_ACC_M);
    return square(engine->tuning->gnss_white_m) + 0.5f * greater(excess_m2, 0.0f);
}

static void reset_position(engine_t *engine, const nav_gnss_t *fix, float age_s) {
    state_t *state = &engine->state;
    filter_t *filter = &engine->filter;
    const past_t past = history_look_back(&engine->history, state->velocity_mps, age_s);
    state->position_m.x = -past.offset_m.x;
    state->position_m.y = -past.offset_m.y;
    state->gnss_drift_m = (vec3_t){0};
    if (fix->flags & NAV_GNSS_HAS_ALTITUDE) {
        state->position_m.z = fix->alt_m;
        filter_reset(filter, ERR_ALTITUDE, 1, engine->tuning->gnss_altitude_m);
    }
    earth_anchor_at(&state->earth, (geodetic_t){fix->lat_e7, fix->lon_e7}, state->position_m.z);
    filter_reset(filter, ERR_GNSS_DRIFT, 2, engine->tuning->gnss_drift_m);
    for (int axis = 0; axis < 2; axis++) {
        filter_reset_opposite(filter, ERR_POSITION + axis, ERR_GNSS_DRIFT + axis,
                              sqrtf(white_variance_m2(engine, fix)));
    }
    gnss_status_t *gnss = &engine->gnss;
    gnss->has_position = true;
    gnss->since_position_used_s = gnss->confirmed_s = gnss->rejected_s = 0.0f;
    gnss->near_misses = 0;
}

/* A receiver does not say when its velocity turns noisy. The change in the residual from one fix to
 * the next shows it, and unlike the residual itself is blind to the filter's own slow errors. */
static float learn_velocity_variance(engine_t *engine, vec3_t residual_mps) {
    gnss_status_t *gnss = &engine->gnss;
    if (gnss->since_velocity_used_s < MAX_FIX_INTERVAL_S) {
        const float change_mps =
            vec3_horizontal(vec3_sub(residual_mps, gnss->velocity_residual_mps));
        /* Two fixes of two axes each went into it. */
        const float sample = 0.25f * square(lesser(change_mps, GROSS_VELOCITY_MPS));
        gnss->velocity_variance +=
            (sample - gnss->velocity_variance) / engine->tuning->gnss_noise_memory_fixes;
    }
    return greater(gnss->velocity_variance, square(engine->tuning->gnss_velocity_mps));
}

/* Returns false for a velocity that is grossly off. */
static bool fuse_velocity(engine_t *engine, const nav_gnss_t *fix, float age_s) {
    gnss_status_t *gnss = &engine->gnss;
    filter_t *filter = &engine->filter;
    const past_t past = history_look_back(&engine->history, engine->state.velocity_mps, age_s);
    const vec3_t fixed_mps = {fix->vel_east_mps, fix->vel_north_mps, 0.0f};
    const vec3_t residual_mps = vec3_sub(fixed_mps, past.velocity_mps);
    if (vec3_horizontal(residual_mps) >
        GROSS_VELOCITY_MPS + GROSS_COURSE_RAD * vec3_horizontal(fixed_mps)) {
        return false;
    }
    /* A receiver smooths its velocity, and so lags when the car accelerates. */
    const float variance =
        learn_velocity_variance(engine, residual_mps) +
        square(engine->tuning->gnss_velocity_per_accel_s * vec3_horizontal(past.accel_mps2));
    float remaining_mps[3] = {0};
    measurement_t velocity[2] = {0};
    for (int axis = 0; axis < 2; axis++) {
        velocity[axis].residual = vec3_dot(residual_mps, LEVEL_AXES[axis]);
        velocity[axis].variance = variance;
        step_past_velocity_gradient(engine, LEVEL_AXES[axis], age_s, &velocity[axis]);
        float *attitude = &velocity[axis].gradient[ERR_ATTITUDE];
        vec3_store(attitude,
                   vec3_add(vec3_load(attitude), vec3_cross(past.velocity_mps, LEVEL_AXES[axis])));
        filter_fuse(filter, &velocity[axis], VELOCITY_GATE);
    }
    for (int axis = 0; axis < 2; axis++) {
        remaining_mps[axis] = filter_unexplained(filter, &velocity[axis]);
    }
    gnss->velocity_residual_mps = vec3_load(remaining_mps);
    gnss->since_velocity_used_s = 0.0f;
    return true;
}

static bool patience_is_spent(const gnss_status_t *gnss, float rejected_s) {
    return rejected_s > lesser(MIN_PATIENCE_S + 2.0f * gnss->confirmed_s, MAX_PATIENCE_S);
}

/* Returns false once it is the alignment that must be wrong, which is then started again. */
static bool weigh_velocity(engine_t *engine, const nav_gnss_t *fix, float age_s, float interval_s) {
    gnss_status_t *gnss = &engine->gnss;
    if (fuse_velocity(engine, fix, age_s)) {
        gnss->velocity_agreed_s += interval_s;
        gnss->velocity_rejected_s = 0.0f;
        return true;
    }
    gnss->velocity_rejected_s += interval_s;
    if (!patience_is_spent(gnss, gnss->velocity_rejected_s)) {
        return true;
    }
    gnss->velocity_rejected_s = 0.0f;
    if (gnss->velocity_agreed_s < PROVEN_AFTER_S) {
        /* A false alignment has been teaching the filter a false calibration. */
        alignment_forget_calibration(engine);
    }
    alignment_restart(engine);
    return false;
}

/* The squared Mahalanobis distance of the fix from the track. */
static float misfit(const filter_t *filter, const measurement_t position[2]) {
    innovation_t east, north;
    filter_innovate(filter, &position[0], &east);
    filter_innovate(filter, &position[1], &north);
    float covariance_m2 = 0.0f;
    for (int i = 0; i < ERR_COUNT; i++) {
        covariance_m2 += position[1].gradient[i] * east.cross_covariance[i];
    }
    const float slope = covariance_m2 / east.variance;
    return square(east.value) / east.variance +
           square(north.value - slope * east.value) /
               greater(north.variance - slope * covariance_m2, position[1].variance);
}

/* Returns false for a fix that is taken for multipath. */
static bool fuse_position(engine_t *engine, const nav_gnss_t *fix, float age_s) {
    const state_t *state = &engine->state;
    filter_t *filter = &engine->filter;
    gnss_status_t *gnss = &engine->gnss;
    const past_t past = history_look_back(&engine->history, state->velocity_mps, age_s);
    const vec3_t predicted_m =
        vec3_add(vec3_add(state->position_m, past.offset_m), state->gnss_drift_m);
    const vec3_t residual_m = vec3_sub(
        earth_to_local(&state->earth, (geodetic_t){fix->lat_e7, fix->lon_e7}), predicted_m);

    measurement_t position[2] = {0};
    for (int axis = 0; axis < 2; axis++) {
        float *gradient = position[axis].gradient;
        position[axis].residual = vec3_dot(residual_m, LEVEL_AXES[axis]);
        position[axis].variance = white_variance_m2(engine, fix);
        gradient[ERR_POSITION + axis] = gradient[ERR_GNSS_DRIFT + axis] = 1.0f;
        gradient[ERR_VELOCITY + axis] = -age_s;
        gradient[ERR_YAW] = vec3_cross(past.offset_m, LEVEL_AXES[axis]).z;
    }

    if (!(misfit(filter, position) <= POSITION_GATE)) {
        const float miss_m = vec3_horizontal(residual_m);
        gnss->near_misses = miss_m < NEAR_MISS_M ? gnss->near_misses + 1 : 0;
        if (gnss->near_misses < MAX_NEAR_MISSES) {
            return false;
        }
        /* Either the receiver or the track has moved. Let them share the jump. */
        filter_add_variance(filter, ERR_POSITION, 2, 0.25f * square(miss_m));
        filter_add_variance(filter, ERR_GNSS_DRIFT, 2, 0.25f * square(miss_m));
    }
    filter_fuse(filter, &position[0], NO_GATE);
    filter_fuse(filter, &position[1], NO_GATE);
    if (fix->flags & NAV_GNSS_HAS_ALTITUDE) {
        measurement_t altitude = {.gradient[ERR_ALTITUDE] = 1.0f,
                                  .residual = fix->alt_m - predicted_m.z,
                                  .variance = square(engine->tuning->gnss_altitude_m)};
        filter_fuse(filter, &altitude, ALTITUDE_GATE);
    }
    return true;
}

/* Uses the position, or waits out multipath, or concludes that it is the track which is wrong. */
static void weigh_position(engine_t *engine, const nav_gnss_t *fix, float age_s, float interval_s) {
    gnss_status_t *gnss = &engine->gnss;
    if (fuse_position(engine, fix, age_s)) {
        gnss->confirmed_s = lesser(gnss->confirmed_s + interval_s, MAX_PATIENCE_S);
        gnss->since_position_used_s = gnss->rejected_s = 0.0f;
        gnss->near_misses = 0;
        return;
    }
    gnss->rejected_s += interval_s;
    if (patience_is_spent(gnss, gnss->rejected_s)) {
        if (!(fix->flags & NAV_GNSS_HAS_VELOCITY)) {
            /* Nothing has vouched for the heading meanwhile. */
            alignment_lose_heading(engine);
        }
        reset_position(engine, fix, age_s);
    }
}

static bool is_lost(const filter_t *filter) {
    return filter_variance(filter, ERR_POSITION) + filter_variance(filter, ERR_POSITION + 1) >
           square(MAX_POSITION_SIGMA_M);
}

void engine_gnss(engine_t *engine, const nav_gnss_t *fix) {
    gnss_status_t *gnss = &engine->gnss;
    const float age_s = seconds_between(fix->time_us, engine->imu.time_us);
    const float interval_s = seconds_between(gnss->time_us, fix->time_us);
    const bool repeated =
        gnss->has_position && interval_s <= 0.0f && interval_s > -MAX_FIX_INTERVAL_S;
    if (!is_plausible(fix) || repeated ||
        (engine->imu.started && fabsf(age_s) > MAX_MEASUREMENT_AGE_S)) {
        return;
    }
    gnss->time_us = fix->time_us;
    step_close(engine);
    gnss->since_fix_s = 0.0f;

    const bool on_track = engine->phase == PHASE_NAVIGATING && !is_lost(&engine->filter);
    if (engine->phase == PHASE_UNALIGNED) {
        alignment_find_heading(engine, fix, age_s);
    }
    if (!on_track) {
        reset_position(engine, fix, age_s);
    }
    /* The fix that ends an outage vouches for no more time than any other. */
    const float vouched_s =
        interval_s > 0.0f && interval_s < MAX_FIX_INTERVAL_S ? interval_s : USUAL_FIX_INTERVAL_S;
    if (engine->phase == PHASE_NAVIGATING && (fix->flags & NAV_GNSS_HAS_VELOCITY) &&
        !weigh_velocity(engine, fix, age_s, vouched_s)) {
        reset_position(engine, fix, age_s);
    } else if (on_track) {
        weigh_position(engine, fix, age_s, vouched_s);
    }
    step_correct(engine);
}
