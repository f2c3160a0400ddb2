// Measures whether an instance is fair, without solving it.
#pragma once

#include <instance.hpp>

namespace survey {

struct Smoothness {
    bool finite = true;
    double largest = 0, final_size = 0; // max |c|, and the root mean square of c at the end
    double singularity = INFINITY;      // the least Formula::singularity_distance, in radii
    oracle::Point singular_point{};
    double radial = 0, angular = 0, time = 0; // root mean squares beyond the stated degrees
};

// The tails are those beyond these degrees.
struct Degrees {
    int radial, angular, time;
};

Smoothness measure_smoothness(oracle::Instance &instance, Degrees degrees);

// The most by which an error, made at any time, has grown in L2 by the final time.
double measure_amplification(oracle::Instance &instance);

// The centres of the squares of side h that lie in the ring, row by row.
std::vector<oracle::Point> lattice(const oracle::Ring &ring, double h);

} // namespace survey
