// Estimates the global error of the time steps, as the equation damps or amplifies it.
#pragma once

#include "corrector.hpp"

namespace cahn_hilliard {

// Integrates  dE/dt = lap((3 c^2 - 1) E - lap E) + defect  by backward Euler, on a coarse grid and
// in long steps: short waves die at once, and one digit is enough.
class Drift {
  public:
    Drift(const Ring &ring, Resolution finest, double duration);

    // The fields given from now on are of this space.
    void follow(const Space &space);
    // The root mean square of the long waves of an error, which are those that can last.
    double lasting(const Field &error) const {
        return space_.norm(coarsened(error));
    }
    // Takes the error that a step ending at `time` added, its size, and the state then.
    void add(double time, const Field &error, double size, const Field &c);
    double size() const {
        return space_.norm(state_.c);
    }
    // The share of the errors made so far that is still there. It is over 1 if they grow.
    double persistence() const {
        return persistence_;
    }

  private:
    Field coarsened(const Field &u) const;
    void advance(double time, const Field &c);

    const Space space_;
    const double duration_;
    Effort effort_;
    Corrector corrector_;
    State state_;
    Field added_;
    Matrix projection_; // radial
    double time_ = 0, made_ = 0, persistence_;
};

} // namespace cahn_hilliard
