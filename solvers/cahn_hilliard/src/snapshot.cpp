#include "solve.hpp"

#include <numbers>

namespace cahn_hilliard {
namespace {

double area_unit(const Problem &problem) {
    return 2 * std::numbers::pi * problem.epsilon * problem.epsilon;
}

} // namespace

Vector Snapshot::at(const Points &points) const {
    const Ring &ring = space_->ring;
    for (Index i = 0; i < points.cols(); ++i) {
        // The slack admits points of the boundary that were rounded to nine digits.
        if (!(std::abs(ring.unit(ring.coordinates(points.col(i)).first)) <= 1 + 1e-6))
            throw InvalidProblem("point " + std::to_string(i + 1) + " is outside the ring");
    }
    return space_->evaluate(c_, points);
}

double Snapshot::mass() const {
    return area_unit(problem_) * space_->integral(c_);
}

double Snapshot::energy() const {
    const Matrix well = (space_->values(c_).array().square() - 1).square() / 4;
    const Matrix gradient = c_.cwiseProduct(space_->weak_form(c_, space_->zero()));
    return area_unit(problem_) * (space_->integral(space_->from_values(well.reshaped())) +
                                  gradient.sum() - gradient.col(0).sum() / 2);
}

} // namespace cahn_hilliard
