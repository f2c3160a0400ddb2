// Postprocessed Galerkin: short waves decay so fast that they follow the long ones. A run can
// leave them out, and one solve on a finer grid restores them at the end.
#pragma once

#include "corrector.hpp"
#include "resolution.hpp"

#include <memory>

namespace cahn_hilliard {

// The state at the final time, on the grid of the run.
struct Ending {
    const Space &space;
    const State &state;
    Field rate;   // dc/dt
    double gamma; // of the last step
    Tails tails;
};

struct Finished {
    std::shared_ptr<const Space> space;
    Field c;
    double error; // what the finer grid leaves out, and how far the short waves lag
};

Finished finish(const Problem &problem, Oracles &oracles, const Ending &ending, double tolerance,
                Effort &effort);

} // namespace cahn_hilliard
