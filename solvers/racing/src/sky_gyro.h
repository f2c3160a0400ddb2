// Measures how the camera turned between two frames, from the sky and the far scenery.
#pragma once

#include "picture.h"

struct Rotation {
    // About the car's axes: roll, dip and turn.
    Eigen::Vector3d turn_rad;
    double yaw_error_rad;
};

Rotation measure_rotation(const Pyramid &before, const Pyramid &now, double expected_rad);
