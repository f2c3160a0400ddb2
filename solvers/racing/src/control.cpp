#include "control.h"

namespace {

using namespace car;

// The car is turned until it slides as the wanted force needs. This also catches a spin.
constexpr double kSlideGainPerS = 5;
// The share of the error in yaw rate to remove in one frame.
constexpr double kYawGain = 0.85;
constexpr double kMostFrontSlipRad = 0.25;
// Of the front tyres' grip.
constexpr double kMostDemand = 1.15;
// The throttle closes as the rear tyres' slip angle goes from the first to the second.
constexpr double kSlideBeginsRad = 0.16;
constexpr double kSlideEndsRad = 0.3;
// The driven wheels turn faster than the road, and reach the limiter first.
constexpr double kUpshiftRpm = 8850;
constexpr double kDownshiftRpm = 7800;
// First gear has more torque than the tyres can use, and leaving it takes a shift.
constexpr double kFirstGearSpeed = 12;

int choose_gear(double speed, int gear) {
    gear = std::max(gear, 1);
    if (gear < kTopGear && drive(speed, gear).rpm > kUpshiftRpm) {
        return gear + 1;
    }
    const bool lower_fits = gear > 2 ? drive(speed, gear - 1).rpm < kDownshiftRpm
                                     : gear == 2 && speed < kFirstGearSpeed;
    return lower_fits ? gear - 1 : gear;
}

// What an axle can give along the road while it gives `across_n`. A little is always allowed.
double spare_n(double grip_n, double across_n) {
    return std::max(std::sqrt(std::max(grip_n * grip_n - across_n * across_n, 0.0)), 0.2 * grip_n);
}

// The slip angle at which an axle gives these forces.
double slip_angle_rad(double along_n, double across_n, double grip_n) {
    const double force_n = std::hypot(along_n, across_n) + 1;
    return slip_for(force_n / grip_n) * across_n / force_n;
}

// The steering that gives this yaw rate a frame from now, by bisection on the model.
double steer_for(double yaw_rad_s, const Velocity &velocity, Controls controls,
                 const Ground &ground) {
    constexpr int kSteps = 5;
    const double rolling_rad =
        std::atan2(velocity.left + kFrontM * velocity.yaw_rad_s, velocity.ahead);
    double low = std::clamp((rolling_rad - kMostFrontSlipRad) / kSteerLockRad, -1.0, 1.0);
    double high = std::clamp((rolling_rad + kMostFrontSlipRad) / kSteerLockRad, -1.0, 1.0);
    for (int halving = 0; halving < 10; ++halving) {
        controls.steer = (low + high) / 2;
        Velocity next = velocity;
        for (int step = 0; step < kSteps; ++step) {
            const Velocity change = acceleration(next, controls, ground);
            next.left += change.left * kFrameS / kSteps;
            next.yaw_rad_s += change.yaw_rad_s * kFrameS / kSteps;
        }
        (next.yaw_rad_s < yaw_rad_s ? low : high) = controls.steer;
    }
    return controls.steer;
}

} // namespace

Controls follow_plan(Demand demand, const Velocity &velocity, const Ground &ground, int gear) {
    const double speed = std::hypot(velocity.ahead, velocity.left);
    // A plan that can no longer be met asks for more than there is, and that would spin the car.
    const double most = grip_n(speed, 0.0, demand.across, ground).front / kMassKg / kFrontShare;
    demand.across = std::clamp(demand.across, -kMostDemand * most, kMostDemand * most);
    const double side = demand.across + kGravity * ground.bank_rad;
    const double rear_side_n = kMassKg * (1 - kFrontShare) * side;
    const double rear_slip_rad = (kRearM * velocity.yaw_rad_s - velocity.left) / speed;
    const double resistance =
        kGravity * ground.grade + kDrag / kMassKg * speed * speed + std::abs(side * rear_slip_rad);
    const double push = demand.along + resistance;
    const Axles<double> grip = grip_n(speed, std::clamp(push, -30.0, 12.0), side, ground);

    // Turning comes first. A locked wheel does not steer, and a spinning one does not hold.
    const double traction_n = spare_n(grip.rear, rear_side_n);
    const double braking_n = spare_n(grip.front, kMassKg * side - rear_side_n) / kFrontBrakeShare;
    const double calm = std::clamp(
        (kSlideEndsRad - std::abs(rear_slip_rad)) / (kSlideEndsRad - kSlideBeginsRad), 0.0, 1.0);
    const double tyres_n = std::clamp(kMassKg * push, -braking_n, calm * traction_n);

    Controls controls{.gear = choose_gear(velocity.ahead, gear)};
    const Drive engine = drive(velocity.ahead, controls.gear);
    const double spin_up = tyres_n / kMassKg - resistance;
    const double wanted_n = tyres_n + spin_up * (kWheelsKg + engine.inertia_kg);
    controls.throttle =
        std::clamp((wanted_n - engine.closed_n) / (engine.full_n - engine.closed_n + 1), 0.0, 1.0);
    controls.brake = std::clamp((engine.closed_n - wanted_n) / kBrakesN, 0.0, 1.0);

    const double front_along_n = -kFrontBrakeShare * kBrakesN * controls.brake;
    const double rear_along_n = std::min(tyres_n, engine.full_n) - front_along_n;
    const double steady_slide_rad = kRearM * demand.across / (speed * speed) -
                                    slip_angle_rad(rear_along_n, rear_side_n, grip.rear);
    const double slide_rad = std::atan2(velocity.left, velocity.ahead);
    const double yaw_rad_s =
        demand.across / speed + kSlideGainPerS * (slide_rad - steady_slide_rad);
    controls.steer =
        steer_for(std::lerp(velocity.yaw_rad_s, yaw_rad_s, kYawGain), velocity, controls, ground);
    return controls;
}
