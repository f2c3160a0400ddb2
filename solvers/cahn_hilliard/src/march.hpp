// One run from the initial state to the final time: BDF of varying step and order, on a grid that
// is refined as the solution needs it.
#pragma once

#include "solve.hpp"

namespace cahn_hilliard {

// Absolute, for root mean squares.
struct Tolerances {
    double time, space;
    double most_relief; // see Relief
};

struct Arrival {
    std::shared_ptr<const Space> space;
    Field c;
    double time_error, space_error;
    Resolution marched_on; // coarser than `space` after a finish
};

Arrival march(const Problem &problem, const Ring &ring, Oracles &oracles, const Options &options,
              Resolution resolution, Tolerances tolerances, Effort &effort);

} // namespace cahn_hilliard
