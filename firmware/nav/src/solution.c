/* The engine's output: worked out after each batch, and carried forward to each sample. */
#include "internal.h"

#define DEAD_RECKONING_AFTER_S 2.5f
#define WHEEL_SILENT_S         2.5f
#define STANDSTILL_AFTER_S     0.3f
/* How fast a car of unknown motion may be leaving its last fix. */
#define UNKNOWN_SPEED_MPS  20.0f
#define UNKNOWN_POSITION_M 100.0f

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

/* Before the filter has a position, the car is somewhere around the centre of the fit. */
static void report_unaligned(const engine_t *engine, nav_solution_t *solution) {
    const track_fit_t *fit = &engine->alignment.fit;
    const float heading_rad2 = 1.0f / (fit->weight_per_rad2 + 1.0f / square(PI_F));
    const float left_m2 = engine->phase == PHASE_UNALIGNED
                              ? vec3_horizontal2(vec3_sub(engine->state.position_m, fit->centre_m))
                              : square(UNKNOWN_SPEED_MPS * engine->gnss.since_position_used_s);
    solution->cov_east_m2 = solution->cov_north_m2 =
        1.0f / (fit->weight_per_m2 + 1.0f / square(UNKNOWN_POSITION_M)) +
        square(receiver_drift_m(&engine->receiver, engine->tuning)) +
        left_m2 * lesser(heading_rad2, 1.0f);
    solution->cov_east_north_m2 = 0.0f;
    solution->heading_sigma_rad = sqrtf(heading_rad2);
}

void solution_refresh(engine_t *engine, vec3_t gyro_radps) {
    const state_t *state = &engine->state;
    output_t *output = &engine->output;
    nav_solution_t *solution = &output->solution;
    const float(*p)[ERR_COUNT] = engine->filter.covariance;
    const vec3_t forward = state_forward(state);
    solution->flags = status_flags(engine);
    const float lean_rad = engine->warming.lean_rad;
    solution->heading_rad =
        PI_F + arctangent(lean_rad * forward.y - forward.x, -forward.y - lean_rad * forward.x);
    solution->speed_mps = vec3_dot(forward, state->velocity_mps);
    output->turn_radps = -vec3_dot(state->sensor_to_level.matrix.z,
                                   vec3_sub(gyro_radps, state->calibration.gyro_bias_radps));
    if (engine->phase != PHASE_NAVIGATING) {
        report_unaligned(engine, solution);
        return;
    }
    solution->cov_east_m2 = p[ERR_POSITION][ERR_POSITION] + engine->gnss.disputed_m2;
    solution->cov_north_m2 = p[ERR_NORTH][ERR_NORTH] + engine->gnss.disputed_m2;
    solution->cov_east_north_m2 = p[ERR_POSITION][ERR_NORTH];
    /* The vehicle's yaw is the sensor's less the mounting's. */
    const float variance_rad2 =
        p[ERR_YAW][ERR_YAW] - 2.0f * p[ERR_YAW][ERR_MOUNT_YAW] + p[ERR_MOUNT_YAW][ERR_MOUNT_YAW];
    solution->heading_sigma_rad = sqrtf(fabsf(variance_rad2));
}

void engine_solution(const engine_t *engine, nav_solution_t *solution) {
    const state_t *state = &engine->state;
    const float ahead_s = engine->imu.batch_s;
    const vec3_t position_m = vec3_add(state->position_m, engine->warming.lean_m);
    const geodetic_t position =
        earth_to_geodetic(&state->earth, vec3_step(position_m, state->velocity_mps, ahead_s));
    *solution = engine->output.solution;
    solution->lat_e7 = position.lat_e7;
    solution->lon_e7 = position.lon_e7;
    /* Past north, the heading waits for the next batch to wrap it. */
    solution->heading_rad =
        clamp(solution->heading_rad + engine->output.turn_radps * ahead_s, 0.0f, 2.0f * PI_F);
}
