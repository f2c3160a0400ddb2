/* Vectors and rotations in float32. */
#ifndef NAV_GEOMETRY_H
#define NAV_GEOMETRY_H

#include <math.h>
#include <stdbool.h>

#include "trigonometry.h"

typedef struct {
    float x, y, z;
} vec3_t;

/* A rotation matrix, by rows. */
typedef struct {
    vec3_t x, y, z;
} mat3_t;

/* A unit Hamilton quaternion. */
typedef struct {
    float w;
    vec3_t v;
} quat_t;

static inline float square(float value) {
    return value * value;
}

/* The M4 has no instruction for fminf or fmaxf, and newlib's take some forty cycles. */
static inline float lesser(float a, float b) {
    return a < b ? a : b;
}

static inline float greater(float a, float b) {
    return a > b ? a : b;
}

static inline float clamp(float value, float low, float high) {
    return lesser(greater(value, low), high);
}

static inline vec3_t vec3_add(vec3_t a, vec3_t b) {
    return (vec3_t){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec3_t vec3_sub(vec3_t a, vec3_t b) {
    return (vec3_t){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec3_t vec3_scale(vec3_t a, float factor) {
    return (vec3_t){a.x * factor, a.y * factor, a.z * factor};
}

/* a + factor b */
static inline vec3_t vec3_step(vec3_t a, vec3_t b, float factor) {
    return vec3_add(a, vec3_scale(b, factor));
}

static inline vec3_t vec3_mean(vec3_t a, vec3_t b) {
    return vec3_scale(vec3_add(a, b), 0.5f);
}

static inline float vec3_dot(vec3_t a, vec3_t b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3_t vec3_cross(vec3_t a, vec3_t b) {
    return (vec3_t){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float vec3_horizontal2(vec3_t a) {
    return square(a.x) + square(a.y);
}

static inline float vec3_horizontal(vec3_t a) {
    return sqrtf(vec3_horizontal2(a));
}

static inline vec3_t vec3_load(const float *from) {
    return (vec3_t){from[0], from[1], from[2]};
}

static inline void vec3_store(float *to, vec3_t a) {
    to[0] = a.x;
    to[1] = a.y;
    to[2] = a.z;
}

static inline vec3_t mat3_apply(const mat3_t *m, vec3_t a) {
    return (vec3_t){vec3_dot(m->x, a), vec3_dot(m->y, a), vec3_dot(m->z, a)};
}

static inline vec3_t mat3_apply_inverse(const mat3_t *m, vec3_t a) {
    return vec3_step(vec3_step(vec3_scale(m->x, a.x), m->y, a.y), m->z, a.z);
}

static inline quat_t quat_multiply(quat_t a, quat_t b) {
    return (quat_t){a.w * b.w - vec3_dot(a.v, b.v),
                    vec3_step(vec3_step(vec3_cross(a.v, b.v), b.v, a.w), a.v, b.w)};
}

static inline quat_t quat_normalise(quat_t q) {
    const float factor = 1.0f / sqrtf(square(q.w) + vec3_dot(q.v, q.v));
    return (quat_t){q.w * factor, vec3_scale(q.v, factor)};
}

/* From a rotation vector, to third order: the angle is off by 2e-8 rad at 0.1 rad. */
static inline quat_t quat_from_small(vec3_t angle_rad) {
    const float angle2 = vec3_dot(angle_rad, angle_rad);
    return (quat_t){1.0f - angle2 * (1.0f / 8.0f),
                    vec3_scale(angle_rad, 0.5f - angle2 * (1.0f / 48.0f))};
}

/* By up to half a turn either way. */
static inline quat_t quat_about(vec3_t axis, float angle_rad) {
    return (quat_t){sine(0.5f * (PI_F - fabsf(angle_rad))),
                    vec3_scale(axis, sine(0.5f * angle_rad))};
}

static inline mat3_t quat_to_mat3(quat_t q) {
    const vec3_t twice = vec3_add(q.v, q.v);
    const vec3_t w = vec3_scale(twice, q.w);
    const float xx = twice.x * q.v.x, yy = twice.y * q.v.y, zz = twice.z * q.v.z;
    const float xy = twice.x * q.v.y, xz = twice.x * q.v.z, yz = twice.y * q.v.z;
    return (mat3_t){{1.0f - yy - zz, xy - w.z, xz + w.y},
                    {xy + w.z, 1.0f - xx - zz, yz - w.x},
                    {xz - w.y, yz + w.x, 1.0f - xx - yy}};
}

#endif
