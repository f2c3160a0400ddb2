#include "recovery.h"

namespace {

using namespace car;

constexpr double kAimAheadM = 18, kSteerGain = 1.5;
// Speed falls from the first to the second as the car points further from its aim.
constexpr double kAlignedSpeed = 20, kTurningSpeed = 8;
constexpr double kAlignedRad = 0.5, kTurningRad = 1.2;
// At full lock. And from the road's edge, for the car's centre: no barrier is nearer.
constexpr double kTurnRadiusM = 7.5, kRoomM = 1.5;
constexpr double kStuckSpeed = 0.7, kPatienceS = 0.7, kLeastReverseS = 1.0, kMostReverseS = 3;
constexpr double kWalkingSpeed = 3, kReverseSpeed = 6, kSkidSpeed = 4;

// How far out the car is, on the side that it points to.
double outwards_m(const CarState &car, double angle_rad) {
    return std::copysign(1.0, angle_rad) * car.offset_m;
}

// Whether a turn at full lock would meet the barrier.
bool is_blocked(const CarState &car, double angle_rad, double width_m) {
    const double furthest_m = outwards_m(car, angle_rad) + kTurnRadiusM * (1 - std::cos(angle_rad));
    return std::abs(angle_rad) > kAlignedRad && furthest_m > width_m / 2 + kRoomM;
}

// Whether it is blocked, and already on the half of the road that the barrier bounds.
bool is_cornered(const CarState &car, double angle_rad, double width_m) {
    return outwards_m(car, angle_rad) > 0 && is_blocked(car, angle_rad, width_m);
}

} // namespace

// It backs up when it is stuck, or when it is blocked and has slowed to a walk.
bool Recovery::should_reverse(const CarState &car, double angle_rad, double width_m) {
    const bool blocked = is_blocked(car, angle_rad, width_m);
    const bool room_behind = outwards_m(car, angle_rad) > -width_m / 2;
    stuck_s_ = std::abs(car.velocity.ahead) < kStuckSpeed ? stuck_s_ + kFrameS : 0;
    if (reversing_s_ > 0) {
        const bool done = reversing_s_ > kLeastReverseS && !(blocked && room_behind);
        reversing_s_ = done || reversing_s_ > kMostReverseS ? 0 : reversing_s_ + kFrameS;
        stuck_s_ = 0;
    } else if (stuck_s_ > kPatienceS || (is_cornered(car, angle_rad, width_m) &&
                                         std::abs(car.velocity.ahead) < kWalkingSpeed)) {
        reversing_s_ = kFrameS;
    }
    return reversing_s_ > 0;
}

Controls Recovery::steer(const CarState &car, double angle_rad, double width_m,
                         const Ground &ground) {
    const Velocity &velocity = car.velocity;
    const double astray_rad = angle_rad + std::atan(car.offset_m / kAimAheadM);
    const double lock = std::clamp(-kSteerGain * astray_rad, -1.0, 1.0);
    const Axles<double> grip = grip_n(velocity.ahead, 0.0, 0.0, ground);
    const double brake = grip.front / (kFrontBrakeShare * kBrakesN);
    if (should_reverse(car, angle_rad, width_m)) {
        return {.steer = -lock,
                .throttle = velocity.ahead < 1 && velocity.ahead > -kReverseSpeed ? 1.0 : 0,
                .brake = velocity.ahead > 1 ? brake : 0,
                .gear = -1};
    }
    const double turning = (std::abs(astray_rad) - kAlignedRad) / (kTurningRad - kAlignedRad);
    const double wanted_speed =
        std::lerp(kAlignedSpeed, kTurningSpeed, std::clamp(turning, 0.0, 1.0));
    // A glancing blow costs less than a stop, but one head on does not.
    const bool head_on = turning > 1 && is_cornered(car, angle_rad, width_m);
    if (head_on || velocity.ahead < -1 || std::abs(velocity.left) > kSkidSpeed ||
        velocity.ahead > wanted_speed + 2) {
        return {.steer = velocity.ahead > 0 ? lock / 2 : 0, .brake = brake, .gear = 1};
    }
    const double most_throttle = std::min(grip.rear / (drive(velocity.ahead, 1).full_n + 1), 1.0);
    const double throttle = std::clamp(wanted_speed - velocity.ahead, 0.0, most_throttle);
    return {.steer = lock, .throttle = throttle, .gear = 1};
}
