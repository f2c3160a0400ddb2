#include "solve.hpp"

#include "march.hpp"
#include "resolution.hpp"

#include <sstream>

namespace cahn_hilliard {
namespace {

// Rounding in the fourth derivatives sets in below this.
constexpr double least_tolerance = 1e-11;
// On manufactured solutions the error in time is up to this many times its estimate, which leaves
// out what the iterations leave.
constexpr double time_safety = 1.5;
constexpr int max_runs = 4;

// The waves that a run leaves out disturb the long ones by their square, which nothing restores.
double most_relief(const Options &options) {
    return options.resolution ? 1 : std::clamp(0.05 / std::sqrt(options.tolerance), 1.0, 50.0);
}

void validate(const Options &options) {
    if (!(options.tolerance > 0 && options.tolerance < 1))
        throw InvalidProblem("the tolerance must lie between 0 and 1");
    if (options.max_order < 1 || options.max_order > History::highest_order)
        throw InvalidProblem("the order must lie between 1 and 6");
    if (options.resolution && std::min(options.resolution->radial, options.resolution->angular) < 8)
        throw InvalidProblem("the resolution must be at least 8 by 8");
    if (options.tolerance < least_tolerance)
        throw NotConverged("a tolerance below 1e-11 is beyond double precision");
}

} // namespace

Solution solve(const Problem &problem, Oracles &oracles, const Options &options) {
    validate(problem);
    validate(options);
    // The first run expects a state of size 1. If its estimates come out too large, for that or
    // because errors grew late, it is run again with what they ask for.
    Tolerances tolerances{0.4 * options.tolerance, 0.4 * options.tolerance, most_relief(options)};
    const Ring ring = options.resolution ? Ring(problem) : mapped_ring(problem, oracles);
    Effort effort;
    Resolution reached;
    for (int run = 1;; ++run) {
        const Resolution wanted = options.resolution
                                      ? options.resolution->supported()
                                      : first_resolution(problem, ring, oracles, tolerances.space,
                                                         tolerances.most_relief);
        const Resolution resolution{std::max(wanted.radial, reached.radial),
                                    std::max(wanted.angular, reached.angular)};
        Arrival end = march(problem, ring, oracles, options, resolution, tolerances, effort);
        const double size = std::max(end.space->norm(end.c), std::numeric_limits<double>::min());
        const double time_error = time_safety * end.time_error / size;
        const double space_error = end.space_error / size;
        const double counted = std::hypot(time_error, options.resolution ? 0 : space_error);
        if (counted <= options.tolerance) {
            return {{problem, end.space, std::move(end.c), problem.final_time},
                    time_error,
                    space_error,
                    effort};
        }
        const double aim = 0.4 * options.tolerance;
        if (time_error > aim)
            tolerances.time = std::min(tolerances.time * aim / time_error, aim * size);
        if (space_error > aim) {
            tolerances.space = std::min(tolerances.space / 2, aim * size / 2);
            tolerances.most_relief = std::max(1.0, tolerances.most_relief / 4);
        }
        reached = end.marched_on;
        if (run == max_runs || !(tolerances.time > 1e-3 * least_tolerance * size)) {
            std::ostringstream message;
            message << "the estimated error is still " << counted << " after " << run << " runs";
            throw NotConverged(message.str());
        }
    }
}

} // namespace cahn_hilliard
