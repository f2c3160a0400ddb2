/* The order of the work, for each kind of sample. */
#include <string.h>

#include "internal.h"

/* Wheel updates normally close the steps. This is the longest that one lasts without them. */
#define MAX_STEP_S 0.49f
/* After a longer silence of both the IMU and the wheels, the engine starts anew. */
#define MAX_COAST_S 30.0f
/* Fixes further apart than this are not an unbroken run. */
#define MAX_FIX_INTERVAL_S   6.5f
#define USUAL_FIX_INTERVAL_S 1.0f
/* A calibration that fixes have agreed with for this long outlives a lost track. */
#define PROVEN_AFTER_S 30.0f

static void start_afresh(engine_t *engine) {
    calibration_forget(engine);
    alignment_restart(engine);
}

void engine_init(engine_t *engine, const nav_config_t *config, const tuning_t *tuning) {
    memset(engine, 0, sizeof *engine);
    engine->tuning = tuning;
    engine->wheel.metres_per_tick = config->metres_per_tick;
    engine->wheel.scatter_m2ps2 = square(tuning->wheel_noise_mps_rt_hz);
    engine->gnss.velocity_variance = square(tuning->gnss_start_velocity_mps);
    engine->gnss.misfit = 1.0f;
    imu_init(&engine->imu);
    receiver_init(&engine->receiver);
    /* Until the first fix, mid-latitude gravity is within 0.03 m/s2 of the real one. */
    earth_anchor_at(&engine->state.earth, (geodetic_t){.lat_e7 = 450000000}, 0.0f);
    start_afresh(engine);
    solution_refresh(engine, (vec3_t){0});
}

static void correct(engine_t *engine) {
    if (!step_correct(engine)) {
        engine->gnss.has_position = false;
        engine->state.position_m = (vec3_t){0};
        start_afresh(engine);
    }
}

/* The two halves of closing a step. No sample may be integrated between them. */
static void predict(engine_t *engine) {
    engine->motion = step_motion(engine);
    trust_pass_time(&engine->gnss, engine->motion.duration_s);
    odometer_follow_step(engine, &engine->motion);
    transition_t transition = step_transition(engine);
    standstill_hold_heading(engine, &transition);
    step_predict(engine, &transition);
    warming_weigh(engine);
    engine->predicted = true;
}

static void constrain(engine_t *engine) {
    const vehicle_motion_t *motion = &engine->motion;
    engine->predicted = false;
    warming_predict(engine, motion->duration_s);
    no_slip_fuse(engine, motion);
    if (engine->phase == PHASE_NAVIGATING) {
        strapdown_follow_earth(&engine->state, motion->duration_s);
        calibration_average_roll(engine, fabsf(motion->mean_velocity_mps.x) * motion->duration_s);
    }
    correct(engine);
}

/* Brings the covariance up to the latest IMU sample, as it must be before anything is fused. */
static void close_step(engine_t *engine) {
    if (engine->step.duration_s > 0.0f) {
        if (!engine->predicted) {
            predict(engine);
        }
        constrain(engine);
    }
}

static void cross_gap(engine_t *engine, vec3_t gyro_radps, float gap_s) {
    engine->imu.fault_s = IMU_FAULT_HOLD_S;
    trust_pass_time(&engine->gnss, fabsf(gap_s));
    if (engine->phase == PHASE_NAVIGATING && gap_s > 0.0f && gap_s <= MAX_COAST_S) {
        coast(engine, gyro_radps, gap_s);
    } else {
        alignment_restart(engine);
    }
}

static void integrate(engine_t *engine, const imu_batch_t *batch) {
    /* A step that ends here is closed over two batches, to halve the longest call. */
    const bool busy = engine->predicted;
    if (busy) {
        constrain(engine);
    }
    if (engine->phase == PHASE_LEVELLING) {
        trust_pass_time(&engine->gnss, batch->duration_s);
        alignment_level(engine, &batch->mean, batch->duration_s);
        return;
    }
    vibration_add(&engine->vibration, &batch->mean,
                  &engine->state.calibration.sensor_to_vehicle.matrix);
    strapdown_integrate(&engine->state, &engine->step, &batch->mean, batch->duration_s);
    if (!busy && engine->step.duration_s >= MAX_STEP_S) {
        predict(engine);
    }
}

void engine_imu(engine_t *engine, const nav_imu_t *sample) {
    imu_batch_t batch;
    const imu_outcome_t outcome = imu_add(&engine->imu, sample, &batch);
    if (outcome == IMU_NOTHING_YET) {
        return;
    }
    if (outcome == IMU_GAP) {
        cross_gap(engine, batch.mean.gyro_radps, batch.duration_s);
    } else {
        integrate(engine, &batch);
    }
    solution_refresh(engine, batch.mean.gyro_radps);
}

void engine_wheel(engine_t *engine, const nav_wheel_t *sample) {
    imu_t *imu = &engine->imu;
    wheel_status_t *wheel = &engine->wheel;
    if (!odometer_add(engine, sample)) {
        return;
    }
    close_step(engine);
    const float lead_s = seconds_between(imu->time_us, sample->time_us);
    if (imu->started && lead_s > (imu->coasting ? 0.0f : IMU_MAX_GAP_S)) {
        /* The wheels keep time while the IMU is silent, so that fixes are still heard. */
        cross_gap(engine, imu->latest.gyro_radps, lead_s);
        imu_skip_to(imu, sample->time_us, engine->state.calibration.gyro_bias_radps);
    }
    const bool in_step = fabsf(lead_s) < MAX_MEASUREMENT_AGE_S && !imu->coasting;
    if (in_step && wheel->covered && wheel->inertial_s > 0.5f * wheel->duration_s) {
        if (direction_check_guess(engine)) {
            start_afresh(engine);
        } else {
            const bool used = wheel_fuse(engine, lead_s);
            standstill_fuse(engine, used && wheel->rolled_m == 0.0f);
            correct(engine);
        }
    }
    odometer_begin_interval(wheel, in_step && engine->phase != PHASE_LEVELLING);
}

static vec3_t miss_m(const engine_t *engine, const sighting_t *sighting) {
    const state_t *state = &engine->state;
    const geodetic_t fixed = {sighting->fix->lat_e7, sighting->fix->lon_e7};
    return vec3_sub(earth_to_local(&state->earth, fixed),
                    vec3_add(state->position_m, sighting->past.offset_m));
}

static void use_fix(engine_t *engine, sighting_t *sighting) {
    const bool has_velocity = sighting->fix->flags & NAV_GNSS_HAS_VELOCITY;
    if (has_velocity && engine->imu.fault_s > 0.0f && !engine->wheel.has_direction &&
        receiver_is_clear(&engine->receiver)) {
        direction_follow_fix(engine, sighting);
    }
    const trust_t trust = trust_judge(engine, sighting);
    if (trust == TRUST_TRACK_IS_LOST) {
        if (engine->calibration_agreed_s < PROVEN_AFTER_S) {
            /* A false alignment has been teaching the filter a false calibration. */
            calibration_forget(engine);
        }
        alignment_restart(engine);
        alignment_place(engine, sighting->fix);
        return;
    }
    if (trust != TRUST_NOTHING && has_velocity) {
        gnss_fuse_velocity(engine, sighting);
    }
    if (trust == TRUST_ALL) {
        gnss_fuse_position(engine, sighting);
        engine->calibration_agreed_s += sighting->interval_s;
    }
}

void engine_gnss(engine_t *engine, const nav_gnss_t *fix) {
    gnss_status_t *gnss = &engine->gnss;
    const float age_s = seconds_between(fix->time_us, engine->imu.time_us);
    const float interval_s = seconds_between(gnss->time_us, fix->time_us);
    const bool unbroken = gnss->has_position && fabsf(interval_s) < MAX_FIX_INTERVAL_S;
    if (!receiver_is_plausible(fix, MAX_SPEED_MPS) || (unbroken && interval_s <= 0.0f) ||
        (engine->imu.started && fabsf(age_s) > MAX_MEASUREMENT_AGE_S)) {
        return;
    }
    gnss->time_us = fix->time_us;
    close_step(engine);
    gnss->since_fix_s = 0.0f;
    if (engine->phase == PHASE_LEVELLING || !gnss->has_position) {
        alignment_place(engine, fix);
    }
    if (engine->phase == PHASE_LEVELLING) {
        return;
    }

    sighting_t sighting = {
        .fix = fix,
        .age_s = age_s,
        /* The fix that ends an outage vouches for no more time than any other. */
        .interval_s = unbroken ? interval_s : USUAL_FIX_INTERVAL_S,
        .past = history_look_back(&engine->history, engine->state.velocity_mps, age_s),
        .velocity_mps = {fix->vel_east_mps, fix->vel_north_mps, 0.0f},
    };
    sighting.miss_m = miss_m(engine, &sighting);
    const bool was_in_canyon = engine->receiver.in_canyon;
    engine->receiver.has_previous &= unbroken;
    const float unsure_s = engine->phase == PHASE_UNALIGNED ? sighting.interval_s : 0.0f;
    const vec3_t mean_mps =
        vec3_step(sighting.past.velocity_mps, sighting.past.accel_mps2, -0.5f * unsure_s);
    receiver_observe(&engine->receiver, engine->tuning, fix, sighting.miss_m,
                     vec3_scale(mean_mps, unsure_s), sighting.interval_s);
    gnss_follow_surroundings(engine, was_in_canyon);
    alignment_review(engine, sighting.interval_s);
    if (engine->phase == PHASE_UNALIGNED) {
        alignment_fit(engine, &sighting);
    } else {
        use_fix(engine, &sighting);
    }
    correct(engine);
    warming_weigh(engine);
    /* The next fix is held against the track as this one has left it. */
    sighting.past = history_look_back(&engine->history, engine->state.velocity_mps, age_s);
    engine->receiver.previous_miss_m = miss_m(engine, &sighting);
}
