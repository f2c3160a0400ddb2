// TORCS's own graphics module, drawing the view from above the car's roof into memory.
#pragma once

#include <raceman.h>

#include <cstdint>
#include <vector>

struct CarPose {
    float x_m, y_m, floor_z_m, yaw_rad, pitch_rad, roll_rad;
};

class Camera {
  public:
    static constexpr int kWidth = 320, kHeight = 192;
    static constexpr float kFloorAboveRoadM = 0.1f, kLensAboveFloorM = 1.4f;

    Camera(tTrack *track, tSituation *situation);

    // RGB, with the top row first.
    const std::vector<std::uint8_t> &shoot(const CarPose &pose);

  private:
    tSituation *situation_;
    tGraphicItf graphics_{};
    std::vector<std::uint8_t> rgba_, rgb_;
};
