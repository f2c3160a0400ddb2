/* How hard the IMU is being shaken, which no data sheet says: it depends on the car and the
 * bracket, and differs from axis to axis.
 *
 * White noise shows in the second difference of the readings, and the car's own motion hardly does.
 */
#ifndef NAV_VIBRATION_H
#define NAV_VIBRATION_H

#include "strapdown.h"

/* Variances of the integrals, per second, along each of the vehicle's axes. */
typedef struct {
    vec3_t velocity_m2ps3;
    vec3_t angle_rad2ps;
} random_walk_t;

typedef struct {
    inertial_t previous;
    inertial_t previous_change;
    random_walk_t sum; /* Of squared second differences in this step. */
    int samples;
    random_walk_t level;
    /* The root of the last step's sum for the yaw rate, which no steering moves much. */
    float jolt_radps;
} vibration_t;

void vibration_add(vibration_t *vibration, const inertial_t *reading,
                   const mat3_t *sensor_to_vehicle);

void vibration_close_step(vibration_t *vibration, float duration_s, float sample_period_s);

#endif
