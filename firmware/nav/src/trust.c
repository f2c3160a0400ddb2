/* Whom to believe when the fixes and the track disagree. */
#include "internal.h"

/* Chi-squared with two degrees of freedom: one sound fix in 1,100 lies outside. */
#define POSITION_GATE 14.0f
/* A reflection comes with a jump, and a large one. Fixes that creep away, or jump less and stay,
 * are the receiver changing satellites, or the track going astray. */
#define NEAR_MISS_M     10.0f
#define MAX_NEAR_MISSES 3
/* Rejected fixes take over after as long as the track had been confirmed, and the least patience on
 * top, which outlasts a receiver's first false fixes. */
#define MIN_PATIENCE_S  9.0f
#define MAX_CONFIRMED_S 120.0f
/* A reflection holds its offset. Fixes that run smoothly away show a wrong heading or speed, and
 * use patience up this many times as fast. */
#define RUNAWAY_HASTE  3.0f
#define MAX_RAMP_FIXES 4
#define OUTAGE_S       10.0f
/* After an outage, a fix is heard at once only if it and the track agree this well, or this well
 * where their velocities do too. */
#define RETURN_MISS_M               16.0f
#define RETURN_MISS_WITH_VELOCITY_M 25.0f
#define RETURN_MISS_MPS             0.4f
#define RETURN_SIGMAS               2.0f
#define RETURN_SIGMAS_IN_CANYON     1.5f
/* Further off, it takes this many fixes that move as their own velocities say. */
#define TRIAL_FIXES  4
#define TRIAL_SIGMAS 3.0f
/* Fixes of a canyon vouch for the track at this rate, up to this much, and are rarely off by this
 * much. */
#define CANYON_CREDIT          0.3f
#define MAX_CANYON_CONFIRMED_S 12.0f
#define CANYON_MISS_M          100.0f
/* They lie on all sides of a sound track. If they keep pulling one way, it is loosened. */
#define PULL_MEMORY_S 25.0f
#define PULL_SOFT_M   15.0f
#define MAX_PULL      0.6f
#define PULL_YAW_RAD  0.03f
#define PULL_KEPT     0.8f
/* While a track with little credit holds out against the fixes, it owns up to this much of the
 * miss. */
#define DISPUTED_SHARE 0.3f
#define PROVEN_TRACK_S 20.0f
/* Most reflections under open sky are over within this time. */
#define WAY_BACK_S 21.0f
/* What is added to the heading's error, for each metre that the track has to give way. */
#define YAW_RAD_PER_M 0.002f
#define MAX_YAW_RAD   0.1f

void trust_pass_time(gnss_status_t *gnss, float duration_s) {
    gnss->since_fix_s += duration_s;
    gnss->way_back_s -= duration_s;
    gnss->since_position_used_s += duration_s;
    gnss->since_velocity_used_s += duration_s;
    if (gnss->since_fix_s > OUTAGE_S) {
        gnss->returning = true;
        gnss->trial = (trial_t){0};
        gnss->from_canyon = false;
        gnss->confirmed_s = gnss->rejected_s = 0.0f;
    }
}

static void loosen_track(filter_t *filter, float miss_m) {
    filter_add_variance(filter, ERR_POSITION, 2, square(miss_m));
    filter_add_variance(filter, ERR_YAW, 1, square(lesser(YAW_RAD_PER_M * miss_m, MAX_YAW_RAD)));
}

static trust_t accept(gnss_status_t *gnss, float vouched_s) {
    /* The wait after an outage is over, and has been time without a contradiction. */
    vouched_s += gnss->returning ? gnss->rejected_s : 0.0f;
    gnss->confirmed_s = lesser(gnss->confirmed_s + vouched_s, MAX_CONFIRMED_S);
    gnss->since_position_used_s = gnss->rejected_s = 0.0f;
    gnss->near_misses = gnss->unsteady_fixes = 0;
    gnss->returning = gnss->jumped = gnss->from_canyon = false;
    gnss->disputed_m2 = 0.0f;
    return TRUST_ALL;
}

static bool patience_is_spent(const gnss_status_t *gnss) {
    return gnss->rejected_s > MIN_PATIENCE_S + gnss->confirmed_s;
}

/* No single fix of a canyon says much, so each is used for the little that it is worth. */
static trust_t judge_in_canyon(engine_t *engine, const sighting_t *sighting, vec3_t residual_m) {
    gnss_status_t *gnss = &engine->gnss;
    const float miss_m = vec3_horizontal(residual_m);
    const float weight = sighting->interval_s / (sighting->interval_s + PULL_MEMORY_S);
    const vec3_t direction = vec3_scale(residual_m, 1.0f / (miss_m + PULL_SOFT_M));
    gnss->pull = vec3_step(gnss->pull, vec3_sub(direction, gnss->pull), weight);
    if (vec3_horizontal(gnss->pull) > MAX_PULL) {
        filter_add_variance(&engine->filter, ERR_POSITION, 2, square(PULL_SOFT_M));
        filter_add_variance(&engine->filter, ERR_YAW, 1, square(PULL_YAW_RAD));
        gnss->pull = vec3_scale(gnss->pull, PULL_KEPT);
    }
    const float allowed_m = CANYON_MISS_M + 3.0f * sqrtf(filter_position_m2(&engine->filter));
    if (miss_m < allowed_m) {
        accept(gnss, CANYON_CREDIT * sighting->interval_s);
        gnss->confirmed_s = lesser(gnss->confirmed_s, MAX_CANYON_CONFIRMED_S);
        gnss->jumped = gnss->from_canyon = true;
        return TRUST_ALL;
    }
    gnss->rejected_s += lesser(square(miss_m / allowed_m), RUNAWAY_HASTE) * sighting->interval_s;
    return patience_is_spent(gnss) ? TRUST_TRACK_IS_LOST : TRUST_NOTHING;
}

/* The track moves to the fixes. They may be a reflection, so it remembers the way back. */
static trust_t yield(engine_t *engine, const sighting_t *sighting, vec3_t residual_m) {
    gnss_status_t *gnss = &engine->gnss;
    gnss->way_back_m = vec3_scale(residual_m, -1.0f);
    gnss->way_back_s = WAY_BACK_S - engine->receiver.calm_s;
    return accept(gnss, sighting->interval_s);
}

/* Whether the fixes' last jump came in time to be the end of that reflection, and undid it. */
static bool leads_back(const engine_t *engine, vec3_t residual_m) {
    const gnss_status_t *gnss = &engine->gnss;
    return gnss->way_back_s + engine->receiver.calm_s > 0.0f &&
           vec3_horizontal2(vec3_sub(residual_m, gnss->way_back_m)) <
               0.5f * vec3_horizontal2(residual_m);
}

/* For a fix outside the gate. */
static trust_t settle_dispute(engine_t *engine, const sighting_t *sighting, vec3_t residual_m) {
    gnss_status_t *gnss = &engine->gnss;
    const float miss_m = vec3_horizontal(residual_m);
    const bool no_reflection =
        miss_m < NEAR_MISS_M || !gnss->jumped || leads_back(engine, residual_m);
    gnss->near_misses = no_reflection ? gnss->near_misses + 1 : 0;
    if (gnss->near_misses >= MAX_NEAR_MISSES) {
        /* Either the receiver or the track has moved. Let them share a small jump. */
        loosen_track(&engine->filter, 0.5f * miss_m);
        filter_add_variance(&engine->filter, ERR_GNSS_DRIFT, 2,
                            miss_m < NEAR_MISS_M ? square(0.5f * miss_m) : 0.0f);
        return yield(engine, sighting, residual_m);
    }
    gnss->unsteady_fixes = engine->receiver.steady ? 0 : gnss->unsteady_fixes + 1;
    const bool running_away = gnss->unsteady_fixes > MAX_RAMP_FIXES;
    gnss->rejected_s += (running_away ? RUNAWAY_HASTE : 1.0f) * sighting->interval_s;
    if (gnss->from_canyon) {
        /* They held this offset already while the canyon was not known to be over. */
        gnss->rejected_s = greater(gnss->rejected_s, engine->receiver.calm_s);
    }
    if (!patience_is_spent(gnss)) {
        const bool proven = gnss->confirmed_s > PROVEN_TRACK_S;
        gnss->disputed_m2 = proven ? 0.0f : square(DISPUTED_SHARE * miss_m);
        return TRUST_VELOCITY;
    }
    if (running_away) {
        return TRUST_TRACK_IS_LOST;
    }
    loosen_track(&engine->filter, miss_m);
    gnss->confirmed_s = 0.0f;
    return yield(engine, sighting, residual_m);
}

static trust_t judge_under_open_sky(engine_t *engine, const sighting_t *sighting,
                                    vec3_t residual_m) {
    gnss_status_t *gnss = &engine->gnss;
    const float misfit = gnss_misfit(engine, sighting);
    if (misfit <= POSITION_GATE || !gnss->jumped) {
        gnss->misfit += (0.5f * lesser(misfit, POSITION_GATE) - gnss->misfit) /
                        engine->tuning->rough_memory_fixes;
    }
    if (!(misfit <= POSITION_GATE)) {
        return settle_dispute(engine, sighting, residual_m);
    }
    if (!gnss->from_canyon) {
        return accept(gnss, sighting->interval_s);
    }
    /* The canyon's fixes vouched for a wider track than the one that these will leave. */
    gnss->confirmed_s = lesser(gnss->confirmed_s, engine->receiver.calm_s);
    return yield(engine, sighting, residual_m);
}

/* Neither test rests on the track's heading, which a long outage has spoilt. */
static bool passes_trial(engine_t *engine, const sighting_t *sighting) {
    trial_t *trial = &engine->gnss.trial;
    const vec3_t track_mps = sighting->past.velocity_mps;
    const vec3_t surplus_mps = vec3_sub(sighting->velocity_mps, track_mps);
    if (trial->count++ > 0) {
        trial->unexplained_m = vec3_step(vec3_add(trial->unexplained_m, engine->receiver.change_m),
                                         vec3_mean(surplus_mps, trial->surplus_mps),
                                         -lesser(sighting->interval_s, 1.0f));
    }
    trial->surplus_mps = surplus_mps;
    return trial->count >= TRIAL_FIXES &&
           vec3_horizontal(trial->unexplained_m) < RETURN_MISS_MPS * engine->gnss.rejected_s &&
           fabsf(vec3_horizontal(sighting->velocity_mps) - vec3_horizontal(track_mps)) <
               RETURN_MISS_MPS;
}

/* A receiver's first fixes after an outage may be false, in position and in velocity alike. */
static bool is_vouched_for(engine_t *engine, const sighting_t *sighting, float miss_m) {
    const receiver_t *receiver = &engine->receiver;
    const filter_t *filter = &engine->filter;
    const float track_m = sqrtf(filter_position_m2(filter));
    if (receiver->in_canyon) {
        /* There, no fix weighs enough to do much harm. */
        return miss_m < RETURN_MISS_M + RETURN_SIGMAS_IN_CANYON * track_m;
    }
    if (!(sighting->fix->flags & NAV_GNSS_HAS_VELOCITY)) {
        return miss_m < RETURN_MISS_M && receiver->steady;
    }
    if (passes_trial(engine, sighting) && miss_m < RETURN_MISS_M + TRIAL_SIGMAS * track_m) {
        return true;
    }
    const vec3_t track_mps = sighting->past.velocity_mps;
    const float track_m2ps2 = filter_variance(filter, ERR_VELOCITY) +
                              filter_variance(filter, ERR_VELOCITY + 1) +
                              filter_variance(filter, ERR_YAW) * vec3_horizontal2(track_mps);
    return miss_m < RETURN_MISS_WITH_VELOCITY_M && receiver->steady &&
           vec3_horizontal(vec3_sub(sighting->velocity_mps, track_mps)) <
               RETURN_MISS_MPS + RETURN_SIGMAS * sqrtf(track_m2ps2);
}

trust_t trust_judge(engine_t *engine, const sighting_t *sighting) {
    gnss_status_t *gnss = &engine->gnss;
    const receiver_t *receiver = &engine->receiver;
    const vec3_t residual_m = vec3_sub(sighting->miss_m, engine->state.gnss_drift_m);
    const float miss_m = vec3_horizontal(residual_m);
    gnss->jumped |= gnss->returning || receiver->calm_s == 0.0f;
    const bool suspect =
        gnss->returning && !is_vouched_for(engine, sighting, miss_m) && !patience_is_spent(gnss);
    if (suspect || !(receiver->in_canyon || receiver_is_clear(receiver))) {
        gnss->rejected_s += sighting->interval_s;
        return TRUST_NOTHING;
    }
    return receiver->in_canyon ? judge_in_canyon(engine, sighting, residual_m)
                               : judge_under_open_sky(engine, sighting, residual_m);
}
