// Turns wanted accelerations into steering, pedals and a gear, by inverting the car's model.
#pragma once

#include "line_planner.h"

Controls follow_plan(Demand demand, const car::Velocity &velocity, const car::Ground &ground,
                     int gear);
