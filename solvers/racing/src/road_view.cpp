#include "road_view.h"

#include <algorithm>
#include <cmath>

RoadView::RoadView(std::span<const Reading> readings)
    : at_car{readings[0], readings[1]}, at_probe{readings[2], readings[3]}, width_m(readings[4]) {
    readings = readings.subspan(5);
    for (Profile *profile : {&heading_rad, &curvature_per_m, &grade, &sag_per_m, &bank_rad,
                             &friction, &sharpness_per_m}) {
        std::copy_n(readings.begin(), profile->size(), profile->begin());
        readings = readings.subspan(profile->size());
    }
}

void RoadView::blend_mirrored(const RoadView &mirrored) {
    // The mean and the spread of an even mixture of the two.
    const auto blend = [](Reading &own, Reading other, double sign) {
        const double half_gap = (sign * other.value - own.value) / 2;
        own = {own.value + half_gap,
               std::hypot(M_SQRT1_2 * own.error, M_SQRT1_2 * other.error, half_gap)};
    };
    for (const auto gaps : {&RoadView::at_car, &RoadView::at_probe}) {
        blend((this->*gaps).left_m, (mirrored.*gaps).right_m, 1);
        blend((this->*gaps).right_m, (mirrored.*gaps).left_m, 1);
    }
    blend(width_m, mirrored.width_m, 1);
    for (std::size_t range = 0; range < kRangesM.size(); ++range) {
        for (const auto sided :
             {&RoadView::heading_rad, &RoadView::curvature_per_m, &RoadView::bank_rad}) {
            blend((this->*sided)[range], (mirrored.*sided)[range], -1);
        }
        for (const auto even : {&RoadView::grade, &RoadView::sag_per_m, &RoadView::friction,
                                &RoadView::sharpness_per_m}) {
            blend((this->*even)[range], (mirrored.*even)[range], 1);
        }
    }
}

Reading at_range(const RoadView::Profile &profile, double range_m) {
    const auto far = std::upper_bound(kRangesM.begin() + 1, kRangesM.end() - 1, range_m);
    const int index = far - kRangesM.begin();
    const double share = (range_m - far[-1]) / (far[0] - far[-1]);
    return {std::lerp(profile[index - 1].value, profile[index].value, share),
            std::lerp(profile[index - 1].error, profile[index].error, share)};
}
