#include "filter.h"

#include <float.h>

/* Replaces an error vector by its value one step later (midpoint rule):
 *     attitude' = -C gyro_bias - turn_rate gyro_scale
 *     velocity' = g x attitude + v x attitude' - C accel_bias
 *     position' = velocity + attitude x v
 */
static void advance(const transition_t *restrict step, float *restrict error) {
    const vec3_t attitude = vec3_load(&error[ERR_ATTITUDE]);
    const vec3_t velocity = vec3_load(&error[ERR_VELOCITY]);

    vec3_t turn_lost = mat3_apply(&step->sensor_to_level_s, vec3_load(&error[ERR_GYRO_BIAS]));
    turn_lost.z = step->heading_held ? 0.0f : turn_lost.z + step->turn_rad * error[ERR_GYRO_SCALE];
    const vec3_t mid_attitude = vec3_step(attitude, turn_lost, -0.5f);

    const float fall_mps = step->gravity_mps2 * step->duration_s;
    vec3_t velocity_gain =
        vec3_sub(vec3_cross(turn_lost, step->velocity_mps),
                 mat3_apply(&step->sensor_to_level_s, vec3_load(&error[ERR_ACCEL_BIAS])));
    velocity_gain.x += fall_mps * mid_attitude.y;
    velocity_gain.y -= fall_mps * mid_attitude.x;

    const vec3_t position_rate = vec3_add(vec3_step(velocity, velocity_gain, 0.5f),
                                          vec3_cross(mid_attitude, step->velocity_mps));
    vec3_store(&error[ERR_POSITION],
               vec3_step(vec3_load(&error[ERR_POSITION]), position_rate, step->duration_s));
    vec3_store(&error[ERR_VELOCITY], vec3_add(velocity, velocity_gain));
    vec3_store(&error[ERR_ATTITUDE], vec3_sub(attitude, turn_lost));
    error[ERR_GNSS_DRIFT] *= step->drift_kept;
    error[ERR_GNSS_DRIFT + 1] *= step->drift_kept;
}

/* Noise along an axis: the gyro's moves the attitude error, and the velocity error by v x axis. */
static void add_sensor_noise(filter_t *filter, const transition_t *step, int axis) {
    float gyro[6], accel[3];
    vec3_store(accel, step->axes[axis]);
    vec3_store(&gyro[0], vec3_cross(step->velocity_mps, step->axes[axis]));
    vec3_store(&gyro[3], step->axes[axis]);
#pragma GCC unroll 6
    for (int i = 0; i < 6; i++) {
#pragma GCC unroll 6
        for (int j = 0; j <= i; j++) {
            const float pushed =
                i < 3 ? step->velocity_noise_m2ps2[axis] * accel[i] * accel[j] : 0.0f;
            filter->covariance[ERR_VELOCITY + j][ERR_VELOCITY + i] =
                filter->covariance[ERR_VELOCITY + i][ERR_VELOCITY + j] +=
                step->angle_noise_rad2[axis] * gyro[i] * gyro[j] + pushed;
        }
    }
}

/* P = F P F' + Q. F is never formed: it differs from the identity only in the dynamic rows. */
void filter_predict(filter_t *filter, const transition_t *step) {
    float(*p)[ERR_COUNT] = filter->covariance;
    for (int row = 0; row < ERR_COUNT; row++) {
        advance(step, p[row]);
    }
    /* That left P F'. Its dynamic columns become rows, to be advanced in their turn. */
    for (int row = 0; row < ERR_DYNAMIC_COUNT; row++) {
        for (int column = row + 1; column < ERR_DYNAMIC_COUNT; column++) {
            const float swapped = p[row][column];
            p[row][column] = p[column][row];
            p[column][row] = swapped;
        }
#pragma GCC unroll 16
        for (int column = ERR_DYNAMIC_COUNT; column < ERR_COUNT; column++) {
            p[row][column] = p[column][row];
        }
        advance(step, p[row]);
        for (int column = 0; column < row; column++) {
            p[column][row] = p[row][column];
        }
    }

    for (int axis = 0; axis < 3; axis++) {
        add_sensor_noise(filter, step, axis);
    }
}

void filter_innovate(const filter_t *filter, const measurement_t *measurement,
                     innovation_t *innovation) {
    /* Unrolled, the sums stay in the FPU's registers. Most of a gradient is zero. */
    float sum[ERR_COUNT] = {0};
    float value = measurement->residual;
    for (int row = 0; row < ERR_COUNT; row++) {
        const float slope = measurement->gradient[row];
        if (slope != 0.0f) {
            value -= slope * filter->error[row];
#pragma GCC unroll 32
            for (int column = 0; column < ERR_COUNT; column++) {
                sum[column] += slope * filter->covariance[row][column];
            }
        }
    }
    float predicted_variance = 0.0f;
#pragma GCC unroll 32
    for (int i = 0; i < ERR_COUNT; i++) {
        innovation->cross_covariance[i] = sum[i];
        predicted_variance += measurement->gradient[i] * sum[i];
    }
    innovation->value = value;
    innovation->variance = greater(predicted_variance, 0.0f) + measurement->variance;
}

float filter_unexplained(const filter_t *filter, const measurement_t *measurement) {
    float value = measurement->residual;
    for (int i = 0; i < ERR_COUNT; i++) {
        value -= measurement->gradient[i] * filter->error[i];
    }
    return value;
}

/* A tile's factors fit in the FPU's registers, and its entries within reach of two pointers. */
#define TILE 5
_Static_assert(ERR_COUNT % TILE == 0, "tiles must cover the covariance");

/* Each product is formed once and stored twice. */
static inline __attribute__((always_inline)) void subtract_tile(filter_t *restrict filter,
                                                                const float *restrict w, int top,
                                                                int left, bool on_diagonal) {
    float(*p)[ERR_COUNT] = filter->covariance;
    float down[TILE], across[TILE];
#pragma GCC unroll 8
    for (int i = 0; i < TILE; i++) {
        down[i] = w[top + i];
        across[i] = w[left + i];
    }
    float *lower = (float *)p + top * ERR_COUNT + left,
          *upper = (float *)p + left * ERR_COUNT + top;
#pragma GCC unroll 8
    for (int i = 0; i < TILE; i++) {
#pragma GCC unroll 8
        for (int j = 0; j < TILE; j++) {
            if (j <= i || !on_diagonal) {
                upper[j * ERR_COUNT + i] = lower[i * ERR_COUNT + j] -= down[i] * across[j];
            }
        }
    }
}

/* P -= w w' with w = P H' / sqrt(S). */
bool filter_update(filter_t *filter, const innovation_t *innovation, gate_t gate) {
    float per_sigma = 1.0f / sqrtf(innovation->variance);
    const float sigmas = fabsf(innovation->value) * per_sigma;
    if (!(sigmas <= gate.reject)) {
        return false;
    }
    if (sigmas > gate.soft) {
        per_sigma *= sqrtf(gate.soft / sigmas);
    }
    const float surprise = innovation->value * per_sigma;
    float w[ERR_COUNT];
#pragma GCC unroll 32
    for (int i = 0; i < ERR_COUNT; i++) {
        w[i] = innovation->cross_covariance[i] * per_sigma;
        filter->error[i] += w[i] * surprise;
    }
    for (int top = 0; top < ERR_COUNT; top += TILE) {
        for (int left = 0; left < top; left += TILE) {
            subtract_tile(filter, w, top, left, false);
        }
        subtract_tile(filter, w, top, top, true);
    }
    return true;
}

bool filter_fuse(filter_t *filter, const measurement_t *measurement, gate_t gate) {
    innovation_t innovation;
    filter_innovate(filter, measurement, &innovation);
    return filter_update(filter, &innovation, gate);
}

void filter_add_scaled(filter_t *filter, error_index_t state, error_index_t source, float factor) {
    float(*p)[ERR_COUNT] = filter->covariance;
    const float variance =
        p[state][state] + factor * (2.0f * p[state][source] + factor * p[source][source]);
#pragma GCC unroll 32
    for (int i = 0; i < ERR_COUNT; i++) {
        p[i][state] = p[state][i] += factor * p[source][i];
    }
    p[state][state] = variance;
    filter->error[state] += factor * filter->error[source];
}

void filter_reset(filter_t *filter, error_index_t first, int count, float sigma) {
    for (int state = (int)first; state < (int)first + count; state++) {
        for (int i = 0; i < ERR_COUNT; i++) {
            filter->covariance[state][i] = filter->covariance[i][state] = 0.0f;
        }
        filter->covariance[state][state] = square(sigma);
        filter->error[state] = 0.0f;
    }
}

void filter_limit(filter_t *filter, error_index_t state, float sigma) {
    const float variance = filter_variance(filter, state);
    if (variance > square(sigma)) {
        filter_add_scaled(filter, state, state, sigma / sqrtf(variance) - 1.0f);
    }
}

static void rotate_pair(float *east, float *north, float cosine, float sine) {
    const float old_east = *east;
    *east = cosine * old_east - sine * *north;
    *north = sine * old_east + cosine * *north;
}

void filter_rotate(filter_t *filter, error_index_t east, float cosine, float sine) {
    float(*p)[ERR_COUNT] = filter->covariance;
    const int north = (int)east + 1;
    for (int i = 0; i < ERR_COUNT; i++) {
        rotate_pair(&p[east][i], &p[north][i], cosine, sine);
    }
    rotate_pair(&p[east][east], &p[east][north], cosine, sine);
    rotate_pair(&p[north][east], &p[north][north], cosine, sine);
    for (int i = 0; i < ERR_COUNT; i++) {
        p[i][east] = p[east][i];
        p[i][north] = p[north][i];
    }
}

bool filter_is_sound(const filter_t *filter) {
#pragma GCC unroll 5
    for (int i = 0; i < ERR_COUNT; i++) {
        if (!(filter->covariance[i][i] > 0.0f && filter->covariance[i][i] < FLT_MAX)) {
            return false;
        }
    }
    return true;
}
