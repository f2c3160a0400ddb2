/* A car whose wheels are still does not turn, so its heading is held and what its gyro reads is
 * bias.
 *
 * The velocity needs nothing here: the wheel and no-slip updates already hold all three axes.
 */
#include "internal.h"

/* The body goes on rocking for a moment after the wheels have stopped. */
#define SETTLING_S 0.5f
/* The IMU notices the car moving off before the first tick does. */
#define MAX_STILL_MPS   0.1f
#define MAX_STILL_RADPS (0.2f * RAD_PER_DEG)

/* A ferry, a turntable or a creep below the wheel sensor's threshold does turn. The gate is wide
 * all the same, since this is the update that can undo a bias learnt from poor fixes. */
static const gate_t GATE = {.soft = 2.0f, .reject = 8.0f};

static void fuse_no_turn(engine_t *engine, vec3_t mean_gyro_radps, float duration_s) {
    const state_t *state = &engine->state;
    const vec3_t up = state->sensor_to_level.matrix.z;
    const float spin_radps = engine->gnss.has_position ? state->earth.spin_radps.z : 0.0f;
    measurement_t rate = {
        .residual = vec3_dot(up, vec3_sub(mean_gyro_radps, state->calibration.gyro_bias_radps)) -
                    spin_radps,
        .variance = greater(square(engine->tuning->still_noise_rad_rt_s),
                            engine->vibration.level.angle_rad2ps.z) /
                    duration_s,
    };
    vec3_store(&rate.gradient[ERR_GYRO_BIAS], up);
    filter_fuse(&engine->filter, &rate, GATE);
}

void standstill_fuse(engine_t *engine, bool still) {
    standstill_t *standstill = &engine->standstill;
    const wheel_status_t *wheel = &engine->wheel;
    if (!still) {
        *standstill = (standstill_t){0};
        return;
    }
    if (standstill->held_s > 0.0f) {
        fuse_no_turn(engine, standstill->held_gyro_radps, standstill->held_s);
    }
    if (standstill->duration_s >= SETTLING_S) {
        standstill->held_s = wheel->inertial_s;
        standstill->held_gyro_radps = vec3_scale(wheel->gyro_rad, 1.0f / wheel->inertial_s);
    }
    standstill->duration_s += wheel->duration_s;
}

void standstill_hold_heading(engine_t *engine, transition_t *transition) {
    const float spin_radps =
        engine->phase == PHASE_NAVIGATING ? engine->state.earth.spin_radps.z : 0.0f;
    const float turn_rad = transition->turn_rad - spin_radps * transition->duration_s;
    if (engine->standstill.held_s > 0.0f &&
        fabsf(engine->motion.mean_velocity_mps.x) < MAX_STILL_MPS &&
        fabsf(turn_rad) < MAX_STILL_RADPS * transition->duration_s) {
        engine->filter.error[ERR_YAW] -= turn_rad;
        transition->heading_held = true;
        transition->angle_noise_rad2[2] = 0.0f;
    }
}
