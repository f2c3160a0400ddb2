// The road as one frame shows it. training/labels.py has the same layout.
#pragma once

#include <array>
#include <span>

#include "game.h"

// Along the centre line, from abreast of the car.
constexpr std::array<double, 22> kRangesM = {0,  4,  8,  12, 16, 20, 25,  30,  35,  40,  46,
                                             52, 59, 66, 74, 82, 91, 100, 110, 122, 135, 150};

// The probe is a spot on the road this far ahead of the car, which the camera sees well.
constexpr double kProbeM = 9;

struct RoadView {
    static constexpr int kReadings = 5 + 7 * kRangesM.size();
    using Profile = std::array<Reading, kRangesM.size()>;

    explicit RoadView(std::span<const Reading> readings);

    // From a spot to each edge of the road.
    struct Gaps {
        Reading left_m, right_m;
    };

    // Joins this to the view of the same frame in a mirror. The network errs differently in each.
    void blend_mirrored(const RoadView &mirrored);

    Gaps at_car, at_probe;
    Reading width_m;
    // The heading is relative to the car's. Sag is vertical curvature, negative on a crest.
    Profile heading_rad, curvature_per_m, grade, sag_per_m, bank_rad, friction;
    // The size of the racing line's curvature. It is under the value four times in five, and under
    // the value plus the error 49 times in 50.
    Profile sharpness_per_m;
};

// Between the two nearest ranges.
Reading at_range(const RoadView::Profile &profile, double range_m);
