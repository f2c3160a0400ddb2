#include "attitude.h"

#include <algorithm>
#include <cmath>

namespace {

// The network errs alike for many frames, so each reading counts for little.
constexpr double kInflation = 8;
constexpr double kMostErrorRad = 0.02, kSteepestRad = 0.5;

} // namespace

bool Attitude::can_follow(const Motion &motion) {
    return motion.turn_rad.error < kMostErrorRad;
}

// The rates of Euler angles, from those about the body's axes.
Reading Attitude::turn(const Motion &motion) {
    const double sine = std::sin(lean_rad()), cosine = std::cos(lean_rad());
    const auto [turn_rad, error_rad] = motion.turn_rad;
    const double heading_rad = (motion.dip_rad * sine + turn_rad * cosine) / std::cos(climb_rad());
    if (can_follow(motion)) {
        lean_.value_rad += motion.roll_rad - heading_rad * std::sin(climb_rad());
        climb_.value_rad += turn_rad * sine - motion.dip_rad * cosine;
    }
    for (Angle *angle : {&climb_, &lean_}) {
        angle->value_rad = std::clamp(angle->value_rad, -kSteepestRad, kSteepestRad);
        angle->variance += std::pow(std::min(error_rad, kMostErrorRad), 2);
    }
    return {heading_rad, error_rad};
}

void Attitude::correct(const RoadView &view) {
    // The road's slopes, turned into the car's axes.
    const double angle_rad = -view.heading_rad[0].value;
    const Reading grade = view.grade[0], bank = view.bank_rad[0];
    const double sine = std::sin(angle_rad), cosine = std::cos(angle_rad);
    climb_.correct({grade.value * cosine + bank.value * sine, grade.error});
    lean_.correct({bank.value * cosine - grade.value * sine, bank.error});
}

void Attitude::Angle::correct(Reading reading) {
    const double gain = variance / (variance + std::pow(kInflation * reading.error, 2));
    value_rad += gain * (reading.value - value_rad);
    variance *= 1 - gain;
}
