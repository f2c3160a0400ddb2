#include "space.hpp"

#include "parallel.hpp"

#include <numbers>

namespace cahn_hilliard {
namespace {

Points circles(const Ring &ring, const Vector &radii, Index angles) {
    Points points(2, radii.size() * angles);
    for (Index j = 0; j < angles; ++j) {
        const auto turn = std::polar(1.0, 2 * std::numbers::pi * j / angles);
        for (Index i = 0; i < radii.size(); ++i)
            points.col(i + j * radii.size()) = ring.point(radii[i], turn);
    }
    return points;
}

Vector slopes(const Ring &ring, const GaussRule &rule) {
    return rule.nodes.unaryExpr([&](double x) { return ring.slope(x); });
}

} // namespace

Resolution Resolution::supported() const {
    constexpr Index multiple = Fourier::row_multiple;
    return {(radial + multiple - 1) / multiple * multiple, Fourier::supported_length(angular)};
}

Space::Space(const Ring &ring, Resolution resolution)
    : ring(ring), resolution(resolution), rule(resolution.radial),
      radii(rule.nodes.unaryExpr([&](double x) { return ring.radius(x); })),
      one(slopes(ring, rule).cwiseProduct(rule.weights).cwiseProduct(radii).cwiseSqrt()),
      euler(one.cwiseProduct(radii).cwiseQuotient(slopes(ring, rule)).asDiagonal() *
            rule.differentiation() * one.cwiseInverse().asDiagonal()),
      metric(1 / (ring.q * radii.array().square())), fourier_(resolution.angular),
      euler_transposed_(euler.transpose()),
      edges_(one.cwiseInverse().asDiagonal() *
             rule.interpolation(Vector::LinSpaced(2, -1, 1)).transpose() *
             Eigen::Vector2d(ring.inner, ring.outer).asDiagonal()) {}

Points Space::interior_points() const {
    return circles(ring, radii, resolution.angular);
}

Points Space::boundary_points() const {
    return circles(ring, Eigen::Vector2d(ring.inner, ring.outer), resolution.angular);
}

Field Space::from_values(const Vector &interior, double factor) const {
    const Vector scale = factor * one;
    Matrix scaled(resolution.radial, resolution.angular);
    assign(scaled, scale.asDiagonal() * Matrix::Map(interior.data(), scaled.rows(), scaled.cols()));
    return fourier_.analyse(scaled);
}

Matrix Space::values(const Field &u) const {
    return one.cwiseInverse().asDiagonal() * fourier_.synthesise(u);
}

Field Space::zero() const {
    return Field::Zero(resolution.radial, resolution.angular);
}

Field Space::resample(const Field &u, const Space &source) const {
    const Index shared = std::min(u.cols(), resolution.angular);
    Field result = zero();
    result.leftCols(shared) = product(radial_interpolation(source), u.leftCols(shared));
    return result;
}

Matrix Space::radial_interpolation(const Space &source) const {
    return one.asDiagonal() * source.rule.interpolation(rule.nodes) *
           source.one.cwiseInverse().asDiagonal();
}

Vector Space::evaluate(const Field &u, const Points &points) const {
    const Matrix modes = one.cwiseInverse().asDiagonal() * u;
    Vector result(points.cols());
    constexpr Index batch = 64; // keeps a batch's modes in the cache
    in_shares(points.cols(), 1, [&](Index first, Index count) {
        for (Index start = first; start < first + count; start += batch) {
            const Index size = std::min(batch, first + count - start);
            Vector x(size);
            Eigen::ArrayXd cosine(size), sine(size);
            for (Index i = 0; i < size; ++i) {
                const auto [r, turn] = ring.coordinates(points.col(start + i));
                x[i] = ring.variable(r);
                cosine[i] = turn.real();
                sine[i] = turn.imag();
            }
            const Eigen::ArrayXXd at = product(rule.interpolation(x), modes);
            // Horner's rule in exp(i theta).
            Eigen::ArrayXd re = Eigen::ArrayXd::Zero(size), im = re, next = re;
            for (Index column = at.cols() - 2; column >= 0; column -= 2) {
                next = re * cosine - im * sine + at.col(column);
                im = re * sine + im * cosine + at.col(column + 1);
                re.swap(next);
            }
            result.segment(start, size) = 2 * re - at.col(0);
        }
    });
    return result;
}

Field Space::cube(const Field &u) const {
    return fourier_.cube(u, one.array().square().inverse());
}

// README, "The operator": with s = r du/dr,
//   (K u)_m = euler' H (s + P + Y) + H q m (Y - P + (2 - q) m u),
// where P and Y sum the modes above and below m, weighted by powers of beta.
Field Space::weak_form(const Field &u, const Field &w) const {
    using Rows = Eigen::Array<double, Fourier::row_multiple, 1>;
    constexpr Index height = Rows::SizeAtCompileTime;
    const Index modes = u.cols() / 2;
    const double q = ring.q, beta = ring.beta, half_e = ring.e / 2;
    Field s = product(euler, u), result(u.rows(), u.cols());
    in_shares(u.rows(), height, [&](Index first, Index count) {
        std::vector<Rows> above(modes);
        for (Index row = first; row < first + count; row += height) {
            const Rows h = metric.segment<height>(row);
            for (const int part : {0, 1}) {
                const auto at = [&](auto &field, Index m) {
                    return field.array().col(2 * m + part).template segment<height>(row);
                };
                // u_{-m} is the conjugate of u_m.
                const double mirror = part == 0 ? 1 : -1;
                above[modes - 1] = 0;
                for (Index m = modes - 1; m > 0; --m)
                    above[m - 1] = beta * (above[m] + at(s, m) + q * m * at(u, m));
                Rows below = mirror * above[0], w_below = mirror * at(w, 1);
                for (Index m = 0; m < modes; ++m) {
                    const Rows slope = at(s, m), value = at(u, m);
                    const Rows w_above = m + 1 < modes ? Rows(at(w, m + 1)) : Rows::Zero();
                    at(s, m) = h * (slope + above[m] + below);
                    at(result, m) = q * m * h * (below - above[m] + (2 - q) * m * value) +
                                    at(w, m) - half_e * (w_below + w_above);
                    below = beta * (below + slope - q * m * value);
                    w_below = at(w, m);
                }
            }
        }
    });
    add_product(result, euler_transposed_, s);
    return result;
}

Eigen::Matrix2Xd Space::edge_modes(const Vector &g) const {
    Matrix padded = Matrix::Zero(Fourier::row_multiple, resolution.angular);
    padded.topRows(2) = g.reshaped(2, resolution.angular);
    return fourier_.analyse(padded).topRows(2);
}

Field Space::boundary_load(const Eigen::Matrix2Xd &modes) const {
    Field load(resolution.radial, resolution.angular);
    in_shares(load.cols(), 1, [&](Index first, Index count) {
        for (Index j = first; j < first + count; ++j)
            load.col(j) = modes(0, j) * edges_.col(0) + modes(1, j) * edges_.col(1);
    });
    return load;
}

double Space::integral(const Field &u) const {
    return one.dot(u.col(0) - ring.e * u.col(2));
}

void Space::add_mass(Field &u, double mass) const {
    u.col(0) += mass / one.squaredNorm() * one;
}

double Space::norm(const Field &u) const {
    return std::sqrt((2 * inner(u, u) - u.col(0).squaredNorm()) / one.squaredNorm());
}

} // namespace cahn_hilliard
