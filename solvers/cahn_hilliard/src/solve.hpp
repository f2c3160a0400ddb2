// The solver's public face.
#pragma once

#include "corrector.hpp"

#include <memory>

namespace cahn_hilliard {

// The state at one time, in the problem's own units.
class Snapshot {
  public:
    Snapshot(const Problem &problem, std::shared_ptr<const Space> space, Field c, double time)
        : time(time), problem_(problem), space_(std::move(space)), c_(std::move(c)) {}

    // Throws InvalidProblem for a point outside the ring.
    Vector at(const Points &points) const;
    double mass() const;
    // The integral of (c^2 - 1)^2 / 4 + eps^2 |grad c|^2 / 2.
    double energy() const;
    Resolution resolution() const {
        return space_->resolution;
    }

    double time;

  private:
    Problem problem_;
    std::shared_ptr<const Space> space_;
    Field c_;
};

struct Options {
    // For the estimated L2 error at the final time, relative to the state then.
    double tolerance = 2e-7;
    int max_order = History::highest_order;
    int max_steps = 50'000;
    // For convergence studies: this grid throughout, whatever its error.
    std::optional<Resolution> resolution;
    // Called after each step. Time starts again if the run does.
    std::function<void(const Snapshot &)> observer;
};

struct Solution {
    Snapshot state;
    double time_error, space_error; // relative estimates
    Effort effort;
};

// Throws InvalidProblem or NotConverged.
Solution solve(const Problem &problem, Oracles &oracles, const Options &options = {});

} // namespace cahn_hilliard
