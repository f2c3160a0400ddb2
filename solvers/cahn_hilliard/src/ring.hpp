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
    int map_terms;              // see `radius`

    explicit Ring(const Problem &p, int map_terms = 1)
        : inner(p.hole_radius / p.epsilon), outer(p.outer_radius / p.epsilon),
          e(std::hypot(p.hole_x, p.hole_y) / (p.outer_radius - p.hole_radius)),
          q(std::sqrt(1 - e * e)), beta(e / (1 + q)),
          frame(std::polar(p.epsilon, std::atan2(p.hole_y, p.hole_x))), map_terms(map_terms) {}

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

    double widest_gap() const {
        return (1 + e) * (outer - inner);
    }
    // From -1 at the hole to 1 at the outer edge.
    double unit(double r) const {
        return (2 * r - inner - outer) / (outer - inner);
    }

    // r, for the Legendre variable x. Gauss nodes crowd at the ends, and are pi / 2 times sparser
    // than even ones in the middle. The first terms of arcsin x even them out (Hale and Trefethen).
    double radius(double x) const {
        return inner + (outer - inner) / 2 * (1 + arcsine(x).first / arcsine(1).first);
    }
    // dr / dx
    double slope(double x) const {
        return (outer - inner) / 2 * arcsine(x).second / arcsine(1).first;
    }
    // The inverse of `radius`. The map is convex outwards, so Newton's method converges from there.
    double variable(double r) const {
        const double wanted = unit(r) * arcsine(1).first;
        double x = std::clamp(wanted, -1.0, 1.0);
        for (double step = 1; std::abs(step) > 1e-8; x -= step) {
            const auto [value, derivative] = arcsine(x);
            step = (value - wanted) / derivative;
        }
        return x;
    }
    // The gap that plain Gauss nodes would resolve as well as these do the widest.
    double resolved_gap() const {
        return widest_gap() / arcsine(1).first;
    }

  private:
    // The series and its derivative.
    std::pair<double, double> arcsine(double x) const {
        double value = 0, derivative = 0, term = 1;
        for (int k = 0; k < map_terms; ++k) {
            derivative += term;
            value += term * x / (2 * k + 1);
            term *= x * x * (2 * k + 1) / (2 * k + 2);
        }
        return {value, derivative};
    }
};

} // namespace cahn_hilliard
