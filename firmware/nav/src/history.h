/* Recent accelerations, from which the state at a late measurement's time is worked out.
 *
 * Looking back from the present state, instead of storing past states, means that every
 * correction since then is already included.
 */
#ifndef NAV_HISTORY_H
#define NAV_HISTORY_H

#include "geometry.h"

#define HISTORY_STEPS 8u

typedef struct {
    struct {
        float duration_s;
        vec3_t accel_mps2;
    } steps[HISTORY_STEPS];
    unsigned newest;
} history_t;

/* In the level frame. */
typedef struct {
    vec3_t offset_m; /* From the present position. */
    vec3_t velocity_mps;
    vec3_t accel_mps2;
} past_t;

void history_add(history_t *history, float duration_s, vec3_t accel_mps2);

/* A negative age looks ahead. */
past_t history_look_back(const history_t *history, vec3_t velocity_mps, float age_s);

void history_rotate(history_t *history, const mat3_t *rotation);

#endif
