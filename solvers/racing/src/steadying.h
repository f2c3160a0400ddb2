// Takes the body's dive, squat and lean out of a frame. A hundredth of a radian is only a pixel
// and a half, but it moves the road at 20 m by 3 m.
#pragma once

#include "car.h"

// What the camera would have shown had the car stood level on its springs.
void steady(const Frame &frame, const car::Posture &posture, Frame &steadied);
