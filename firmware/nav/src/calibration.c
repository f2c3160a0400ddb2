/* What is known of the sensors and the car: its start, and what the filter cannot do for it. */
#include "internal.h"

/* The priors' means: a unit near the dashboard of an ordinary car. */
#define USUAL_LEVER_ARM_M           1.0f
#define USUAL_SIDESLIP_RAD_PER_MPS2 0.0035f
#define USUAL_WHEEL_DELAY_S         0.06f
#define ROLL_MEMORY_M               5000.0f

void calibration_forget(engine_t *engine) {
    const tuning_t *tuning = engine->tuning;
    filter_t *filter = &engine->filter;
    calibration_t *calibration = &engine->state.calibration;
    *calibration = (calibration_t){.wheel_scale = 1.0f,
                                   .wheel_delay_s = USUAL_WHEEL_DELAY_S,
                                   .lever_arm_m = USUAL_LEVER_ARM_M,
                                   .sideslip_rad_per_mps2 = USUAL_SIDESLIP_RAD_PER_MPS2};
    frame_set(&calibration->sensor_to_vehicle, (quat_t){.w = 1.0f});
    engine->mounting = (mounting_t){.sideways_misfit = tuning->no_slip_start_misfit,
                                    .heave_misfit = tuning->no_slip_start_misfit};
    engine->warming = (warming_t){.prior_rad2ps4 = square(tuning->gyro_warming_radps2)};
    engine->calibration_agreed_s = 0.0f;

    filter_reset(filter, ERR_GYRO_BIAS, 3, tuning->gyro_bias_radps);
    filter_reset(filter, ERR_ACCEL_BIAS, 3, tuning->accel_bias_mps2);
    filter_reset(filter, ERR_GYRO_SCALE, 1, tuning->gyro_scale);
    filter_reset(filter, ERR_GYRO_WARMING, 1, tuning->gyro_warming_radps2);
    filter_reset(filter, ERR_MOUNT_PITCH, 2, tuning->mount_rad);
    filter_reset(filter, ERR_WHEEL_SCALE, 1, tuning->wheel_scale);
    filter_reset(filter, ERR_WHEEL_DELAY, 1, tuning->wheel_delay_s);
    filter_reset(filter, ERR_LEVER_ARM, 1, tuning->lever_arm_m);
    filter_reset(filter, ERR_SIDESLIP, 1, tuning->sideslip_rad_per_mps2);
}

/* No motion constraint reveals a roll about the direction of travel. But a car is upright on
 * average, so the mounting's roll is the mean of the sensor's over the road behind. */
void calibration_average_roll(engine_t *engine, float distance_m) {
    mounting_t *mounting = &engine->mounting;
    frame_t *mount = &engine->state.calibration.sensor_to_vehicle;
    mounting->roll_distance_m = lesser(mounting->roll_distance_m + distance_m, ROLL_MEMORY_M);
    /* The head start keeps each change small, which the covariance is not told about. */
    const float weight = distance_m / (mounting->roll_distance_m + 100.0f);
    const float roll_rad = vec3_dot(engine->state.sensor_to_level.matrix.z, mount->matrix.y);
    frame_turn(mount, (vec3_t){weight * roll_rad, 0.0f, 0.0f});
}

/* The gyro has followed the turn, so the sensor's attitude and velocity stand, and carry the
 * heading until the mounting is known again. */
void calibration_note_knock(engine_t *engine, float roll_rad) {
    const tuning_t *tuning = engine->tuning;
    filter_t *filter = &engine->filter;
    frame_turn(&engine->state.calibration.sensor_to_vehicle, (vec3_t){roll_rad, 0.0f, 0.0f});
    filter_add_variance(filter, ERR_MOUNT_PITCH, 2, square(tuning->knock_rad));
    filter_add_variance(filter, ERR_GYRO_BIAS, 3, square(tuning->knock_gyro_bias_radps));
    filter_add_variance(filter, ERR_ACCEL_BIAS, 3, square(tuning->knock_accel_bias_mps2));
    engine->mounting.roll_distance_m = 0.0f;
}
