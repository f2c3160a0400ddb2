#include "earth.h"

#include <stdlib.h>

/* WGS-84 */
#define SEMI_MAJOR_AXIS_M     6378137.0f
#define ECCENTRICITY2         6.69438e-3f
#define SPIN_RADPS            7.292115e-5f
#define EQUATOR_GRAVITY_MPS2  9.7803253f
#define SOMIGLIANA_CONSTANT   1.931853e-3f
#define FREE_AIR_GRADIENT_PS2 3.086e-6f

#define RAD_PER_E7      (RAD_PER_DEG * 1e-7f)
#define QUARTER_TURN_E7 900000000
#define HALF_TURN_E7    1800000000
/* East is undefined at the poles. This keeps the arithmetic finite within 60 m of them. */
#define MIN_COS_LAT 1e-5f
/* Within this, float32 resolves 8 micrometres and the Earth is flat to a few millimetres. */
#define MAX_RADIUS_M 100.0f
/* Nearer a pole the meridians part faster: they may do so by this much within the radius. */
#define MAX_CONVERGENCE_RAD 1e-4f

static int32_t wrap_longitude(int64_t lon_e7) {
    if (lon_e7 > HALF_TURN_E7) {
        lon_e7 -= 2 * (int64_t)HALF_TURN_E7;
    } else if (lon_e7 < -HALF_TURN_E7) {
        lon_e7 += 2 * (int64_t)HALF_TURN_E7;
    }
    return (int32_t)lon_e7;
}

static int32_t round_e7(float angle_e7) {
    const float bounded = clamp(angle_e7, -(float)QUARTER_TURN_E7, (float)QUARTER_TURN_E7);
    return (int32_t)(bounded + copysignf(0.5f, bounded));
}

bool earth_is_on_globe(geodetic_t point) {
    return point.lat_e7 >= -QUARTER_TURN_E7 && point.lat_e7 <= QUARTER_TURN_E7 &&
           point.lon_e7 >= -HALF_TURN_E7 && point.lon_e7 <= HALF_TURN_E7;
}

void earth_anchor_at(earth_t *earth, geodetic_t anchor, float alt_m) {
    /* Subtracted in integers, so that the cosine keeps its digits near a pole. */
    const int32_t from_pole_e7 = QUARTER_TURN_E7 - abs(anchor.lat_e7);
    const float sin_lat = sine((float)anchor.lat_e7 * RAD_PER_E7);
    const float cos_lat = greater(sine((float)from_pole_e7 * RAD_PER_E7), MIN_COS_LAT);
    const float w2 = 1.0f - ECCENTRICITY2 * square(sin_lat);
    const float w = sqrtf(w2);
    const float prime_vertical_m = SEMI_MAJOR_AXIS_M / w;
    const float meridian_m = prime_vertical_m * (1.0f - ECCENTRICITY2) / w2;

    earth->anchor = anchor;
    earth->radius_m = lesser(MAX_RADIUS_M, MAX_CONVERGENCE_RAD * prime_vertical_m * cos_lat);
    earth->east_m_per_e7 = (prime_vertical_m + alt_m) * cos_lat * RAD_PER_E7;
    earth->north_m_per_e7 = (meridian_m + alt_m) * RAD_PER_E7;
    earth->east_e7_per_m = 1.0f / earth->east_m_per_e7;
    earth->north_e7_per_m = 1.0f / earth->north_m_per_e7;
    earth->gravity_mps2 =
        EQUATOR_GRAVITY_MPS2 * (1.0f + SOMIGLIANA_CONSTANT * square(sin_lat)) / w -
        FREE_AIR_GRADIENT_PS2 * alt_m;
    earth->tan_lat = sin_lat / cos_lat;
    earth->spin_radps = (vec3_t){0.0f, SPIN_RADPS * cos_lat, SPIN_RADPS * sin_lat};
}

vec3_t earth_to_local(const earth_t *earth, geodetic_t point) {
    const int32_t east_e7 = wrap_longitude((int64_t)point.lon_e7 - earth->anchor.lon_e7);
    const int32_t north_e7 = point.lat_e7 - earth->anchor.lat_e7;
    return (vec3_t){(float)east_e7 * earth->east_m_per_e7, (float)north_e7 * earth->north_m_per_e7,
                    0.0f};
}

geodetic_t earth_to_geodetic(const earth_t *earth, vec3_t position_m) {
    int32_t lat_e7 = earth->anchor.lat_e7 + round_e7(position_m.y * earth->north_e7_per_m);
    if (lat_e7 > QUARTER_TURN_E7 || lat_e7 < -QUARTER_TURN_E7) {
        lat_e7 = lat_e7 > 0 ? QUARTER_TURN_E7 : -QUARTER_TURN_E7;
    }
    const int32_t east_e7 = round_e7(position_m.x * earth->east_e7_per_m);
    return (geodetic_t){lat_e7, wrap_longitude((int64_t)earth->anchor.lon_e7 + east_e7)};
}

vec3_t earth_transport_radps(const earth_t *earth, vec3_t velocity_mps) {
    const vec3_t turn = {-velocity_mps.y, velocity_mps.x, velocity_mps.x * earth->tan_lat};
    return vec3_scale(turn, 1.0f / SEMI_MAJOR_AXIS_M);
}
