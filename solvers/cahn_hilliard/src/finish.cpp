#include "finish.hpp"

#include "sampler.hpp"

namespace cahn_hilliard {
namespace {

constexpr int max_finish_iterations = 24;
// The restored waves were anchored to zero, and taken to stand still. On manufactured solutions
// the two together cost this many times what the anchor alone does.
constexpr double lag_factor = 3;

// The shortest waves turn by about 0.4 rad in a step of BDF6, whose gamma is 2.45 / step. The
// equations are singular near the spinodal growth rate, 1/4, so gamma goes under 1 only as far as
// the last step's did.
double anchoring(double step_gamma) {
    return std::min(step_gamma, std::max(step_gamma / 6, 1.0));
}

// Solves  dc/dt + gamma (c - old c) = lap mu + f.  Long waves stay, and short ones relax.
Finished relax(const Problem &problem, Oracles &oracles, const Ending &ending,
               Resolution resolution, double tolerance, Effort &effort) {
    auto space = std::make_shared<const Space>(ending.space.ring, resolution);
    const double gamma = anchoring(ending.gamma);
    const Field old_c = space->resample(ending.state.c, ending.space);
    State state{old_c, space->resample(ending.state.mu, ending.space)};
    Sources sources = Sampler(problem, oracles, *space).sources(problem.duration());
    const Field lag = space->resample(gamma * ending.state.c - ending.rate, ending.space);
    Corrector corrector(*space, effort, Corrector::Steps::alike);
    if (!corrector.solve(step_equations(*space, gamma, lag, std::move(sources), old_c), state,
                         tolerance / 2, max_finish_iterations))
        return {space, old_c, INFINITY};
    const double lagging = lag_factor * space->norm(corrector.relaxed(state.c - old_c));
    return {space, std::move(state.c), lagging};
}

} // namespace

Finished finish(const Problem &problem, Oracles &oracles, const Ending &ending, double tolerance,
                Effort &effort) {
    const double size = ending.space.norm(ending.state.c);
    Resolution resolution = extrapolated(ending.space.resolution, ending.tails, size, tolerance);
    for (;;) {
        Finished end = relax(problem, oracles, ending, resolution, tolerance, effort);
        const Tails found = tails(*end.space, end.c);
        if (found.worst() <= 2 * tolerance || !std::isfinite(end.error)) {
            end.error = std::hypot(end.error, found.worst());
            return end;
        }
        resolution = refined(resolution, found, tolerance, 1.2);
    }
}

} // namespace cahn_hilliard
