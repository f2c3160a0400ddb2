/* Wheel ticks, gathered into intervals beside the inertial motion over each. */
#include "internal.h"

#define MIN_INTERVAL_S 0.39f
/* After a longer silence the 16-bit count says too little about when the wheels turned. */
#define MAX_INTERVAL_S 3.5f
/* Moving off with no direction signal, wait this long or this far for the IMU to show which way. */
#define DIRECTION_WAIT_S 2.0f
#define DIRECTION_WAIT_M 0.5f

void odometer_follow_step(engine_t *engine, const vehicle_motion_t *motion) {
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

void odometer_begin_interval(wheel_status_t *wheel, bool covered) {
    wheel->covered = covered;
    wheel->direction_unknown = false;
    wheel->duration_s = wheel->rolled_m = 0.0f;
    wheel->inertial_s = wheel->speed_gain_mps = wheel->surplus_m = 0.0f;
    wheel->gyro_rad = (vec3_t){0};
}

static bool awaits_direction(const engine_t *engine) {
    const wheel_status_t *wheel = &engine->wheel;
    return wheel->direction_unknown && engine->standstill.duration_s > 0.0f &&
           wheel->rolled_m < DIRECTION_WAIT_M && wheel->duration_s < DIRECTION_WAIT_S;
}

bool odometer_add(engine_t *engine, const nav_wheel_t *sample) {
    wheel_status_t *wheel = &engine->wheel;
    const float dt_s = seconds_between(wheel->time_us, sample->time_us);
    const bool continuous = wheel->started && fabsf(dt_s) <= MAX_INTERVAL_S;
    if (continuous && dt_s <= 0.0f) {
        return false;
    }
    const float rolled_m = (float)(uint16_t)(sample->ticks - wheel->ticks) * wheel->metres_per_tick;
    wheel->started = true;
    wheel->time_us = sample->time_us;
    wheel->ticks = sample->ticks;
    wheel->has_direction = sample->direction != NAV_DIRECTION_UNKNOWN;
    /* An impossible distance means that the counter was reset. */
    if (!continuous || !(rolled_m <= MAX_SPEED_MPS * dt_s + wheel->metres_per_tick)) {
        odometer_begin_interval(wheel, false);
        return false;
    }

    wheel->duration_s += dt_s;
    wheel->rolled_m += sample->direction == NAV_DIRECTION_REVERSE ? -rolled_m : rolled_m;
    wheel->direction_unknown |= !wheel->has_direction && rolled_m > 0.0f;
    if (wheel->duration_s < MIN_INTERVAL_S || awaits_direction(engine)) {
        return false;
    }
    const float speed_mps = wheel->rolled_m / wheel->duration_s;
    wheel->accel_mps2 =
        wheel->has_speed ? (speed_mps - wheel->speed_mps) / wheel->duration_s : 0.0f;
    wheel->speed_mps = speed_mps;
    wheel->has_speed = true;
    return true;
}
