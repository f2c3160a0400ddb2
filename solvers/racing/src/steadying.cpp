#include "steadying.h"

// Both angles are small, so each narrow band of columns just moves up or down. Catmull-Rom
// interpolation keeps the picture about as sharp as those that the network learnt from.
void steady(const Frame &frame, const car::Posture &posture, Frame &steadied) {
    constexpr int kBandPx = 32, kBandBytes = 3 * kBandPx, kRowBytes = 3 * kFrameWidth;
    for (int row = 0; row < kFrameHeight; ++row) {
        const double slope = (row - (kFrameHeight - 1) / 2.0) / kFocalPx;
        for (int band = 0; band < kFrameWidth / kBandPx; ++band) {
            const double right_px = (band + 0.5) * kBandPx - kFrameWidth / 2.0;
            const double source = row - posture.pitch_rad * kFocalPx * (1 + slope * slope) -
                                  posture.roll_rad * right_px;
            const int above = std::floor(source);
            const float t = source - above;
            const float weights[] = {t * (-0.5f + t * (1 - t / 2)), 1 + t * t * (1.5f * t - 2.5f),
                                     t * (0.5f + t * (2 - 1.5f * t)), t * t * (t - 1) / 2};
            float sums[kBandBytes] = {};
            for (int tap = 0; tap < 4; ++tap) {
                const int from = std::clamp(above + tap - 1, 0, kFrameHeight - 1);
                const std::uint8_t *bytes = &frame[from * kRowBytes + band * kBandBytes];
                for (int byte = 0; byte < kBandBytes; ++byte) {
                    sums[byte] += weights[tap] * bytes[byte];
                }
            }
            for (int byte = 0; byte < kBandBytes; ++byte) {
                steadied[row * kRowBytes + band * kBandBytes + byte] =
                    std::clamp(static_cast<int>(sums[byte] + 0.5f), 0, 255);
            }
        }
    }
}
