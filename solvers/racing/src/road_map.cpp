#include "road_map.h"

#include "doubt.h"

namespace {

constexpr double kNodeM = 2;
// A reading's error is taken to grow e-fold with each such distance, over what the network says.
constexpr double kTrustRangeM = 12;
constexpr double kWellSeenM = 20;
// Less than any view's, so that a foreseen road stays free of doubt.
constexpr double kForeseenDistrust = 0.5;
// The foreseen road's shape counts as much as a view from kForesightFromM. It is placed a little
// early, since braking too soon costs less than too late.
constexpr double kForesightM = 700, kForesightFromM = 30, kForesightEarlyM = 2,
                 kForeseenErrorRad = 0.02;
// From when the first wheel meets the kerb until the last has crossed it.
constexpr double kVergeFromM = 2.6, kVergeFriction = 0.55;
// Beyond these, a reading comes from a crash or from a picture of something else.
constexpr double kSharpestSagPerM = 0.006, kMostFriction = 1.5;
// The road is made of flat pieces, and corrections are noisy, so both are smoothed.
constexpr double kSlopeSpreadM = 10, kMisfitSpreadM = 12;
// More than any view's.
constexpr double kSlopeGainPerM = 1e22;

} // namespace

void RoadMap::Estimate::add(Reading reading) {
    add(reading.value, std::pow(reading.error, -4));
}

void RoadMap::Estimate::add(double value, double gain) {
    weight += gain;
    mean += gain / weight * (value - mean);
}

RoadMap::Place RoadMap::at(double station_m) const {
    const double laps = is_closed() ? std::floor(station_m / lap_m_) : 0;
    const double position = (station_m - laps * lap_m_) / kNodeM;
    const int index = std::clamp<int>(position, 0, nodes_.size() - 2);
    const double share = std::clamp(position - index, 0.0, 1.0);
    const auto value = [&](Estimate Node::*quantity) {
        return std::lerp((nodes_[index].*quantity).mean, (nodes_[index + 1].*quantity).mean, share);
    };
    return {value(&Node::heading_rad) + laps * lap_turn_rad_,
            position > nodes_.size() ? kUnseenDoubtPerM : value(&Node::doubt_per_m),
            {value(&Node::grade),
             std::clamp(value(&Node::sag_per_m), -kSharpestSagPerM, kSharpestSagPerM),
             value(&Node::bank_rad),
             std::clamp(value(&Node::friction), kVergeFriction, kMostFriction)}};
}

car::Ground RoadMap::ground(double station_m, double offset_m) const {
    car::Ground ground = at(station_m).ground;
    const double beyond = (std::abs(offset_m) - width_m() / 2 + car::kTrackM / 2) / kVergeFromM;
    ground.friction = std::lerp(ground.friction, kVergeFriction, std::clamp(beyond, 0.0, 1.0));
    return ground;
}

double RoadMap::curvature_per_m(double station_m) const {
    constexpr double kSpanM = 8;
    return (at(station_m + kSpanM / 2).heading_rad - at(station_m - kSpanM / 2).heading_rad) /
           kSpanM;
}

void RoadMap::add(const RoadView &view, double station_m, double yaw_rad) {
    width_m_.add(view.width_m);
    const int first = std::max(0.0, std::ceil(station_m / kNodeM));
    const int end = (std::max(station_m, 0.0) + kRangesM.back()) / kNodeM;
    nodes_.resize(std::max<std::size_t>(nodes_.size(), end));
    for (int index = first; index < end; ++index) {
        const double range_m = std::min(index * kNodeM - station_m, kRangesM.back());
        // From afar the network takes things to go on as they are, and is too sure of it.
        const double distrust = std::exp(range_m / kTrustRangeM);
        const auto seen = [&](const RoadView::Profile &profile) {
            const Reading reading = at_range(profile, range_m);
            return Reading{reading.value, reading.error * distrust};
        };
        const Reading heading = seen(view.heading_rad);
        Node &node = nodes_[index];
        node.heading_rad.add({yaw_rad + heading.value, heading.error});
        node.doubt_per_m.add({doubt_per_m(view, range_m), distrust});
        node.grade.add(seen(view.grade));
        node.sag_per_m.add(seen(view.sag_per_m));
        node.bank_rad.add(seen(view.bank_rad));
        node.friction.add(seen(view.friction));
    }
}

template <typename Visit> void RoadMap::spread(double station_m, double reach_m, Visit visit) {
    const double middle = station_m / kNodeM, reach = reach_m / kNodeM;
    const int end = std::min<int>(middle + reach + 1, nodes_.size());
    for (int index = std::max(0.0, std::ceil(middle - reach)); index < end; ++index) {
        visit(nodes_[index], 1 - std::abs(index - middle) / reach);
    }
}

void RoadMap::add_slopes(const car::Ground &slopes, double station_m, double run_m) {
    spread(station_m, kSlopeSpreadM, [&](Node &node, double share) {
        const double gain = kSlopeGainPerM * run_m * share;
        node.grade.add(slopes.grade, gain);
        node.sag_per_m.add(slopes.sag_per_m, gain);
        node.bank_rad.add(slopes.bank_rad, gain);
    });
}

void RoadMap::add_misfit(double correction_m, double station_m) {
    spread(station_m, kMisfitSpreadM, [&](Node &node, double share) {
        node.misfit_rad += correction_m * share / kMisfitSpreadM;
    });
}

void RoadMap::foresee(const Lap &lap, double station_m) {
    foreseen_ = true;
    const double distrust = std::exp(kForesightFromM / kTrustRangeM);
    const int shift = (lap.length_m - kForesightEarlyM) / kNodeM;
    const int first = (station_m + kForesightFromM) / kNodeM;
    nodes_.resize(std::max<std::size_t>(nodes_.size(), first + kForesightM / kNodeM));
    for (std::size_t index = first; index < nodes_.size(); ++index) {
        const Node &known = nodes_[index - shift];
        Node &node = nodes_[index] = {};
        node.heading_rad.add(
            {known.heading_rad.mean + lap.turn_rad + lap.drift_rad, kForeseenErrorRad * distrust});
        node.doubt_per_m.add({0, kForeseenDistrust});
        node.grade.add({known.grade.mean, 0.01 * distrust});
        node.sag_per_m.add({known.sag_per_m.mean, 1e-4 * distrust});
        node.bank_rad.add({known.bank_rad.mean, 0.01 * distrust});
        node.friction.add({known.friction.mean, 0.01 * distrust});
    }
}

double RoadMap::try_closing(double station_m) {
    std::vector<double> headings_rad;
    for (int index = 0; index * kNodeM < station_m + kWellSeenM; ++index) {
        headings_rad.push_back(nodes_[index].heading_rad.mean);
    }
    const std::optional<Lap> lap = find_lap(headings_rad, kNodeM);
    if (!lap) {
        if (const auto guess = foreseen_ ? std::nullopt : guess_lap(headings_rad, kNodeM)) {
            foresee(*guess, station_m);
        }
        return 0;
    }
    lap_m_ = lap->length_m;
    lap_turn_rad_ = lap->turn_rad;
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
        Node &node = nodes_[index];
        node.heading_rad.mean -= node.misfit_rad + lap->drift_rad * index * kNodeM / lap_m_;
        node.doubt_per_m = {};
    }
    return lap->drift_rad * station_m / lap_m_;
}
