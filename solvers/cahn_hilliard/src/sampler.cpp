#include "sampler.hpp"

#include "parallel.hpp"

#include <numbers>

namespace cahn_hilliard {
namespace {

constexpr Index probe_count = 32;

template <class Values> Values finite(Values values, const char *name) {
    if (!std::isfinite(values.sum()))
        throw InvalidProblem(std::string(name) + " is not finite everywhere");
    return values;
}

} // namespace

Sampler::Sampler(const Problem &problem, Oracles &oracles, const Space &space, Resolution grid)
    : problem_(problem), oracles_(oracles), space_(space),
      finer_(grid == space.resolution ? std::nullopt : std::optional(Space(space.ring, grid))),
      grid_(finer_ ? *finer_ : space), probes_(2, probe_count) {
    // Both radial bases are orthonormal, so projecting is the transpose of interpolating.
    if (finer_)
        projection_ = finer_->radial_interpolation(space).transpose();
    const Ring &ring = space.ring;
    // Golden-ratio turns fall on no uniform grid.
    for (Index i = 0; i < probe_count; ++i) {
        probes_.col(i) = ring.point(std::lerp(ring.inner, ring.outer, (i + 0.5) / probe_count),
                                    std::polar(1.0, 2 * std::numbers::pi * std::numbers::phi * i));
    }
    locate();
}

void Sampler::locate() const {
    Points interior(2, grid().radial * grid().angular + probe_count);
    interior << grid_.interior_points(), probes_;
    oracles_.locate(interior, grid_.boundary_points());
}

Sampler::Probed Sampler::initial_state() const {
    return probe(finite(oracles_.initial_state(), "the initial state"), 1);
}

Sampler::Probed Sampler::forcing(double time) const {
    return probe(finite(oracles_.forcing(problem_time(time)), "the forcing"), problem_.time_unit());
}

Sources Sampler::sources(double time) const {
    const double when = problem_time(time);
    const auto fluxes = finite(oracles_.fluxes(when), "a boundary flux");
    const Vector forcing = finite(oracles_.forcing(when), "the forcing");
    return {projected(grid_.from_values(forcing, problem_.time_unit())),
            space_.boundary_load(grid_.edge_modes(problem_.epsilon * fluxes.row(0))),
            space_.boundary_load(grid_.edge_modes(problem_.epsilon * fluxes.row(1)))};
}

Field Sampler::projected(Field sampled) const {
    if (grid_.resolution.radial > space_.resolution.radial)
        return product(projection_, sampled.leftCols(space_.resolution.angular));
    sampled.conservativeResize(Eigen::NoChange, space_.resolution.angular);
    return sampled;
}

double Sampler::problem_time(double time) const {
    return std::min(time * problem_.time_unit(), problem_.final_time);
}

Sampler::Probed Sampler::probe(const Vector &values, double factor) const {
    Field field = projected(grid_.from_values(values, factor));
    const Vector mismatch = space_.evaluate(field, probes_) - factor * values.tail(probe_count);
    return {std::move(field), mismatch.norm() / std::sqrt(probe_count)};
}

} // namespace cahn_hilliard
