// The driver without its perception. For each frame it reads, as doubles, the Motion and the
// readings of a RoadView. It shows what the pilot does with the true state.

#include <cstdio>

#include "pilot.h"

int main() {
    struct {
        Motion motion;
        std::array<Reading, RoadView::kReadings> view;
    } truth;
    Pilot pilot;
    while (std::fread(&truth, sizeof truth, 1, stdin) == 1) {
        pilot.expect();
        const Controls controls = pilot.drive(RoadView(truth.view), truth.motion);
        std::printf("%.5f %.5f %.5f %d\n", controls.steer, controls.throttle, controls.brake,
                    controls.gear);
        std::fflush(stdout);
    }
}
