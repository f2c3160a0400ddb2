// Finds the line and speeds of least time over the next 240 m, again at every frame.
//
// The unknowns are an offset and a speed at each node. Three nodes give a curvature and two an
// acceleration, so the car's limits are functions of neighbours and the Newton system is banded.
// Limits are relaxed barriers, which also give the least bad plan when the car is past them.
#pragma once

#include <vector>

#include "estimator.h"

// Along and across the car's path, in m/s^2.
struct Demand {
    double along = 0, across = 0;
};

class LinePlanner {
  public:
    // The accelerations with which the best plan begins.
    Demand plan(const CarState &car, const RoadMap &map);

    // For when the car has left the plan, or the map's stations have changed.
    void forget() {
        unknowns_.clear();
    }

  private:
    // Returns how many nodes the last plan reaches.
    int carry_over(const CarState &car);

    // Offset and speed in turn, from the car's own.
    std::vector<double> unknowns_;
    int next_node_ = 0;
    Demand demand_;
};
