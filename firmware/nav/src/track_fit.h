/* The turn and shift that best lay a dead-reckoned track over the fixes, by weighted least squares.
 *
 * Unlike a Kalman filter it needs no first guess, and no fix counts for more than its weight. The
 * track is moved onto the fit after every fix, which leaves only three sums to keep.
 */
#ifndef NAV_TRACK_FIT_H
#define NAV_TRACK_FIT_H

#include "geometry.h"

typedef struct {
    vec3_t centre_m;       /* Of the fixes so far, and so of the track beside them. */
    float weight_per_m2;   /* The inverse variance of that centre. */
    float weight_per_rad2; /* The inverse variance of the heading. */
    float age_s;           /* The mean age of what the heading rests on. */
} track_fit_t;

/* One quantity, as reckoned and as fixed, with the inverse variance of the fixed one. */
typedef struct {
    vec3_t reckoned;
    vec3_t fixed;
    float weight;
} pair_t;

/* Turn the track about `pivot_m`, then move that point to the fit's new centre. */
typedef struct {
    vec3_t pivot_m;
    float turn_rad;
} track_move_t;

track_move_t track_fit_add(track_fit_t *fit, const pair_t *position, const pair_t *velocity,
                           float interval_s);

#endif
