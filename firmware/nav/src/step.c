/* The filter's time update, a few times a second. */
#include "internal.h"

/* What linear interpolation over lost IMU samples gets wrong: vibration in the two samples at its
 * ends, and a manoeuvre that it never saw. */
#define GAP_RATE_RADPS  0.005f
#define GAP_RATE_RADPS2 0.05f
#define GAP_ACCEL_MPS2  0.3f
#define GAP_ACCEL_MPS3  0.5f
/* States that nothing may ever observe are held to these, to keep the covariance well scaled. */
#define MAX_ALTITUDE_SIGMA_M 100.0f
#define MAX_YAW_SIGMA_RAD    1.0f

vehicle_motion_t step_motion(const engine_t *engine) {
    const state_t *state = &engine->state;
    const step_t *step = &engine->step;
    const calibration_t *calibration = &state->calibration;
    const mat3_t *mount = &calibration->sensor_to_vehicle.matrix;
    const float rate_hz = 1.0f / step->duration_s;
    const vec3_t start_mps = mat3_apply(
        mount, mat3_apply_inverse(&step->start_sensor_to_level, step->start_velocity_mps));
    const vec3_t turn_radps =
        vec3_sub(vec3_scale(step->gyro_rad, rate_hz), calibration->gyro_bias_radps);
    return (vehicle_motion_t){
        .duration_s = step->duration_s,
        .mean_velocity_mps = vec3_scale(mat3_apply(mount, step->sensor_distance_m), rate_hz),
        .velocity_gain_mps = vec3_sub(state_vehicle_velocity_mps(state), start_mps),
        .yaw_rate_radps = vec3_dot(mount->z, turn_radps),
        .pitch_rate_radps = vec3_dot(mount->y, turn_radps),
        .roll_rad = vec3_dot(mount->x, turn_radps) * step->duration_s,
    };
}

transition_t step_transition(engine_t *engine) {
    const tuning_t *tuning = engine->tuning;
    const float dt_s = engine->step.duration_s;
    const float gap_s = engine->imu.missing_s;
    const float gap_rad2 = square(gap_s * (GAP_RATE_RADPS + GAP_RATE_RADPS2 * gap_s));
    const float gap_m2ps2 = square(gap_s * (GAP_ACCEL_MPS2 + GAP_ACCEL_MPS3 * gap_s));
    engine->imu.missing_s = 0.0f;

    transition_t transition = strapdown_transition(&engine->state, &engine->step);
    transition.drift_kept = 1.0f - dt_s / (engine->receiver.in_canyon ? tuning->canyon_drift_time_s
                                                                      : tuning->gnss_drift_time_s);
    /* At a low rate, much of what looks like noise is the car's own motion. */
    const float period_s = engine->imu.period_s;
    vibration_close_step(&engine->vibration, dt_s,
                         tuning->vibration_gain * period_s /
                             (1.0f + square(period_s / tuning->vibration_period_s)));
    const mat3_t *mount = &engine->state.calibration.sensor_to_vehicle.matrix;
    const vec3_t axes[3] = {mount->x, mount->y, mount->z};
    vec3_store(transition.angle_noise_rad2, engine->vibration.level.angle_rad2ps);
    vec3_store(transition.velocity_noise_m2ps2, engine->vibration.level.velocity_m2ps3);
    const float turned_rad2 = square(tuning->tilt_noise_rad_rt_rad) * fabsf(transition.turn_rad);
    const float pushed_m2ps2 =
        square(tuning->velocity_noise_mps_rt_mps) *
        vec3_horizontal(vec3_sub(engine->state.velocity_mps, engine->step.start_velocity_mps));
    for (int axis = 0; axis < 3; axis++) {
        float *angle = &transition.angle_noise_rad2[axis];
        float *velocity = &transition.velocity_noise_m2ps2[axis];
        const float floor_rad = axis < 2 ? tuning->tilt_noise_rad_rt_s : tuning->yaw_noise_rad_rt_s;
        transition.axes[axis] = state_axis(&engine->state, axes[axis]);
        *angle =
            gap_rad2 + (axis < 2 ? turned_rad2 : 0.0f) + dt_s * greater(square(floor_rad), *angle);
        *velocity = gap_m2ps2 + pushed_m2ps2 +
                    dt_s * greater(square(tuning->velocity_noise_mps_rt_s), *velocity);
    }
    return transition;
}

void step_predict(engine_t *engine, const transition_t *transition) {
    const tuning_t *tuning = engine->tuning;
    state_t *state = &engine->state;
    filter_t *filter = &engine->filter;
    const float dt_s = transition->duration_s;
    const vec3_t gain_mps = vec3_sub(state->velocity_mps, engine->step.start_velocity_mps);
    history_add(&engine->history, dt_s, vec3_scale(gain_mps, 1.0f / dt_s));

    filter_predict(filter, transition);
    state->gnss_drift_m = vec3_scale(state->gnss_drift_m, transition->drift_kept);
    filter_add_variance(filter, ERR_GNSS_DRIFT, 2,
                        square(receiver_drift_m(&engine->receiver, tuning)) *
                            (1.0f - square(transition->drift_kept)));
    /* Where fixes keep missing by more than is explained, the track is rougher than its model. */
    const float unexplained = greater(engine->gnss.misfit - tuning->rough_misfit, 0.0f);
    const float rough_m = unexplained * dt_s * vec3_horizontal(state->velocity_mps);
    filter_add_variance(filter, ERR_POSITION, 2, square(tuning->rough_track_m_rt_m) * rough_m);
    filter_add_variance(filter, ERR_YAW, 1, square(tuning->rough_track_rad_rt_m) * rough_m);
    filter_add_variance(filter, ERR_GYRO_BIAS, 2, square(tuning->tilt_bias_walk_radps_rt_s) * dt_s);
    filter_add_variance(filter, ERR_YAW_BIAS, 1, square(tuning->gyro_bias_walk_radps_rt_s) * dt_s);
    filter_add_variance(filter, ERR_ACCEL_BIAS, 3,
                        square(tuning->accel_bias_walk_mps2_rt_s) * dt_s);
    filter_add_variance(filter, ERR_MOUNT_PITCH, 2, square(tuning->mount_walk_rad_rt_s) * dt_s);
    filter_add_variance(filter, ERR_WHEEL_SCALE, 1, square(tuning->wheel_scale_walk_rt_s) * dt_s);
    filter_limit(filter, ERR_ALTITUDE, MAX_ALTITUDE_SIGMA_M);
    filter_limit(filter, ERR_YAW, MAX_YAW_SIGMA_RAD);
}

bool step_correct(engine_t *engine) {
    state_t *state = &engine->state;
    if (engine->phase != PHASE_NAVIGATING) {
        /* Until then, the position is the fit's. */
        vec3_store(&engine->filter.error[ERR_POSITION], (vec3_t){0});
    }
    /* A correction between two fixes is no move of the receiver's. */
    engine->receiver.previous_miss_m =
        vec3_sub(engine->receiver.previous_miss_m, vec3_load(&engine->filter.error[ERR_POSITION]));
    strapdown_correct(state, &engine->filter);
    strapdown_begin_step(state, &engine->step);
    return filter_is_sound(&engine->filter) &&
           vec3_dot(state->velocity_mps, state->velocity_mps) < square(MAX_SPEED_MPS);
}

void step_discard(engine_t *engine) {
    engine->predicted = false;
    engine->history = (history_t){0};
    engine->standstill = (standstill_t){0};
    engine->wheel.covered = false;
    engine->imu.missing_s = 0.0f;
    strapdown_begin_step(&engine->state, &engine->step);
}

void step_turn(engine_t *engine, float angle_rad) {
    state_t *state = &engine->state;
    frame_t turn;
    frame_set(&turn, quat_about((vec3_t){0.0f, 0.0f, 1.0f}, angle_rad));
    frame_set(&state->sensor_to_level, quat_multiply(turn.quat, state->sensor_to_level.quat));
    state->position_m = mat3_apply(&turn.matrix, state->position_m);
    state->velocity_mps = mat3_apply(&turn.matrix, state->velocity_mps);
    history_rotate(&engine->history, &turn.matrix);
    filter_rotate(&engine->filter, ERR_VELOCITY, turn.matrix.x.x, turn.matrix.y.x);
    filter_rotate(&engine->filter, ERR_ATTITUDE, turn.matrix.x.x, turn.matrix.y.x);
}

void step_past_velocity_gradient(const engine_t *engine, vec3_t direction, float age_s,
                                 measurement_t *measurement) {
    /* Runs the error equations of filter.c backwards. Over so short a time only a tilt adds
     * enough to matter, and only just after start-up. */
    const float fall_mps = engine->state.earth.gravity_mps2 * age_s;
    float *gradient = measurement->gradient;
    vec3_store(&gradient[ERR_VELOCITY], direction);
    gradient[ERR_ATTITUDE] = fall_mps * direction.y;
    gradient[ERR_ATTITUDE + 1] = -fall_mps * direction.x;
}
