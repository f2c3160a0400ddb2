#include "trigonometry.h"

#include "geometry.h"

/* The Taylor series, whose next term is 6e-8 at a quarter turn. */
float sine(float angle_rad) {
    const float a2 = square(angle_rad);
    const float tail = 1.0f / 5040.0f - a2 * (1.0f / 362880.0f - a2 * (1.0f / 39916800.0f));
    return angle_rad * (1.0f - a2 * (1.0f / 6.0f - a2 * (1.0f / 120.0f - a2 * tail)));
}

/* Abramowitz and Stegun 4.4.47, on the first octant. */
float arctangent(float y, float x) {
    const float across = fabsf(y), along = fabsf(x);
    const bool steep = across > along;
    const float ratio = (steep ? along : across) / ((steep ? across : along) + 1e-30f);
    const float r2 = square(ratio);
    float angle_rad =
        ratio * (0.9998660f +
                 r2 * (-0.3302995f + r2 * (0.1801410f + r2 * (-0.0851330f + r2 * 0.0208351f))));
    if (steep) {
        angle_rad = 0.5f * PI_F - angle_rad;
    }
    if (x < 0.0f) {
        angle_rad = PI_F - angle_rad;
    }
    return y < 0.0f ? -angle_rad : angle_rad;
}
