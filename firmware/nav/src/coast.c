/* Crossing a gap in the IMU that is too long to interpolate, on wheel speed and a guessed turn. */
#include "internal.h"

/* A turn that is under way at either end is taken to fade over this long. */
#define TURN_LASTS_S 2.0f
/* What a car may do unseen, per second of gap. */
#define UNSEEN_TURN_RADPS 0.08f
#define UNSEEN_TILT_RADPS 0.01f
#define UNSEEN_ACCEL_MPS2 0.5f
#define MAX_TURN_RAD      0.7f
#define MAX_TILT_RAD      0.1f

void coast(engine_t *engine, const inertial_t *mean, float gap_s) {
    state_t *state = &engine->state;
    filter_t *filter = &engine->filter;
    const vec3_t rate_radps = vec3_sub(mean->gyro_radps, state->calibration.gyro_bias_radps);
    const float turn_rad =
        vec3_dot(state->sensor_to_level.matrix.z, rate_radps) * lesser(gap_s, TURN_LASTS_S);
    const vec3_t start_mps = state->velocity_mps;
    const float start_speed_mps = state_vehicle_velocity_mps(state).x;
    alignment_turn(engine, turn_rad);

    float speed_mps = start_speed_mps;
    if (engine->wheel.has_speed && engine->wheel.rejected_s == 0.0f) {
        speed_mps = engine->wheel.speed_mps * state->calibration.wheel_scale;
    }
    state->velocity_mps = vec3_scale(state_forward(state), speed_mps);
    const vec3_t moved_m = vec3_scale(vec3_mean(start_mps, state->velocity_mps), gap_s);
    state->position_m = vec3_add(state->position_m, moved_m);

    const float turn_sigma_rad = lesser(UNSEEN_TURN_RADPS * gap_s, MAX_TURN_RAD);
    const float speed_sigma_mps = UNSEEN_ACCEL_MPS2 * gap_s;
    filter_add_variance(filter, ERR_YAW, 1, square(turn_sigma_rad));
    filter_add_variance(filter, ERR_ATTITUDE, 2,
                        square(lesser(UNSEEN_TILT_RADPS * gap_s, MAX_TILT_RAD)));
    filter_add_variance(filter, ERR_VELOCITY, 3, square(speed_sigma_mps));
    filter_add_variance(filter, ERR_POSITION, 3,
                        square(0.5f * turn_sigma_rad * vec3_horizontal(moved_m)) +
                            square(0.5f * speed_sigma_mps * gap_s));

    /* No fix has vouched for this track, so those that disagree soon take over. */
    engine->gnss.confirmed_s = 0.0f;
    step_discard(engine);
}
