/* The wheels' speed against the inertial one, and the faults that this shows. */
#include "internal.h"

#define STILL_NOISE_MPS_RT_HZ 0.02f
/* A standing car that the IMU sees move this fast has moved off without its wheel sensor. */
#define MOVED_OFF_MPS 0.15f
/* After a fault, no ticks mean a stop only if the IMU has the car this slow, calm and straight. */
#define STOPPED_MPS   1.5f
#define STOPPED_MPS2  0.3f
#define STOPPED_RADPS 0.02f
/* Wheelspin and locked wheels end sooner than this. */
#define MAX_SLIP_S 6.0f
/* Past this difference in acceleration, a sensor is still coming back from its fault. */
#define SETTLED_MPS2     2.0f
#define SCATTER_MEMORY_S 20.0f
#define MAX_SCATTER_MPS  0.8f
/* The least scatter: a standstill must not teach the gate that wheels are exact. */
#define MIN_SCATTER_MPS 0.1f

static const gate_t GATE = {.soft = 2.5f, .reject = INFINITY};

/* The gate rests on how far single intervals really scatter. The filter's noise is several times
 * that, since it stands for errors that last, and would let a slipping wheel through. */
static float tolerance_mps(const engine_t *engine, float inertial_m2ps2, float accel_mps2) {
    const tuning_t *tuning = engine->tuning;
    const wheel_status_t *wheel = &engine->wheel;
    const bool standing = wheel->rolled_m == 0.0f && engine->standstill.duration_s > 0.0f;
    if (standing) {
        return MOVED_OFF_MPS + tuning->wheel_gate * sqrtf(inertial_m2ps2);
    }
    return tuning->wheel_gate * sqrtf(inertial_m2ps2 + wheel->scatter_m2ps2 +
                                      square(tuning->wheel_gate_per_accel_s * accel_mps2));
}

static void learn_scatter(wheel_status_t *wheel, float residual_mps) {
    const float weight = wheel->duration_s / (wheel->duration_s + SCATTER_MEMORY_S);
    const float sample_m2ps2 = square(clamp(fabsf(residual_mps), MIN_SCATTER_MPS, MAX_SCATTER_MPS));
    wheel->scatter_m2ps2 += weight * (sample_m2ps2 - wheel->scatter_m2ps2);
}

/* A slip fades out, so after one the wheels have to agree twice in a row. */
static bool is_sound(engine_t *engine, float residual_mps, float allowed_mps, float accel_mps2) {
    wheel_status_t *wheel = &engine->wheel;
    const bool rolling = wheel->rolled_m != 0.0f, agreed_before = wheel->agreed;
    const bool overdue = wheel->rejected_s > MAX_SLIP_S;
    wheel->stuck &= !rolling;
    /* Until it is aligned, the IMU is in no position to contradict the wheels. */
    wheel->agreed = fabsf(residual_mps) < allowed_mps || engine->phase != PHASE_NAVIGATING;
    if (wheel->stuck) {
        wheel->agreed &= fabsf(residual_mps) < STOPPED_MPS && fabsf(accel_mps2) < STOPPED_MPS2 &&
                         fabsf(engine->motion.yaw_rate_radps) < STOPPED_RADPS;
    }
    if (rolling && (wheel->rejected_s == 0.0f || overdue)) {
        learn_scatter(wheel, residual_mps);
    }
    if (wheel->agreed && agreed_before) {
        wheel->rejected_s = 0.0f;
        return true;
    }
    wheel->stuck |= !rolling && !wheel->agreed && !overdue;
    wheel->rejected_s += wheel->duration_s;
    /* Wheels that disagree for long, with no fix to take the filter's side, are probably right. */
    if (overdue && !wheel->agreed && !wheel->stuck &&
        engine->gnss.since_velocity_used_s > MAX_SLIP_S &&
        fabsf(wheel->accel_mps2 - accel_mps2) < SETTLED_MPS2) {
        filter_add_variance(&engine->filter, ERR_VELOCITY, 3, square(residual_mps));
    }
    return false;
}

bool wheel_fuse(engine_t *engine, float lead_s) {
    const tuning_t *tuning = engine->tuning;
    const state_t *state = &engine->state;
    wheel_status_t *wheel = &engine->wheel;

    const float accel_mps2 = wheel->speed_gain_mps / wheel->inertial_s;
    /* The two intervals differ a little at each end; slide the inertial one onto the wheel's. */
    const float shift_s =
        lead_s + 0.5f * (wheel->inertial_s - wheel->duration_s) - state->calibration.wheel_delay_s;
    const float predicted_mps = state_vehicle_velocity_mps(state).x +
                                wheel->surplus_m / wheel->inertial_s + accel_mps2 * shift_s;

    const bool settled = wheel->rolled_m == 0.0f && engine->standstill.duration_s > 0.0f;
    const float rolling2 =
        square(tuning->wheel_noise_mps_rt_hz) + tuning->wheel_noise_lasts_s * wheel->scatter_m2ps2;
    const float noise2 = (settled ? square(STILL_NOISE_MPS_RT_HZ) : rolling2) +
                         square(tuning->wheel_noise_per_accel_s_rt_hz * accel_mps2);
    measurement_t speed = {
        .residual = direction_signed_mps(engine, predicted_mps) * state->calibration.wheel_scale -
                    predicted_mps,
        .variance = noise2 / wheel->duration_s +
                    square(wheel->metres_per_tick / wheel->duration_s) * (1.0f / 6.0f),
    };
    step_past_velocity_gradient(engine, state_forward(state), 0.5f * wheel->inertial_s, &speed);
    /* The predicted speed, since the measured one's noise would bias the scale. */
    speed.gradient[ERR_WHEEL_SCALE] = -predicted_mps;
    speed.gradient[ERR_WHEEL_DELAY] = -accel_mps2;

    innovation_t innovation;
    filter_innovate(&engine->filter, &speed, &innovation);
    const float inertial_m2ps2 = greater(innovation.variance - speed.variance, 0.0f);
    const float allowed_mps = tolerance_mps(engine, inertial_m2ps2, accel_mps2);
    return is_sound(engine, innovation.value, allowed_mps, accel_mps2) &&
           filter_update(&engine->filter, &innovation, GATE);
}
