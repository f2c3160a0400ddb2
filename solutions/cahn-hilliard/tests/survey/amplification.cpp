// An error E obeys  dE/dt = lap(q E - lap E),  q = 3 c^2 - 1,  with eps = M = 1 and no flux.
// Finite volumes on a square lattice and Euler steps give its growth to a few tens of per cent,
// and share nothing with the reference solver.
#include "survey.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

namespace survey {
namespace {

using Cells = std::vector<double>;

// q is held fixed over each.
constexpr int stages = 128;

double normalise(Cells &u) {
    const double norm = std::sqrt(std::inner_product(u.begin(), u.end(), u.begin(), 0.0));
    for (double &value : u)
        value /= norm;
    return norm;
}

class Linearised {
  public:
    explicit Linearised(oracle::Instance &instance)
        : instance_(instance),
          spacing_(std::min(instance.epsilon / 1.5, instance.ring.outer_radius / 10)),
          centres_(lattice(instance.ring, spacing_)) {
        std::map<std::pair<int, int>, int> index;
        for (int n = 0; const auto [x, y] : centres_)
            index[{int(std::floor(x / spacing_)), int(std::floor(y / spacing_))}] = n++;
        neighbours_.resize(centres_.size());
        for (const auto &[place, n] : index) {
            // A cell stands in for its missing neighbour, so nothing flows that way.
            const auto beside = [&](int i, int j) {
                const auto found = index.find({place.first + i, place.second + j});
                return found == index.end() ? n : found->second;
            };
            neighbours_[n] = {beside(1, 0), beside(-1, 0), beside(0, 1), beside(0, -1)};
        }
    }

    std::size_t size() const {
        return centres_.size();
    }

    // The adjoint equation is  dE/dt = (q - lap) lap E.
    void cross_stage(int stage, bool adjoint, Cells &error) {
        Cells q = instance_.state(centres_, (stage + 0.5) / stages * instance_.final_time);
        for (double &value : q)
            value = 3 * value * value - 1;
        const double scale = std::pow(instance_.epsilon / spacing_, 2);
        const double span = instance_.final_time * instance_.mobility /
                            (instance_.epsilon * instance_.epsilon) / stages;
        // Euler's method is stable up to 2 / rate, and -lap reaches 8 / h^2.
        const double fastest = 8 * scale * (8 * scale + std::max(0.0, std::ranges::max(q)));
        const double steps = std::ceil(span * fastest / 1.8), step = span / steps;
        const auto lap = [&](const Cells &u, std::size_t n) {
            const auto &[a, b, c, d] = neighbours_[n];
            return scale * (u[a] + u[b] + u[c] + u[d] - 4 * u[n]);
        };
        Cells inner(size());
        for (double done = 0; done < steps; ++done) {
            for (std::size_t n = 0; n < size(); ++n)
                inner[n] = adjoint ? lap(error, n) : q[n] * error[n] - lap(error, n);
            for (std::size_t n = 0; n < size(); ++n)
                error[n] += step * (adjoint ? q[n] * inner[n] - lap(inner, n) : lap(inner, n));
        }
    }

  private:
    oracle::Instance &instance_;
    double spacing_;
    std::vector<oracle::Point> centres_;
    std::vector<std::array<int, 4>> neighbours_;
};

} // namespace

// Noise, added at every stage, ends up along the direction that grows most. The adjoint, run back
// from there, has at each time the size of the greatest growth from that time to the end.
double measure_amplification(oracle::Instance &instance) {
    Linearised equation(instance);
    std::minstd_rand noise;
    Cells error(equation.size());
    for (int stage = 0; stage < stages; ++stage) {
        for (double &value : error)
            value += double(noise()) / noise.max() - 0.5;
        equation.cross_stage(stage, false, error);
    }
    if (!std::isfinite(normalise(error)))
        return INFINITY;
    double growth = 1, greatest = 1;
    for (int stage = stages - 1; stage >= 0; --stage) {
        equation.cross_stage(stage, true, error);
        greatest = std::max(greatest, growth *= normalise(error));
    }
    return greatest;
}

} // namespace survey
