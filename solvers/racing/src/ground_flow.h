// Measures how far the car travelled between two frames, from the texture of the road just ahead.
#pragma once

#include "picture.h"
#include "pilot.h"

struct Travel {
    Reading ahead_m, left_m;
};

Travel measure_travel(const Picture &before, const Picture &now, const Expectation &expected,
                      double turn_rad);
