/* Whatever arrives, every output is finite and on the globe. */
#include <string.h>

#include "check.h"
#include "earth.h"
#include "nav.h"

static void maybe_corrupt(void *record, size_t size, float chance) {
    if (fabsf(uniform()) < chance) {
        const uint32_t noise = (uint32_t)mrand48();
        memcpy((char *)record + 4 * ((size_t)lrand48() % (size / 4)), &noise, 4);
    }
}

static void drive(float chance, float violence, int32_t lat_e7) {
    nav_init(&(nav_config_t){0.03f});
    uint32_t time_us = (uint32_t)mrand48();
    for (int i = 0; i < 20000; i++) {
        time_us += 10000;
        nav_imu_t imu = {time_us,
                         {violence * uniform(), violence * uniform(), 9.8f + violence * uniform()},
                         {0.1f * violence * uniform(), 0.0f, 0.1f * violence * uniform()}};
        nav_wheel_t wheel = {time_us, (uint16_t)(3 * i), NAV_DIRECTION_UNKNOWN};
        nav_gnss_t fix = {time_us, 3, lat_e7 + 8 * i, 1799999999, 50.0f, 0.0f, 9.0f, 2.0f};
        maybe_corrupt(&imu, sizeof imu, chance);
        maybe_corrupt(&wheel, sizeof wheel, chance);
        maybe_corrupt(&fix, sizeof fix, 10.0f * chance);

        nav_solution_t out = {0};
        nav_imu(&imu, &out);
        if (i % 5 == 0) {
            nav_wheel(&wheel);
        }
        if (i % 100 == 0) {
            nav_gnss(&fix);
        }
        CHECK_NEAR(isfinite(out.speed_mps + out.cov_east_m2 + out.cov_north_m2 +
                            out.cov_east_north_m2 + out.heading_sigma_rad) != 0,
                   true, 0);
        CHECK_NEAR(out.heading_rad, PI_F, PI_F);
        CHECK_NEAR(earth_is_on_globe((geodetic_t){out.lat_e7, out.lon_e7}), true, 0);
    }
}

int main(void) {
    const float chances[] = {0.0f, 0.0005f, 0.005f, 0.05f, 1.0f};
    for (int round = 0; round < 60; round++) {
        drive(chances[round % 5], round % 3 ? 0.3f : 150.0f, round % 4 ? 480000000 : 899900000);
    }
    return 0;
}
