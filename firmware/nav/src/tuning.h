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
    X(tilt_noise_rad_rt_s, 4.8e-4f)                                                                \
    X(yaw_noise_rad_rt_s, 3.0e-4f)                                                                 \
    X(velocity_noise_mps_rt_s, 0.014f)                                                             \
    X(still_noise_rad_rt_s, 2.5e-4f)                                                               \
    X(vibration_gain, 2.2f)                                                                        \
    X(vibration_period_s, 0.06f)                                                                   \
    X(gyro_bias_radps, 0.007f)                                                                     \
    X(gyro_bias_walk_radps_rt_s, 3.8e-6f)                                                          \
    X(tilt_bias_walk_radps_rt_s, 2.2e-5f)                                                          \
    X(gyro_warming_radps2, 2.8e-6f)                                                                \
    X(gyro_warming_time_s, 300.0f)                                                                 \
    X(gyro_steady_odds, 0.9f)                                                                      \
    X(gyro_scale, 0.005f)                                                                          \
    X(accel_bias_mps2, 0.12f)                                                                      \
    X(accel_bias_walk_mps2_rt_s, 2.0e-3f)                                                          \
    /* Its axes differ in scale and are not square, which shows in a turn or a change of speed. */ \
    X(tilt_noise_rad_rt_rad, 0.003f)                                                               \
    X(velocity_noise_mps_rt_mps, 0.015f)                                                           \
    /* The installation. Load shifts the pitch, and tyres grow as they warm. */                    \
    X(mount_rad, 0.15f)                                                                            \
    X(mount_walk_rad_rt_s, 2.0e-5f)                                                                \
    X(lever_arm_m, 0.5f)                                                                           \
    X(wheel_scale, 0.032f)                                                                         \
    X(wheel_scale_walk_rt_s, 2.0e-5f)                                                              \
    X(wheel_delay_s, 0.1f)                                                                         \
    /* A knock: how far out the no-slip constraint or the yaw rate must be, and what it does. */   \
    X(knock_sigmas, 2.9f)                                                                          \
    X(knock_jolt_radps, 0.13f)                                                                     \
    X(knock_rad, 0.1f)                                                                             \
    X(knock_gyro_bias_radps, 3.5e-4f)                                                              \
    X(knock_accel_bias_mps2, 0.02f)                                                                \
    /* Wheel speed: a floor, and its measured scatter, which lasts for a while. Slip and timing    \
     * errors grow with acceleration. The gate is in standard deviations of that scatter. */       \
    X(wheel_noise_mps_rt_hz, 0.15f)                                                                \
    X(wheel_noise_lasts_s, 1.5f)                                                                   \
    X(wheel_noise_per_accel_s_rt_hz, 0.05f)                                                        \
    X(wheel_gate, 3.5f)                                                                            \
    X(wheel_gate_per_accel_s, 0.05f)                                                               \
    /* Motion across the car's axis: a floor, and an angle for bumps and body movement. */         \
    X(sideways_noise_mps_rt_hz, 0.021f)                                                            \
    X(sideways_noise_rad_rt_hz, 0.0012f)                                                           \
    X(heave_noise_mps_rt_hz, 0.06f)                                                                \
    X(heave_noise_rad_rt_hz, 0.004f)                                                               \
    X(squat_rad_per_mps2, 0.0039f)                                                                 \
    X(squat_noise_rt_s, 0.7f)                                                                      \
    X(no_slip_per_misfit, 2.0f)                                                                    \
    X(no_slip_start_misfit, 1.0f)                                                                  \
    X(sideslip_rad_per_mps2, 0.002f)                                                               \
    /* A single-frequency receiver under open sky. */                                              \
    X(gnss_drift_m, 1.5f)                                                                          \
    X(gnss_drift_time_s, 60.0f)                                                                    \
    X(gnss_white_m, 0.55f)                                                                         \
    X(gnss_altitude_m, 8.0f)                                                                       \
    X(gnss_velocity_mps, 0.11f)                                                                    \
    /* Its velocity is mistrusted at first, and then as far as the latest fixes give cause. */     \
    X(gnss_noise_memory_fixes, 6.9f)                                                               \
    X(gnss_noise_gain, 0.9f)                                                                       \
    X(gnss_noise_margin, 1.3f)                                                                     \
    X(gnss_start_velocity_mps, 0.14f)                                                              \
    X(gnss_velocity_per_accel_s, 0.03f)                                                            \
    /* What the track gains per metre, for each unit by which fixes miss it more than this. */     \
    X(rough_misfit, 1.0f)                                                                          \
    X(rough_memory_fixes, 30.0f)                                                                   \
    X(rough_track_m_rt_m, 0.08f)                                                                   \
    X(rough_track_rad_rt_m, 1.0e-4f)                                                               \
    /* The same receiver in a canyon. receiver.c has the formulas. */                              \
    X(canyon_smooth_m2, 1.3f)                                                                      \
    X(canyon_second_share, 0.12f)                                                                  \
    X(canyon_claim_doubt, 0.6f)                                                                    \
    X(canyon_max_doubt, 6.0f)                                                                      \
    X(canyon_entry_doubt, 4.0f)                                                                    \
    X(canyon_entry_m, 1.5f)                                                                        \
    X(canyon_entry_rad, 0.004f)                                                                    \
    X(canyon_floor_m, 5.5f)                                                                        \
    X(canyon_per_scatter, 4.5f)                                                                    \
    X(canyon_memory_fixes, 1.2f)                                                                   \
    X(canyon_along_share, 0.47f)                                                                   \
    X(canyon_degrees, 2.2f)                                                                        \
    X(canyon_repeats, 3.0f)                                                                        \
    X(canyon_creep_mps, 15.0f)                                                                     \
    X(canyon_drift_m, 5.5f)                                                                        \
    X(canyon_drift_time_s, 120.0f)                                                                 \
    X(canyon_velocity_mps, 0.24f)                                                                  \
    X(canyon_velocity_per_m, 0.0043f)                                                              \
    /* The filter takes over from the first fit when that knows the heading this well. */          \
    X(aligned_rad, 0.2f)                                                                           \
    /* Levelling is this good in a parked car. */                                                  \
    X(parked_tilt_rad, 0.03f)                                                                      \
    /* For how long the fixes that aligned it may turn out false, and what they are then worth. */ \
    X(probation_s, 8.0f)                                                                           \
    X(disproved_m, 20.0f)                                                                          \
    X(disproved_rad, 0.4f)

typedef struct {
#define NAV_TUNING_FIELD(name, value) float name;
    NAV_TUNING(NAV_TUNING_FIELD)
#undef NAV_TUNING_FIELD
} tuning_t;

extern const tuning_t default_tuning;

#endif
