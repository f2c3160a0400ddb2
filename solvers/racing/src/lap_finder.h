// Finds where a road that is being mapped begins to repeat itself.
#pragma once

#include <optional>
#include <vector>

struct Lap {
    // The headings a lap apart differ by whole turns, and by the drift of odometry.
    double length_m, turn_rad, drift_rad;
};

// `headings_rad` are `step_m` apart. A straight matches at any shift, so the answer comes only
// once a bend has been driven for the second time.
std::optional<Lap> find_lap(const std::vector<double> &headings_rad, double step_m);

// By dead reckoning alone, if the road ends on a straight just past its own start. That comes
// sooner, but is good to only a few metres.
std::optional<Lap> guess_lap(const std::vector<double> &headings_rad, double step_m);
