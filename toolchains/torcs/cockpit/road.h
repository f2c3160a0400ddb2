// Positions on a track, by TORCS's own geometry.
#pragma once

#include <track.h>

#include <vector>

#include "camera.h"

// The layout of racegame.records.CENTRE_LINE.
struct CentrePoint {
    double station_m, x_m, y_m, z_m, heading_rad, bank_rad, width_m, friction;
};

// Points at equal steps of about a metre, from the start line.
std::vector<CentrePoint> centre_line(tTrack *track);

// The pose of a car that stands `offset_m` left of the centre, turned `angle_rad` to the left.
CarPose standing_pose(tTrack *track, double station_m, double offset_m, double angle_rad);
