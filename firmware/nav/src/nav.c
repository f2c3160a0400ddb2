/* The firmware's interface, on one static engine. */
#include "engine.h"

static engine_t engine;

void nav_init(const nav_config_t *config) {
    engine_init(&engine, config, &default_tuning);
}

void nav_imu(const nav_imu_t *sample, nav_solution_t *solution) {
    engine_imu(&engine, sample);
    engine_solution(&engine, solution);
}

void nav_wheel(const nav_wheel_t *sample) {
    engine_wheel(&engine, sample);
}

void nav_gnss(const nav_gnss_t *fix) {
    engine_gnss(&engine, fix);
}
