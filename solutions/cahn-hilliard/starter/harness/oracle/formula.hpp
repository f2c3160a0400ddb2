// Runs a formula for c(x, y, t), as chharness/formula.py compiles it, on jets.
#pragma once

#include "jet.hpp"

#include <istream>
#include <vector>

namespace oracle {

class Formula {
  public:
    // A count, then that many lines of NAME LEFT RIGHT NUMBER, where LEFT and RIGHT index earlier
    // lines. The last line is the result.
    explicit Formula(std::istream &text);

    void set_time(double time);
    const Jet &at(const Lanes &x, const Lanes &y);
    // From the last points to the nearest zero under a root, logarithm or division, by one step
    // of Newton's method. Derivatives are unbounded there.
    double singularity_distance() const;

  private:
    enum class Kind { number, x, y, t, add, sub, mul, atan2, pow, exp, log, sin, cos, tanh, atan };
    struct Line {
        Kind kind;
        std::size_t left, right;
        double number;
        bool uniform; // the same at every point, so it is run once per time
    };

    Jet run(const Line &line, const Lanes &x, const Lanes &y, double time) const;

    std::vector<Line> lines_;
    std::vector<Jet> results_;
};

} // namespace oracle
