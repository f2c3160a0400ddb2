// The past states, and the polynomials through them on which the BDF formulas stand.
#pragma once

#include "space.hpp"

#include <deque>

namespace cahn_hilliard {

struct State {
    Field c, mu;
};

class History {
  public:
    // Beyond order 6 the formulas are unstable. Within it, a real spectrum is safe.
    static constexpr int highest_order = 6;

    // `inflow` is the rate at which the sources add mass then.
    void push(double time, State state, double inflow);
    void restart(); // keeps the oldest state only
    void resample(const Space &to, const Space &from);

    int size() const {
        return int(levels_.size());
    }
    double time(int back = 0) const {
        return levels_[back].time;
    }
    const State &state() const {
        return levels_.front().state;
    }
    const Field &c() const {
        return levels_.front().state.c;
    }

    // With p the polynomial of this degree through the newest states, BDF of that order reads
    //   dc/dt = p'(t) + gamma (c - p(t)) = gamma c - lag.
    double gamma(int order, double time) const;
    Field lag(int order, double time) const;
    Field predict_c(int degree, double time) const;
    Field predict_mu(int degree, double time) const;
    // The mass gained since the newest state, by Adams and Moulton's formula on up to
    // `order` past states.
    double mass_gain(int order, double time, double inflow) const;

  private:
    struct Level {
        double time;
        State state;
        double inflow;
    };

    Vector lagrange_weights(int count, double time) const;
    Field combine(const Vector &weights, Field State::*field) const;

    std::deque<Level> levels_; // newest first
};

} // namespace cahn_hilliard
