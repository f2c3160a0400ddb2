/* From power-on to a known heading, parked or at speed, under open sky or in a canyon. */
#include "internal.h"

#define LEVELLING_S  0.65f
#define WHEEL_WAIT_S 2.5f
/* Levelling knows the car's acceleration only roughly, and takes the rest for a tilt. */
#define START_TILT_RAD     0.1f
#define START_VELOCITY_MPS 1.0f
#define PARKED_MPS         0.3f
#define UNKNOWN_SPEED_MPS  30.0f
#define UNKNOWN_POSITION_M 100.0f
/* A fix that moves this fast is not noise around a parked car. */
#define MOVING_MPS  2.0f
#define FEW_FIXES_S 4.0f
/* How far a track with no calibration yet is out of shape, for each metre of it. */
#define SHAPE_ERROR 0.04f
/* A held heading does not bend the track, so the fit forgets more slowly. */
#define STANDING_PACE 0.2f
/* Probation goes on while the sky is in doubt, for this long at most. */
#define MAX_EXTENSION_S 30.0f

static const vec3_t X_AXIS = {1.0f, 0.0f, 0.0f};
static const vec3_t Y_AXIS = {0.0f, 1.0f, 0.0f};

void alignment_restart(engine_t *engine) {
    state_t *state = &engine->state;
    /* Until there is a track again, the anchor is the last known position. */
    earth_anchor_at(&state->earth, earth_to_geodetic(&state->earth, state->position_m),
                    state->position_m.z);
    state->position_m.x = state->position_m.y = 0.0f;
    engine->direction.proven = false;
    state->velocity_mps = state->gnss_drift_m = (vec3_t){0};
    frame_set(&state->sensor_to_level, (quat_t){.w = 1.0f});
    engine->phase = PHASE_LEVELLING;
    engine->alignment = (alignment_t){0};
    engine->receiver.has_previous = false;
    engine->wheel.agreed = true;
    engine->wheel.rejected_s = engine->gnss.confirmed_s = engine->gnss.rejected_s = 0.0f;
    step_discard(engine);
    filter_reset(&engine->filter, ERR_POSITION, 3, UNKNOWN_POSITION_M);
    filter_reset(&engine->filter, ERR_VELOCITY, 3, UNKNOWN_SPEED_MPS);
    filter_reset(&engine->filter, ERR_ATTITUDE, 3, START_TILT_RAD);
    filter_reset(&engine->filter, ERR_GNSS_DRIFT, 2, engine->tuning->gnss_drift_m);
}

static void set_speed(engine_t *engine, float speed_mps) {
    engine->state.velocity_mps = vec3_scale(state_forward(&engine->state), speed_mps);
    filter_reset(&engine->filter, ERR_VELOCITY, 3,
                 START_VELOCITY_MPS + 3.0f * engine->tuning->mount_rad * fabsf(speed_mps));
}

void alignment_level(engine_t *engine, const inertial_t *mean, float dt_s) {
    alignment_t *alignment = &engine->alignment;
    const wheel_status_t *wheel = &engine->wheel;
    frame_t *mount = &engine->state.calibration.sensor_to_vehicle;
    alignment->duration_s += dt_s;
    alignment->push_mps = vec3_step(alignment->push_mps, mean->accel_mps2, dt_s);
    alignment->turn_rad = vec3_step(alignment->turn_rad, mean->gyro_radps, dt_s);
    if (alignment->duration_s < (wheel->has_speed ? LEVELLING_S : WHEEL_WAIT_S)) {
        return;
    }

    /* Specific force less the car's own, along its nose and towards the bend, points up. */
    const float sign = !wheel->has_speed ? 0.0f : engine->direction.reversing ? -1.0f : 1.0f;
    const vec3_t own_mps =
        vec3_step(vec3_scale(mount->matrix.x, wheel->accel_mps2 * alignment->duration_s),
                  vec3_cross(alignment->turn_rad, mount->matrix.x), wheel->speed_mps);
    const vec3_t up = vec3_step(alignment->push_mps, own_mps, -sign);
    const float pitch_rad = arctangent(-up.x, sqrtf(square(up.y) + square(up.z)));
    const quat_t tilt =
        quat_multiply(quat_about(Y_AXIS, pitch_rad), quat_about(X_AXIS, arctangent(up.y, up.z)));
    frame_set(&engine->state.sensor_to_level, tilt);
    if (!engine->mounting.guessed) {
        /* Roads are nearer to level than the unit is to square. */
        frame_set(mount, tilt);
        engine->mounting.guessed = true;
    }
    if (wheel->has_speed) {
        set_speed(engine, sign * wheel->speed_mps);
    }
    engine->phase = PHASE_UNALIGNED;
    step_discard(engine);
    if (wheel->has_speed && wheel->speed_mps == 0.0f && wheel->accel_mps2 == 0.0f) {
        /* Parked, it has no acceleration to mistake, and the IMU will show which way it leaves. */
        filter_reset(&engine->filter, ERR_ATTITUDE, 2, engine->tuning->parked_tilt_rad);
        filter_reset(&engine->filter, ERR_VELOCITY, 3, PARKED_MPS);
        engine->direction = (direction_t){.proven = true};
        engine->standstill = (standstill_t){
            .duration_s = alignment->duration_s,
            .held_s = alignment->duration_s,
            .held_gyro_radps = vec3_scale(alignment->turn_rad, 1.0f / alignment->duration_s),
        };
    }
}

void alignment_place(engine_t *engine, const nav_gnss_t *fix) {
    state_t *state = &engine->state;
    state->position_m.x = state->position_m.y = 0.0f;
    if (fix->flags & NAV_GNSS_HAS_ALTITUDE) {
        state->position_m.z = fix->alt_m;
    }
    earth_anchor_at(&state->earth, (geodetic_t){fix->lat_e7, fix->lon_e7}, state->position_m.z);
    engine->gnss.has_position = true;
    engine->gnss.since_position_used_s = 0.0f;
}

/* Gives the filter the fit's errors: of its centre, and of its heading, which swings the car about
 * that centre. */
static void hand_over(engine_t *engine) {
    const track_fit_t *fit = &engine->alignment.fit;
    filter_t *filter = &engine->filter;
    const vec3_t arm_m = vec3_sub(engine->state.position_m, fit->centre_m);
    const float bent_rad2 = filter_variance(filter, ERR_YAW_BIAS) * square(fit->age_s);
    filter_reset(filter, ERR_YAW, 1, sqrtf(2.0f / fit->weight_per_rad2 + bent_rad2));
    filter_reset(filter, ERR_GNSS_DRIFT, 2, receiver_drift_m(&engine->receiver, engine->tuning));
    filter_reset(filter, ERR_POSITION, 2,
                 sqrtf(1.0f / fit->weight_per_m2 + square(SHAPE_ERROR) * vec3_horizontal2(arm_m)));
    filter_reset(filter, ERR_ALTITUDE, 1, UNKNOWN_POSITION_M);
    for (int axis = 0; axis < 2; axis++) {
        filter_add_scaled(filter, ERR_POSITION + axis, ERR_GNSS_DRIFT + axis, -1.0f);
        filter_add_scaled(filter, ERR_POSITION + axis, ERR_YAW, axis ? arm_m.x : -arm_m.y);
    }
    /* It is the car's heading that was fitted, and the sensor's differs by the mounting. */
    filter_add_scaled(filter, ERR_YAW, ERR_MOUNT_YAW, 1.0f);
    engine->phase = PHASE_NAVIGATING;

    alignment_t *alignment = &engine->alignment;
    alignment->probation_s = engine->tuning->probation_s;
    alignment->yaw_bias_radps = engine->state.calibration.gyro_bias_radps.z;
    alignment->yaw_bias_sigma_radps = sqrtf(filter_variance(filter, ERR_YAW_BIAS));
    alignment->wheel_scale = engine->state.calibration.wheel_scale;
    alignment->wheel_scale_sigma = sqrtf(filter_variance(filter, ERR_WHEEL_SCALE));
}

void alignment_review(engine_t *engine, float interval_s) {
    alignment_t *alignment = &engine->alignment;
    if (engine->phase == PHASE_NAVIGATING) {
        alignment->probation_s -= interval_s;
        const float extension_s = receiver_is_settled(&engine->receiver) ? 0.0f : MAX_EXTENSION_S;
        alignment->on_clear_fixes &= alignment->probation_s + extension_s > 0.0f;
    }
    /* One erratic fix is enough to undo what only a few had vouched for. */
    const bool disproved = engine->gnss.confirmed_s < FEW_FIXES_S
                               ? !receiver_is_clear(&engine->receiver)
                               : engine->receiver.in_canyon && !alignment->on_courses;
    if (!alignment->on_clear_fixes || !disproved) {
        return;
    }
    if (engine->phase == PHASE_NAVIGATING) {
        engine->state.calibration.gyro_bias_radps.z = alignment->yaw_bias_radps;
        engine->state.calibration.wheel_scale = alignment->wheel_scale;
        filter_reset(&engine->filter, ERR_YAW_BIAS, 1, alignment->yaw_bias_sigma_radps);
        filter_reset(&engine->filter, ERR_WHEEL_SCALE, 1, alignment->wheel_scale_sigma);
        engine->phase = PHASE_UNALIGNED;
    }
    /* They still count for a little. */
    const tuning_t *tuning = engine->tuning;
    alignment->fit = (track_fit_t){.centre_m = engine->state.position_m,
                                   .weight_per_m2 = 1.0f / square(tuning->disproved_m),
                                   .weight_per_rad2 = lesser(alignment->fit.weight_per_rad2,
                                                             1.0f / square(tuning->disproved_rad))};
    alignment->on_clear_fixes = alignment->on_courses = false;
}

void alignment_fit(engine_t *engine, const sighting_t *sighting) {
    const tuning_t *tuning = engine->tuning;
    const receiver_t *receiver = &engine->receiver;
    state_t *state = &engine->state;
    track_fit_t *fit = &engine->alignment.fit;
    const bool clear = receiver_is_clear(receiver);
    const float speed_mps = vec3_horizontal(sighting->past.velocity_mps);
    const float repeats = clear ? 1.0f : receiver_repeats(tuning, speed_mps);

    pair_t position = {.reckoned = vec3_add(state->position_m, sighting->past.offset_m)};
    position.fixed = vec3_add(position.reckoned, sighting->miss_m);
    position.weight = 1.0f / (repeats * receiver_position_m2(receiver, tuning, sighting->fix));
    pair_t velocity = {.reckoned = sighting->past.velocity_mps};
    if (sighting->fix->flags & NAV_GNSS_HAS_VELOCITY) {
        velocity.fixed = sighting->velocity_mps;
        const float fixed_mps = vec3_horizontal(velocity.fixed);
        wheel_status_t *wheel = &engine->wheel;
        const bool left_behind = clear && wheel->speed_mps == 0.0f && speed_mps < 0.5f * fixed_mps;
        if (fixed_mps > MOVING_MPS && (!wheel->has_speed || left_behind)) {
            /* With no wheels, the speed is the fix's, and the car is taken to go forward. */
            wheel->stuck = true;
            set_speed(engine, fixed_mps);
            velocity.reckoned = state->velocity_mps;
        }
        if (vec3_horizontal(velocity.reckoned) > PARKED_MPS) {
            velocity.weight =
                1.0f / (clear ? engine->gnss.velocity_variance
                              : repeats * receiver_reflected_m2ps2(receiver, tuning, speed_mps));
            engine->alignment.on_courses |= clear && fixed_mps > 0.5f * MOVING_MPS;
        }
    }

    const float pace = engine->standstill.held_s > 0.0f ? STANDING_PACE : 1.0f;
    const track_move_t move = track_fit_add(fit, &position, &velocity, pace * sighting->interval_s);
    const float altitude_m = state->position_m.z;
    state->position_m = vec3_sub(state->position_m, move.pivot_m);
    step_turn(engine, move.turn_rad);
    state->position_m = vec3_add(state->position_m, fit->centre_m);
    state->position_m.z = altitude_m;

    engine->gnss.since_position_used_s = 0.0f;
    engine->gnss.confirmed_s = clear ? engine->gnss.confirmed_s + sighting->interval_s : 0.0f;
    engine->alignment.on_clear_fixes |= clear;
    const bool judged = clear || receiver->in_canyon;
    if (judged && fit->weight_per_rad2 * square(tuning->aligned_rad) > 1.0f) {
        hand_over(engine);
    }
}
