#include "problem.hpp"

#include <cmath>
#include <string>

namespace cahn_hilliard {

void validate(const Problem &problem) {
    const std::pair<const char *, double> positive[] = {
        {"the outer radius", problem.outer_radius}, {"the hole's radius", problem.hole_radius},
        {"the mobility", problem.mobility},         {"epsilon", problem.epsilon},
        {"the final time", problem.final_time},     {"T M / epsilon^2", problem.duration()}};
    for (const auto &[name, value] : positive) {
        if (!std::isfinite(value) || value <= 0)
            throw InvalidProblem(std::string(name) + " must be positive and finite");
    }
    if (!(std::hypot(problem.hole_x, problem.hole_y) + problem.hole_radius < problem.outer_radius))
        throw InvalidProblem("the hole must lie strictly inside the outer circle");
}

} // namespace cahn_hilliard
