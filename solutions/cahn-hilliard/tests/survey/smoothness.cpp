#include "survey.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace survey {
namespace {

using oracle::Point;
using std::numbers::pi;

constexpr int time_samples = 9, lines = 24;

// `share` goes from the hole's edge to the outer one.
Point ring_point(const oracle::Ring &ring, double share, double angle) {
    const double radius = std::lerp(ring.hole_radius, ring.outer_radius, share);
    return {(1 - share) * ring.hole_x + radius * std::cos(angle),
            (1 - share) * ring.hole_y + radius * std::sin(angle)};
}

double chebyshev_node(int j, int count) {
    return (1 - std::cos(pi * (j + 0.5) / count)) / 2;
}

// The mean square of the Fourier modes above `degree`, of samples over one period.
double periodic_tail(const std::vector<double> &samples, int degree) {
    const int n = int(samples.size());
    double power = 0;
    for (int k = degree + 1; k < n / 2; ++k) {
        // Goertzel's recurrence for one mode. It is well conditioned this far from mode 0.
        const double twice_cosine = 2 * std::cos(2 * pi * k / n);
        double last = 0, before = 0;
        for (const double sample : samples)
            before = std::exchange(last, sample - before + twice_cosine * last);
        power += 2 * std::abs(last * last + before * before - twice_cosine * last * before);
    }
    return power / n / n;
}

// Samples at the Chebyshev nodes, followed by their mirror image, are periodic.
double chebyshev_tail(const std::vector<double> &samples, int degree) {
    std::vector<double> period = samples;
    period.insert(period.end(), samples.rbegin(), samples.rend());
    return periodic_tail(period, degree);
}

void scan_lattice(oracle::Instance &instance, double time, Smoothness &found) {
    const double radius = instance.ring.outer_radius;
    const auto points = lattice(instance.ring, radius / 128);
    double squares = 0, count = 0;
    instance.formula.set_time(time);
    for (std::size_t i = 0; i + oracle::lanes <= points.size(); i += oracle::lanes) {
        oracle::Lanes x{}, y{};
        for (int lane = 0; lane < oracle::lanes; ++lane) {
            x[lane] = points[i + lane].x;
            y[lane] = points[i + lane].y;
        }
        const oracle::Jet &c = instance.formula.at(x, y);
        for (int lane = 0; lane < oracle::lanes; ++lane, ++count) {
            found.finite &= std::isfinite(c.value[lane] + c.t[lane] + c.bilap[lane]);
            found.largest = std::max(found.largest, std::abs(c.value[lane]));
            squares += c.value[lane] * c.value[lane];
        }
        if (const double d = instance.formula.singularity_distance() / radius;
            d < found.singularity) {
            found.singularity = d;
            found.singular_point = points[i];
        }
    }
    found.final_size = std::sqrt(squares / count);
}

void scan_lines(oracle::Instance &instance, double time, Degrees degrees, Smoothness &found) {
    double radial = 0, angular = 0;
    for (int line = 0; line < lines; ++line) {
        std::vector<Point> spoke(degrees.radial * 5 / 4), circle(degrees.angular * 5 / 2);
        for (int j = 0, n = int(spoke.size()); j < n; ++j)
            spoke[j] = ring_point(instance.ring, chebyshev_node(j, n), 2 * pi * line / lines);
        for (int j = 0, n = int(circle.size()); j < n; ++j)
            circle[j] = ring_point(instance.ring, line / (lines - 1.0), 2 * pi * j / n);
        radial += chebyshev_tail(instance.state(spoke, time), degrees.radial) / lines;
        angular += periodic_tail(instance.state(circle, time), degrees.angular) / lines;
    }
    found.finite &= std::isfinite(radial + angular);
    found.radial = std::max(found.radial, std::sqrt(radial));
    found.angular = std::max(found.angular, std::sqrt(angular));
}

void scan_time(oracle::Instance &instance, int degree, Smoothness &found) {
    std::vector<Point> points;
    for (int j = 0, n = lines * lines; j < n; ++j)
        points.push_back(ring_point(instance.ring, (j + 0.5) / n, 2 * pi * std::numbers::phi * j));
    std::vector<std::vector<double>> histories(points.size());
    for (int j = 0, n = degree * 5 / 4; j < n; ++j) {
        const auto state = instance.state(points, chebyshev_node(j, n) * instance.final_time);
        for (std::size_t i = 0; i < points.size(); ++i)
            histories[i].push_back(state[i]);
    }
    double power = 0;
    for (const auto &history : histories)
        power += chebyshev_tail(history, degree) / points.size();
    found.finite &= std::isfinite(power);
    found.time = std::sqrt(power);
}

} // namespace

std::vector<Point> lattice(const oracle::Ring &ring, double h) {
    const int half = int(ring.outer_radius / h) + 1;
    std::vector<Point> points;
    for (int j = -half; j < half; ++j) {
        for (int i = -half; i < half; ++i) {
            if (const Point point{(i + 0.5) * h, (j + 0.5) * h}; ring.depth(point) > 0)
                points.push_back(point);
        }
    }
    return points;
}

Smoothness measure_smoothness(oracle::Instance &instance, Degrees degrees) {
    Smoothness found;
    for (int i = 0; i < time_samples; ++i) {
        const double time = instance.final_time * i / (time_samples - 1);
        scan_lattice(instance, time, found);
        scan_lines(instance, time, degrees, found);
    }
    scan_time(instance, degrees.time, found);
    return found;
}

} // namespace survey
