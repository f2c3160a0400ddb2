#include "perception.h"

#include "ground_flow.h"
#include "sky_gyro.h"
#include "steadying.h"

namespace {

void mirror(const Frame &frame, Frame &mirrored) {
    for (int row = 0; row < kFrameHeight; ++row) {
        for (int column = 0; column < kFrameWidth; ++column) {
            std::copy_n(&frame[3 * (row * kFrameWidth + column)], 3,
                        &mirrored[3 * ((row + 1) * kFrameWidth - 1 - column)]);
        }
    }
}

} // namespace

Sight Perception::look(const Frame &frame, const Expectation &expected) {
    steady(frame, expected.posture, steadied_);
    RoadView view(network_.read(steadied_));
    if (!expected.knows_road) {
        mirror(steadied_, mirrored_);
        view.blend_mirrored(RoadView(network_.read(mirrored_)));
    }
    before_.swap(now_);
    fill_pyramid(steadied_, now_);
    if (before_[0].size() == 0) {
        return {view, {}};
    }
    const auto [turn_rad, error_rad] =
        measure_rotation(before_, now_, expected.motion.turn_rad.value);
    const auto [ahead_m, left_m] = measure_travel(before_[0], now_[0], expected, turn_rad.z());
    return {view,
            {.ahead_m = ahead_m,
             .left_m = left_m,
             .turn_rad = {turn_rad.z(), error_rad},
             .dip_rad = turn_rad.y(),
             .roll_rad = turn_rad.x()}};
}
