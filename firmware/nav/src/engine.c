/* Start-up, and the IMU samples that drive everything else. */
#include <string.h>

#include "internal.h"

/* Wheel updates normally close the steps. This is the longest that one lasts without them. */
#define MAX_STEP_S 0.29f
/* Gaps up to the first are interpolated, and up to the second coasted. After that it starts anew.
 */
#define MAX_GAP_S     1.5f
#define MAX_COAST_S   30.0f
#define FAULT_HOLD_S  1.0f
#define SLOWEST_IMU_S 0.2f
/* Beyond any MEMS part's range, so the sample is corrupt. */
#define MAX_ACCEL_MPS2 320.0f
#define MAX_GYRO_RADPS 35.0f

void engine_init(engine_t *engine, const nav_config_t *config, const tuning_t *tuning) {
    memset(engine, 0, sizeof *engine);
    engine->tuning = tuning;
    engine->wheel.metres_per_tick = config->metres_per_tick;
    engine->gnss.velocity_variance = square(tuning->gnss_start_velocity_mps);
    engine->imu.period_s = SLOWEST_IMU_S;
    /* Until the first fix, mid-latitude gravity is within 0.03 m/s2 of the real one. */
    earth_anchor_at(&engine->state.earth, (geodetic_t){.lat_e7 = 450000000}, 0.0f);
    alignment_forget_calibration(engine);
    alignment_restart(engine);
}

/* Written so that a NaN fails. */
static bool is_plausible(const inertial_t *reading) {
    return vec3_dot(reading->accel_mps2, reading->accel_mps2) < square(MAX_ACCEL_MPS2) &&
           vec3_dot(reading->gyro_radps, reading->gyro_radps) < square(MAX_GYRO_RADPS);
}

static void note_interval(imu_status_t *imu, float dt_s) {
    imu->fault_s = greater(imu->fault_s - dt_s, 0.0f);
    if (dt_s > 2.5f * imu->period_s) {
        imu->missing_s += dt_s;
        imu->fault_s = FAULT_HOLD_S;
    }
    /* Quick to shorten and slow to lengthen, so that a gap is not taken for the period. */
    imu->period_s += (dt_s < 0.5f * imu->period_s ? 0.3f : 0.05f) * (dt_s - imu->period_s);
}

void engine_imu(engine_t *engine, const nav_imu_t *sample) {
    imu_status_t *imu = &engine->imu;
    const inertial_t reading = {vec3_load(sample->accel_mps2), vec3_load(sample->gyro_radps)};
    const float dt_s = seconds_between(imu->time_us, sample->time_us);
    const bool continuous = imu->started && fabsf(dt_s) <= MAX_GAP_S;
    if (!is_plausible(&reading) || (continuous && dt_s <= 0.0f)) {
        imu->fault_s = FAULT_HOLD_S;
        return;
    }
    const inertial_t mean = {vec3_mean(imu->latest.accel_mps2, reading.accel_mps2),
                             vec3_mean(imu->latest.gyro_radps, reading.gyro_radps)};
    const inertial_t change = {vec3_sub(reading.accel_mps2, imu->latest.accel_mps2),
                               vec3_sub(reading.gyro_radps, imu->latest.gyro_radps)};
    imu->time_us = sample->time_us;
    imu->latest = reading;
    if (!continuous) {
        if (imu->started) {
            imu->fault_s = FAULT_HOLD_S;
            gnss_pass_time(&engine->gnss, fabsf(dt_s));
            if (engine->phase == PHASE_NAVIGATING && dt_s > 0.0f && dt_s <= MAX_COAST_S) {
                coast(engine, &mean, dt_s);
            } else {
                alignment_restart(engine);
            }
        }
        imu->started = true;
        return;
    }

    /* A step that ends here is closed over two calls, to halve the longest of them. */
    const bool busy = engine->predicted;
    if (busy) {
        step_constrain(engine);
    }
    note_interval(imu, dt_s);
    if (engine->phase == PHASE_LEVELLING) {
        gnss_pass_time(&engine->gnss, dt_s);
        alignment_level(engine, &mean, dt_s);
        return;
    }
    vibration_add(&engine->vibration, &change,
                  engine->state.calibration.sensor_to_vehicle.matrix.z);
    strapdown_integrate(&engine->state, &engine->step, &mean, dt_s);
    if (!busy && engine->step.duration_s >= MAX_STEP_S) {
        step_predict(engine);
    }
}
