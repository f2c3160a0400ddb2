/* The filter's algebra against textbook forms in double, and against the strapdown itself. */
#include "check.h"
#include "strapdown.h"

static void update_matches_the_joseph_form(void) {
    filter_t filter = {0};
    measurement_t measurement = {.residual = 0.7f, .variance = 0.3f};
    double p[ERR_COUNT][ERR_COUNT], gain[ERR_COUNT] = {0}, kept[ERR_COUNT][ERR_COUNT];
    float root[ERR_COUNT][ERR_COUNT];
    for (int i = 0; i < ERR_COUNT * ERR_COUNT; i++) {
        root[i / ERR_COUNT][i % ERR_COUNT] = uniform();
    }
    double variance = measurement.variance;
    for (int i = 0; i < ERR_COUNT; i++) {
        measurement.gradient[i] = i % 3 ? 0.0f : uniform();
    }
    for (int i = 0; i < ERR_COUNT; i++) {
        for (int j = 0; j < ERR_COUNT; j++) {
            for (int k = 0; k < ERR_COUNT; k++) {
                filter.covariance[i][j] += root[i][k] * root[j][k];
            }
            p[i][j] = filter.covariance[i][j];
            gain[i] += p[i][j] * measurement.gradient[j];
        }
        variance += measurement.gradient[i] * gain[i];
    }
    for (int i = 0; i < ERR_COUNT; i++) {
        gain[i] /= variance;
        for (int j = 0; j < ERR_COUNT; j++) {
            kept[i][j] = (i == j) - gain[i] * measurement.gradient[j];
        }
    }

    CHECK_NEAR(filter_fuse(&filter, &measurement, (gate_t){0.001f, 0.001f}), false, 0);
    CHECK_NEAR(filter_fuse(&filter, &measurement, (gate_t){5.0f, 5.0f}), true, 0);
    for (int i = 0; i < ERR_COUNT; i++) {
        CHECK_NEAR(filter.error[i], gain[i] * measurement.residual, 1e-6);
        for (int j = 0; j < ERR_COUNT; j++) {
            double expected = gain[i] * measurement.variance * gain[j];
            for (int k = 0; k < ERR_COUNT; k++) {
                for (int l = 0; l < ERR_COUNT; l++) {
                    expected += kept[i][k] * p[k][l] * kept[j][l];
                }
            }
            CHECK_NEAR(filter.covariance[i][j], expected, 1e-5);
        }
    }
}

/* The position, velocity and attitude errors that take `estimate` to `truth`. */
static void difference(const state_t *truth, const state_t *estimate, float error[]) {
    const quat_t q = estimate->sensor_to_level.quat;
    const quat_t turn =
        quat_multiply(truth->sensor_to_level.quat, (quat_t){q.w, vec3_scale(q.v, -1.0f)});
    const mat3_t turned = quat_to_mat3(turn);
    vec3_store(&error[ERR_POSITION], vec3_sub(truth->position_m, estimate->position_m));
    vec3_store(&error[ERR_VELOCITY],
               vec3_sub(truth->velocity_mps, mat3_apply(&turned, estimate->velocity_mps)));
    vec3_store(&error[ERR_ATTITUDE], vec3_scale(turn.v, 2.0f));
}

/* Started from one error's outer product, P must follow the error that really results. */
static void prediction_follows_a_real_error(error_index_t source) {
    const float size = 0.01f, dt_s = 0.01f;
    state_t estimate = {.velocity_mps = {12.0f, -7.0f, 0.5f}};
    earth_anchor_at(&estimate.earth, (geodetic_t){0}, 0.0f);
    frame_set(&estimate.sensor_to_level, (quat_t){0.9f, {0.02f, -0.03f, 0.4f}});
    frame_set(&estimate.calibration.sensor_to_vehicle, (quat_t){.w = 1.0f});
    state_t truth = estimate;
    filter_t filter = {0};
    filter.error[source] = size;
    strapdown_correct(&truth, &filter);
    filter.covariance[source][source] = square(size);

    const vec3_t up = estimate.sensor_to_level.matrix.z;
    const inertial_t reading = {{1.0f, 2.0f, 9.6f}, vec3_scale(up, 0.2f)};
    for (int steps = 0; steps < 10; steps++) {
        step_t step, unused;
        strapdown_begin_step(&estimate, &step);
        strapdown_begin_step(&truth, &unused);
        for (int sample = 0; sample < 10; sample++) {
            strapdown_integrate(&estimate, &step, &reading, dt_s);
            strapdown_integrate(&truth, &unused, &reading, dt_s);
        }
        const transition_t transition = strapdown_transition(&estimate, &step);
        filter_predict(&filter, &transition);
    }

    float error[ERR_GNSS_DRIFT];
    difference(&truth, &estimate, error);
    const float source_now = sqrtf(filter.covariance[source][source]);
    for (int i = 0; i < ERR_GNSS_DRIFT; i++) {
        const float predicted = filter.covariance[i][source] / source_now;
        CHECK_NEAR(predicted, error[i],
                   0.03f * fabsf(error[i]) + (i < ERR_ATTITUDE ? 1e-3f : 2e-5f));
    }
}

int main(void) {
    update_matches_the_joseph_form();
    for (error_index_t source = 0; source <= ERR_GYRO_SCALE; source++) {
        if (source < ERR_GNSS_DRIFT || source >= ERR_GYRO_BIAS) {
            prediction_follows_a_real_error(source);
        }
    }
    return 0;
}
