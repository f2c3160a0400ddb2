#include "line_planner.h"

#include <complex>
#include <unsupported/Eigen/AutoDiff>

#include "banded.h"
#include "barrier.h"

namespace {

constexpr int kNodes = 61, kUnknowns = 2 * kNodes;
constexpr double kNodeM = 4, kShortestStepM = 3;
constexpr int kMostIterations = 40;
constexpr double kSettledS = 1e-4;

// The share of each axle's grip to plan with. A tyre gives 6% more if it slips further, and the
// barriers keep a few percent back. That is for corrections: from about 1.07 it runs wide.
constexpr double kFrontUse = 1.04, kRearUse = 0.98;
// From the car's centre to the road's edge. Its wheels are 0.84 m out.
constexpr double kEdgeMarginM = 0.9;
// A road in doubt is given a wider berth, which leaves room to correct.
constexpr double kWaryM2 = 10, kMostWaryM = 1.0;
// Doubt counts only from this far ahead, where there is still time to slow down for it.
constexpr double kNearM = 8, kNearFadeM = 15;
// Tyres slip by about this angle at their limit, and so drag.
constexpr double kLimitSlipRad = 0.08;
// A little over the engine's, so that the throttle is wide open whenever power is the limit.
constexpr double kPowerW = 450e3;
// The cost in seconds of the integral of squared jerk, across and along.
constexpr double kSwerveCost = 8e-6, kSurgeCost = 4e-7;
constexpr double kSlowestSpeed = 5, kRejoinNodes = 8, kLeastRunM = 0.5;
// The car must yaw before its rear tyres push sideways, so it is steered this far ahead.
constexpr double kLeadS = 0.09;

// The edge's slack is in metres, and the others' in shares. A surprise is only a risk, so its
// barrier is soft: it is traded against time.
constexpr Barrier kEdge{2e-3, 0.08}, kGrip{4e-4, 0.03}, kPower{3e-4, 0.02}, kSurprise{3e-4, 0.1};

// A stage is a node and the step to the next. It depends on the six unknowns of three nodes.
using Gradient = Eigen::Matrix<double, 6, 1>;
using Dual = Eigen::AutoDiffScalar<Gradient>;

template <typename Scalar> struct Stage {
    Scalar time_s, along, across;
    // Forces as shares of what is there to use. A node's turn must go with the braking both before
    // and after it, or the plan would always brake now and turn later.
    struct {
        Scalar along[2], across;
    } front, rear;
    Scalar power;
    // The share of grip that a bend which is in doubt could take.
    Scalar surprise;
};

struct Node {
    std::complex<double> centre_m, left;
    RoadMap::Place place;
    double reach_m;
};

class Problem {
  public:
    Problem(const CarState &car, const RoadMap &map, int next_node, Demand last_demand)
        : last_demand_(last_demand), step_s_(kNodeM / car.velocity.ahead),
          first_step_m_(next_node * kNodeM - car.station_m),
          course_(
              std::polar(1.0, car.yaw_rad + std::atan2(car.velocity.left, car.velocity.ahead))) {
        std::complex<double> centre_m;
        double station_m = car.station_m;
        for (int index = 0; index < kNodes; ++index) {
            const double step_m = (next_node + index) * kNodeM - station_m;
            RoadMap::Place place = map.at(station_m);
            const double wary_m = std::min(kWaryM2 * place.doubt_per_m, kMostWaryM);
            const double reach_m = map.width_m() / 2 - kEdgeMarginM - wary_m;
            place.doubt_per_m *=
                std::clamp((station_m - car.station_m - kNearM) / kNearFadeM, 0.0, 1.0);
            // A car on the verge will need some way to get off it.
            const double on_road = std::min(index / kRejoinNodes, 1.0);
            place.ground.friction = std::lerp(map.ground(station_m, car.offset_m).friction,
                                              place.ground.friction, on_road);
            nodes_[index] = {centre_m, std::polar(1.0, place.heading_rad + M_PI / 2), place,
                             reach_m};
            for (const double share : {0.25, 0.75}) {
                centre_m += std::polar(step_m / 2, map.at(station_m + share * step_m).heading_rad);
            }
            station_m += step_m;
        }
    }

    // Runs the line straight on to the nodes from `first`. Any other guess would be a kink.
    void extend(std::vector<double> &unknowns, int first) const {
        const auto spot_m = [&](int node) {
            return nodes_[node].centre_m + nodes_[node].left * unknowns[2 * node];
        };
        for (int node = first; node < kNodes; ++node) {
            const auto [centre_m, left, place, reach_m] = nodes_[node];
            const auto from_m = (spot_m(node - 1) - centre_m) / left;
            const auto way = (spot_m(node - 1) - spot_m(node - 2)) / left;
            const double slant = way.real() / std::min(way.imag(), -kLeastRunM);
            unknowns[2 * node] = std::clamp(from_m.real() - from_m.imag() * slant,
                                            -reach_m - kNodeM, reach_m + kNodeM);
        }
    }

    // One step of Gauss-Newton, shortened until the cost falls. Returns the seconds gained.
    double improve(std::vector<double> &unknowns) const {
        BandedSystem<kUnknowns, 8> system;
        const double before_s = cost<Dual>(unknowns, &system);
        for (int index = 0; index < kUnknowns; ++index) {
            // The car's own offset and speed are given. Elsewhere this keeps steps modest.
            system.add_to_diagonal(index, index < 2 ? 1e12 : index % 2 ? 2e-5 : 1e-4);
        }
        const auto step = system.solve();
        std::vector<double> trial = unknowns;
        for (double length = 1; length > 0.002; length /= 2) {
            for (int index = 2; index < kUnknowns; ++index) {
                trial[index] = unknowns[index] - length * step[index];
                if (index % 2) {
                    trial[index] = std::max(trial[index], kSlowestSpeed);
                }
            }
            if (const double after_s = cost<double>(trial, nullptr); after_s < before_s) {
                unknowns = trial;
                return before_s - after_s;
            }
        }
        return 0;
    }

    template <typename Scalar>
    Stage<Scalar> stage(const std::vector<double> &unknowns, int index) const {
        using std::sqrt;
        const auto unknown = [&](int node, int part) {
            const double value = unknowns[2 * node + part];
            if constexpr (std::is_same_v<Scalar, Dual>) {
                return Dual(value, 6, 2 * (node - index + 1) + part);
            } else {
                return value;
            }
        };
        const auto chord = [&](int from) -> std::array<Scalar, 3> {
            const Node &tail = nodes_[from], &head = nodes_[from + 1];
            const auto centres_m = head.centre_m - tail.centre_m;
            const Scalar tail_m = unknown(from, 0), head_m = unknown(from + 1, 0);
            const Scalar x =
                centres_m.real() + head.left.real() * head_m - tail.left.real() * tail_m;
            const Scalar y =
                centres_m.imag() + head.left.imag() * head_m - tail.left.imag() * tail_m;
            const Scalar length_m = sqrt(x * x + y * y);
            return {x / length_m, y / length_m, length_m};
        };
        using Chord = std::array<Scalar, 3>;
        const auto [in_x, in_y, in_m] =
            index ? chord(index - 1)
                  : Chord{Scalar(course_.real()), Scalar(course_.imag()), Scalar(0)};
        const auto [out_x, out_y, out_m] = chord(index);
        const Scalar speed = unknown(index, 1), next_speed = unknown(index + 1, 1);
        // Twice the tangent of half the turn, which grows on past a right angle as a sine does not.
        const Scalar turn_rad =
            2 * (in_x * out_y - in_y * out_x) / (1.001 + in_x * out_x + in_y * out_y);

        Stage<Scalar> stage;
        stage.time_s = 2 * out_m / (speed + next_speed);
        stage.along = (next_speed - speed) / stage.time_s;
        stage.across = speed * speed * 2 * turn_rad / (in_m + out_m);
        const Scalar last_speed = index ? unknown(index - 1, 1) : speed;
        const Scalar arriving =
            index ? Scalar((speed * speed - last_speed * last_speed) / in_m / 2) : stage.along;
        load_tyres(stage, speed, arriving, nodes_[index].place);
        return stage;
    }

  private:
    template <typename Scalar>
    static void load_tyres(Stage<Scalar> &stage, const Scalar &speed, const Scalar &arriving,
                           const RoadMap::Place &place) {
        using namespace car;
        using std::sqrt;
        const Ground &ground = place.ground;
        const Scalar side = stage.across + kGravity * ground.bank_rad;
        const Scalar limit =
            ground.friction * 1.7 * (kGravity + kFrontDownforce / kMassKg * speed * speed);
        const Scalar resistance = kGravity * ground.grade + kDrag / kMassKg * speed * speed +
                                  kLimitSlipRad * side * side / limit;
        const Scalar pushes[] = {arriving + resistance, stage.along + resistance};
        const Axles<Scalar> grip = grip_n<Scalar>(speed, (pushes[0] + pushes[1]) / 2, side, ground);
        const Scalar per_front = kMassKg / kFrontUse / grip.front;
        const Scalar per_rear = kMassKg / kRearUse / grip.rear;
        // The engine brakes the rear wheels too.
        constexpr double kFrontBraking = kFrontBrakeShare - 0.05;
        for (const int step : {0, 1}) {
            // Braking and driving load different axles. The change between them is rounded off.
            const Scalar &push = pushes[step];
            const Scalar braking = (push - sqrt(push * push + 4)) / 2;
            stage.front.along[step] = per_front * kFrontBraking * braking;
            stage.rear.along[step] = per_rear * (push - kFrontBraking * braking);
        }
        stage.front.across = per_front * kFrontShare * side;
        stage.rear.across = per_rear * (1 - kFrontShare) * side;
        stage.surprise = place.doubt_per_m * speed * speed / limit;
        stage.power = kMassKg / kPowerW * pushes[1] * speed;
    }

    // With Dual, it also fills `system` with the gradient and an approximate Hessian.
    template <typename Scalar>
    double cost(const std::vector<double> &unknowns, BandedSystem<kUnknowns, 8> *system) const {
        constexpr bool kDerive = std::is_same_v<Scalar, Dual>;
        const auto value = [](const Scalar &it) {
            if constexpr (kDerive) {
                return it.value();
            } else {
                return it;
            }
        };
        double total_s = 0;
        Stage<Scalar> last{};
        last.along = Scalar(last_demand_.along), last.across = Scalar(last_demand_.across);
        for (int index = 0; index + 1 < kNodes; ++index) {
            const Stage<Scalar> now = stage<Scalar>(unknowns, index);
            const int first = 2 * index - 2;
            const auto limit = [&](const Barrier &barrier, const Scalar &use, double share = 1) {
                const auto [cost_s, slope, bend] = barrier(1 - value(use));
                total_s += share * cost_s;
                if constexpr (kDerive) {
                    system->add(first, use.derivatives(), -share * slope, share * bend);
                }
                return -share * slope;
            };
            // Past the limit, use grows as the force and not as its square. Newton's steps would
            // otherwise be short there, and a single kink would outweigh the whole plan.
            const auto limit_circle = [&](const Scalar &x, const Scalar &y, double share) {
                using std::sqrt;
                const Scalar square = x * x + y * y;
                const bool past = square > 1;
                [[maybe_unused]] const double price =
                    limit(kGrip, past ? Scalar(2 * sqrt(square) - 1) : square, share);
                if constexpr (kDerive) {
                    if (past) {
                        const Gradient round =
                            x.value() * y.derivatives() - y.value() * x.derivatives();
                        system->add(first, round, 0, 2 * price / std::pow(square.value(), 1.5));
                    } else {
                        system->add(first, x.derivatives(), 0, 2 * price);
                        system->add(first, y.derivatives(), 0, 2 * price);
                    }
                }
            };
            const auto smooth = [&](const Scalar &from, const Scalar &to, double weight) {
                const double change = value(to) - value(from);
                total_s += weight * change * change;
                if constexpr (kDerive) {
                    Eigen::Matrix<double, 8, 1> gradient = Eigen::Matrix<double, 8, 1>::Zero();
                    gradient.tail<6>() = to.derivatives();
                    gradient.head<6>() -= from.derivatives();
                    system->add(first - 2, gradient, 2 * weight * change, 2 * weight);
                }
            };
            total_s += value(now.time_s);
            if constexpr (kDerive) {
                system->add(first, now.time_s.derivatives(), 1, 2 / value(now.time_s));
            }
            // Each half of a step counts by its length, and none lies behind the car.
            for (int half = index ? 0 : 1; half < 2; ++half) {
                const double share = index + half == 1 ? first_step_m_ / kNodeM : 1;
                limit_circle(now.front.along[half], now.front.across, share);
                limit_circle(now.rear.along[half], now.rear.across, share);
            }
            limit(kPower, now.power);
            limit(kSurprise, now.surprise);
            const double since_s = index ? step_s_ : kFrameS;
            smooth(last.across, now.across, kSwerveCost / since_s);
            smooth(last.along, now.along, kSurgeCost / since_s);
            for (const double side : {-1, 1}) {
                const auto [cost_s, slope, bend] =
                    kEdge(nodes_[index + 1].reach_m - side * unknowns[2 * index + 2]);
                total_s += cost_s;
                if constexpr (kDerive) {
                    system->add(2 * index + 2, Eigen::Matrix<double, 1, 1>(-side), slope, bend);
                }
            }
            last = now;
        }
        return total_s;
    }

    std::array<Node, kNodes> nodes_;
    Demand last_demand_;
    double step_s_, first_step_m_;
    std::complex<double> course_;
};

} // namespace

Demand LinePlanner::plan(const CarState &car, const RoadMap &map) {
    const int kept = carry_over(car);
    const Problem problem(car, map, next_node_, demand_);
    problem.extend(unknowns_, kept);
    int iteration = 0;
    while (++iteration < kMostIterations && problem.improve(unknowns_) > kSettledS) {
    }
    const Stage<double> first = problem.stage<double>(unknowns_, 0);
    demand_ = {first.along, first.across};
    const double lead = std::min(kLeadS / first.time_s, 1.0);
    return {first.along, std::lerp(first.across, problem.stage<double>(unknowns_, 1).across, lead)};
}

// Nodes keep their stations from frame to frame, so the last plan is still nearly the best.
int LinePlanner::carry_over(const CarState &car) {
    const double speed = std::hypot(car.velocity.ahead, car.velocity.left);
    const int next_node = std::ceil((car.station_m + kShortestStepM) / kNodeM);
    if (unknowns_.empty() || std::abs(next_node - next_node_) > kNodes / 2) {
        unknowns_.clear();
        for (int node = 0; node < kNodes; ++node) {
            unknowns_.push_back(car.offset_m * std::exp(-node / 10.0));
            unknowns_.push_back(std::max(speed, kSlowestSpeed));
        }
        next_node_ = next_node;
        demand_ = {};
    }
    const std::vector<double> old = unknowns_;
    for (int index = 2; index < kUnknowns; ++index) {
        const int node = std::clamp(index / 2 + next_node - next_node_, 0, kNodes - 1);
        unknowns_[index] = old[2 * node + index % 2];
    }
    unknowns_[0] = car.offset_m, unknowns_[1] = speed;
    const int passed = next_node - next_node_;
    next_node_ = next_node;
    return kNodes - passed;
}
