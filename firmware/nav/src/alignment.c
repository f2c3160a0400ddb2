/* From power-on to a known heading, parked or at speed. */
#include "internal.h"

#define LEVELLING_S  0.5f
#define WHEEL_WAIT_S 2.5f
/* Levelling takes the car's unknown acceleration for a tilt. */
#define START_TILT_RAD     0.1f
#define START_VELOCITY_MPS 1.0f
#define UNKNOWN_SPEED_MPS  30.0f
#define UNKNOWN_POSITION_M 100.0f
/* At this speed, or over this chord, a fix gives the course to about five degrees. */
#define ALIGN_SPEED_MPS 2.0f
#define ALIGN_CHORD_M   12.0f
#define ALIGNED_YAW_RAD 0.4f
/* The priors' means: a unit near the dashboard of an ordinary car. */
#define USUAL_LEVER_ARM_M           1.0f
#define USUAL_SIDESLIP_RAD_PER_MPS2 0.003f
#define ROLL_MEMORY_M               5000.0f

static const vec3_t X_AXIS = {1.0f, 0.0f, 0.0f};
static const vec3_t Y_AXIS = {0.0f, 1.0f, 0.0f};
static const vec3_t Z_AXIS = {0.0f, 0.0f, 1.0f};

void alignment_forget_calibration(engine_t *engine) {
    const tuning_t *tuning = engine->tuning;
    filter_t *filter = &engine->filter;
    calibration_t *calibration = &engine->state.calibration;
    *calibration = (calibration_t){.wheel_scale = 1.0f,
                                   .lever_arm_m = USUAL_LEVER_ARM_M,
                                   .sideslip_rad_per_mps2 = USUAL_SIDESLIP_RAD_PER_MPS2};
    frame_set(&calibration->sensor_to_vehicle, (quat_t){.w = 1.0f});
    engine->alignment.mount_guessed = false;
    engine->gnss.velocity_agreed_s = 0.0f;
    engine->alignment.roll_distance_m = 0.0f;

    filter_reset(filter, ERR_GYRO_BIAS, 3, tuning->gyro_bias_radps);
    filter_reset(filter, ERR_ACCEL_BIAS, 3, tuning->accel_bias_mps2);
    filter_reset(filter, ERR_GYRO_SCALE, 1, tuning->gyro_scale);
    filter_reset(filter, ERR_MOUNT_PITCH, 2, tuning->mount_rad);
    filter_reset(filter, ERR_WHEEL_SCALE, 1, tuning->wheel_scale);
    filter_reset(filter, ERR_WHEEL_DELAY, 1, tuning->wheel_delay_s);
    filter_reset(filter, ERR_LEVER_ARM, 1, tuning->lever_arm_m);
    filter_reset(filter, ERR_SIDESLIP, 1, tuning->sideslip_rad_per_mps2);
}

void alignment_lose_heading(engine_t *engine) {
    state_t *state = &engine->state;
    /* While unaligned, the anchor is the last known position. */
    earth_anchor_at(&state->earth, earth_to_geodetic(&state->earth, state->position_m),
                    state->position_m.z);
    state->position_m.x = state->position_m.y = 0.0f;
    engine->alignment.reckoned_chord_m = engine->alignment.fixed_chord_m = (vec3_t){0};
    engine->phase = PHASE_UNALIGNED;
}

void alignment_restart(engine_t *engine) {
    alignment_lose_heading(engine);
    engine->phase = PHASE_LEVELLING;
    engine->alignment.duration_s = 0.0f;
    engine->alignment.push_mps = engine->alignment.turn_rad = (vec3_t){0};
    engine->state.velocity_mps = engine->state.gnss_drift_m = (vec3_t){0};
    frame_set(&engine->state.sensor_to_level, (quat_t){.w = 1.0f});
    step_discard(engine);
    filter_reset(&engine->filter, ERR_POSITION, 3, UNKNOWN_POSITION_M);
    filter_reset(&engine->filter, ERR_VELOCITY, 3, UNKNOWN_SPEED_MPS);
    filter_reset(&engine->filter, ERR_ATTITUDE, 3, START_TILT_RAD);
    filter_reset(&engine->filter, ERR_GNSS_DRIFT, 2, engine->tuning->gnss_drift_m);
}

void alignment_level(engine_t *engine, const inertial_t *mean, float dt_s) {
    alignment_t *alignment = &engine->alignment;
    state_t *state = &engine->state;
    frame_t *mount = &state->calibration.sensor_to_vehicle;
    alignment->duration_s += dt_s;
    alignment->push_mps = vec3_step(alignment->push_mps, mean->accel_mps2, dt_s);
    alignment->turn_rad = vec3_step(alignment->turn_rad, mean->gyro_radps, dt_s);
    const bool has_speed = engine->wheel.has_speed;
    if (alignment->duration_s < (has_speed ? LEVELLING_S : WHEEL_WAIT_S)) {
        return;
    }

    /* Specific force less the centripetal part, rate x velocity, points up. */
    const float speed_mps = has_speed ? engine->wheel.speed_mps : 0.0f;
    const vec3_t up = vec3_step(alignment->push_mps,
                                vec3_cross(alignment->turn_rad, mount->matrix.x), -speed_mps);
    const float pitch_rad = atan2f(-up.x, sqrtf(square(up.y) + square(up.z)));
    const quat_t tilt =
        quat_multiply(quat_about(Y_AXIS, pitch_rad), quat_about(X_AXIS, atan2f(up.y, up.z)));
    frame_set(&state->sensor_to_level, tilt);
    if (!alignment->mount_guessed) {
        /* Roads are nearer to level than the unit is to square. */
        frame_set(mount, tilt);
        alignment->mount_guessed = true;
    }
    state->velocity_mps = vec3_scale(state_forward(state), speed_mps);
    if (has_speed) {
        filter_reset(&engine->filter, ERR_VELOCITY, 3,
                     START_VELOCITY_MPS + 3.0f * engine->tuning->mount_rad * fabsf(speed_mps));
    }
    engine->phase = PHASE_UNALIGNED;
    step_discard(engine);
}

void alignment_turn(engine_t *engine, float angle_rad) {
    state_t *state = &engine->state;
    frame_t turn;
    frame_set(&turn, quat_about(Z_AXIS, angle_rad));
    frame_set(&state->sensor_to_level, quat_multiply(turn.quat, state->sensor_to_level.quat));
    state->velocity_mps = mat3_apply(&turn.matrix, state->velocity_mps);
    history_rotate(&engine->history, &turn.matrix);
    filter_rotate(&engine->filter, ERR_VELOCITY, turn.matrix.x.x, turn.matrix.y.x);
    filter_rotate(&engine->filter, ERR_ATTITUDE, turn.matrix.x.x, turn.matrix.y.x);
}

/* Turns the solution so that `reckoned` points along `fixed`. */
static void turn_onto(engine_t *engine, vec3_t reckoned, vec3_t fixed) {
    alignment_turn(
        engine, atan2f(vec3_cross(reckoned, fixed).z, reckoned.x * fixed.x + reckoned.y * fixed.y));
    /* Left loose: the updates that follow tie the heading to the mounting and the velocity. */
    filter_reset(&engine->filter, ERR_YAW, 1, ALIGNED_YAW_RAD);
    engine->phase = PHASE_NAVIGATING;
}

static bool lengths_agree(vec3_t reckoned, vec3_t fixed) {
    return fabsf(vec3_horizontal(reckoned) - vec3_horizontal(fixed)) <
           0.5f * vec3_horizontal(fixed);
}

void alignment_find_heading(engine_t *engine, const nav_gnss_t *fix, float age_s) {
    alignment_t *alignment = &engine->alignment;
    state_t *state = &engine->state;
    const past_t past = history_look_back(&engine->history, state->velocity_mps, age_s);

    if (fix->flags & NAV_GNSS_HAS_VELOCITY) {
        const vec3_t fixed_mps = {fix->vel_east_mps, fix->vel_north_mps, 0.0f};
        if (vec3_horizontal(fixed_mps) < ALIGN_SPEED_MPS) {
            return;
        }
        if (lengths_agree(past.velocity_mps, fixed_mps)) {
            turn_onto(engine, past.velocity_mps, fixed_mps);
        } else if (!engine->wheel.has_speed || engine->wheel.speed_mps == 0.0f) {
            /* The wheels are silent, so take the speed from the fix, and the car to go forward. */
            state->velocity_mps = vec3_scale(state_forward(state), vec3_horizontal(fixed_mps));
            filter_reset(&engine->filter, ERR_VELOCITY, 3,
                         START_VELOCITY_MPS +
                             engine->tuning->mount_rad * vec3_horizontal(fixed_mps));
            turn_onto(engine, state->velocity_mps, fixed_mps);
        }
    } else if (engine->gnss.has_position) {
        /* The anchor is the previous fix, and the position has been reckoned from there. */
        const vec3_t fixed_m =
            earth_to_local(&state->earth, (geodetic_t){fix->lat_e7, fix->lon_e7});
        alignment->fixed_chord_m = vec3_add(alignment->fixed_chord_m, fixed_m);
        alignment->reckoned_chord_m =
            vec3_add(alignment->reckoned_chord_m, vec3_add(state->position_m, past.offset_m));
        if (vec3_horizontal(alignment->reckoned_chord_m) > ALIGN_CHORD_M) {
            if (lengths_agree(alignment->reckoned_chord_m, alignment->fixed_chord_m)) {
                turn_onto(engine, alignment->reckoned_chord_m, alignment->fixed_chord_m);
            }
            alignment->reckoned_chord_m = alignment->fixed_chord_m = (vec3_t){0};
        }
    }
}

/* No motion constraint reveals a roll about the direction of travel. But a car is upright on
 * average, so the mounting's roll is the mean of the sensor's over the road behind. */
void alignment_average_roll(engine_t *engine, float distance_m) {
    alignment_t *alignment = &engine->alignment;
    frame_t *mount = &engine->state.calibration.sensor_to_vehicle;
    alignment->roll_distance_m = lesser(alignment->roll_distance_m + distance_m, ROLL_MEMORY_M);
    /* The head start keeps each change small, which the covariance is not told about. */
    const float weight = distance_m / (alignment->roll_distance_m + 100.0f);
    const float roll_rad = vec3_dot(engine->state.sensor_to_level.matrix.z, mount->matrix.y);
    frame_set(mount,
              quat_multiply(quat_from_small(vec3_scale(X_AXIS, weight * roll_rad)), mount->quat));
}
