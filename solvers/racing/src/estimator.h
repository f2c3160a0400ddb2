// An extended Kalman filter of the car's place on the map and its velocity.
// The car's model predicts; odometry and the view of the road correct.
#pragma once

#include <Eigen/Core>

#include "road_map.h"

struct CarState {
    double station_m, offset_m, yaw_rad;
    car::Velocity velocity;
};

class Estimator {
  public:
    Estimator();

    // Moves on by one frame. The engine is out of gear for the first `declutched_s` of it.
    void predict(const Controls &controls, double declutched_s, const RoadMap &map);
    void fuse_motion(const Motion &motion);
    // `gaps` are those of the spot `ahead_m` in front of the car.
    void fuse_gaps(RoadView::Gaps gaps, double ahead_m, const RoadMap &map);
    // Places the car along a closed map, by the bends that it sees. Returns the share of the
    // readings that the map contradicts.
    double fuse_headings(const RoadView::Profile &headings_rad, const RoadMap &map);

    void restart_stations();
    void turn(double angle_rad);

    CarState state() const;
    // Of the frame just predicted.
    Motion motion() const;

  private:
    enum Index {
        kStation,
        kOffset,
        kYaw,
        kAhead,
        kLeft,
        kYawRate,
        kMovedAhead,
        kMovedLeft,
        kTurned,
        kSize
    };
    using Vector = Eigen::Matrix<double, kSize, 1>;
    using Matrix = Eigen::Matrix<double, kSize, kSize>;

    static Vector advance(Vector state, const Eigen::Vector3d &disturbance, Controls controls,
                          double declutched_s, const RoadMap &map);
    // Returns the innovation in standard deviations. One beyond `outlier` is trusted less (Huber).
    double fuse(const Vector &sensitivity, double innovation, double error, double outlier);
    void fuse_move(Index move, Index rate, Reading reading);

    Vector state_ = Vector::Zero();
    Matrix covariance_ = Matrix::Zero();
    std::array<bool, 3> was_odd_{};
};
