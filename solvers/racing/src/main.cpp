// Reads frames from standard input, and answers each with a line of controls.

#include <cstdio>
#include <exception>

#include "perception.h"

int main() try {
    Perception perception("weights.bin");
    Pilot pilot;
    static Frame frame;
    while (std::fread(frame.data(), frame.size(), 1, stdin) == 1) {
        const auto [view, motion] = perception.look(frame, pilot.expect());
        const Controls controls = pilot.drive(view, motion);
        std::printf("%.5f %.5f %.5f %d\n", controls.steer, controls.throttle, controls.brake,
                    controls.gear);
        std::fflush(stdout);
    }
} catch (const std::exception &error) {
    std::fprintf(stderr, "driver: %s\n", error.what());
    return 1;
}
