/* What the filter believes about its sensors and the car. All figures are standard deviations.
 *
 * "rt_s" marks a random walk: its growth in one second. "rt_hz" marks white noise: the error of a
 * one-second mean.
 */
#ifndef NAV_TUNING_H
#define NAV_TUNING_H

/* X(name, default). A list, so that the host bindings offer every entry by name. */
#define NAV_TUNING(X)                                                                              \
    /* A consumer MEMS IMU. Measured vibration replaces the first three when it is more. */        \
    X(tilt_noise_rad_rt_s, 2.0e-3f)                                                                \
    X(yaw_noise_rad_rt_s, 3.0e-4f)                                                                 \
    X(velocity_noise_mps_rt_s, 0.04f)                                                              \
    X(gyro_bias_radps, 0.01f)                                                                      \
    X(gyro_bias_walk_radps_rt_s, 7.0e-6f)                                                          \
    X(gyro_scale, 0.005f)                                                                          \
    X(accel_bias_mps2, 0.15f)                                                                      \
    X(accel_bias_walk_mps2_rt_s, 5.0e-3f)                                                          \
    /* The installation. Load shifts the pitch, and tyres grow as they warm. */                    \
    X(mount_rad, 0.15f)                                                                            \
    X(mount_walk_rad_rt_s, 3.0e-5f)                                                                \
    X(lever_arm_m, 1.0f)                                                                           \
    X(wheel_scale, 0.03f)                                                                          \
    X(wheel_scale_walk_rt_s, 5.0e-5f)                                                              \
    X(wheel_delay_s, 0.05f)                                                                        \
    /* Wheel speed as coarse as OBD-II's; slip and timing errors grow with acceleration. */        \
    X(wheel_noise_mps_rt_hz, 0.25f)                                                                \
    X(wheel_noise_per_accel_s_rt_hz, 0.1f)                                                         \
    /* Motion across the car's axis: a floor, and an angle for bumps and body movement. */         \
    X(sideways_noise_mps_rt_hz, 0.1f)                                                              \
    X(sideways_noise_rad_rt_hz, 0.002f)                                                            \
    X(heave_noise_mps_rt_hz, 0.1f)                                                                 \
    X(heave_noise_rad_rt_hz, 0.008f)                                                               \
    X(sideslip_rad_per_mps2, 0.003f)                                                               \
    /* A single-frequency receiver under open sky. */                                              \
    X(gnss_drift_m, 1.5f)                                                                          \
    X(gnss_drift_time_s, 60.0f)                                                                    \
    X(gnss_white_m, 0.55f)                                                                         \
    X(gnss_altitude_m, 8.0f)                                                                       \
    X(gnss_velocity_mps, 0.13f)                                                                    \
    /* Its velocity is mistrusted at first, and then as far as the latest fixes give cause. */     \
    X(gnss_noise_memory_fixes, 10.0f)                                                              \
    X(gnss_start_velocity_mps, 0.35f)                                                              \
    X(gnss_velocity_per_accel_s, 0.05f)

typedef struct {
#define NAV_TUNING_FIELD(name, value) float name;
    NAV_TUNING(NAV_TUNING_FIELD)
#undef NAV_TUNING_FIELD
} tuning_t;

extern const tuning_t default_tuning;

#endif
