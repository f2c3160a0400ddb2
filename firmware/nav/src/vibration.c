#include "vibration.h"

#define MEMORY_S 3.0f
/* A jolt is no vibration, so one step counts for at most this many times the level. */
#define MAX_GROWTH 8.0f
/* A quiet part's levels, for them to grow from. */
#define QUIET_M2PS3  2e-5f
#define QUIET_RAD2PS 1e-8f

static vec3_t add_squares(vec3_t sum, vec3_t a) {
    return (vec3_t){sum.x + square(a.x), sum.y + square(a.y), sum.z + square(a.z)};
}

void vibration_add(vibration_t *vibration, const inertial_t *reading,
                   const mat3_t *sensor_to_vehicle) {
    const inertial_t change = {vec3_sub(reading->accel_mps2, vibration->previous.accel_mps2),
                               vec3_sub(reading->gyro_radps, vibration->previous.gyro_radps)};
    const vec3_t accel = vec3_sub(change.accel_mps2, vibration->previous_change.accel_mps2);
    const vec3_t gyro = vec3_sub(change.gyro_radps, vibration->previous_change.gyro_radps);
    random_walk_t *sum = &vibration->sum;
    sum->velocity_m2ps3 = add_squares(sum->velocity_m2ps3, mat3_apply(sensor_to_vehicle, accel));
    sum->angle_rad2ps = add_squares(sum->angle_rad2ps, mat3_apply(sensor_to_vehicle, gyro));
    vibration->previous = *reading;
    vibration->previous_change = change;
    vibration->samples++;
}

static vec3_t blend(vec3_t level, vec3_t latest, float quiet, float weight) {
    const vec3_t most = vec3_scale(vec3_add(level, (vec3_t){quiet, quiet, quiet}), MAX_GROWTH);
    const vec3_t bounded = {lesser(latest.x, most.x), lesser(latest.y, most.y),
                            lesser(latest.z, most.z)};
    return vec3_step(level, vec3_sub(bounded, level), weight);
}

void vibration_close_step(vibration_t *vibration, float duration_s, float sample_period_s) {
    /* A second difference of white noise has six times its variance. */
    const float per_sum = sample_period_s / (6.0f * (float)vibration->samples);
    const float weight = duration_s / (duration_s + MEMORY_S);
    const random_walk_t *sum = &vibration->sum;
    random_walk_t *level = &vibration->level;
    level->velocity_m2ps3 =
        blend(level->velocity_m2ps3, vec3_scale(sum->velocity_m2ps3, per_sum), QUIET_M2PS3, weight);
    level->angle_rad2ps =
        blend(level->angle_rad2ps, vec3_scale(sum->angle_rad2ps, per_sum), QUIET_RAD2PS, weight);
    vibration->jolt_radps = sqrtf(sum->angle_rad2ps.z);
    vibration->sum = (random_walk_t){0};
    vibration->samples = 0;
}
