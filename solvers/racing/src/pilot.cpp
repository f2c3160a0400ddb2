#include "pilot.h"

namespace {

// Beyond this angle to the road, the view is too poor to map by and the plan is given up.
constexpr double kAskewRad = 0.8;
// Beyond this, the network cannot tell which way the road runs.
constexpr double kCrosswiseRad = 1.2;
// The planner knows the verge's grip, and leaves it sooner than recovery does.
constexpr double kSlowestPlannedSpeed = 6, kMostPlannedSlideRad = 0.5, kFarOffRoadM = 8;
constexpr double kLeastSlopeRunM = 0.3;
// About a second of views must contradict the map before it is dropped.
constexpr double kMismatchGain = 0.05, kMostMismatch = 0.35;

} // namespace

Expectation Pilot::expect() {
    if (!started_) {
        return {};
    }
    const double speed_before = estimator_.state().velocity.ahead;
    estimator_.predict(controls_, declutched_s_, map_);
    declutched_s_ = std::max(declutched_s_ - kFrameS, 0.0);
    const car::Velocity velocity = estimator_.state().velocity;
    const double speeding_up = (velocity.ahead - speed_before) / kFrameS;
    return {estimator_.motion(), car::posture(velocity, speeding_up, ground()), ground(),
            map_.is_closed()};
}

Controls Pilot::drive(const RoadView &view, const Motion &motion) {
    if (started_) {
        fuse_odometry(motion);
    } else {
        start_new_map(view);
        started_ = true;
    }
    observe(view);

    const CarState car = estimator_.state();
    const double slide_rad = std::atan2(car.velocity.left, car.velocity.ahead);
    const int last_gear = controls_.gear;
    if (car.velocity.ahead > kSlowestPlannedSpeed && std::abs(slide_rad) < kMostPlannedSlideRad &&
        std::abs(angle_rad() + slide_rad) < kAskewRad &&
        std::abs(car.offset_m) < map_.width_m() / 2 + kFarOffRoadM) {
        controls_ = follow_plan(planner_.plan(car, map_), car.velocity, ground(), last_gear);
    } else {
        planner_.forget();
        controls_ = recovery_.steer(car, angle_rad(), map_.width_m(), ground());
    }
    if (controls_.gear != last_gear) {
        declutched_s_ = car::kShiftS;
    }
    return controls_;
}

car::Ground Pilot::ground() const {
    const CarState car = estimator_.state();
    return map_.ground(car.station_m, car.offset_m);
}

void Pilot::fuse_odometry(Motion motion) {
    const double climb_before_rad = attitude_.climb_rad();
    motion.turn_rad = attitude_.turn(motion);
    estimator_.fuse_motion(motion);
    const double run_m = estimator_.motion().ahead_m.value;
    if (!map_.is_closed() && Attitude::can_follow(motion) && run_m > kLeastSlopeRunM &&
        std::abs(angle_rad()) < kAskewRad) {
        const double sag_per_m = (attitude_.climb_rad() - climb_before_rad) / run_m;
        map_.add_slopes({attitude_.climb_rad(), sag_per_m, attitude_.lean_rad()},
                        estimator_.state().station_m - run_m / 2, run_m);
    }
}

void Pilot::observe(const RoadView &view) {
    const double expected_offset_m = estimator_.state().offset_m;
    if (std::abs(std::cos(angle_rad())) > std::cos(kCrosswiseRad)) {
        estimator_.fuse_gaps(view.at_car, 0, map_);
    }
    if (std::abs(angle_rad()) > kAskewRad) {
        return;
    }
    attitude_.correct(view);
    // A whole spin leaves the yaw a full turn from the map's heading.
    const CarState car = estimator_.state();
    estimator_.turn(map_.at(car.station_m).heading_rad + angle_rad() - car.yaw_rad);
    double contradicted = 0;
    estimator_.fuse_gaps(view.at_probe, kProbeM, map_);
    if (map_.is_closed()) {
        contradicted = estimator_.fuse_headings(view.heading_rad, map_);
    } else {
        const Reading seen = view.heading_rad[0];
        contradicted = std::abs(seen.value + angle_rad()) > 0.1 + 5 * seen.error;
        map_.add_misfit(estimator_.state().offset_m - expected_offset_m, car.station_m);
        map_.add(view, car.station_m, estimator_.state().yaw_rad);
        estimator_.turn(-map_.try_closing(car.station_m));
    }
    mismatch_ += kMismatchGain * (contradicted - mismatch_);
    if (mismatch_ > kMostMismatch) {
        start_new_map(view);
    }
}

void Pilot::start_new_map(const RoadView &view) {
    estimator_.restart_stations();
    map_ = {};
    map_.add(view, 0, estimator_.state().yaw_rad);
    planner_.forget();
    mismatch_ = 0;
}

double Pilot::angle_rad() const {
    const CarState car = estimator_.state();
    return std::remainder(car.yaw_rad - map_.at(car.station_m).heading_rad, 2 * M_PI);
}
