#include "lap_finder.h"

#include <algorithm>
#include <cmath>
#include <complex>

namespace {

constexpr double kShortestLapM = 600, kLeastOverlapM = 100;
// What odometry may drift in a lap: in heading, and in position for each metre.
constexpr double kMostDriftRad = 0.3, kMostDriftShare = 0.05;
constexpr double kLeastBendRad = 0.35, kMostScatterRad = 0.025;

struct Difference {
    double mean_rad, variance;
};

// Between the headings from node `shift` on, and as many from the start.
Difference compare(const std::vector<double> &headings_rad, int shift) {
    const int count = headings_rad.size() - shift;
    double sum = 0, squares = 0;
    for (int index = 0; index < count; ++index) {
        const double difference = headings_rad[shift + index] - headings_rad[index];
        sum += difference, squares += difference * difference;
    }
    return {sum / count, squares / count - std::pow(sum / count, 2)};
}

} // namespace

std::optional<Lap> find_lap(const std::vector<double> &headings_rad, double step_m) {
    std::complex<double> position_m;
    const int nodes = headings_rad.size();
    for (int shift = 1; shift < nodes - kLeastOverlapM / step_m; ++shift) {
        position_m += std::polar(step_m, (headings_rad[shift - 1] + headings_rad[shift]) / 2);
        if (shift * step_m < kShortestLapM ||
            std::abs(position_m) > kMostDriftShare * shift * step_m) {
            continue;
        }
        const auto [least, most] =
            std::minmax_element(headings_rad.begin(), headings_rad.end() - shift);
        const auto [turn_rad, variance] = compare(headings_rad, shift);
        const double drift_rad = std::remainder(turn_rad, 2 * M_PI);
        if (*most - *least < kLeastBendRad || std::abs(drift_rad) > kMostDriftRad ||
            variance > kMostScatterRad * kMostScatterRad) {
            continue;
        }
        const double before = compare(headings_rad, shift - 1).variance;
        const double after = compare(headings_rad, shift + 1).variance;
        if (variance < before && variance <= after) {
            const double vertex = (before - after) / (before - 2 * variance + after) / 2;
            return Lap{(shift + vertex) * step_m, turn_rad - drift_rad, drift_rad};
        }
    }
    return std::nullopt;
}

std::optional<Lap> guess_lap(const std::vector<double> &headings_rad, double step_m) {
    constexpr double kStraightM = 24, kMostBendRad = 0.03, kMostMissM = 15;
    const int nodes = headings_rad.size(), straight = kStraightM / step_m;
    if (nodes * step_m < kShortestLapM) {
        return std::nullopt;
    }
    const double turn_rad = compare(headings_rad, nodes - straight).mean_rad;
    const double drift_rad = std::remainder(turn_rad, 2 * M_PI);
    if (std::abs(headings_rad.back() - headings_rad[nodes - straight]) > kMostBendRad ||
        std::abs(turn_rad) < M_PI || std::abs(drift_rad) > kMostDriftRad) {
        return std::nullopt;
    }
    std::complex<double> position_m;
    for (int index = 1; index < nodes; ++index) {
        const double heading_rad = (headings_rad[index - 1] + headings_rad[index]) / 2;
        position_m += std::polar(step_m, heading_rad - headings_rad[0] - drift_rad * index / nodes);
    }
    if (std::abs(position_m - kStraightM) > kMostMissM) {
        return std::nullopt;
    }
    return Lap{(nodes - 1) * step_m - position_m.real(), turn_rad - drift_rad, drift_rad};
}
