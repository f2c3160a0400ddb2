#include "legendre.hpp"

#include <cmath>
#include <numbers>

namespace cahn_hilliard {
namespace {

// Column n is P_n(x), by Bonnet's recurrence.
Eigen::ArrayXXd legendre_table(const Eigen::ArrayXd &x, Index degree) {
    Eigen::ArrayXXd p(x.size(), degree + 1);
    p.col(0) = 1;
    p.col(1) = x;
    for (Index n = 1; n < degree; ++n)
        p.col(n + 1) = (2 * n + 1.0) / (n + 1) * x * p.col(n) - n / (n + 1.0) * p.col(n - 1);
    return p;
}

} // namespace

GaussRule::GaussRule(Index count) {
    Eigen::ArrayXd x(count), slope;
    for (Index i = 0; i < count; ++i)
        x[i] = -std::cos(std::numbers::pi * (i + 0.75) / (count + 0.5));
    // The guess has two digits or more, and Newton's method doubles them.
    for (int iteration = 0; iteration < 5; ++iteration) {
        const auto p = legendre_table(x, count);
        slope = double(count) * (p.col(count - 1) - x * p.col(count)) / (1 - x * x);
        x -= p.col(count) / slope;
    }
    nodes = x;
    weights = 2 / ((1 - x * x) * slope * slope);
    barycentric_ = 1 / slope;
}

Matrix GaussRule::differentiation() const {
    const Index n = nodes.size();
    Matrix d(n, n);
    for (Index j = 0; j < n; ++j) {
        for (Index i = 0; i < n; ++i)
            d(i, j) = i == j ? 0 : barycentric_[j] / barycentric_[i] / (nodes[i] - nodes[j]);
    }
    // Constants then have no derivative even after rounding, which conserves mass.
    d.diagonal() = -d.rowwise().sum().eval();
    return d;
}

Matrix GaussRule::interpolation(const Vector &x) const {
    Eigen::ArrayXXd terms(x.size(), nodes.size());
    // At a node, the offset makes that node's term swamp the rest instead of dividing by zero.
    for (Index j = 0; j < nodes.size(); ++j)
        terms.col(j) = barycentric_[j] / ((x.array() - nodes[j]) + 1e-100);
    const Eigen::ArrayXd scale = terms.rowwise().sum().inverse();
    return terms.colwise() * scale;
}

Matrix GaussRule::analysis() const {
    const Index n = nodes.size();
    const Vector norms = Eigen::ArrayXd::LinSpaced(n, 0.5, n - 0.5).sqrt();
    return norms.asDiagonal() * legendre_table(nodes, n - 1).matrix().transpose() *
           weights.asDiagonal();
}

} // namespace cahn_hilliard
