// What the solver is given:  dc/dt = M lap(mu) + f,  mu = c^3 - c - eps^2 lap(c).
#pragma once

#include <Eigen/Core>
#include <stdexcept>

namespace cahn_hilliard {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using Points = Eigen::Matrix2Xd;

// The input describes no problem that can be solved.
struct InvalidProblem : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

// The problem is sound, but the tolerance is out of reach.
struct NotConverged : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The outer circle is centred on the origin.
struct Problem {
    double outer_radius, hole_x, hole_y, hole_radius, mobility, epsilon, final_time;

    // The solver measures lengths in eps and times in this, so that M = eps = 1.
    double time_unit() const {
        return epsilon * epsilon / mobility;
    }
    double duration() const {
        return final_time / time_unit();
    }
};

// Throws InvalidProblem, naming the number at fault.
void validate(const Problem &problem);

// The data, in the problem's own units, at the points last given to `locate`.
class Oracles {
  public:
    virtual ~Oracles() = default;
    virtual void locate(const Points &interior, const Points &boundary) = 0;
    virtual Vector initial_state() = 0;
    virtual Vector forcing(double time) = 0;
    // Rows: dc/dn and dmu/dn, along the normal that leaves the ring.
    virtual Eigen::Matrix2Xd fluxes(double time) = 0;
};

} // namespace cahn_hilliard
