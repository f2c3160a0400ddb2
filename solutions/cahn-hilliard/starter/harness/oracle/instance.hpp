// A manufactured solution, and the data that make it solve the equation.
#pragma once

#include "formula.hpp"

#include <cmath>
#include <span>

namespace oracle {

struct Point {
    double x, y;
};

struct Ring {
    double outer_radius = 0, hole_x = 0, hole_y = 0, hole_radius = 0;

    // How far inside each edge a point is.
    double outer_depth(Point p) const {
        return outer_radius - std::hypot(p.x, p.y);
    }
    double hole_depth(Point p) const {
        return std::hypot(p.x - hole_x, p.y - hole_y) - hole_radius;
    }
    double depth(Point p) const {
        return std::min(outer_depth(p), hole_depth(p));
    }
    // The normal that leaves the ring through the nearer edge.
    Point normal(Point p) const {
        const Point n = outer_depth(p) < hole_depth(p) ? p : Point{hole_x - p.x, hole_y - p.y};
        return {n.x / std::hypot(n.x, n.y), n.y / std::hypot(n.x, n.y)};
    }
};

struct Instance {
    Ring ring;
    double mobility, epsilon, final_time;
    Formula formula;

    // The seven numbers of a solver's input, then the formula.
    static Instance read(std::istream &text);

    std::vector<double> state(std::span<const Point> points, double time);
    std::vector<double> forcing(std::span<const Point> points, double time);
    std::vector<double> fluxes(std::span<const Point> points, double time);
};

} // namespace oracle
