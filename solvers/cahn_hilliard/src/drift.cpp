#include "drift.hpp"

#include "parallel.hpp"

namespace cahn_hilliard {
namespace {

// Waves grow only below k = 1 / eps. Interfaces spread them to about twice that.
constexpr double top_wavenumber = 2;
// Growth rates stay below 1/4, which backward Euler overstates by a seventh at this step.
constexpr double longest_step = 1;
// Until it is measured. The first steps are of low order, so their errors are smooth and last.
constexpr double first_persistence = 0.2;

Resolution coarse(const Ring &ring, Resolution finest) {
    return Resolution{std::min(Index(top_wavenumber * ring.resolved_gap() / 2) + 4, finest.radial),
                      std::min(Index(2 * top_wavenumber * ring.outer) + 8, finest.angular)}
        .supported();
}

} // namespace

Drift::Drift(const Ring &ring, Resolution finest, double duration)
    : space_(ring, coarse(ring, finest)), duration_(duration),
      corrector_(space_, effort_), state_{space_.zero(), space_.zero()}, added_(space_.zero()),
      persistence_(std::max(first_persistence, 1 / (1 + duration))) {}

void Drift::follow(const Space &space) {
    projection_ = space.radial_interpolation(space_).transpose();
}

Field Drift::coarsened(const Field &u) const {
    return product(projection_, u.leftCols(space_.resolution.angular));
}

void Drift::add(double time, const Field &error, double size, const Field &c) {
    made_ += size;
    added_ += coarsened(error);
    if (time - time_ >= std::min(longest_step, duration_ / 8) || time == duration_)
        advance(time, coarsened(c));
}

void Drift::advance(double time, const Field &c) {
    const double gamma = 1 / (time - time_);
    const Eigen::ArrayXXd slope = 3 * space_.values(c).array().square() - 1;
    state_.c += added_;
    const StepEquations equations{
        gamma,
        gamma * state_.c,
        space_.zero(),
        space_.zero(),
        [&](const Field &error, const Field &mu) -> Field {
            return space_.from_values((slope * space_.values(error).array()).reshaped()) - mu;
        },
        c};
    // An estimate that has not settled after these iterations is still the best there is.
    corrector_.solve(equations, state_, 0.01 * size(), 8);
    added_.setZero();
    time_ = time;
    if (made_ > 0)
        persistence_ = size() / made_;
}

} // namespace cahn_hilliard
