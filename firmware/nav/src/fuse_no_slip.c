/* The non-holonomic constraint: the rear axle moves neither sideways nor up through the body.
 *
 * When it seems to, and goes on so, or the yaw rate jumps, it is the unit that has turned on its
 * mount.
 */
#include "internal.h"

#define MISFIT_MEMORY_S 20.0f
/* A body on its springs rolls less than this in one step. */
#define KNOCK_ROLL_RAD (2.0f * RAD_PER_DEG)
/* What the road does to the car is over within these times. A knock stays. */
#define POTHOLE_S 0.7f
#define HUMP_S    1.5f
/* In a slower car, the constraint could not show the angle. */
#define KNOCK_SPEED_MPS 3.0f
/* About twice the jolt that a step of mere vibration has. */
#define JOLT_PER_NOISE_RT_HZ 50.0f

/* White noise: the shorter the step, the less its mean is worth. */
static float step_variance(float floor_mps, float angle_rad, const vehicle_motion_t *motion) {
    return (square(floor_mps) + square(angle_rad * motion->mean_velocity_mps.x)) /
           motion->duration_s;
}

/* lateral velocity = lever_arm yaw_rate - sideslip speed (speed yaw_rate) */
static void measure_sideways(const engine_t *engine, const vehicle_motion_t *motion,
                             measurement_t *sideways) {
    const tuning_t *tuning = engine->tuning;
    const calibration_t *calibration = &engine->state.calibration;
    const float speed_mps = motion->mean_velocity_mps.x;
    const float slip_per_gradient = -fabsf(speed_mps) * speed_mps * motion->yaw_rate_radps;
    *sideways = (measurement_t){
        .residual = calibration->lever_arm_m * motion->yaw_rate_radps +
                    calibration->sideslip_rad_per_mps2 * slip_per_gradient -
                    motion->mean_velocity_mps.y,
        .variance = step_variance(tuning->sideways_noise_mps_rt_hz,
                                  tuning->sideways_noise_rad_rt_hz, motion),
    };
    const vec3_t left = state_axis(&engine->state, calibration->sensor_to_vehicle.matrix.y);
    step_past_velocity_gradient(engine, left, 0.5f * motion->duration_s, sideways);
    sideways->gradient[ERR_MOUNT_YAW] = speed_mps;
    sideways->gradient[ERR_LEVER_ARM] = -motion->yaw_rate_radps;
    sideways->gradient[ERR_SIDESLIP] = -slip_per_gradient;
}

/* upward velocity = -lever_arm pitch_rate - squat speed acceleration */
static void measure_heave(const engine_t *engine, const vehicle_motion_t *motion,
                          measurement_t *heave) {
    const tuning_t *tuning = engine->tuning;
    const state_t *state = &engine->state;
    const float squat_mps = tuning->squat_rad_per_mps2 * motion->mean_velocity_mps.x *
                            motion->velocity_gain_mps.x / motion->duration_s;
    *heave = (measurement_t){
        .residual = -state->calibration.lever_arm_m * motion->pitch_rate_radps - squat_mps -
                    motion->mean_velocity_mps.z,
        .variance =
            step_variance(tuning->heave_noise_mps_rt_hz, tuning->heave_noise_rad_rt_hz, motion) +
            square(tuning->squat_noise_rt_s * squat_mps) / motion->duration_s,
    };
    vec3_store(&heave->gradient[ERR_VELOCITY],
               state_axis(state, state->calibration.sensor_to_vehicle.matrix.z));
    heave->gradient[ERR_MOUNT_PITCH] = -motion->mean_velocity_mps.x;
}

/* The noise is that of a taut car on a smooth road, and grows with the misfit that is seen. Returns
 * false, and fuses nothing, past `reject_sigmas`. */
static bool fuse(engine_t *engine, measurement_t *measurement, float *misfit, float reject_sigmas) {
    const float duration_s = engine->motion.duration_s, taut_m2ps2 = measurement->variance;
    measurement->variance *= 1.0f + engine->tuning->no_slip_per_misfit * *misfit;
    innovation_t innovation;
    filter_innovate(&engine->filter, measurement, &innovation);
    const float sample =
        square(innovation.value) / (innovation.variance - measurement->variance + taut_m2ps2);
    /* A skid is given less weight, but never none: without this constraint the mounting is lost. */
    const gate_t gate = {.soft = 2.5f, .reject = reject_sigmas};
    if (engine->mounting.suspect_s == 0.0f) {
        *misfit += (lesser(sample, 4.0f + 4.0f * *misfit) - *misfit) * duration_s /
                   (duration_s + MISFIT_MEMORY_S);
    }
    return filter_update(&engine->filter, &innovation, gate);
}

/* No car's yaw rate changes that abruptly. Across lost samples, it may seem to. */
static bool was_jolted(const engine_t *engine) {
    const vibration_t *vibration = &engine->vibration;
    return engine->phase == PHASE_NAVIGATING && engine->imu.fault_s <= 0.0f &&
           vibration->jolt_radps >
               engine->tuning->knock_jolt_radps +
                   JOLT_PER_NOISE_RT_HZ * sqrtf(vibration->level.angle_rad2ps.z);
}

void no_slip_fuse(engine_t *engine, const vehicle_motion_t *motion) {
    mounting_t *mounting = &engine->mounting;
    const bool watching = engine->phase == PHASE_NAVIGATING && engine->direction.proven &&
                          fabsf(motion->mean_velocity_mps.x) > KNOCK_SPEED_MPS;
    const float reject_sigmas = watching ? engine->tuning->knock_sigmas : INFINITY;
    mounting->rolled_rad += motion->roll_rad;
    measurement_t measurement;
    measure_sideways(engine, motion, &measurement);
    const bool jolted = was_jolted(engine);
    const bool straight = !jolted && (!watching || fabsf(mounting->rolled_rad) < KNOCK_ROLL_RAD) &&
                          fuse(engine, &measurement, &mounting->sideways_misfit, reject_sigmas);
    measure_heave(engine, motion, &measurement);
    if (!straight || !fuse(engine, &measurement, &mounting->heave_misfit, reject_sigmas)) {
        mounting->suspect_s += motion->duration_s;
        if (!jolted && mounting->suspect_s < (straight ? HUMP_S : POTHOLE_S)) {
            return;
        }
        calibration_note_knock(engine, mounting->rolled_rad);
    }
    mounting->suspect_s = mounting->rolled_rad = 0.0f;
}
