/* The non-holonomic constraint: the rear axle moves neither sideways nor up through the body. */
#include "internal.h"

/* A skid is given less weight, but never none: without this constraint the mounting is lost. */
static const gate_t GATE = {.soft = 2.5f, .reject = INFINITY};

/* White noise: the shorter the step, the less its mean is worth. */
static float step_variance(float floor_mps, float angle_rad, const vehicle_motion_t *motion) {
    return (square(floor_mps) + square(angle_rad * motion->mean_velocity_mps.x)) /
           motion->duration_s;
}

/* lateral velocity = lever_arm yaw_rate - sideslip speed (speed yaw_rate) */
static void fuse_sideways(engine_t *engine, const vehicle_motion_t *motion) {
    const tuning_t *tuning = engine->tuning;
    const calibration_t *calibration = &engine->state.calibration;
    const float speed_mps = motion->mean_velocity_mps.x;
    const float slip_per_gradient = -fabsf(speed_mps) * speed_mps * motion->yaw_rate_radps;
    measurement_t sideways = {
        .residual = calibration->lever_arm_m * motion->yaw_rate_radps +
                    calibration->sideslip_rad_per_mps2 * slip_per_gradient -
                    motion->mean_velocity_mps.y,
        .variance = step_variance(tuning->sideways_noise_mps_rt_hz,
                                  tuning->sideways_noise_rad_rt_hz, motion),
    };
    const vec3_t left = state_axis(&engine->state, calibration->sensor_to_vehicle.matrix.y);
    step_past_velocity_gradient(engine, left, 0.5f * motion->duration_s, &sideways);
    sideways.gradient[ERR_MOUNT_YAW] = speed_mps;
    sideways.gradient[ERR_LEVER_ARM] = -motion->yaw_rate_radps;
    sideways.gradient[ERR_SIDESLIP] = -slip_per_gradient;
    filter_fuse(&engine->filter, &sideways, GATE);
}

static void fuse_heave(engine_t *engine, const vehicle_motion_t *motion) {
    const tuning_t *tuning = engine->tuning;
    const state_t *state = &engine->state;
    measurement_t heave = {
        .residual = -motion->mean_velocity_mps.z,
        .variance =
            step_variance(tuning->heave_noise_mps_rt_hz, tuning->heave_noise_rad_rt_hz, motion),
    };
    vec3_store(&heave.gradient[ERR_VELOCITY],
               state_axis(state, state->calibration.sensor_to_vehicle.matrix.z));
    heave.gradient[ERR_MOUNT_PITCH] = -motion->mean_velocity_mps.x;
    filter_fuse(&engine->filter, &heave, GATE);
}

void no_slip_fuse(engine_t *engine, const vehicle_motion_t *motion) {
    fuse_sideways(engine, motion);
    fuse_heave(engine, motion);
}
