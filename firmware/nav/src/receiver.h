/* How good the fixes are, which a receiver does not say truthfully.
 *
 * Over one second dead reckoning is all but exact, however wrong its position. So the change in the
 * miss from one fix to the next is the receiver's own, and shows a canyon where a gate cannot.
 */
#ifndef NAV_RECEIVER_H
#define NAV_RECEIVER_H

#include <stdbool.h>

#include "geometry.h"
#include "nav.h"
#include "tuning.h"

typedef struct {
    bool has_previous;
    vec3_t previous_miss_m;
    vec3_t change_m;
    bool steady;      /* The latest fix moved as the track did. */
    float calm_s;     /* Since the fixes last jumped. */
    float clear_s;    /* Since the sky was last in doubt. */
    float scatter_m2; /* Per axis, over the last few fixes. */
    float doubt;      /* Rises with each erratic fix, and falls with each smooth one. */
    bool in_canyon;
} receiver_t;

void receiver_init(receiver_t *receiver);

bool receiver_is_plausible(const nav_gnss_t *fix, float max_speed_mps);

/* `miss_m` leads from the track to the fix. `unsure_m` is the track's move since the last fix, if
 * its direction is not known yet, and else zero. */
void receiver_observe(receiver_t *receiver, const tuning_t *tuning, const nav_gnss_t *fix,
                      vec3_t miss_m, vec3_t unsure_m, float interval_s);

static inline bool receiver_is_clear(const receiver_t *receiver) {
    return !receiver->in_canyon && receiver->doubt < 1.0f;
}

/* A canyon has lulls, but few last this long. */
static inline bool receiver_is_settled(const receiver_t *receiver) {
    return receiver->clear_s >= 10.0f;
}

/* Per axis. Under a clear sky, of the white noise; else the squared scale of a Student's t. */
float receiver_position_m2(const receiver_t *receiver, const tuning_t *tuning,
                           const nav_gnss_t *fix);
/* The same scale for a velocity that is not from a clear sky. */
float receiver_reflected_m2ps2(const receiver_t *receiver, const tuning_t *tuning, float speed_mps);

/* How many successive fixes of a canyon are worth one independent fix. */
float receiver_repeats(const tuning_t *tuning, float speed_mps);

/* Per axis: the error that the fixes share, and which no number of them averages out quickly. */
float receiver_drift_m(const receiver_t *receiver, const tuning_t *tuning);

#endif
