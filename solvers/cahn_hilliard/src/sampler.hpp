// The oracles' answers on one grid, in the solver's units.
#pragma once

#include "space.hpp"

#include <optional>

namespace cahn_hilliard {

// What drives the equations at one time.
struct Sources {
    Field forcing;
    Field c_load, mu_load; // the boundary integrals of dc/dn and dmu/dn
};

// Only the newest Sampler of an Oracles may be used. Values that are not finite are InvalidProblem.
class Sampler {
  public:
    // A field, and its root mean square mismatch at points off the grid, which is where aliasing
    // shows.
    struct Probed {
        Field field;
        double mismatch;
    };

    // The data are sampled on `grid`, which may be finer than the space, and projected onto it.
    Sampler(const Problem &problem, Oracles &oracles, const Space &space, Resolution grid);
    Sampler(const Problem &problem, Oracles &oracles, const Space &space)
        : Sampler(problem, oracles, space, space.resolution) {}

    // Points the oracles at this sampler's grid again, after another has used them.
    void locate() const;
    Resolution grid() const {
        return grid_.resolution;
    }
    Probed initial_state() const;
    Probed forcing(double time) const;
    Sources sources(double time) const;

  private:
    Field projected(Field sampled) const;
    double problem_time(double time) const;
    Probed probe(const Vector &values, double factor) const;

    const Problem &problem_;
    Oracles &oracles_;
    const Space &space_;
    const std::optional<Space> finer_;
    const Space &grid_;
    Matrix projection_; // radial, from the finer grid
    Points probes_;
};

} // namespace cahn_hilliard
