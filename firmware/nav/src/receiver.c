#include "receiver.h"

#include "earth.h"

/* Three standard deviations of the change under open sky. */
#define STEADY_M 2.5f
#define JUMP_M   3.5f
/* A smooth fix takes 1 from the doubt, and an erratic one adds up to this: so little that a lone
 * reflection, with its one or two jumps, makes no canyon. */
#define ERRATIC_DOUBT 1.6f
/* Taken for the scatter until it has been measured: the usual one of a canyon. */
#define START_SCATTER_M 8.0f
#define MAX_SCATTER_M   100.0f
/* Receivers claim about this under open sky; only the excess counts as extra noise. */
#define OPEN_SKY_H_ACC_M 3.0f
#define MAX_H_ACC_M      100.0f
#define MAX_ALTITUDE_M   20000.0f

void receiver_init(receiver_t *receiver) {
    *receiver = (receiver_t){.scatter_m2 = square(START_SCATTER_M)};
}

/* Written so that a NaN fails. */
bool receiver_is_plausible(const nav_gnss_t *fix, float max_speed_mps) {
    const bool velocity_ok =
        !(fix->flags & NAV_GNSS_HAS_VELOCITY) ||
        square(fix->vel_east_mps) + square(fix->vel_north_mps) < square(max_speed_mps);
    const bool altitude_ok =
        !(fix->flags & NAV_GNSS_HAS_ALTITUDE) || fabsf(fix->alt_m) < MAX_ALTITUDE_M;
    return velocity_ok && altitude_ok && fix->h_acc_m < MAX_H_ACC_M &&
           earth_is_on_globe((geodetic_t){fix->lat_e7, fix->lon_e7});
}

void receiver_observe(receiver_t *receiver, const tuning_t *tuning, const nav_gnss_t *fix,
                      vec3_t miss_m, vec3_t unsure_m, float interval_s) {
    /* A claim is too small to be of use, but it does rise. Alone, it never makes a canyon. */
    const float claim = fix->h_acc_m > OPEN_SKY_H_ACC_M ? tuning->canyon_claim_doubt : 0.0f;
    if (!receiver->has_previous) {
        receiver->doubt = greater(receiver->doubt, 4.0f * claim);
        receiver->has_previous = true;
        receiver->steady = false;
        receiver->calm_s = 0.0f;
        receiver->change_m = (vec3_t){0};
        return;
    }
    /* Of a move in an unsure direction, only the length can be compared. */
    const vec3_t fixed_m = vec3_add(vec3_sub(miss_m, receiver->previous_miss_m), unsure_m);
    const float excess = 1.0f - vec3_horizontal(unsure_m) / (vec3_horizontal(fixed_m) + 1e-6f);
    const vec3_t change_m = vec3_scale(fixed_m, excess / greater(interval_s, 1.0f));
    /* A wrong heading shows in the first difference and not in the second, and a lone step shows
     * only once in both. Over two axes, white noise has 4 times its variance in the first. */
    const float first_m2 = vec3_horizontal2(change_m) / 4.0f;
    const float second_m2 =
        vec3_horizontal2(vec3_sub(change_m, receiver->change_m)) * tuning->canyon_second_share;
    const float roughness = lesser(first_m2, second_m2) / tuning->canyon_smooth_m2;
    const float doubt = lesser(roughness - 1.0f + claim, ERRATIC_DOUBT);
    receiver->doubt = clamp(receiver->doubt + doubt, 0.0f, tuning->canyon_max_doubt);
    receiver->in_canyon =
        receiver->doubt > (receiver->in_canyon ? 0.0f : tuning->canyon_entry_doubt);
    receiver->steady = 4.0f * first_m2 < square(STEADY_M);
    receiver->calm_s = 4.0f * first_m2 < square(JUMP_M) ? receiver->calm_s + interval_s : 0.0f;
    receiver->clear_s = receiver_is_clear(receiver) ? receiver->clear_s + interval_s : 0.0f;
    receiver->change_m = change_m;
    receiver->scatter_m2 += (lesser(first_m2, square(MAX_SCATTER_M)) - receiver->scatter_m2) /
                            tuning->canyon_memory_fixes;
}

static float canyon_scale_m2(const receiver_t *receiver, const tuning_t *tuning) {
    return square(tuning->canyon_floor_m) + tuning->canyon_per_scatter * receiver->scatter_m2;
}

float receiver_position_m2(const receiver_t *receiver, const tuning_t *tuning,
                           const nav_gnss_t *fix) {
    const float excess_m2 = square(greater(fix->h_acc_m, 0.0f)) - square(OPEN_SKY_H_ACC_M);
    const float claimed_m2 = square(tuning->gnss_white_m) + 0.5f * greater(excess_m2, 0.0f);
    return receiver_is_clear(receiver) ? claimed_m2
                                       : greater(claimed_m2, canyon_scale_m2(receiver, tuning));
}

/* A reflected signal arrives from the wrong direction, so its Doppler shift errs with the speed. */
float receiver_reflected_m2ps2(const receiver_t *receiver, const tuning_t *tuning,
                               float speed_mps) {
    return square(tuning->canyon_velocity_mps) +
           square(tuning->canyon_velocity_per_m * speed_mps) * canyon_scale_m2(receiver, tuning);
}

/* A reflection lasts until the car has driven out of it. */
float receiver_repeats(const tuning_t *tuning, float speed_mps) {
    return tuning->canyon_repeats * (1.0f + tuning->canyon_creep_mps / (speed_mps + 3.0f));
}

float receiver_drift_m(const receiver_t *receiver, const tuning_t *tuning) {
    return receiver->in_canyon ? tuning->canyon_drift_m : tuning->gnss_drift_m;
}
