#include "car.h"

#include <array>

namespace car {
namespace {

constexpr double kUsefulSlip = 0.3;
// Slip is a ratio to speed, so the equations would be too stiff below this.
constexpr double kCrawlSpeed = 4;

struct Force {
    double along_n, across_n;
};

// A wheel spins up or slows until it gives `wanted_n`, and that slip costs it sideways force.
Force tyre_force(double wanted_n, double slip_angle_rad, double grip_n) {
    const double across = std::sin(slip_angle_rad);
    double along = 0, stiffness_n = 0;
    for (int pass = 0; pass < 8; ++pass) {
        const double slip = std::sqrt(along * along + across * across + 1e-8);
        stiffness_n = grip_n * tyre_curve(slip) / slip;
        along = std::clamp(wanted_n / stiffness_n, -1.0, 1.0);
    }
    const double most_n = grip_n * tyre_curve(1);
    return {std::clamp(wanted_n, -most_n, most_n), -stiffness_n * across};
}

double full_torque_nm(double rpm) {
    constexpr std::array<double, 11> kEachThousand = {100, 160, 190, 280, 350, 405,
                                                      443, 465, 483, 415, 360};
    const int below = std::min(static_cast<int>(rpm / 1000), 9);
    return std::lerp(kEachThousand[below], kEachThousand[below + 1], rpm / 1000 - below);
}

} // namespace

double tyre_curve(double slip) {
    constexpr double kShape = 1.41, kStiffness = 20 / kShape, kCurvature = 0.7, kSkidGain = 0.3;
    const double x = kStiffness * slip;
    return std::sin(kShape * std::atan((1 - kCurvature) * x + kCurvature * std::atan(x))) *
           (1 + kSkidGain * slip);
}

double slip_for(double share) {
    double low = 0, high = kUsefulSlip;
    for (int halving = 0; halving < 14; ++halving) {
        const double middle = (low + high) / 2;
        (tyre_curve(middle) < share ? low : high) = middle;
    }
    return low;
}

Drive drive(double speed, int gear) {
    constexpr std::array<double, kTopGear + 2> kRatios = {-2, 0, 3, 1.9, 1.4, 1.1, 0.9, 0.77};
    constexpr double kFinalDrive = 4.5, kTyreRadiusM = 0.3276, kEngineInertia = 0.2423;
    constexpr double kIdleRpm = 900, kMostRpm = 10000, kEngineBraking = 0.33;
    const double radians_per_m = kRatios[gear + 1] * kFinalDrive / kTyreRadiusM;
    const double rpm = std::clamp(speed * radians_per_m * 30 / M_PI, kIdleRpm, kMostRpm);
    const double full_n = rpm > kLimiterRpm ? 0 : full_torque_nm(rpm) * radians_per_m;
    return {rpm, full_n, -full_n * kEngineBraking * (rpm - kIdleRpm) / (kMostRpm - kIdleRpm),
            kEngineInertia * radians_per_m * radians_per_m};
}

// A least-squares fit to the true states of a recorded race. It leaves 0.001 rad and 2 mm.
Posture posture(const Velocity &velocity, double speeding_up, const Ground &ground) {
    const double squared = velocity.ahead * velocity.ahead, heave = squared * ground.sag_per_m;
    const double side = std::clamp(velocity.ahead * velocity.yaw_rad_s, -30.0, 30.0);
    return {2.1e-3 - 4.4e-4 * speeding_up - 1.8e-6 * squared + 1.6e-4 * heave, 2.7e-4 * side,
            kLensHeightM + 3.5e-3 - 7.2e-6 * squared - 2.7e-3 * heave};
}

Velocity acceleration(const Velocity &velocity, const Controls &controls, const Ground &ground) {
    const auto [ahead, left, yaw_rad_s] = velocity;
    const Drive engine = drive(ahead, controls.gear);
    const double engine_n = std::lerp(engine.closed_n, engine.full_n, controls.throttle);
    const double brakes_n = kBrakesN * controls.brake * std::clamp(ahead, -1.0, 1.0);
    const double drag_n = kDrag * ahead * std::abs(ahead);
    const double push = (engine_n - brakes_n) / (kMassKg + kWheelsKg + engine.inertia_kg);
    const auto grip = grip_n(ahead, std::clamp(push, -25.0, 25.0), ahead * yaw_rad_s, ground);

    const double steer_rad = kSteerLockRad * controls.steer;
    const double rolling = std::max(std::abs(ahead), kCrawlSpeed);
    const double front_slip_rad =
        std::atan((left + kFrontM * yaw_rad_s) / rolling) - steer_rad * ahead / rolling;
    const double spin_up = push - drag_n / kMassKg;
    const Force front = tyre_force(-kFrontBrakeShare * brakes_n - spin_up * kWheelsKg / 2,
                                   front_slip_rad, grip.front);
    const Force rear = tyre_force(engine_n - (1 - kFrontBrakeShare) * brakes_n -
                                      spin_up * (kWheelsKg / 2 + engine.inertia_kg),
                                  std::atan((left - kRearM * yaw_rad_s) / rolling), grip.rear);
    const double sine = std::sin(steer_rad), cosine = std::cos(steer_rad);
    const double front_ahead_n = front.along_n * cosine - front.across_n * sine;
    const double front_left_n = front.along_n * sine + front.across_n * cosine;
    return {(front_ahead_n + rear.along_n - drag_n) / kMassKg - kGravity * ground.grade +
                left * yaw_rad_s,
            (front_left_n + rear.across_n) / kMassKg - kGravity * ground.bank_rad -
                ahead * yaw_rad_s,
            (kFrontM * front_left_n - kRearM * rear.across_n) / kYawInertia};
}

} // namespace car
