// TORCS's car1-trb1 as a bicycle with two load-sensitive tyres on each axle.
// The figures come from the car's parameter file.
#pragma once

#include <algorithm>
#include <cmath>

#include "game.h"

namespace car {

constexpr double kGravity = 9.80665;
constexpr double kMassKg = 1156, kYawInertia = 1113;
// Four wheels, spun up with the car.
constexpr double kWheelsKg = 49;
constexpr double kFrontM = 1.267, kRearM = 1.373, kWheelbaseM = kFrontM + kRearM;
constexpr double kTrackM = 1.64, kCentreHeightM = 0.35;
constexpr double kFrontShare = kRearM / kWheelbaseM;
constexpr double kSteerLockRad = 21 * M_PI / 180;
// Newtons for each (m/s)^2.
constexpr double kDrag = 0.673, kFrontDownforce = 0.81, kRearDownforce = 1.96;
constexpr double kBrakesN = 49400, kFrontBrakeShare = 0.73;
constexpr double kShiftS = 0.15, kLimiterRpm = 9152;
constexpr int kTopGear = 6;

// The road under the car. Bank is positive where the left edge is higher.
struct Ground {
    double grade = 0, sag_per_m = 0, bank_rad = 0, friction = 1;
};

template <typename Scalar> struct Axles { Scalar front, rear; };

// The force of an axle's tyres when tyre_curve is 1. Grip per newton falls as load rises.
template <typename Scalar>
Scalar axle_grip_n(const Scalar &load_n, const Scalar &transfer_n, double resting_n) {
    using std::exp;
    const double fade_per_n = std::log(0.25) / (1.2 * resting_n / 2);
    const Scalar outer_n = load_n / 2 + transfer_n, inner_n = load_n / 2 - transfer_n;
    return 1.6 * 0.8 *
           (load_n + outer_n * exp(fade_per_n * outer_n) + inner_n * exp(fade_per_n * inner_n));
}

// `push` and `side` are the accelerations that the tyres give.
template <typename Scalar>
Axles<Scalar> grip_n(const Scalar &speed, const Scalar &push, const Scalar &side,
                     const Ground &ground) {
    constexpr double kFrontCamberGain = 1.048, kRearCamberGain = 1.04, kLeastLoadN = 1500;
    const Scalar weight_n = kMassKg * (kGravity + ground.sag_per_m * speed * speed);
    const Scalar pitch_n = kMassKg * kCentreHeightM / kWheelbaseM * push;
    const Scalar roll_n = kMassKg * kCentreHeightM / kTrackM / 2 * side;
    const auto axle = [&](Scalar load_n, double share, double gain) -> Scalar {
        if (load_n < kLeastLoadN) {
            load_n = Scalar(kLeastLoadN);
        }
        // The inner wheel can do no more than lift.
        Scalar transfer_n = roll_n < 0 ? Scalar(-roll_n) : roll_n;
        if (transfer_n > load_n / 2) {
            transfer_n = load_n / 2;
        }
        return gain * ground.friction * axle_grip_n(load_n, transfer_n, share * kMassKg * kGravity);
    };
    return {axle(kFrontShare * weight_n + kFrontDownforce * speed * speed - pitch_n, kFrontShare,
                 kFrontCamberGain),
            axle((1 - kFrontShare) * weight_n + kRearDownforce * speed * speed + pitch_n,
                 1 - kFrontShare, kRearCamberGain)};
}

// Pacejka's formula: the share of its grip that a tyre gives at a combined slip.
double tyre_curve(double slip);
// Its inverse, up to the slip beyond which little more is gained.
double slip_for(double share);

// What the engine does at the rear tyres, in gear. Neutral gives nothing.
struct Drive {
    double rpm, full_n, closed_n, inertia_kg;
};
Drive drive(double speed, int gear);

struct Velocity {
    double ahead = 0, left = 0, yaw_rad_s = 0;
};

// The body on its springs, relative to the road. Positive is nose down, and left side up.
struct Posture {
    double pitch_rad = 0, roll_rad = 0, lens_height_m = kLensHeightM;
};
Posture posture(const Velocity &velocity, double speeding_up, const Ground &ground);

// The rate of change of each part of the velocity. Pass gear 0 while the clutch is out.
Velocity acceleration(const Velocity &velocity, const Controls &controls, const Ground &ground);

} // namespace car
