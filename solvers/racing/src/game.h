// What the game gives and takes. Everywhere, x is ahead, y is left, and left turns are positive.
#pragma once

#include <array>
#include <cstdint>

constexpr int kFrameWidth = 320, kFrameHeight = 192;
constexpr double kFrameS = 0.05;
// 67.5 degrees from top to bottom.
constexpr double kFocalPx = 143.674;
constexpr double kLensHeightM = 1.5;

using Frame = std::array<std::uint8_t, kFrameWidth * kFrameHeight * 3>;

struct Controls {
    double steer = 0, throttle = 0, brake = 0;
    int gear = 0;
};

// A measurement and its standard deviation.
struct Reading {
    double value = 0, error = 1e3;
};

// How the car moved since the last frame, in the axes that it had then.
struct Motion {
    Reading ahead_m, left_m, turn_rad;
    // Nose down, and left side up. They are about as precise as the turn.
    double dip_rad = 0, roll_rad = 0;
};
