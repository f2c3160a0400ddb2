// How sharp the road ahead might turn out to be, given what one view shows of it.
//
// The planner treats this as a soft limit on speed, so the factors weigh a risk against time and
// are not quantiles. They were tuned on the first laps of about a hundred circuits.
#pragma once

#include <algorithm>
#include <cmath>

#include "road_view.h"

// The curvature of a slow corner.
constexpr double kUnseenDoubtPerM = 0.04;

inline double doubt_per_m(const RoadView &view, double range_m) {
    // The whole turn of a bend sets its speed: a chicane's halves cancel, as on the racing line.
    // The usual mistake is to take a hairpin for a right angle, so turn beyond a sweeper's brings
    // more doubt.
    constexpr double kBendM = 50, kSweeperRad = 0.35, kTighter = 5.5, kTurnDeviations = 24;
    const Reading entry = at_range(view.heading_rad, std::max(range_m - kBendM / 2, 0.0));
    const Reading exit =
        at_range(view.heading_rad, std::min(range_m + kBendM / 2, kRangesM.back()));
    const double turn_rad =
        kTighter * std::max(std::abs(exit.value - entry.value) - kSweeperRad, 0.0) +
        kTurnDeviations * std::max(exit.error - entry.error, 0.0);
    // The network suspects a bend before it sees one.
    constexpr double kCurvatureDeviations = 4;
    const double suspected_per_m =
        kCurvatureDeviations * at_range(view.curvature_per_m, range_m).error;
    // It also tells how sharp the racing line could be, though not for a car that is off that line.
    constexpr double kOffLine = 2;
    const Reading sharpness = at_range(view.sharpness_per_m, range_m);
    // A small surprise fits within the road's width. Without this, fast bends cost the whole lead.
    constexpr double kHarmlessPerM = 0.012;
    const double seen_per_m = std::max({turn_rad / kBendM, suspected_per_m,
                                        kOffLine * (sharpness.value + sharpness.error)}) -
                              kHarmlessPerM;
    // Now and then it misses a far bend and is sure that there is none.
    constexpr double kSureSightM = 20, kFadingSightM = 120;
    const double unseen = std::clamp((range_m - kSureSightM) / kFadingSightM, 0.0, 1.0);
    return std::max(seen_per_m, unseen * kUnseenDoubtPerM);
}
