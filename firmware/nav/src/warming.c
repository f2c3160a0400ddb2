/* The gyro's bias about the vertical, which no tilt reveals, moves as the unit warms. Its rate is a
 * state that fades.
 *
 * Many gyros hardly drift, which a Gaussian prior cannot say. So the filter assumes one that does,
 * and the output leans towards what it would have found for one that does not.
 */
#include "internal.h"

/* Sun and heater go on moving the bias of a unit that has warmed up. */
#define WARM_UNIT_RADPS2 2.0e-7f

void warming_predict(engine_t *engine, float dt_s) {
    calibration_t *calibration = &engine->state.calibration;
    filter_t *filter = &engine->filter;
    const float fading = dt_s / engine->tuning->gyro_warming_time_s;
    const float added_rad2ps4 = 2.0f * fading * square(WARM_UNIT_RADPS2);
    calibration->gyro_bias_radps.z += calibration->gyro_warming_radps2 * dt_s;
    calibration->gyro_warming_radps2 *= 1.0f - fading;
    filter_add_scaled(filter, ERR_YAW_BIAS, ERR_GYRO_WARMING, dt_s);
    filter_add_scaled(filter, ERR_GYRO_WARMING, ERR_GYRO_WARMING, -fading);
    filter_add_variance(filter, ERR_GYRO_WARMING, 1, added_rad2ps4);
    engine->warming.prior_rad2ps4 =
        engine->warming.prior_rad2ps4 * square(1.0f - fading) + added_rad2ps4;
}

void warming_weigh(engine_t *engine) {
    warming_t *warming = &engine->warming;
    const float *covariance = engine->filter.covariance[ERR_GYRO_WARMING];
    const float per_variance = 1.0f / covariance[ERR_GYRO_WARMING];
    const float rate_radps2 = engine->state.calibration.gyro_warming_radps2;
    /* The data's odds on a rate of zero are its density now over its density before (Savage and
     * Dickey). (1 + x / 8) to the 8th stands in for the exponential. */
    const float steady =
        engine->tuning->gyro_steady_odds * sqrtf(warming->prior_rad2ps4 * per_variance);
    const float drifting =
        square(square(square(1.0f + square(rate_radps2) * per_variance / 16.0f)));
    const float share = engine->phase == PHASE_NAVIGATING ? steady / (steady + drifting) : 0.0f;
    const float gain = -share * rate_radps2 * per_variance;
    warming->lean_m = (vec3_t){gain * covariance[ERR_POSITION], gain * covariance[ERR_NORTH], 0.0f};
    warming->lean_rad = gain * (covariance[ERR_YAW] - covariance[ERR_MOUNT_YAW]);
}
