/* A placeholder that builds and runs: it repeats the latest fix. Replace it. */
#include "nav.h"

static nav_solution_t latest;

void nav_init(const nav_config_t *config) {
    (void)config;
}

void nav_imu(const nav_imu_t *sample, nav_solution_t *solution) {
    (void)sample;
    *solution = latest;
}

void nav_wheel(const nav_wheel_t *sample) {
    (void)sample;
}

void nav_gnss(const nav_gnss_t *fix) {
    latest.flags = NAV_POSITION_VALID;
    latest.lat_e7 = fix->lat_e7;
    latest.lon_e7 = fix->lon_e7;
}
