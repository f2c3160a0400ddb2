/* The local level frame: east, north and up from an anchor that follows the vehicle.
 *
 * A float32 latitude resolves only about half a metre. So the anchor is held in integers, and
 * floats hold only the short way from it.
 */
#ifndef NAV_EARTH_H
#define NAV_EARTH_H

#include <stdbool.h>
#include <stdint.h>

#include "geometry.h"

typedef struct {
    int32_t lat_e7;
    int32_t lon_e7;
} geodetic_t;

typedef struct {
    geodetic_t anchor;
    float radius_m; /* How far the vehicle may get from the anchor before that has to follow. */
    float east_m_per_e7;
    float north_m_per_e7;
    float east_e7_per_m;
    float north_e7_per_m;
    float gravity_mps2;
    float tan_lat;
    vec3_t spin_radps;
} earth_t;

bool earth_is_on_globe(geodetic_t point);

void earth_anchor_at(earth_t *earth, geodetic_t anchor, float alt_m);

/* East and north from the anchor, with z zero. */
vec3_t earth_to_local(const earth_t *earth, geodetic_t point);

geodetic_t earth_to_geodetic(const earth_t *earth, vec3_t position_m);

/* How fast the local level frame turns as it is carried over the Earth. */
vec3_t earth_transport_radps(const earth_t *earth, vec3_t velocity_mps);

#endif
