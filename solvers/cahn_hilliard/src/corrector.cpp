#include "corrector.hpp"

#include "parallel.hpp"

#include <Eigen/Cholesky>

namespace cahn_hilliard {
namespace {

// Steps lengthen fast while a run starts up. A factorisation then aims this many times below the
// present gamma, and serves until gamma is as far below that.
constexpr double gamma_lead = 2.5;
// They are still lengthening if the last factorisation served no more steps than this.
constexpr int fast_steps = 8;
// A factorisation costs about a tenth of a solve per radial node. A misfit of 1 costs about one
// more solve a step, so a new one is bought once the misfit has cost as much.
constexpr double misfit_per_node = 0.1, least_misfit = 5;
// One iteration's gain says little about the short waves, which are the slowest to converge.
constexpr double least_contraction = 0.1;
constexpr size_t anderson_depth = 8;

// One iteration's step, and the state that it led to.
struct Iterate {
    Field step;
    State state;
};

// The weights, summing to one, that make the least combination of the steps.
Vector anderson_weights(const Matrix &gram) {
    Matrix regular = gram;
    regular.diagonal() *= 1 + 1e-10; // steps may be parallel
    const Vector weights = regular.ldlt().solve(Vector::Ones(gram.rows()));
    return weights / weights.sum();
}

} // namespace

StepEquations step_equations(const Space &space, double gamma, const Field &lag, Sources sources,
                             const Field &near) {
    assign(sources.forcing, sources.forcing + lag);
    return {gamma,
            std::move(sources.forcing),
            std::move(sources.c_load),
            std::move(sources.mu_load),
            [&space](const Field &c, const Field &mu) {
                Field result = space.cube(c);
                assign(result, result - c - mu);
                return result;
            },
            near};
}

bool Corrector::solve(const StepEquations &equations, State &state, double tolerance,
                      int iterations) {
    prepare(equations.gamma, equations.near);
    const double slack = std::max(1.0, equations.gamma / factored_gamma_);
    std::vector<Iterate> past;
    Matrix gram;
    double last_size = 0;
    for (int iteration = 0; iteration < iterations; ++iteration) {
        State step = excess(equations, state);
        ++effort_.solves;
        assign(state.c, state.c - step.c);
        assign(state.mu, state.mu - step.mu);

        if (past.size() == anderson_depth)
            past.clear();
        const Index last = past.size();
        gram.conservativeResize(last + 1, last + 1);
        for (Index j = 0; j <= last; ++j)
            gram(j, last) = gram(last, j) = inner(step.c, j < last ? past[j].step : step.c);
        if (!gram.allFinite())
            return false;
        const Vector weights =
            gram(last, last) > 0 ? anderson_weights(gram) : Vector(Vector::Unit(last + 1, last));
        const double size =
            std::sqrt(2 * std::abs(weights.dot(gram * weights))) / space_.one.norm();
        past.push_back({std::move(step.c), std::move(state)});
        state = {weighted_sum(
                     weights, [&](Index j) -> auto & { return past[j].state.c; }),
                 weighted_sum(
                     weights, [&](Index j) -> auto & { return past[j].state.mu; })};
        if (iteration > 0)
            contraction_ = std::clamp(size / last_size, least_contraction, 0.8);
        last_size = size;
        // A first iteration has no acceleration, and leaves up to three times as much.
        const double left = (iteration ? 1 : 3) * slack * size * contraction_ / (1 - contraction_);
        if (left <= tolerance) {
            conserve_mass(equations, state.c);
            return true;
        }
    }
    return false;
}

Field Corrector::relaxed(const Field &change) const {
    State load{space_.zero(), space_.weak_form(space_.zero(), factored_gamma_ * change)};
    helmholtz_->solve(load.c, load.mu);
    return load.c;
}

void Corrector::prepare(double gamma, const Field &c) {
    const double ratio = helmholtz_ ? gamma / factored_gamma_ : 0;
    const bool outgrown = ratio < 1 / gamma_lead;
    ++served_;
    const bool undercut = ratio > 2 * gamma_lead;
    if (!outgrown && !undercut &&
        (misfit_ += std::abs(std::log(ratio))) <
            std::max(misfit_per_node * space_.resolution.radial, least_misfit))
        return;
    const bool leads = outgrown && steps_ == Steps::lengthening && served_ <= fast_steps;
    factored_gamma_ = leads ? gamma / gamma_lead : gamma;
    misfit_ = served_ = 0;
    // gamma + S L + L^2 = (L + lambda)(L + conj lambda), with S amid the values of 3 c^2 - 1.
    const Eigen::ArrayXXd slope = 3 * space_.values(c).array().square() - 1;
    const double s = std::clamp((slope.minCoeff() + slope.maxCoeff()) / 2, 0.0,
                                1.8 * std::sqrt(factored_gamma_));
    helmholtz_.emplace(space_, std::complex(s / 2, std::sqrt(factored_gamma_ - s * s / 4)));
    ++effort_.factorisations;
}

// By how much the state exceeds the solution, as far as the factorisation can tell.
State Corrector::excess(const StepEquations &equations, const State &state) const {
    Field rate(state.c.rows(), state.c.cols());
    assign(rate, equations.gamma * state.c - equations.known);
    State residual{space_.weak_form(state.c, equations.phi_minus_mu(state.c, state.mu)),
                   space_.weak_form(state.mu, rate)};
    assign(residual.c, residual.c - equations.c_load);
    assign(residual.mu, residual.mu - equations.mu_load);
    helmholtz_->solve(residual.c, residual.mu);
    return residual;
}

// The first equation, tested with the constant 1, is linear in c and can be met exactly.
void Corrector::conserve_mass(const StepEquations &equations, Field &c) const {
    const double inflow = space_.one.dot(equations.mu_load.col(0));
    const double mass = (space_.integral(equations.known) + inflow) / equations.gamma;
    space_.add_mass(c, mass - space_.integral(c));
}

} // namespace cahn_hilliard
