#include "resolution.hpp"

#include "parallel.hpp"

namespace cahn_hilliard {
namespace {

// A solve takes 20 radial^2 angular operations: a twentieth of a second here.
constexpr Resolution finest{256, 1536};
constexpr Resolution coarsest{16, 24};

// A tail in c^3 or f reaches c through (k^2 or 1) / k^4, with k near 5 / eps where a tanh profile
// is cut off. These weights make the three tails about equal there.
constexpr double cube_weight = 1 / 40.0, forcing_weight = 1 / 500.0;

// The shortest waves turn by about this many radians in a run. `finish` makes them lag as if they
// turned at this rate at least.
constexpr double tail_turns = 40, least_tail_rate = 2.5;

// More terms of the map even the nodes out better, but need more nodes to resolve the map itself.
constexpr double gap_per_term = 4;
constexpr int least_terms = 3, most_terms = 12;

// About how many times a spectrum falls by e across a grid.
constexpr double spectral_range = 16;

// The mean square of a field, by Legendre degree and by Fourier mode.
struct Spectrum {
    Vector radial, angular;

    Spectrum(const Space &space, const Field &u, double weight) {
        const Matrix analysis = space.rule.analysis() * space.one.cwiseInverse().asDiagonal();
        Matrix power = product(weight * analysis, u);
        assign(power, power.cwiseAbs2());
        power.col(0) /= 2;
        radial = power.rowwise().sum();
        angular = power.reshaped(2 * u.rows(), u.cols() / 2).colwise().sum();
    }

    Spectrum &operator+=(const Spectrum &other) {
        radial += other.radial;
        angular += other.angular;
        return *this;
    }
};

Spectrum state_spectrum(const Space &space, const Field &c) {
    Spectrum spectrum(space, c, 1);
    return spectrum += Spectrum(space, space.cube(c), cube_weight);
}

// The tail if only n terms were kept: the last twelfth, which is about three times what would be
// dropped. A symmetric pattern can leave just those empty, so each earlier term is carried
// forward too, at the spectrum's mean rate of decay.
double tail(const Vector &power, Index n) {
    const auto from = [&](Index k) { return power.tail(power.size() - k).sum(); };
    const Index early = n / 4, late = 3 * n / 4, last = n - std::max<Index>(2, n / 12);
    if (from(late) == 0)
        return 0;
    const double decay = std::pow(from(late) / from(early), 1.0 / (late - early));
    double carried = 0;
    for (Index k = late; k < last; ++k)
        carried = decay * std::max(carried, power[k]);
    return std::sqrt(std::max(from(last), carried));
}

Tails tails(const Spectrum &spectrum) {
    return {tail(spectrum.radial, spectrum.radial.size()),
            tail(spectrum.angular, spectrum.angular.size())};
}

Index terms_needed(const Vector &power, double tolerance, Index least) {
    Index n = power.size();
    while (n > least && tail(power, n - 1) <= tolerance)
        --n;
    return n;
}

} // namespace

Tails tails(const Space &space, const Field &c) {
    return tails(state_spectrum(space, c));
}

Relief::Relief(const Ring &ring, Resolution resolution, double duration, double most) {
    // A wave decays at the rate k^4, and lags by the ratio of its own rate of change to that.
    const auto relief = [&](double k) {
        return std::clamp(std::pow(k, 4) / std::max(tail_turns / duration, least_tail_rate), 1.0,
                          most);
    };
    radial = relief(2 * resolution.radial / ring.resolved_gap());
    angular = relief(resolution.angular / (2 * ring.outer));
}

Resolution Relief::sampling(Resolution resolution) const {
    const auto widen = [](Index terms, double relief) {
        return Index(terms * (1 + std::log(relief) / spectral_range));
    };
    return Resolution{widen(resolution.radial, radial), widen(resolution.angular, angular)}
        .supported();
}

Audit audit(const Problem &problem, Oracles &oracles, const Space &space, const Sampler &sampler,
            double time) {
    const Field forcing = sampler.forcing(time).field;
    const auto [radial, angular] = sampler.grid();
    const Space fine(space.ring, Resolution{radial + 1, angular + angular / 8}.supported());
    const Field miss =
        Sampler(problem, oracles, fine).forcing(time).field - fine.resample(forcing, space);
    const double rounding = 1e-11 * space.norm(forcing) + std::numeric_limits<double>::min();
    const double seen = tails(Spectrum(space, forcing, 1)).worst() + rounding;
    // The miss in the mass stays for good. That in the next longest waves diffuses away in a time
    // of about R^2 / 8. Either changes sign as features move, so a third is taken to add up.
    const double area = fine.one.squaredNorm(), lifetime = std::pow(space.ring.outer, 2) / 8;
    const Matrix longest = product(
        fine.rule.analysis().topRows(3) * fine.one.cwiseInverse().asDiagonal(), miss.leftCols(6));
    const double kept = std::hypot(problem.duration() * fine.integral(miss) / area,
                                   std::min(problem.duration(), lifetime) * longest.norm());
    return {std::max(1.0, fine.norm(miss) / (2 * seen)), kept / 3};
}

Resolution refined(Resolution resolution, Tails tails, double tolerance, double factor) {
    const auto grow = [&](Index size, double tail, Index limit) {
        if (tail <= tolerance)
            return size;
        if (size >= limit)
            throw NotConverged("the solution is too sharp for the finest grid, " +
                               std::to_string(finest.radial) + " by " +
                               std::to_string(finest.angular));
        return std::min(Index(std::ceil(factor * size)), limit);
    };
    return Resolution{grow(resolution.radial, tails.radial, finest.radial),
                      grow(resolution.angular, tails.angular, finest.angular)}
        .supported();
}

Resolution extrapolated(Resolution resolution, Tails tails, double size, double tolerance) {
    const auto grow = [&](Index terms, double tail, Index limit) {
        if (tail <= tolerance)
            return terms;
        const double factor = std::log(tolerance / size) / std::log(std::min(tail / size, 0.1));
        return std::min(Index(std::ceil(std::clamp(factor, 1.0, 2.0) * terms)), limit);
    };
    return Resolution{grow(resolution.radial, tails.radial, finest.radial),
                      grow(resolution.angular, tails.angular, finest.angular)}
        .supported();
}

Ring mapped_ring(const Problem &problem, Oracles &oracles) {
    const Space space(Ring(problem), coarsest);
    oracles.locate(space.interior_points(), space.boundary_points());
    const Vector c = oracles.initial_state();
    if (!(c.minCoeff() * c.maxCoeff() < 0))
        return space.ring;
    const double terms = std::min<double>(space.ring.widest_gap() / gap_per_term, most_terms);
    return Ring(problem, std::max(int(terms), least_terms));
}

Resolution first_resolution(const Problem &problem, const Ring &ring, Oracles &oracles,
                            double tolerance, double most_relief) {
    const auto relief = [&](Resolution resolution) {
        return Relief(ring, resolution, problem.duration(), most_relief);
    };
    for (Resolution trial{24, 48};;) {
        const Space space(ring, trial);
        const Sampler sampler(problem, oracles, space);
        auto [c, mismatch] = sampler.initial_state();
        Spectrum spectrum = state_spectrum(space, c);
        // The forcing shows how sharp the state will become, which saves refining on the way.
        for (const double share : {0.5, 1.0}) {
            const auto forcing = sampler.forcing(share * problem.duration());
            spectrum += Spectrum(space, forcing.field, forcing_weight);
            mismatch = std::max(mismatch, forcing_weight * forcing.mismatch);
        }
        const auto needed = [&](Relief by) {
            return Resolution{
                terms_needed(spectrum.radial, by.radial * tolerance, coarsest.radial),
                2 * terms_needed(spectrum.angular, by.angular * tolerance, coarsest.angular / 2)}
                .supported();
        };
        const Tails all = tails(spectrum);
        Tails found = relief(trial).lasting(all);
        if (found.worst() <= tolerance) {
            // More than the tails explain is aliasing.
            if (mismatch <= 3 * std::max(tolerance, all.worst()))
                return needed(relief(needed(relief(trial)))); // a coarser grid has less relief
            found = {mismatch, mismatch};
        }
        trial = refined(trial, found, tolerance, 1.6);
    }
}

} // namespace cahn_hilliard
