// The map  z = e (R - r) + r exp(i theta),  a <= r <= R: circles whose centres slide from the
// hole's to the origin. Lengths are in eps, and theta = 0 points at the narrow side.
#pragma once

#include "problem.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

namespace cahn_hilliard {

struct Ring {
    double inner, outer; // a, R
    double e;            // offset / (R - a), below 1; the area element is r (1 - e cos theta)
    double q, beta;      // 1 / (1 - e cos theta) = sum of beta^|k| exp(i k theta) / q
    std::complex<double> frame; // turns and scales z into the problem's x + i y

    explicit Ring(const Problem &p)
        : inner(p.hole_radius / p.epsilon), outer(p.outer_radius / p.epsilon),
          e(std::hypot(p.hole_x, p.hole_y) / (p.outer_radius - p.hole_radius)),
          q(std::sqrt(1 - e * e)), beta(e / (1 + q)),
          frame(std::polar(p.epsilon, std::atan2(p.hole_y, p.hole_x))) {}

    // `turn` is exp(i theta).
    Eigen::Vector2d point(double r, std::complex<double> turn) const {
        const auto z = frame * (e * (outer - r) + r * turn);
        return {z.real(), z.imag()};
    }

    // The inverse of `point`: r solves |s + e r| = r, with s = z - e R.
    std::pair<double, std::complex<double>> coordinates(const Eigen::Vector2d &point) const {
        const auto s = std::complex(point.x(), point.y()) / frame - e * outer;
        const double along = e * s.real();
        const double r = (along + std::sqrt(along * along + q * q * std::norm(s))) / (q * q);
        return {r, (s + e * r) / r};
    }

    // The Legendre variable of r, in [-1, 1].
    double widest_gap() const {
        return (1 + e) * (outer - inner);
    }
    double unit(double r) const {
        return (2 * r - inner - outer) / (outer - inner);
    }
};

} // namespace cahn_hilliard
