#include "instance.hpp"

namespace oracle {
namespace {

// Calls use(point, jet, lane) for each point in turn.
template <class Use>
void visit(Formula &formula, std::span<const Point> points, double time, const Use &use) {
    formula.set_time(time);
    for (std::size_t first = 0; first < points.size(); first += lanes) {
        const int count = int(std::min<std::size_t>(lanes, points.size() - first));
        Lanes x{}, y{};
        for (int i = 0; i < lanes; ++i) {
            x[i] = points[first + std::min(i, count - 1)].x;
            y[i] = points[first + std::min(i, count - 1)].y;
        }
        const Jet &c = formula.at(x, y);
        for (int i = 0; i < count; ++i)
            use(points[first + i], c, i);
    }
}

} // namespace

Instance Instance::read(std::istream &text) {
    Ring ring;
    double mobility = 0, epsilon = 0, final_time = 0;
    text >> ring.outer_radius >> ring.hole_x >> ring.hole_y >> ring.hole_radius >> mobility >>
        epsilon >> final_time;
    return {ring, mobility, epsilon, final_time, Formula(text)};
}

std::vector<double> Instance::state(std::span<const Point> points, double time) {
    std::vector<double> values;
    visit(formula, points, time, [&](Point, const Jet &c, int i) { values.push_back(c.value[i]); });
    return values;
}

// f = dc/dt - M lap mu,  with  lap mu = (3 c^2 - 1) lap c + 6 c |grad c|^2 - eps^2 lap^2 c.
std::vector<double> Instance::forcing(std::span<const Point> points, double time) {
    std::vector<double> values;
    visit(formula, points, time, [&](Point, const Jet &c, int i) {
        const Lanes lap_mu = (3 * c.value * c.value - 1) * c.lap() +
                             6 * c.value * (c.x * c.x + c.y * c.y) - epsilon * epsilon * c.bilap;
        values.push_back(c.t[i] - mobility * lap_mu[i]);
    });
    return values;
}

// grad mu = (3 c^2 - 1) grad c - eps^2 grad lap c.
std::vector<double> Instance::fluxes(std::span<const Point> points, double time) {
    std::vector<double> values;
    visit(formula, points, time, [&](Point point, const Jet &c, int i) {
        const Point n = ring.normal(point);
        const double slope = n.x * c.x[i] + n.y * c.y[i];
        values.push_back(slope);
        values.push_back((3 * c.value[i] * c.value[i] - 1) * slope -
                         epsilon * epsilon * (n.x * c.lap_x[i] + n.y * c.lap_y[i]));
    });
    return values;
}

} // namespace oracle
