// Reads a frame: the road ahead, and the car's motion since the frame before.
#pragma once

#include "network.h"
#include "picture.h"
#include "pilot.h"

struct Sight {
    RoadView view;
    Motion motion;
};

class Perception {
  public:
    explicit Perception(const std::string &weights_path) : network_(weights_path) {}

    // What cannot be measured has a large error.
    Sight look(const Frame &frame, const Expectation &expected);

  private:
    Network network_;
    Frame steadied_, mirrored_;
    Pyramid before_, now_;
};
