// The car's climb and lean against gravity. The camera's turns are precise but drift, and the
// network's readings are rough but do not, so each angle has a small Kalman filter of both.
#pragma once

#include "road_view.h"

class Attitude {
  public:
    // Returns the turn as a change of compass heading.
    Reading turn(const Motion &motion);
    // Whether `turn` can follow the climb and the lean by this motion.
    static bool can_follow(const Motion &motion);
    // For a car that runs along the road.
    void correct(const RoadView &view);

    double climb_rad() const {
        return climb_.value_rad;
    }
    // Positive with the left side up.
    double lean_rad() const {
        return lean_.value_rad;
    }

  private:
    struct Angle {
        double value_rad = 0, variance = 0.01;
        void correct(Reading reading);
    };

    Angle climb_, lean_;
};
