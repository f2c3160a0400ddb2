#include "road_view.h"

#include <algorithm>
#include <cmath>

RoadView::RoadView(std::span<const Reading> readings)
    : at_car{readings[0], readings[1]}, at_probe{readings[2], readings[3]}, width_m(readings[4]) {
    readings = readings.subspan(5);
    for (Profile *profile :
         {&heading_rad, &curvature_per_m, &grade, &sag_per_m, &bank_rad, &friction}) {
        std::copy_n(readings.begin(), profile->size(), profile->begin());
        readings = readings.subspan(profile->size());
    }
}

Reading at_range(const RoadView::Profile &profile, double range_m) {
    const auto far = std::upper_bound(kRangesM.begin() + 1, kRangesM.end() - 1, range_m);
    const int index = far - kRangesM.begin();
    const double share = (range_m - far[-1]) / (far[0] - far[-1]);
    return {std::lerp(profile[index - 1].value, profile[index].value, share),
            std::lerp(profile[index - 1].error, profile[index].error, share)};
}
