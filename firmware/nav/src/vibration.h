/* How hard the IMU is being shaken, which no data sheet says: it depends on the car and the
 * bracket.
 *
 * White noise shows in the second difference of the samples, and the car's own motion hardly does.
 */
#ifndef NAV_VIBRATION_H
#define NAV_VIBRATION_H

#include "strapdown.h"

/* Variances of the integrals of one axis, per second. */
typedef struct {
    float velocity_m2ps3;
    float tilt_rad2ps;
    float yaw_rad2ps;
} random_walk_t;

typedef struct {
    inertial_t previous_change;
    random_walk_t sum; /* Of squared second differences in this step. */
    int samples;
    random_walk_t level;
} vibration_t;

/* `change` is this sample less the one before, and `up` the vehicle's z in sensor axes. */
void vibration_add(vibration_t *vibration, const inertial_t *change, vec3_t up);

void vibration_close_step(vibration_t *vibration, float duration_s, float sample_period_s);

#endif
