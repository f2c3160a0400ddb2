// The circuit as seen so far, by station: the distance along its centre line from the grid.
// Headings are kept and positions are not, so the map need not join up in the plane.
#pragma once

#include <vector>

#include "car.h"
#include "lap_finder.h"
#include "road_view.h"

class RoadMap {
  public:
    struct Place {
        double heading_rad;
        // See doubt.h. It is 0 once the map is closed.
        double doubt_per_m;
        car::Ground ground;
    };

    // Stations run on from lap to lap, and headings with them.
    Place at(double station_m) const;
    // With the grip of the verge, for a car that is off the road.
    car::Ground ground(double station_m, double offset_m) const;
    double curvature_per_m(double station_m) const;
    double width_m() const {
        return width_m_.mean;
    }
    bool is_closed() const {
        return lap_m_ > 0;
    }

    // Only until it is closed.
    void add(const RoadView &view, double station_m, double yaw_rad);
    // The slopes that odometry measured over `run_m` are far more precise than those of a view.
    void add_slopes(const car::Ground &slopes, double station_m, double run_m);

    // The car's offset had to be corrected by `correction_m` here, so the road's heading is not
    // quite the map's. It is mended when the map closes.
    void add_misfit(double correction_m, double station_m);

    // Closes the map once it repeats itself. The heading that odometry has gained by drift is
    // then taken out of the map, and returned; otherwise 0.
    double try_closing(double station_m);

  private:
    // Successive frames err alike, so the best few count for much more than the others.
    struct Estimate {
        double mean = 0, weight = 0;
        void add(Reading reading);
        void add(double value, double gain);
    };

    struct Node {
        Estimate heading_rad, doubt_per_m, grade, sag_per_m, bank_rad, friction;
        double misfit_rad = 0;
    };

    // Calls `visit(node, share)` for those within `reach_m`. The share falls from 1 to 0.
    template <typename Visit> void spread(double station_m, double reach_m, Visit visit);

    // Copies the start of the lap to the road ahead, where it holds until that is well seen.
    void foresee(const Lap &lap, double station_m);

    std::vector<Node> nodes_;
    bool foreseen_ = false;
    Estimate width_m_;
    double lap_m_ = 0, lap_turn_rad_ = 0;
};
