#include "imu.h"

#define MIN_BATCH_S   0.038f
#define SLOWEST_IMU_S 0.2f
/* Beyond any MEMS part's range, so the sample is corrupt. */
#define MAX_ACCEL_MPS2 320.0f
#define MAX_GYRO_RADPS 35.0f

void imu_init(imu_t *imu) {
    *imu = (imu_t){.period_s = SLOWEST_IMU_S};
}

/* Written so that a NaN fails. */
static bool is_plausible(const inertial_t *reading) {
    return vec3_dot(reading->accel_mps2, reading->accel_mps2) < square(MAX_ACCEL_MPS2) &&
           vec3_dot(reading->gyro_radps, reading->gyro_radps) < square(MAX_GYRO_RADPS);
}

static void begin_batch(imu_t *imu) {
    imu->time_us = imu->sample_us;
    imu->batch_s = 0.0f;
    imu->sums.accel_mps2 = imu->sums.gyro_radps = (vec3_t){0};
}

static void note_batch(imu_t *imu) {
    const float batch_s = imu->batch_s;
    imu->fault_s -= batch_s;
    if (batch_s > 2.5f * imu->period_s) {
        imu->missing_s += batch_s;
        imu->fault_s = IMU_FAULT_HOLD_S;
    }
    /* Quick to shorten and slow to lengthen, so that a gap is not taken for the period. */
    imu->period_s += (batch_s < 0.5f * imu->period_s ? 0.3f : 0.05f) * (batch_s - imu->period_s);
}

imu_outcome_t imu_add(imu_t *imu, const nav_imu_t *sample, imu_batch_t *batch) {
    const inertial_t reading = {vec3_load(sample->accel_mps2), vec3_load(sample->gyro_radps)};
    const float dt_s = seconds_between(imu->sample_us, sample->time_us);
    const bool continuous = imu->started && fabsf(dt_s) <= IMU_MAX_GAP_S;
    if (!is_plausible(&reading) || (continuous && dt_s <= 0.0f)) {
        imu->fault_s = IMU_FAULT_HOLD_S;
        return IMU_NOTHING_YET;
    }
    const inertial_t both = {vec3_add(imu->latest.accel_mps2, reading.accel_mps2),
                             vec3_add(imu->latest.gyro_radps, reading.gyro_radps)};
    imu->sample_us = sample->time_us;
    imu->latest.accel_mps2 = reading.accel_mps2;
    imu->latest.gyro_radps = reading.gyro_radps;
    imu->batch_s += dt_s;
    if (!continuous || imu->coasting) {
        const imu_outcome_t outcome = imu->started ? IMU_GAP : IMU_NOTHING_YET;
        batch->mean.gyro_radps = vec3_scale(both.gyro_radps, 0.5f);
        batch->duration_s = imu->batch_s;
        imu->started = true;
        imu->coasting = false;
        begin_batch(imu);
        return outcome;
    }

    imu->sums.accel_mps2 = vec3_step(imu->sums.accel_mps2, both.accel_mps2, dt_s);
    imu->sums.gyro_radps = vec3_step(imu->sums.gyro_radps, both.gyro_radps, dt_s);
    if (imu->batch_s < MIN_BATCH_S) {
        return IMU_NOTHING_YET;
    }
    const float per_s = 0.5f / imu->batch_s;
    batch->mean.accel_mps2 = vec3_scale(imu->sums.accel_mps2, per_s);
    batch->mean.gyro_radps = vec3_scale(imu->sums.gyro_radps, per_s);
    batch->duration_s = imu->batch_s;
    note_batch(imu);
    begin_batch(imu);
    return IMU_BATCH;
}

void imu_skip_to(imu_t *imu, uint32_t time_us, vec3_t gyro_radps) {
    imu->sample_us = time_us;
    imu->latest.gyro_radps = gyro_radps;
    imu->coasting = true;
    begin_batch(imu);
}
