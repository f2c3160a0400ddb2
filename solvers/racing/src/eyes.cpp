#include "eyes.h"

#include "ground_flow.h"
#include "sky_gyro.h"
#include "steadying.h"

Sight Eyes::look(const Frame &frame, const Expectation &expected) {
    steady(frame, expected.posture, steadied_);
    const RoadView view(network_.read(steadied_));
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
