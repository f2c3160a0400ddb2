/* Which way the wheels turn, in a car that does not say. */
#include "internal.h"

#define MIN_REVERSE_MPS    0.15f
#define CLEARLY_MOVING_MPS 0.5f
/* This much change of speed that the wheels and the IMU see with opposite signs turns the guess
 * round, and twice as much with the same sign proves it. */
#define CONTRADICTION_MPS 0.7f
#define MAX_MOUNT_SINE    0.45f
#define MEMORY_S          3.0f

float direction_signed_mps(const engine_t *engine, float inertial_mps) {
    const float speed_mps = engine->wheel.speed_mps;
    const bool reversing = engine->wheel.direction_unknown && speed_mps < MAX_REVERSE_MPS &&
                           inertial_mps < -greater(MIN_REVERSE_MPS, 0.5f * speed_mps);
    return reversing ? -speed_mps : speed_mps;
}

/* From a standstill the IMU shows the way. At a steady speed nothing does, until the car brakes or
 * speeds up: then a wrong guess has the wheels gain what the IMU loses. */
bool direction_check_guess(engine_t *engine) {
    direction_t *direction = &engine->direction;
    const wheel_status_t *wheel = &engine->wheel;
    /* A very gentle start can be mistaken too, but no car backs this fast. */
    if (wheel->speed_mps > MAX_REVERSE_MPS &&
        state_vehicle_velocity_mps(&engine->state).x < -0.5f * MAX_REVERSE_MPS) {
        *direction = (direction_t){0};
        return true;
    }
    if (wheel->has_direction || engine->standstill.held_s > 0.0f ||
        wheel->speed_mps > MAX_REVERSE_MPS ||
        direction->contradiction_mps < -2.0f * CONTRADICTION_MPS) {
        *direction = (direction_t){.proven = true};
    }
    if (direction->proven) {
        return false;
    }
    const float wheel_gain_mps =
        (direction->reversing ? -1.0f : 1.0f) * wheel->accel_mps2 * wheel->duration_s;
    const float shared_mps = lesser(fabsf(wheel_gain_mps), fabsf(wheel->speed_gain_mps));
    direction->contradiction_mps *= MEMORY_S / (MEMORY_S + wheel->duration_s);
    direction->contradiction_mps -= copysignf(shared_mps, wheel_gain_mps * wheel->speed_gain_mps);
    /* In a bend, a wrong guess has the car pushed outwards, which the filter puts on the mounting.
     */
    const float mount_sine = engine->state.calibration.sensor_to_vehicle.matrix.x.y;
    if (direction->contradiction_mps < CONTRADICTION_MPS && fabsf(mount_sine) < MAX_MOUNT_SINE) {
        return false;
    }
    *direction = (direction_t){.reversing = !direction->reversing};
    return true;
}

/* A car can stop and set off the other way while the IMU is silent. It cannot turn round. */
void direction_follow_fix(engine_t *engine, sighting_t *sighting) {
    const vec3_t track_mps = sighting->past.velocity_mps;
    const float track_m2ps2 = vec3_horizontal2(track_mps);
    if (track_m2ps2 > square(CLEARLY_MOVING_MPS) && track_m2ps2 < square(MAX_REVERSE_MPS) &&
        vec3_dot(sighting->velocity_mps, track_mps) < -0.5f * track_m2ps2) {
        engine->state.velocity_mps = vec3_scale(engine->state.velocity_mps, -1.0f);
        sighting->past.velocity_mps = vec3_scale(track_mps, -1.0f);
        filter_add_variance(&engine->filter, ERR_POSITION, 2, track_m2ps2);
    }
}
