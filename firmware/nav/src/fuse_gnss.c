/* A fix's velocity, position and altitude as measurements. trust.c says which to use. */
#include "internal.h"

/* One update may shrink a variance by this much, which costs four of float32's seven digits. */
#define MAX_SHRINKING 1e4f
/* A velocity further off than this, and than the covariance allows, is not noise but false. */
#define GROSS_VELOCITY_MPS 2.0f
#define GROSS_COURSE_RAD   0.25f
#define GROSS_SIGMAS       5.0f
/* Above this a velocity has a course. */
#define COURSE_MPS 2.0f
/* Velocities further apart than this do not show the receiver's noise. */
#define MAX_VELOCITY_INTERVAL_S 3.5f

static const gate_t SOFT_GATE = {.soft = 2.0f, .reject = INFINITY};
static const gate_t NO_GATE = {.soft = INFINITY, .reject = INFINITY};
static const vec3_t LEVEL_AXES[2] = {{1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}};

/* The squared Mahalanobis distance of two measurements with independent noise. */
static float misfit(const filter_t *filter, const measurement_t pair[2]) {
    innovation_t innovation;
    filter_innovate(filter, &pair[0], &innovation);
    const float first = innovation.value, first_variance = innovation.variance;
    float covariance = 0.0f;
    for (int i = 0; i < ERR_COUNT; i++) {
        covariance += pair[1].gradient[i] * innovation.cross_covariance[i];
    }
    filter_innovate(filter, &pair[1], &innovation);
    const float slope = covariance / first_variance;
    return square(first) / first_variance +
           square(innovation.value - slope * first) /
               greater(innovation.variance - slope * covariance, pair[1].variance);
}

/* In a canyon the variance stands for a Student's t, of which one step of expectation maximisation
 * makes a Gaussian, and successive fixes mostly repeat one another. */
static void fuse_pair(engine_t *engine, measurement_t pair[2], gate_t gate, float speed_mps) {
    float widening = 1.0f;
    if (engine->receiver.in_canyon) {
        const float degrees = engine->tuning->canyon_degrees;
        widening = receiver_repeats(engine->tuning, speed_mps) *
                   (degrees + misfit(&engine->filter, pair)) / (degrees + 2.0f);
    }
    for (int axis = 0; axis < 2; axis++) {
        pair[axis].variance *= widening;
        filter_fuse(&engine->filter, &pair[axis], gate);
    }
}

static void measure_position(const engine_t *engine, const sighting_t *sighting,
                             measurement_t position[2]) {
    const vec3_t residual_m = vec3_sub(sighting->miss_m, engine->state.gnss_drift_m);
    const float variance_m2 =
        receiver_position_m2(&engine->receiver, engine->tuning, sighting->fix);
    /* Buildings hide the satellites to either side, so a fix is better along the street. */
    float share = engine->receiver.in_canyon ? engine->tuning->canyon_along_share : 1.0f;
    vec3_t direction = state_forward(&engine->state);
    direction.z = 0.0f;
    for (int axis = 0; axis < 2; axis++) {
        position[axis] = (measurement_t){
            .residual = vec3_dot(residual_m, direction),
            .variance =
                greater(share * variance_m2, filter_position_m2(&engine->filter) / MAX_SHRINKING),
        };
        float *gradient = position[axis].gradient;
        vec3_store(&gradient[ERR_POSITION], direction);
        vec3_store(&gradient[ERR_VELOCITY], vec3_scale(direction, -sighting->age_s));
        gradient[ERR_GNSS_DRIFT] = direction.x;
        gradient[ERR_GNSS_DRIFT + 1] = direction.y;
        gradient[ERR_YAW] = vec3_cross(sighting->past.offset_m, direction).z;
        direction = (vec3_t){-direction.y, direction.x, 0.0f};
        share = 2.0f - share;
    }
}

float gnss_misfit(const engine_t *engine, const sighting_t *sighting) {
    measurement_t position[2];
    measure_position(engine, sighting, position);
    return misfit(&engine->filter, position);
}

void gnss_fuse_position(engine_t *engine, const sighting_t *sighting) {
    measurement_t pair[2];
    measure_position(engine, sighting, pair);
    fuse_pair(engine, pair, NO_GATE, vec3_horizontal(sighting->past.velocity_mps));
    if ((sighting->fix->flags & NAV_GNSS_HAS_ALTITUDE) && !engine->receiver.in_canyon) {
        /* The miss has the track's altitude with its sign reversed, and none of the fix's. */
        pair[0] = (measurement_t){.gradient[ERR_ALTITUDE] = 1.0f,
                                  .residual = sighting->fix->alt_m + sighting->miss_m.z,
                                  .variance = square(engine->tuning->gnss_altitude_m)};
        filter_fuse(&engine->filter, &pair[0], SOFT_GATE);
    }
}

/* The difference in speed along the track, and in course across it: unlike the difference of the
 * vectors, that stays linear in a large heading error. */
static vec3_t velocity_residual_mps(vec3_t fixed_mps, vec3_t track_mps) {
    const float speed_mps = vec3_horizontal(track_mps),
                fixed_speed_mps = vec3_horizontal(fixed_mps);
    if (lesser(speed_mps, fixed_speed_mps) < COURSE_MPS) {
        return vec3_sub(fixed_mps, track_mps);
    }
    const float turn_rad =
        arctangent(vec3_cross(track_mps, fixed_mps).z, vec3_dot(track_mps, fixed_mps));
    return vec3_step(vec3_scale((vec3_t){-track_mps.y, track_mps.x, 0.0f}, turn_rad), track_mps,
                     fixed_speed_mps / speed_mps - 1.0f);
}

/* A receiver does not say when its velocity turns noisy. The change in the residual from one fix to
 * the next shows it, and unlike the residual itself is blind to the filter's own slow errors. */
static float learn_velocity_variance(engine_t *engine, vec3_t residual_mps) {
    gnss_status_t *gnss = &engine->gnss;
    if (gnss->since_velocity_used_s < MAX_VELOCITY_INTERVAL_S && gnss->confirmed_s > 1.0f) {
        const float change_m2ps2 =
            vec3_horizontal2(vec3_sub(residual_mps, gnss->velocity_residual_mps));
        /* Two fixes of two axes each went into it. */
        const float sample = 0.25f * lesser(change_m2ps2, square(GROSS_VELOCITY_MPS));
        const float fixes =
            lesser(2.0f + engine->calibration_agreed_s, engine->tuning->gnss_noise_memory_fixes);
        gnss->velocity_variance += (sample - gnss->velocity_variance) / fixes;
    }
    /* The estimate scatters too, so only what is clearly above the usual counts. */
    const float usual_m2ps2 = square(engine->tuning->gnss_velocity_mps);
    return usual_m2ps2 +
           engine->tuning->gnss_noise_gain *
               greater(gnss->velocity_variance - engine->tuning->gnss_noise_margin * usual_m2ps2,
                       0.0f);
}

void gnss_fuse_velocity(engine_t *engine, const sighting_t *sighting) {
    const tuning_t *tuning = engine->tuning;
    const past_t *past = &sighting->past;
    const bool in_canyon = engine->receiver.in_canyon;
    const float speed_mps = vec3_horizontal(past->velocity_mps);
    const vec3_t residual_mps =
        in_canyon ? vec3_sub(sighting->velocity_mps, past->velocity_mps)
                  : velocity_residual_mps(sighting->velocity_mps, past->velocity_mps);
    /* A receiver smooths its velocity, and so lags when the car accelerates. */
    const float variance =
        (in_canyon ? receiver_reflected_m2ps2(&engine->receiver, tuning, speed_mps)
                   : learn_velocity_variance(engine, residual_mps)) +
        square(tuning->gnss_velocity_per_accel_s) * vec3_horizontal2(past->accel_mps2);
    measurement_t velocity[2] = {0};
    for (int axis = 0; axis < 2; axis++) {
        velocity[axis].residual = vec3_dot(residual_mps, LEVEL_AXES[axis]);
        velocity[axis].variance = variance;
        step_past_velocity_gradient(engine, LEVEL_AXES[axis], sighting->age_s, &velocity[axis]);
        float *attitude = &velocity[axis].gradient[ERR_ATTITUDE];
        vec3_store(attitude,
                   vec3_add(vec3_load(attitude), vec3_cross(past->velocity_mps, LEVEL_AXES[axis])));
    }
    if (vec3_horizontal(residual_mps) > GROSS_VELOCITY_MPS + GROSS_COURSE_RAD * speed_mps &&
        misfit(&engine->filter, velocity) > square(GROSS_SIGMAS)) {
        return;
    }
    fuse_pair(engine, velocity, SOFT_GATE, speed_mps);
    if (!in_canyon) {
        engine->gnss.velocity_residual_mps =
            (vec3_t){filter_unexplained(&engine->filter, &velocity[0]),
                     filter_unexplained(&engine->filter, &velocity[1]), 0.0f};
        engine->gnss.since_velocity_used_s = 0.0f;
    }
}

void gnss_follow_surroundings(engine_t *engine, bool was_in_canyon) {
    const tuning_t *tuning = engine->tuning;
    gnss_status_t *gnss = &engine->gnss;
    filter_t *filter = &engine->filter;
    if (receiver_is_settled(&engine->receiver)) {
        gnss->canyon_yaw_rad2 = gnss->canyon_position_m2 = 0.0f;
    }
    if (engine->receiver.in_canyon == was_in_canyon) {
        return;
    }
    /* A canyon adds a bias of its own to the receiver's drift, and takes it away again. */
    if (engine->receiver.in_canyon) {
        filter_add_variance(filter, ERR_GNSS_DRIFT, 2, square(tuning->canyon_drift_m));
        /* It began before it showed, or never ended, and fixes were taken at their word. */
        filter_add_variance(filter, ERR_POSITION, 2,
                            square(tuning->canyon_entry_m) + gnss->canyon_position_m2);
        filter_add_variance(filter, ERR_YAW, 1,
                            square(tuning->canyon_entry_rad) + gnss->canyon_yaw_rad2);
    } else {
        engine->state.gnss_drift_m = (vec3_t){0};
        filter_reset(filter, ERR_GNSS_DRIFT, 2, tuning->gnss_drift_m);
        const bool navigating = engine->phase == PHASE_NAVIGATING;
        gnss->canyon_position_m2 = navigating ? 0.5f * filter_position_m2(filter) : 0.0f;
        gnss->canyon_yaw_rad2 = navigating ? filter_variance(filter, ERR_YAW) : 0.0f;
    }
}
