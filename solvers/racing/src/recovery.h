// Drives back on to the road and along it: from the grid, the verge or a spin.
#pragma once

#include "estimator.h"

class Recovery {
  public:
    // `angle_rad` is the car's heading less the road's, within half a turn.
    Controls steer(const CarState &car, double angle_rad, double width_m,
                   const car::Ground &ground);

  private:
    bool should_reverse(const CarState &car, double angle_rad, double width_m);

    double stuck_s_ = 0, reversing_s_ = 0;
};
