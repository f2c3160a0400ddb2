#include "track_fit.h"

/* An unknown gyro bias bends the track, so older fixes fade. */
#define MEMORY_S 30.0f

static float dot(vec3_t a, vec3_t b) {
    return a.x * b.x + a.y * b.y;
}

/* Procrustes analysis in two dimensions, with Welford's update for the centred sums. */
track_move_t track_fit_add(track_fit_t *fit, const pair_t *position, const pair_t *velocity,
                           float interval_s) {
    const float kept = MEMORY_S / (MEMORY_S + interval_s);
    const float old_per_m2 = kept * fit->weight_per_m2, old_per_rad2 = kept * fit->weight_per_rad2;
    const float share = position->weight / (old_per_m2 + position->weight);
    const vec3_t reckoned_m = vec3_sub(position->reckoned, fit->centre_m);
    const vec3_t fixed_m = vec3_sub(position->fixed, fit->centre_m);

    const float along = old_per_rad2 + old_per_m2 * share * dot(reckoned_m, fixed_m) +
                        velocity->weight * dot(velocity->reckoned, velocity->fixed);
    const float across = old_per_m2 * share * vec3_cross(reckoned_m, fixed_m).z +
                         velocity->weight * vec3_cross(velocity->reckoned, velocity->fixed).z;
    const track_move_t move = {vec3_step(fit->centre_m, reckoned_m, share),
                               arctangent(across, along)};

    fit->centre_m = vec3_step(fit->centre_m, fixed_m, share);
    fit->weight_per_m2 = old_per_m2 + position->weight;
    fit->weight_per_rad2 = sqrtf(square(along) + square(across));
    fit->age_s =
        (fit->age_s + interval_s) * lesser(old_per_rad2 / (fit->weight_per_rad2 + 1.0f), 1.0f);
    return move;
}
