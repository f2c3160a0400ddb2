/* IMU samples, checked and averaged into batches. A car has no motion that 30 Hz cannot follow, and
 * so the engine costs about the same whatever the IMU's rate. */
#ifndef NAV_IMU_H
#define NAV_IMU_H

#include "nav.h"
#include "strapdown.h"

/* A gap up to this long is interpolated. */
#define IMU_MAX_GAP_S    1.5f
#define IMU_FAULT_HOLD_S 2.0f

typedef struct {
    bool started;
    bool coasting; /* The samples have stopped, and the wheels have moved `time_us` on. */
    uint32_t sample_us;
    inertial_t latest;
    /* The batch so far. The sums are of twice the integrals. */
    float batch_s;
    inertial_t sums;

    uint32_t time_us; /* The end of the last batch, where the engine's state is. */
    float period_s;   /* The usual length of a batch. */
    float missing_s;  /* Lost samples in this step. */
    float fault_s;    /* How much longer the fault flag stays up. */
} imu_t;

typedef enum { IMU_NOTHING_YET, IMU_BATCH, IMU_GAP } imu_outcome_t;

typedef struct {
    inertial_t mean; /* For a gap, of the samples at its two ends. */
    float duration_s;
} imu_batch_t;

/* Right across a timer wrap, for times up to 35 minutes apart. */
static inline float seconds_between(uint32_t earlier_us, uint32_t later_us) {
    return (float)(int32_t)(later_us - earlier_us) * 1e-6f;
}

void imu_init(imu_t *imu);

imu_outcome_t imu_add(imu_t *imu, const nav_imu_t *sample, imu_batch_t *batch);

/* Moves the time on with no samples, and takes the gyro to read this from then on. */
void imu_skip_to(imu_t *imu, uint32_t time_us, vec3_t gyro_radps);

#endif
