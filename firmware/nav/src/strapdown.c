#include "strapdown.h"

#include <string.h>

/* No road lies outside these, and beyond them the Earth model would be meaningless. */
#define MIN_ALTITUDE_M (-1000.0f)
#define MAX_ALTITUDE_M 10000.0f

void frame_set(frame_t *frame, quat_t rotation) {
    frame->quat = quat_normalise(rotation);
    frame->matrix = quat_to_mat3(frame->quat);
}

void frame_turn(frame_t *frame, vec3_t angle_rad) {
    frame_set(frame, quat_multiply(quat_from_small(angle_rad), frame->quat));
}

void strapdown_begin_step(const state_t *state, step_t *step) {
    step->duration_s = 0.0f;
    step->gyro_rad = step->sensor_distance_m = (vec3_t){0};
    step->start_velocity_mps = state->velocity_mps;
    step->start_sensor_to_level = state->sensor_to_level.matrix;
}

void strapdown_integrate(state_t *state, step_t *step, const inertial_t *mean, float dt_s) {
    const calibration_t *calibration = &state->calibration;
    frame_t *attitude = &state->sensor_to_level;
    const vec3_t turn_rad = vec3_scale(vec3_sub(mean->gyro_radps, calibration->gyro_bias_radps),
                                       dt_s * (1.0f - calibration->gyro_scale_error));
    const vec3_t push_mps =
        vec3_scale(vec3_sub(mean->accel_mps2, calibration->accel_bias_mps2), dt_s);

    /* The sensor turns while it is pushed: use its attitude half way through. */
    vec3_t gain_mps =
        mat3_apply(&attitude->matrix, vec3_step(push_mps, vec3_cross(turn_rad, push_mps), 0.5f));
    gain_mps.z -= state->earth.gravity_mps2 * dt_s;
    const vec3_t moved_m = vec3_scale(vec3_step(state->velocity_mps, gain_mps, 0.5f), dt_s);
    const vec3_t in_sensor_m = mat3_apply_inverse(&attitude->matrix, moved_m);

    state->position_m = vec3_add(state->position_m, moved_m);
    state->velocity_mps = vec3_add(state->velocity_mps, gain_mps);
    /* Normalised once per step, by the next correction. */
    attitude->quat = quat_multiply(attitude->quat, quat_from_small(turn_rad));
    attitude->matrix = quat_to_mat3(attitude->quat);

    step->duration_s += dt_s;
    step->gyro_rad = vec3_step(step->gyro_rad, mean->gyro_radps, dt_s);
    step->sensor_distance_m = vec3_step(vec3_add(step->sensor_distance_m, in_sensor_m),
                                        vec3_cross(turn_rad, in_sensor_m), -0.5f);
}

static mat3_t trapezoid(const mat3_t *start, const mat3_t *end, float duration_s) {
    const float half_s = 0.5f * duration_s;
    return (mat3_t){vec3_scale(vec3_add(start->x, end->x), half_s),
                    vec3_scale(vec3_add(start->y, end->y), half_s),
                    vec3_scale(vec3_add(start->z, end->z), half_s)};
}

transition_t strapdown_transition(const state_t *state, const step_t *step) {
    const mat3_t *attitude = &state->sensor_to_level.matrix;
    const vec3_t turn_rad =
        vec3_step(step->gyro_rad, state->calibration.gyro_bias_radps, -step->duration_s);
    return (transition_t){
        .duration_s = step->duration_s,
        .sensor_to_level_s = trapezoid(&step->start_sensor_to_level, attitude, step->duration_s),
        .velocity_mps = vec3_mean(step->start_velocity_mps, state->velocity_mps),
        .gravity_mps2 = state->earth.gravity_mps2,
        .turn_rad = vec3_dot(attitude->z, turn_rad),
    };
}

void strapdown_follow_earth(state_t *state, float duration_s) {
    earth_t *earth = &state->earth;
    const vec3_t frame_radps =
        vec3_add(earth->spin_radps, earth_transport_radps(earth, state->velocity_mps));
    const vec3_t coriolis_mps2 =
        vec3_cross(vec3_add(earth->spin_radps, frame_radps), state->velocity_mps);
    frame_turn(&state->sensor_to_level, vec3_scale(frame_radps, -duration_s));
    state->velocity_mps = vec3_step(state->velocity_mps, coriolis_mps2, -duration_s);

    state->position_m.z = clamp(state->position_m.z, MIN_ALTITUDE_M, MAX_ALTITUDE_M);
    if (vec3_horizontal(state->position_m) > earth->radius_m) {
        const geodetic_t anchor = earth_to_geodetic(earth, state->position_m);
        state->position_m = vec3_sub(state->position_m, earth_to_local(earth, anchor));
        earth_anchor_at(earth, anchor, state->position_m.z);
    }
}

void strapdown_correct(state_t *state, filter_t *filter) {
    calibration_t *calibration = &state->calibration;
    frame_t *mount = &calibration->sensor_to_vehicle;
    const float *error = filter->error;
    const vec3_t mount_rad = {0.0f, error[ERR_MOUNT_PITCH], error[ERR_MOUNT_YAW]};

    /* Correcting the velocity in vehicle axes keeps the wheel and no-slip updates exactly linear,
     * even when the mounting moves by ten degrees at once. */
    const vec3_t error_in_sensor_mps =
        mat3_apply_inverse(&state->sensor_to_level.matrix, vec3_load(&error[ERR_VELOCITY]));
    vec3_t vehicle_mps = state_vehicle_velocity_mps(state);
    vehicle_mps = vec3_add(vec3_add(vehicle_mps, vec3_cross(mount_rad, vehicle_mps)),
                           mat3_apply(&mount->matrix, error_in_sensor_mps));
    frame_turn(mount, mount_rad);
    frame_turn(&state->sensor_to_level, vec3_load(&error[ERR_ATTITUDE]));
    state->velocity_mps = state_axis(state, mat3_apply_inverse(&mount->matrix, vehicle_mps));

    state->position_m = vec3_add(state->position_m, vec3_load(&error[ERR_POSITION]));
    state->gnss_drift_m.x += error[ERR_GNSS_DRIFT];
    state->gnss_drift_m.y += error[ERR_GNSS_DRIFT + 1];
    calibration->gyro_bias_radps =
        vec3_add(calibration->gyro_bias_radps, vec3_load(&error[ERR_GYRO_BIAS]));
    calibration->accel_bias_mps2 =
        vec3_add(calibration->accel_bias_mps2, vec3_load(&error[ERR_ACCEL_BIAS]));
    calibration->gyro_scale_error += error[ERR_GYRO_SCALE];
    calibration->gyro_warming_radps2 += error[ERR_GYRO_WARMING];
    calibration->wheel_scale += error[ERR_WHEEL_SCALE];
    calibration->wheel_delay_s += error[ERR_WHEEL_DELAY];
    calibration->lever_arm_m += error[ERR_LEVER_ARM];
    calibration->sideslip_rad_per_mps2 += error[ERR_SIDESLIP];
    memset(filter->error, 0, sizeof filter->error);
}
