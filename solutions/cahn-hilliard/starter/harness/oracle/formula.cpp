#include "formula.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>
#include <string>

#ifdef __x86_64__
// glibc has vector forms of these, good to 4 ulp, but declares them only under -ffast-math.
extern "C" __attribute__((simd("notinbranch"))) double exp(double) noexcept, log(double) noexcept,
    sin(double) noexcept, cos(double) noexcept, tanh(double) noexcept, atan(double) noexcept;
#endif

namespace oracle {
namespace {

template <class Function = double(double)> Lanes each(const Lanes &u, Function &&function) {
    auto values = std::bit_cast<std::array<double, lanes>>(u);
#pragma omp simd
    for (int i = 0; i < lanes; ++i)
        values[i] = function(values[i]);
    return std::bit_cast<Lanes>(values);
}

// Whole powers from 0 up arrive as products, so u^p has no derivative to give at u = 0.
Derivatives power(const Lanes &u, double p) {
    Derivatives f{p == -1 ? 1 / u
                          : each(u, [p](double v) { return p == 0.5 ? sqrt(v) : pow(v, p); })};
    const Lanes inverse = 1 / u;
    for (int k = 1; k < 5; ++k)
        f[k] = (p - k + 1) * f[k - 1] * inverse;
    return f;
}

Derivatives logarithm(const Lanes &u) {
    const Lanes r = 1 / u;
    return {each(u, log), r, -r * r, 2 * r * r * r, -6 * r * r * r * r};
}

Derivatives hyperbolic_tangent(const Lanes &u) {
    const Lanes v = each(u, tanh), s = 1 - v * v;
    return {v, s, -2 * v * s, s * (6 * v * v - 2), v * s * (16 - 24 * v * v)};
}

Derivatives arctangent(const Lanes &u) {
    const Lanes r = 1 / (1 + u * u);
    return {each(u, atan), r, -2 * u * r * r, (6 * u * u - 2) * r * r * r,
            24 * u * (1 - u * u) * r * r * r * r};
}

Derivatives wave(const Lanes &u, bool cosine) {
    const Lanes s = each(u, sin), c = each(u, cos);
    return cosine ? Derivatives{c, -s, -c, s, c} : Derivatives{s, c, -s, -c, s};
}

// Measured from the direction of the point itself, the angle is an arctangent near zero.
Jet angle(const Jet &y, const Jet &x) {
    const Jet x0{x.value}, y0{y.value};
    const Jet across = add(multiply(y, x0), multiply(x, y0), -1);
    const Jet along = add(multiply(x, x0), multiply(y, y0), 1);
    const Jet slope = multiply(across, compose(power(along.value, -1), along));
    Jet result = compose(arctangent(slope.value), slope);
    for (int i = 0; i < lanes; ++i)
        result.value[i] = atan2(y.value[i], x.value[i]);
    return result;
}

} // namespace

Formula::Formula(std::istream &text) {
    // In the order of Kind.
    const std::vector<std::string> names{"number", "x",   "y",     "t",    "add",
                                         "sub",    "mul", "atan2", "pow",  "exp",
                                         "log",    "sin", "cos",   "tanh", "atan"};
    std::size_t count = 0;
    text >> count;
    for (std::size_t i = 0; i < count; ++i) {
        std::string name;
        Line line{};
        text >> name >> line.left >> line.right >> line.number;
        const auto found = std::ranges::find(names, name);
        line.kind = Kind(found - names.begin());
        const bool leaf = line.kind <= Kind::t;
        if (!text || found == names.end() || (!leaf && std::max(line.left, line.right) >= i))
            throw std::invalid_argument("line " + std::to_string(i) + " of the formula is broken");
        if (leaf)
            line.left = line.right = 0;
        line.uniform = leaf ? line.kind == Kind::number || line.kind == Kind::t
                            : lines_[line.left].uniform && lines_[line.right].uniform;
        lines_.push_back(line);
    }
    if (lines_.empty())
        throw std::invalid_argument("the formula is missing");
    results_.resize(count);
}

void Formula::set_time(double time) {
    for (std::size_t i = 0; i < lines_.size(); ++i) {
        if (lines_[i].uniform)
            results_[i] = run(lines_[i], Lanes{}, Lanes{}, time);
    }
}

const Jet &Formula::at(const Lanes &x, const Lanes &y) {
    for (std::size_t i = 0; i < lines_.size(); ++i) {
        if (!lines_[i].uniform)
            results_[i] = run(lines_[i], x, y, 0);
    }
    return results_.back();
}

double Formula::singularity_distance() const {
    double least = INFINITY;
    for (const Line &line : lines_) {
        if (line.uniform ||
            (line.kind != Kind::pow && line.kind != Kind::log && line.kind != Kind::atan2))
            continue;
        const Jet &a = results_[line.left], &b = results_[line.right];
        const Jet u = line.kind == Kind::atan2 ? add(multiply(a, a), multiply(b, b), 1) : a;
        for (int i = 0; i < lanes; ++i)
            least = std::min(least, std::abs(u.value[i]) / std::hypot(u.x[i], u.y[i]));
    }
    return least;
}

Jet Formula::run(const Line &line, const Lanes &x, const Lanes &y, double time) const {
    const Jet &u = results_[line.left], &v = results_[line.right];
    const Lanes one = Lanes{} + 1;
    switch (line.kind) {
    case Kind::number:
        return {line.number * one};
    case Kind::x:
        return {.value = x, .x = one};
    case Kind::y:
        return {.value = y, .y = one};
    case Kind::t:
        return {.value = time * one, .t = one};
    case Kind::add:
        return add(u, v, 1);
    case Kind::sub:
        return add(u, v, -1);
    case Kind::mul:
        if (lines_[line.left].uniform)
            return scale(u, v);
        return multiply(u, v);
    case Kind::atan2:
        return angle(u, v);
    case Kind::pow:
        return compose(power(u.value, line.number), u);
    case Kind::exp: {
        const Lanes e = each(u.value, exp);
        return compose({e, e, e, e, e}, u);
    }
    case Kind::log:
        return compose(logarithm(u.value), u);
    case Kind::sin:
    case Kind::cos:
        return compose(wave(u.value, line.kind == Kind::cos), u);
    case Kind::tanh:
        return compose(hyperbolic_tangent(u.value), u);
    case Kind::atan:
        return compose(arctangent(u.value), u);
    }
    throw std::logic_error("a kind of line has no rule");
}

} // namespace oracle
