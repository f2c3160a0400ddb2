#include "history.hpp"

#include "parallel.hpp"

namespace cahn_hilliard {

void History::push(double time, State state, double inflow) {
    levels_.push_front({time, std::move(state), inflow});
    if (size() > highest_order + 1)
        levels_.pop_back();
}

void History::restart() {
    levels_.erase(levels_.begin(), levels_.end() - 1);
}

void History::resample(const Space &to, const Space &from) {
    for (auto &[time, state, inflow] : levels_)
        state = {to.resample(state.c, from), to.resample(state.mu, from)};
}

double History::gamma(int order, double time) const {
    double sum = 0;
    for (int j = 0; j < order; ++j)
        sum += 1 / (time - levels_[j].time);
    return sum;
}

Field History::lag(int order, double time) const {
    Vector weights = lagrange_weights(order, time);
    for (int j = 0; j < order; ++j)
        weights[j] /= time - levels_[j].time;
    return combine(weights, &State::c);
}

Field History::predict_c(int degree, double time) const {
    return combine(lagrange_weights(degree + 1, time), &State::c);
}

Field History::predict_mu(int degree, double time) const {
    // The initial state comes without a chemical potential, and holds zero for it.
    const int known = size() - (levels_.back().time == 0);
    return combine(lagrange_weights(std::clamp(known, 1, degree + 1), time), &State::mu);
}

double History::mass_gain(int order, double time, double inflow) const {
    // The polynomial through the inflows is that through the old ones, plus a multiple of the one
    // that vanishes at their times.
    const int count = std::min(order, size());
    const auto old = [&](double at) {
        const Vector weights = lagrange_weights(count, at);
        double sum = 0;
        for (int j = 0; j < count; ++j)
            sum += weights[j] * levels_[j].inflow;
        return sum;
    };
    static const GaussRule rule((highest_order + 3) / 2);
    const double half_step = (time - this->time()) / 2, surprise = inflow - old(time);
    double gain = 0;
    for (Index i = 0; i < rule.nodes.size(); ++i) {
        const double at = time - half_step * (1 - rule.nodes[i]);
        double share = 1;
        for (int j = 0; j < count; ++j)
            share *= (at - levels_[j].time) / (time - levels_[j].time);
        gain += half_step * rule.weights[i] * (old(at) + share * surprise);
    }
    return gain;
}

Vector History::lagrange_weights(int count, double time) const {
    Vector weights = Vector::Ones(count);
    for (int j = 0; j < count; ++j) {
        for (int k = 0; k < count; ++k) {
            if (k != j)
                weights[j] *= (time - levels_[k].time) / (levels_[j].time - levels_[k].time);
        }
    }
    return weights;
}

Field History::combine(const Vector &weights, Field State::*field) const {
    return weighted_sum(
        weights, [&](Index j) -> auto & { return levels_[j].state.*field; });
}

} // namespace cahn_hilliard
