// Chooses the resolution from the decay of the spectra.
#pragma once

#include "space.hpp"

namespace cahn_hilliard {

// Estimates of the root mean square of what the resolution leaves out, by direction.
struct Tails {
    double radial = 0, angular = 0;

    double worst() const {
        return std::max(radial, angular);
    }
};

Tails tails(const Space &space, const Field &c);

// What the state's spectrum cannot show, found by sampling the forcing on a finer grid too.
struct Audit {
    double blindness = 1; // how many times too small the tails are
    double aliasing = 0;  // the error that sampling the forcing so builds up over the whole run
};

// Leaves the oracles on the finer grid.
Audit audit(const Problem &problem, Oracles &oracles, const Space &space, const Field &forcing,
            double time);

// Finer by `factor` in each direction whose tail is over the tolerance. Throws NotConverged at
// the limits of size.
Resolution refined(Resolution resolution, Tails tails, double tolerance, double factor);

// The least resolution that holds the initial state and the forcing to the tolerance.
Resolution first_resolution(const Problem &problem, Oracles &oracles, double tolerance);

} // namespace cahn_hilliard
