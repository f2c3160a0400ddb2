// Turns wanted accelerations into steering, pedals and a gear, by inverting the car's model.
#pragma once

#include "line_planner.h"

Controls follow_plan(Demand demand, const car::Velocity &velocity, const car::Ground &ground,
                     int gear);

// Drives slowly back on to the road and along it: from the grid, the verge or a spin.
class Recovery {
  public:
    // `angle_rad` is the car's heading less the road's, within half a turn.
    Controls steer(const CarState &car, double angle_rad, const car::Ground &ground);

  private:
    double stuck_s_ = 0, reversing_s_ = 0;
};
