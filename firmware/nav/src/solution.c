/* The engine's output. It runs on every IMU sample, so it does as little as it can. */
#include "internal.h"

#define DEAD_RECKONING_AFTER_S 2.5f
#define WHEEL_SILENT_S         2.5f
#define STANDSTILL_AFTER_S     0.3f
/* How fast a car of unknown motion may be leaving its last fix. */
#define UNKNOWN_SPEED_MPS 20.0f

/* Clockwise from north, 0 to 2 pi, within 2e-5 rad (Abramowitz and Stegun 4.4.47). */
static float bearing_rad(float east, float north) {
    const float across = fabsf(east), along = fabsf(north);
    const float ratio = lesser(across, along) / greater(greater(across, along), 1e-9f);
    const float r2 = square(ratio);
    float angle_rad =
        ratio * (0.9998660f +
                 r2 * (-0.3302995f + r2 * (0.1801410f + r2 * (-0.0851330f + r2 * 0.0208351f))));
    if (across > along) {
        angle_rad = 0.5f * PI_F - angle_rad;
    }
    if (north < 0.0f) {
        angle_rad = PI_F - angle_rad;
    }
    return east < 0.0f ? 2.0f * PI_F - angle_rad : angle_rad;
}

static uint32_t status_flags(const engine_t *engine) {
    const gnss_status_t *gnss = &engine->gnss;
    const wheel_status_t *wheel = &engine->wheel;
    uint32_t flags = 0;
    if (gnss->has_position) {
        flags |= NAV_POSITION_VALID;
    }
    if (engine->phase == PHASE_NAVIGATING) {
        flags |= NAV_HEADING_VALID;
    }
    if (gnss->since_position_used_s > DEAD_RECKONING_AFTER_S) {
        flags |= NAV_DEAD_RECKONING;
    }
    if (gnss->rejected_s > 0.0f && gnss->since_fix_s < DEAD_RECKONING_AFTER_S) {
        flags |= NAV_GNSS_FAULT;
    }
    if (engine->standstill.duration_s > STANDSTILL_AFTER_S && wheel->rolled_m == 0.0f) {
        flags |= NAV_STANDSTILL;
    }
    if (wheel->rejected_s > 0.0f || wheel->inertial_s > WHEEL_SILENT_S) {
        flags |= NAV_WHEEL_FAULT;
    }
    if (engine->imu.fault_s > 0.0f) {
        flags |= NAV_IMU_FAULT;
    }
    return flags;
}

void engine_solution(const engine_t *engine, nav_solution_t *solution) {
    const state_t *state = &engine->state;
    const float(*p)[ERR_COUNT] = engine->filter.covariance;
    const vec3_t forward = state_forward(state);
    solution->flags = status_flags(engine);
    solution->heading_rad = bearing_rad(forward.x, forward.y);
    solution->speed_mps = vec3_dot(forward, state->velocity_mps);
    solution->cov_east_m2 = p[ERR_POSITION][ERR_POSITION];
    solution->cov_north_m2 = p[ERR_POSITION + 1][ERR_POSITION + 1];
    solution->cov_east_north_m2 = p[ERR_POSITION][ERR_POSITION + 1];

    geodetic_t position = state->earth.anchor;
    if (engine->phase == PHASE_NAVIGATING) {
        position = earth_to_geodetic(&state->earth, state->position_m);
        /* The vehicle's yaw is the sensor's less the mounting's. */
        const float variance_rad2 = p[ERR_YAW][ERR_YAW] - 2.0f * p[ERR_YAW][ERR_MOUNT_YAW] +
                                    p[ERR_MOUNT_YAW][ERR_MOUNT_YAW];
        solution->heading_sigma_rad = sqrtf(greater(variance_rad2, 0.0f));
    } else {
        /* The last known position, which the car has left in an unknown direction. */
        const float left_m = engine->phase == PHASE_UNALIGNED
                                 ? vec3_horizontal(state->position_m)
                                 : UNKNOWN_SPEED_MPS * engine->gnss.since_position_used_s;
        solution->cov_east_m2 += 0.5f * square(left_m);
        solution->cov_north_m2 += 0.5f * square(left_m);
        solution->heading_sigma_rad = PI_F;
    }
    solution->lat_e7 = position.lat_e7;
    solution->lon_e7 = position.lon_e7;
}
