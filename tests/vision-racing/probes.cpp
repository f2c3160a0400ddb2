// Runs one part of the reference on standard input, and prints what it finds.

#include <cstdio>
#include <string>

#include "lap_finder.h"
#include "perception.h"

static Frame read_frame() {
    Frame frame{};
    if (std::fread(frame.data(), frame.size(), 1, stdin) != 1) {
        std::exit(2);
    }
    return frame;
}

int main(int, char **arguments) {
    const std::string part = arguments[1];
    if (part == "network") {
        for (const Reading reading : Network(arguments[2]).read(read_frame())) {
            std::printf("%g %g\n", reading.value, reading.error);
        }
    } else if (part == "odometry") {
        Perception perception("weights.bin");
        Expectation expected;
        expected.motion = {{std::stod(arguments[2]), 0.05}, {0, 0.05}, {0, 0.01}};
        perception.look(read_frame(), expected);
        const Motion motion = perception.look(read_frame(), expected).motion;
        std::printf("%g %g %g %g\n", motion.ahead_m.value, motion.left_m.value,
                    motion.turn_rad.value, motion.turn_rad.error);
    } else if (part == "recovery") {
        const CarState car{0, std::stod(arguments[2]), 0, {std::stod(arguments[4])}};
        const Controls controls = Recovery().steer(car, std::stod(arguments[3]), 10, {});
        std::printf("%g %d %d\n", controls.steer, controls.gear, controls.brake > 0);
    } else {
        std::vector<double> headings_rad;
        for (double heading_rad; std::fread(&heading_rad, sizeof heading_rad, 1, stdin) == 1;) {
            headings_rad.push_back(heading_rad);
        }
        if (const auto lap = find_lap(headings_rad, 2)) {
            std::printf("%g %g\n", lap->length_m, lap->drift_rad);
        }
    }
}
