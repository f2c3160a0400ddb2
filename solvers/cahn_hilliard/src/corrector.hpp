// Solves the equations of one implicit step,
//   M (gamma c - known) + K mu = mu_load,    K c + M (phi(c) - mu) = c_load.
#pragma once

#include "helmholtz.hpp"
#include "history.hpp"
#include "sampler.hpp"

#include <functional>
#include <optional>

namespace cahn_hilliard {

struct StepEquations {
    double gamma;
    Field known, c_load, mu_load;
    std::function<Field(const Field &c, const Field &mu)> phi_minus_mu;
    const Field &near; // a state at which 3 c^2 - 1 is close to phi'
};

// The Cahn-Hilliard equation with  dc/dt = gamma c - lag.
StepEquations step_equations(const Space &space, double gamma, const Field &lag, Sources sources,
                             const Field &near);

struct Effort {
    int steps = 0, rejected_steps = 0, solves = 0, factorisations = 0;
};

// Newton's method with phi' replaced by a constant S, which makes its matrix one Helmholtz
// operator, and with Anderson's acceleration to make up for that.
class Corrector {
  public:
    enum class Steps { lengthening, alike };

    Corrector(const Space &space, Effort &effort, Steps steps = Steps::lengthening)
        : space_(space), effort_(effort), steps_(steps) {}

    // Improves `state` until c is within the tolerance. False if the iterations run out.
    bool solve(const StepEquations &equations, State &state, double tolerance, int iterations);
    // Roughly what is left of a small change to c after a step like the last one solved.
    Field relaxed(const Field &change) const;

  private:
    void prepare(double gamma, const Field &c);
    State excess(const StepEquations &equations, const State &state) const;
    void conserve_mass(const StepEquations &equations, Field &c) const;

    const Space &space_;
    Effort &effort_;
    const Steps steps_;
    std::optional<Helmholtz> helmholtz_;
    double factored_gamma_ = 0;
    int served_ = 0;           // steps, by this factorisation
    double misfit_ = 0;        // |ln(gamma / factored gamma)|, summed over the steps it has served
    double contraction_ = 0.3; // what the last iteration left of the error
};

} // namespace cahn_hilliard
