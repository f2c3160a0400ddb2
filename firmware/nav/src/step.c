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

static vehicle_motion_t vehicle_motion(const state_t *state, const step_t *step) {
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
    };
}

static void predict_covariance(engine_t *engine) {
    const tuning_t *tuning = engine->tuning;
    const step_t *step = &engine->step;
    state_t *state = &engine->state;
    filter_t *filter = &engine->filter;
    const float dt_s = step->duration_s;
    const float gap_s = engine->imu.missing_s;
    const float gap_rad2 = square(gap_s * (GAP_RATE_RADPS + GAP_RATE_RADPS2 * gap_s));
    const float gap_m2ps2 = square(gap_s * (GAP_ACCEL_MPS2 + GAP_ACCEL_MPS3 * gap_s));

    transition_t transition = strapdown_transition(state, step);
    transition.drift_kept = 1.0f - dt_s / tuning->gnss_drift_time_s;
    vibration_close_step(&engine->vibration, dt_s, engine->imu.period_s);
    const random_walk_t *shaken = &engine->vibration.level;
    transition.tilt_noise_rad2 =
        gap_rad2 + dt_s * greater(square(tuning->tilt_noise_rad_rt_s), shaken->tilt_rad2ps);
    transition.yaw_noise_rad2 =
        gap_rad2 + dt_s * greater(square(tuning->yaw_noise_rad_rt_s), shaken->yaw_rad2ps);
    transition.velocity_noise_m2ps2 =
        gap_m2ps2 + dt_s * greater(square(tuning->velocity_noise_mps_rt_s), shaken->velocity_m2ps3);
    standstill_hold_heading(engine, &transition);
    filter_predict(filter, &transition);
    state->gnss_drift_m = vec3_scale(state->gnss_drift_m, transition.drift_kept);
    engine->imu.missing_s = 0.0f;

    filter_add_variance(filter, ERR_GNSS_DRIFT, 2,
                        square(tuning->gnss_drift_m) * (1.0f - square(transition.drift_kept)));
    filter_add_variance(filter, ERR_GYRO_BIAS, 3, square(tuning->gyro_bias_walk_radps_rt_s) * dt_s);
    filter_add_variance(filter, ERR_ACCEL_BIAS, 3,
                        square(tuning->accel_bias_walk_mps2_rt_s) * dt_s);
    filter_add_variance(filter, ERR_MOUNT_PITCH, 2, square(tuning->mount_walk_rad_rt_s) * dt_s);
    filter_add_variance(filter, ERR_WHEEL_SCALE, 1, square(tuning->wheel_scale_walk_rt_s) * dt_s);
    filter_limit(filter, ERR_ALTITUDE, MAX_ALTITUDE_SIGMA_M);
    filter_limit(filter, ERR_YAW, MAX_YAW_SIGMA_RAD);
}

void step_predict(engine_t *engine) {
    const step_t *step = &engine->step;
    engine->motion = vehicle_motion(&engine->state, step);
    const vec3_t gain_mps = vec3_sub(engine->state.velocity_mps, step->start_velocity_mps);
    history_add(&engine->history, step->duration_s, vec3_scale(gain_mps, 1.0f / step->duration_s));
    gnss_pass_time(&engine->gnss, step->duration_s);
    wheel_follow_step(engine, &engine->motion);
    predict_covariance(engine);
    engine->predicted = true;
}

void step_constrain(engine_t *engine) {
    const vehicle_motion_t *motion = &engine->motion;
    engine->predicted = false;
    no_slip_fuse(engine, motion);
    if (engine->phase == PHASE_NAVIGATING) {
        strapdown_follow_earth(&engine->state, motion->duration_s);
        alignment_average_roll(engine, fabsf(motion->mean_velocity_mps.x) * motion->duration_s);
    }
    step_correct(engine);
}

void step_close(engine_t *engine) {
    if (engine->phase == PHASE_LEVELLING || engine->step.duration_s <= 0.0f) {
        return;
    }
    if (!engine->predicted) {
        step_predict(engine);
    }
    step_constrain(engine);
}

void step_discard(engine_t *engine) {
    engine->predicted = false;
    engine->history = (history_t){0};
    engine->standstill = (standstill_t){0};
    engine->wheel.covered = false;
    engine->imu.missing_s = 0.0f;
    strapdown_begin_step(&engine->state, &engine->step);
}

void step_correct(engine_t *engine) {
    state_t *state = &engine->state;
    if (engine->phase != PHASE_NAVIGATING) {
        /* No position on an arbitrary heading is worth correcting. */
        vec3_store(&engine->filter.error[ERR_POSITION], (vec3_t){0});
    }
    strapdown_correct(state, &engine->filter);
    if (!filter_is_sound(&engine->filter) ||
        !(vec3_dot(state->velocity_mps, state->velocity_mps) < square(MAX_SPEED_MPS))) {
        engine->gnss.has_position = false;
        state->position_m = (vec3_t){0};
        alignment_forget_calibration(engine);
        alignment_restart(engine);
    }
    strapdown_begin_step(state, &engine->step);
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
