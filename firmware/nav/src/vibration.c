#include "vibration.h"

#define MEMORY_S 3.0f

void vibration_add(vibration_t *vibration, const inertial_t *change, vec3_t up) {
    const vec3_t accel = vec3_sub(change->accel_mps2, vibration->previous_change.accel_mps2);
    const vec3_t gyro = vec3_sub(change->gyro_radps, vibration->previous_change.gyro_radps);
    const float yaw2 = square(vec3_dot(gyro, up));
    vibration->previous_change = *change;
    vibration->sum.velocity_m2ps3 += vec3_dot(accel, accel);
    vibration->sum.tilt_rad2ps += vec3_dot(gyro, gyro) - yaw2;
    vibration->sum.yaw_rad2ps += yaw2;
    vibration->samples++;
}

static void blend(float *level, float latest, float weight) {
    *level += weight * (latest - *level);
}

void vibration_close_step(vibration_t *vibration, float duration_s, float sample_period_s) {
    /* A second difference of white noise has six times its variance. */
    const float per_axis = sample_period_s / (6.0f * (float)vibration->samples);
    const float weight = duration_s / (duration_s + MEMORY_S);
    const random_walk_t *sum = &vibration->sum;
    blend(&vibration->level.velocity_m2ps3, sum->velocity_m2ps3 * per_axis / 3.0f, weight);
    blend(&vibration->level.tilt_rad2ps, sum->tilt_rad2ps * per_axis / 2.0f, weight);
    blend(&vibration->level.yaw_rad2ps, sum->yaw_rad2ps * per_axis, weight);
    vibration->sum = (random_walk_t){0};
    vibration->samples = 0;
}
