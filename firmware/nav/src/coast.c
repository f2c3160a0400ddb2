/* Crossing a gap in the IMU that is too long to interpolate, on wheel speed and a guessed turn. */
#include "internal.h"

/* A turn that is under way at either end is taken to fade over this long. */
#define TURN_LASTS_S 2.0f
/* What a car may do unseen, per second of gap. At speed, the tyres limit the turn. */
#define UNSEEN_TURN_RADPS   0.3f
#define UNSEEN_LATERAL_MPS2 1.5f
#define UNSEEN_TILT_RADPS   0.012f
#define UNSEEN_ACCEL_MPS2   0.5f
#define MAX_TURN_RAD        0.7f
#define MAX_TILT_RAD        0.1f

void coast(engine_t *engine, vec3_t gyro_radps, float gap_s) {
    state_t *state = &engine->state;
    filter_t *filter = &engine->filter;
    const vec3_t rate_radps = vec3_sub(gyro_radps, state->calibration.gyro_bias_radps);
    const float turn_rad =
        vec3_dot(state->sensor_to_level.matrix.z, rate_radps) * lesser(gap_s, TURN_LASTS_S);
    const vec3_t start_m = state->position_m, start_mps = state->velocity_mps;
    float speed_mps = state_vehicle_velocity_mps(state).x;
    step_turn(engine, clamp(turn_rad, -PI_F, PI_F));

    if (engine->wheel.has_speed && engine->wheel.rejected_s == 0.0f) {
        speed_mps = direction_signed_mps(engine, speed_mps) * state->calibration.wheel_scale;
    }
    state->velocity_mps = vec3_scale(state_forward(state), speed_mps);
    const vec3_t moved_m = vec3_scale(vec3_mean(start_mps, state->velocity_mps), gap_s);
    state->position_m = vec3_add(start_m, moved_m);
    filter_add_scaled(filter, ERR_POSITION, ERR_YAW, -moved_m.y);
    filter_add_scaled(filter, ERR_POSITION + 1, ERR_YAW, moved_m.x);

    /* A manoeuvre goes on for a second at least, so short pieces of a gap add up as a whole. */
    const float unseen_s = sqrtf(gap_s * greater(gap_s, 1.0f));
    const float turn_radps =
        lesser(UNSEEN_TURN_RADPS, UNSEEN_LATERAL_MPS2 / (fabsf(speed_mps) + 1.0f));
    const float turn_sigma_rad = lesser(turn_radps * unseen_s, MAX_TURN_RAD);
    const float speed_sigma_mps = UNSEEN_ACCEL_MPS2 * unseen_s;
    filter_add_variance(filter, ERR_YAW, 1, square(turn_sigma_rad));
    filter_add_variance(filter, ERR_ATTITUDE, 2,
                        square(lesser(UNSEEN_TILT_RADPS * unseen_s, MAX_TILT_RAD)));
    filter_add_variance(filter, ERR_VELOCITY, 3, square(speed_sigma_mps));
    filter_add_variance(filter, ERR_POSITION, 3,
                        square(0.5f * turn_sigma_rad) * vec3_horizontal2(moved_m) +
                            square(0.5f * speed_sigma_mps * unseen_s));

    /* No fix has vouched for this track, and it says nothing of how smooth the next one is. */
    engine->gnss.confirmed_s = 0.0f;
    engine->receiver.has_previous = false;
    step_discard(engine);
}
