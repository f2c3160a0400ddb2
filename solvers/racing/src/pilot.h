// All of the driver but its perception: it maps the first lap, finds itself on the map after, and
// drives.
#pragma once

#include "attitude.h"
#include "control.h"
#include "recovery.h"

// What the pilot expects of the next frame, before seeing it.
struct Expectation {
    Motion motion;
    car::Posture posture;
    car::Ground ground;
    bool knows_road = false;
};

class Pilot {
  public:
    // Call it once for each frame, before `drive`.
    Expectation expect();
    Controls drive(const RoadView &view, const Motion &motion);

  private:
    void fuse_odometry(Motion motion);
    void observe(const RoadView &view);
    void start_new_map(const RoadView &view);
    double angle_rad() const;
    car::Ground ground() const;

    RoadMap map_;
    Estimator estimator_;
    Attitude attitude_;
    LinePlanner planner_;
    Recovery recovery_;
    Controls controls_;
    bool started_ = false;
    double declutched_s_ = 0;
    // How much the views of late contradict the map, from 0 to 1.
    double mismatch_ = 0;
};
