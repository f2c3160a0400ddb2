// A value with the derivatives that the Cahn-Hilliard operator needs, at four points at once.
// The set is closed under products and functions, so the rules below are exact.
#pragma once

#include <array>

namespace oracle {

constexpr int lanes = 4;
using Lanes = double __attribute__((vector_size(lanes * sizeof(double))));

struct Jet {
    Lanes value{}, t{}, x{}, y{}, xx{}, xy{}, yy{};
    Lanes lap_x{}, lap_y{}; // the gradient of the Laplacian
    Lanes bilap{};

    Lanes lap() const {
        return xx + yy;
    }
};

// u + sign v
inline Jet add(const Jet &u, const Jet &v, double sign) {
    return {u.value + sign * v.value, u.t + sign * v.t,         u.x + sign * v.x,
            u.y + sign * v.y,         u.xx + sign * v.xx,       u.xy + sign * v.xy,
            u.yy + sign * v.yy,       u.lap_x + sign * v.lap_x, u.lap_y + sign * v.lap_y,
            u.bilap + sign * v.bilap};
}

// a v, where a is the same at every point.
inline Jet scale(const Jet &a, const Jet &v) {
    const Lanes s = a.value;
    return {s * v.value, s * v.t + a.t * v.value,
            s * v.x,     s * v.y,
            s * v.xx,    s * v.xy,
            s * v.yy,    s * v.lap_x,
            s * v.lap_y, s * v.bilap};
}

// Leibniz's rule, with H the Hessian:
//   lap^2 (u v) = u lap^2 v + v lap^2 u + 2 lap u lap v + 4 Hu : Hv
//                 + 4 (grad u . grad lap v + grad v . grad lap u).
inline Jet multiply(const Jet &u, const Jet &v) {
    const auto half = [](const Jet &a, const Jet &b) -> Jet {
        return {a.value * b.value / 2,
                a.value * b.t,
                a.value * b.x,
                a.value * b.y,
                a.value * b.xx + a.x * b.x,
                a.value * b.xy + a.x * b.y,
                a.value * b.yy + a.y * b.y,
                a.value * b.lap_x + a.x * b.lap() + 2 * (b.xx * a.x + b.xy * a.y),
                a.value * b.lap_y + a.y * b.lap() + 2 * (b.xy * a.x + b.yy * a.y),
                a.value * b.bilap + a.lap() * b.lap() + 4 * (a.x * b.lap_x + a.y * b.lap_y) +
                    2 * (a.xx * b.xx + 2 * a.xy * b.xy + a.yy * b.yy)};
    };
    return add(half(u, v), half(v, u), 1);
}

// A function and its first four derivatives, at the value of a jet.
using Derivatives = std::array<Lanes, 5>;

// Faa di Bruno's formula for f(u).
inline Jet compose(const Derivatives &f, const Jet &u) {
    const Lanes lap = u.lap(), square = u.x * u.x + u.y * u.y;
    const Lanes hx = u.xx * u.x + u.xy * u.y, hy = u.xy * u.x + u.yy * u.y;
    const Lanes hessian_square = u.xx * u.xx + 2 * u.xy * u.xy + u.yy * u.yy;
    return {f[0],
            f[1] * u.t,
            f[1] * u.x,
            f[1] * u.y,
            f[1] * u.xx + f[2] * u.x * u.x,
            f[1] * u.xy + f[2] * u.x * u.y,
            f[1] * u.yy + f[2] * u.y * u.y,
            f[1] * u.lap_x + f[2] * (u.x * lap + 2 * hx) + f[3] * square * u.x,
            f[1] * u.lap_y + f[2] * (u.y * lap + 2 * hy) + f[3] * square * u.y,
            f[1] * u.bilap +
                f[2] * (4 * (u.x * u.lap_x + u.y * u.lap_y) + lap * lap + 2 * hessian_square) +
                f[3] * (2 * square * lap + 4 * (u.x * hx + u.y * hy)) + f[4] * square * square};
}

} // namespace oracle
