// Estimates the global error of the time steps, as the equation damps or amplifies it.
#pragma once

#include "corrector.hpp"

namespace cahn_hilliard {

// Integrates  dE/dt = lap((3 c^2 - 1) E - lap E) + defect  by backward Euler, on a coarse grid and
// in long steps: short waves die at once, and one digit is enough.
class Drift {
  public:
    Drift(const Ring &ring, Resolution finest, double duration);

    // Takes the error that a step ending at `time` added, and the state then.
    void add(double time, const Space &space, const Field &error, const Field &c);
    double size() const {
        return space_.norm(state_.c);
    }
    // The share of the errors made so far that is still there. It is over 1 if they grow.
    double persistence() const {
        return persistence_;
    }

  private:
    void advance(double time, const Field &c);

    const Space space_;
    const double duration_;
    Effort effort_;
    Corrector corrector_;
    State state_;
    Field added_;
    double time_ = 0, made_ = 0, persistence_;
};

} // namespace cahn_hilliard
