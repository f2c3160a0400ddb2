/* Wheel ticks, gathered into intervals and compared with the inertial distance over each. */
#include "internal.h"

#define MIN_INTERVAL_S 0.19f
/* After a longer silence the 16-bit count says too little about when the wheels turned. */
#define MAX_INTERVAL_S 3.5f
/* Moving off with no direction signal, wait this long or this far for the IMU to show which way. */
#define DIRECTION_WAIT_S      2.0f
#define DIRECTION_WAIT_M      0.5f
#define MIN_REVERSE_MPS       0.15f
#define MAX_REVERSE_MPS       8.0f
#define STILL_NOISE_MPS_RT_HZ 0.02f
/* Wheelspin and locked wheels end sooner than this. */
#define MAX_REJECTED_S 4.0f

static const gate_t GATE = {.soft = 2.5f, .reject = 6.0f};

void wheel_follow_step(engine_t *engine, const vehicle_motion_t *motion) {
    wheel_status_t *wheel = &engine->wheel;
    const float present_mps = state_vehicle_velocity_mps(&engine->state).x;
    /* Kept relative to the present speed, so that corrections to that speed carry over. */
    wheel->surplus_m += (motion->mean_velocity_mps.x - present_mps) * motion->duration_s -
                        motion->velocity_gain_mps.x * wheel->inertial_s;
    wheel->speed_gain_mps += motion->velocity_gain_mps.x;
    wheel->gyro_rad = vec3_add(wheel->gyro_rad, engine->step.gyro_rad);
    wheel->inertial_s += motion->duration_s;
    if (wheel->inertial_s > MAX_INTERVAL_S + MAX_MEASUREMENT_AGE_S) {
        wheel->covered = wheel->has_speed = false;
        engine->standstill = (standstill_t){0};
    }
}

static void begin_interval(wheel_status_t *wheel, bool covered) {
    wheel->covered = covered;
    wheel->direction_unknown = false;
    wheel->duration_s = wheel->rolled_m = 0.0f;
    wheel->inertial_s = wheel->speed_gain_mps = wheel->surplus_m = 0.0f;
    wheel->gyro_rad = (vec3_t){0};
}

/* Wheels that disagree for long, with no fix to take the filter's side, are probably right. A dead
 * sensor counts nothing, so silence is never forced on the filter. */
static void note_rejection(engine_t *engine, float residual_mps) {
    wheel_status_t *wheel = &engine->wheel;
    wheel->rejected_s += wheel->duration_s;
    if (wheel->rejected_s > MAX_REJECTED_S && wheel->rolled_m != 0.0f &&
        engine->gnss.since_velocity_used_s > MAX_REJECTED_S) {
        filter_add_variance(&engine->filter, ERR_VELOCITY, 3, square(residual_mps));
    }
}

/* `lead_s` is how far the wheel sample is ahead of the latest IMU sample. */
static void fuse_interval(engine_t *engine, float lead_s) {
    const tuning_t *tuning = engine->tuning;
    const state_t *state = &engine->state;
    wheel_status_t *wheel = &engine->wheel;

    const float accel_mps2 = wheel->speed_gain_mps / wheel->inertial_s;
    /* The two intervals differ a little at each end; slide the inertial one onto the wheel's. */
    const float shift_s =
        lead_s + 0.5f * (wheel->inertial_s - wheel->duration_s) - state->calibration.wheel_delay_s;
    const float predicted_mps = state_vehicle_velocity_mps(state).x +
                                wheel->surplus_m / wheel->inertial_s + accel_mps2 * shift_s;

    float measured_mps = wheel->speed_mps * state->calibration.wheel_scale;
    if (wheel->direction_unknown && measured_mps < MAX_REVERSE_MPS &&
        predicted_mps < -greater(MIN_REVERSE_MPS, 0.5f * measured_mps)) {
        measured_mps = -measured_mps;
    }
    const bool settled = wheel->rolled_m == 0.0f && engine->standstill.duration_s > 0.0f;
    const float noise2 =
        (settled ? square(STILL_NOISE_MPS_RT_HZ) : square(tuning->wheel_noise_mps_rt_hz)) +
        square(tuning->wheel_noise_per_accel_s_rt_hz * accel_mps2);
    measurement_t speed = {
        .residual = measured_mps - predicted_mps,
        .variance = noise2 / wheel->duration_s +
                    square(wheel->metres_per_tick / wheel->duration_s) * (1.0f / 6.0f),
    };
    step_past_velocity_gradient(engine, state_forward(state), 0.5f * wheel->inertial_s, &speed);
    /* The predicted speed, since the measured one's noise would bias the scale. */
    speed.gradient[ERR_WHEEL_SCALE] = -predicted_mps;
    speed.gradient[ERR_WHEEL_DELAY] = -accel_mps2;

    const bool accepted = filter_fuse(&engine->filter, &speed, GATE);
    if (accepted) {
        wheel->rejected_s = 0.0f;
    } else {
        note_rejection(engine, speed.residual);
    }
    standstill_fuse(engine, accepted && wheel->rolled_m == 0.0f);
}

static bool awaits_direction(const engine_t *engine) {
    const wheel_status_t *wheel = &engine->wheel;
    return wheel->direction_unknown && engine->standstill.duration_s > 0.0f &&
           wheel->rolled_m < DIRECTION_WAIT_M && wheel->duration_s < DIRECTION_WAIT_S;
}

void engine_wheel(engine_t *engine, const nav_wheel_t *sample) {
    wheel_status_t *wheel = &engine->wheel;
    const float dt_s = seconds_between(wheel->time_us, sample->time_us);
    const bool continuous = wheel->started && fabsf(dt_s) <= MAX_INTERVAL_S;
    if (continuous && dt_s <= 0.0f) {
        return;
    }
    const float rolled_m = (float)(uint16_t)(sample->ticks - wheel->ticks) * wheel->metres_per_tick;
    wheel->started = true;
    wheel->time_us = sample->time_us;
    wheel->ticks = sample->ticks;
    /* An impossible distance means that the counter was reset. */
    if (!continuous || !(rolled_m <= MAX_SPEED_MPS * dt_s + wheel->metres_per_tick)) {
        begin_interval(wheel, false);
        return;
    }

    wheel->duration_s += dt_s;
    wheel->rolled_m += sample->direction == NAV_DIRECTION_REVERSE ? -rolled_m : rolled_m;
    wheel->direction_unknown |= sample->direction == NAV_DIRECTION_UNKNOWN && rolled_m > 0.0f;
    if (wheel->duration_s < MIN_INTERVAL_S || awaits_direction(engine)) {
        return;
    }
    wheel->speed_mps = wheel->rolled_m / wheel->duration_s;
    wheel->has_speed = true;

    const float lead_s = seconds_between(engine->imu.time_us, sample->time_us);
    if (wheel->direction_unknown &&
        state_vehicle_velocity_mps(&engine->state).x < -MAX_REVERSE_MPS) {
        /* Nobody reverses this fast: it was reversing when it aligned, and was taken to go forward.
         */
        alignment_forget_calibration(engine);
        alignment_restart(engine);
    }
    const bool usable = engine->phase != PHASE_LEVELLING && fabsf(lead_s) < MAX_MEASUREMENT_AGE_S;
    if (usable) {
        step_close(engine);
        if (wheel->covered && wheel->inertial_s > 0.0f) {
            fuse_interval(engine, lead_s);
            step_correct(engine);
        }
    }
    begin_interval(wheel, usable && engine->phase != PHASE_LEVELLING);
}
