#include "estimator.h"

#include <complex>
#include <utility>

namespace {

// What the model leaves out, as accelerations held for a frame: ahead, left and of yaw.
const Eigen::Vector3d kDisturbance{1.5, 2.0, 3.0};
constexpr double kJoltRad = 0.002, kJoltM = 0.003;
// The map's errors, for each metre driven.
constexpr double kOffsetDrift = 0.015, kStationDrift = 0.05;
// More in a bend, which may begin a few metres from where the map has it.
constexpr double kBendDriftM = 2;
constexpr double kWidthErrorM = 0.05;
// The network errs alike from frame to frame and from range to range, so each reading counts less.
constexpr double kOffsetInflation = 2.5, kHeadingInflation = 4;
// Further off, the network makes bends out to be gentler than they are, and so further away.
constexpr double kPlacingRangeM = 26;
// Curvature below this may be noise of the map, and says nothing of the station.
constexpr double kStraightPerM = 0.0015;
const Eigen::Vector3d kFastest{100, 100, 9};
constexpr double kMostVariance = 1e3;
// In standard deviations.
constexpr double kOutlier = 2.5, kKnock = 5;

} // namespace

Estimator::Estimator() {
    covariance_(kOffset, kOffset) = 25;
}

Estimator::Vector Estimator::advance(Vector x, const Eigen::Vector3d &disturbance,
                                     Controls controls, double declutched_s, const RoadMap &map) {
    constexpr int kSteps = 10;
    constexpr double kStepS = kFrameS / kSteps;
    const int gear = controls.gear;
    x.tail<3>().setZero();
    for (int step = 0; step < kSteps; ++step) {
        x.segment<3>(kAhead) = x.segment<3>(kAhead).cwiseMin(kFastest).cwiseMax(-kFastest);
        controls.gear = (step + 0.5) * kStepS < declutched_s ? 0 : gear;
        const car::Velocity change = car::acceleration({x[kAhead], x[kLeft], x[kYawRate]}, controls,
                                                       map.ground(x[kStation], x[kOffset]));
        const std::complex<double> step_m(x[kAhead] * kStepS, x[kLeft] * kStepS);
        const double half_turn_rad = x[kYawRate] * kStepS / 2;
        const auto on_road_m = step_m * std::polar(1.0, x[kYaw] - map.at(x[kStation]).heading_rad);
        const auto moved_m = step_m * std::polar(1.0, x[kTurned] + half_turn_rad);
        const double stretch = std::max(1 - x[kOffset] * map.curvature_per_m(x[kStation]), 0.3);
        x[kStation] += on_road_m.real() / stretch;
        x[kOffset] += on_road_m.imag();
        x[kMovedAhead] += moved_m.real();
        x[kMovedLeft] += moved_m.imag();
        x[kYaw] += 2 * half_turn_rad;
        x[kTurned] += 2 * half_turn_rad;
        x.segment<3>(kAhead) +=
            kStepS * (Eigen::Vector3d(change.ahead, change.left, change.yaw_rad_s) + disturbance);
    }
    return x;
}

void Estimator::predict(const Controls &controls, double declutched_s, const RoadMap &map) {
    constexpr double kNudge = 1e-4;
    const auto after = [&](const Vector &before, const Eigen::Vector3d &disturbance) {
        return advance(before, disturbance, controls, declutched_s, map);
    };
    const Vector next = after(state_, Eigen::Vector3d::Zero());
    Matrix transition = Matrix::Zero();
    for (int part = kOffset; part < kMovedAhead; ++part) {
        const Vector nudged = state_ + kNudge * Vector::Unit(part);
        transition.col(part) = (after(nudged, Eigen::Vector3d::Zero()) - next) / kNudge;
    }
    // The map's roughness would make the station seem to matter to all the rest.
    transition.col(kStation) = Vector::Unit(kStation);
    transition(kOffset, kStation) = -next[kMovedAhead] * map.curvature_per_m(next[kStation]);
    if (!map.is_closed()) {
        transition(kOffset, kStation) = transition(kOffset, kYaw) = 0;
    }
    covariance_ = transition * covariance_ * transition.transpose();
    // In a crash the model is unstable, and rounding can then spoil the covariance.
    const Vector variances = covariance_.diagonal();
    if (!covariance_.allFinite()) {
        covariance_ = Matrix::Identity();
    } else if (variances.minCoeff() < 0 || variances.maxCoeff() > kMostVariance) {
        covariance_ = variances.cwiseAbs().cwiseMin(kMostVariance / 10).asDiagonal();
    }
    for (int axis = 0; axis < 3; ++axis) {
        const Vector effect = (after(state_, kNudge * Eigen::Vector3d::Unit(axis)) - next) /
                              kNudge * kDisturbance[axis];
        covariance_ += effect * effect.transpose();
    }
    // Bumps also move the car within a frame and leave its velocity as it was. Without this, the
    // velocity that is inferred from each frame's travel rings.
    const Vector jolt_of_yaw = kJoltRad * (Vector::Unit(kYaw) + Vector::Unit(kTurned));
    const Vector jolt_aside = kJoltM * (Vector::Unit(kOffset) + Vector::Unit(kMovedLeft));
    covariance_ += jolt_of_yaw * jolt_of_yaw.transpose() + jolt_aside * jolt_aside.transpose();
    const double drift = kOffsetDrift + kBendDriftM * std::abs(map.curvature_per_m(next[kStation]));
    covariance_(kOffset, kOffset) += std::pow(drift * next[kMovedAhead], 2) + 1e-4;
    if (map.is_closed()) {
        covariance_(kStation, kStation) += std::pow(kStationDrift * next[kMovedAhead], 2);
        covariance_(kYaw, kYaw) += 1e-6;
    }
    state_ = next;
}

double Estimator::fuse(const Vector &sensitivity, double innovation, double error, double outlier) {
    const Vector shared = covariance_ * sensitivity;
    double variance = sensitivity.dot(shared) + error * error;
    const double deviations = std::abs(innovation) / std::sqrt(variance);
    variance *= std::max(1.0, deviations / outlier);
    state_ += shared * innovation / variance;
    covariance_ -= shared * shared.transpose() / variance;
    return deviations;
}

void Estimator::fuse_move(Index move, Index rate, Reading reading) {
    const double surprise = reading.value - state_[move];
    const bool odd = std::abs(surprise) >
                     kKnock * std::sqrt(covariance_(move, move) + reading.error * reading.error);
    // One odd reading is an outlier. Two in a row mean that something has hit the car.
    if (std::exchange(was_odd_[move - kMovedAhead], odd) && odd) {
        Vector knock = surprise * (Vector::Unit(move) + Vector::Unit(rate) / kFrameS);
        knock[kYaw] = knock[kTurned];
        covariance_ += knock * knock.transpose();
    }
    fuse(Vector::Unit(move), surprise, reading.error, move == kTurned ? INFINITY : kOutlier);
}

void Estimator::fuse_motion(const Motion &motion) {
    fuse_move(kTurned, kYawRate, motion.turn_rad);
    fuse_move(kMovedAhead, kAhead, motion.ahead_m);
    fuse_move(kMovedLeft, kLeft, motion.left_m);
}

void Estimator::fuse_gaps(RoadView::Gaps gaps, double ahead_m, const RoadMap &map) {
    // The spot's offset from the map's centre line, by walking along that line until abreast.
    constexpr int kSteps = 6;
    double station_m = state_[kStation];
    const auto way = [&](double at_m) { return std::polar(1.0, map.at(at_m).heading_rad); };
    auto spot_m =
        std::polar(ahead_m, state_[kYaw]) + std::complex(0.0, state_[kOffset]) * way(station_m);
    for (int step = 0; step < kSteps; ++step) {
        const double run_m = std::clamp((spot_m / way(station_m)).real(), -3.0, 3.0);
        spot_m -= run_m * way(station_m + run_m / 2);
        station_m += run_m;
    }
    const double offset_m = (spot_m / way(station_m)).imag(), half_width_m = map.width_m() / 2;
    // A car that faces backwards has the edges the other way round.
    if (std::cos(state_[kYaw] - map.at(station_m).heading_rad) < 0) {
        std::swap(gaps.left_m, gaps.right_m);
    }
    const auto weight = [](Reading gap_m) {
        return 1 / (gap_m.error * gap_m.error + kWidthErrorM * kWidthErrorM);
    };
    const double left = weight(gaps.left_m), right = weight(gaps.right_m);
    const double seen_m = std::lerp(half_width_m - gaps.left_m.value,
                                    gaps.right_m.value - half_width_m, right / (left + right));
    Vector sensitivity = Vector::Unit(kOffset);
    if (map.is_closed()) {
        sensitivity[kYaw] = ahead_m;
        sensitivity[kStation] =
            -std::sin(map.at(station_m).heading_rad - map.at(state_[kStation]).heading_rad);
    }
    // The view is never taken for an outlier: leaving the road is worse than a swerve.
    fuse(sensitivity, seen_m - offset_m, kOffsetInflation / std::sqrt(left + right), INFINITY);
}

double Estimator::fuse_headings(const RoadView::Profile &headings_rad, const RoadMap &map) {
    int used = 0, contradicted = 0;
    for (std::size_t range = 1; kRangesM[range] < kPlacingRangeM; range += 2, ++used) {
        const double station_m = state_[kStation] + kRangesM[range];
        const double curvature = map.curvature_per_m(station_m);
        Vector sensitivity = -Vector::Unit(kYaw);
        sensitivity[kStation] = std::abs(curvature) > kStraightPerM ? curvature : 0;
        const double expected_rad = map.at(station_m).heading_rad - state_[kYaw];
        const Reading seen = headings_rad[range];
        contradicted += fuse(sensitivity, seen.value - expected_rad, kHeadingInflation * seen.error,
                             kOutlier) > kOutlier;
    }
    return static_cast<double>(contradicted) / used;
}

void Estimator::restart_stations() {
    state_[kStation] = 0;
    covariance_.row(kStation).setZero();
    covariance_.col(kStation).setZero();
}

void Estimator::turn(double angle_rad) {
    state_[kYaw] += angle_rad;
}

CarState Estimator::state() const {
    return {state_[kStation],
            state_[kOffset],
            state_[kYaw],
            {state_[kAhead], state_[kLeft], state_[kYawRate]}};
}

Motion Estimator::motion() const {
    const auto part = [&](Index index) {
        return Reading{state_[index], std::sqrt(covariance_(index, index))};
    };
    return {part(kMovedAhead), part(kMovedLeft), part(kTurned)};
}
