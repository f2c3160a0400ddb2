// Chooses the resolution from the decay of the spectra.
#pragma once

#include "sampler.hpp"

namespace cahn_hilliard {

// Estimates of the root mean square of what the resolution leaves out, by direction.
struct Tails {
    double radial = 0, angular = 0;

    double worst() const {
        return std::max(radial, angular);
    }
};

Tails tails(const Space &space, const Field &c);

// How many times larger than the tolerance a run's tails may be, since `finish` restores them.
struct Relief {
    double radial = 1, angular = 1;

    Relief(const Ring &ring, Resolution resolution, double duration, double most);
    Tails lasting(Tails tails) const {
        return {tails.radial / radial, tails.angular / angular};
    }
    // Where to sample the data. What they alias to long waves never decays, so it gets no relief.
    Resolution sampling(Resolution resolution) const;
};

// What the state's spectrum cannot show, found by sampling the forcing on a finer grid too.
struct Audit {
    double blindness = 1; // how many times too small the tails are
    double aliasing = 0;  // the error that sampling the forcing so builds up over the whole run
};

// Leaves the oracles on the finer grid.
Audit audit(const Problem &problem, Oracles &oracles, const Space &space, const Sampler &sampler,
            double time);

// Finer by `factor` in each direction whose tail is over the tolerance. Throws NotConverged at
// the limits of size.
Resolution refined(Resolution resolution, Tails tails, double tolerance, double factor);

// Where spectra that fall geometrically from `size` to these tails reach the tolerance.
Resolution extrapolated(Resolution resolution, Tails tails, double size, double tolerance);

// An interface, which shows as a change of sign, can lie anywhere and is best served by even
// nodes. Without one, what is sharp lies at the edges, where Gauss nodes crowd.
Ring mapped_ring(const Problem &problem, Oracles &oracles);

// The least resolution that holds the initial state and the forcing to the tolerance.
Resolution first_resolution(const Problem &problem, const Ring &ring, Oracles &oracles,
                            double tolerance, double most_relief);

} // namespace cahn_hilliard
