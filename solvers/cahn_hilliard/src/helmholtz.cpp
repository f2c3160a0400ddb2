#include "helmholtz.hpp"

#include "parallel.hpp"

namespace cahn_hilliard {
namespace {

using Complex = Helmholtz::Complex;
using Block = Helmholtz::Block;

// Inverts a complex symmetric matrix by halves, so that nearly all the work is in products. It
// needs no pivoting, since the real and imaginary parts are both definite.
void invert(Eigen::Ref<Block> s) {
    constexpr Index leaf = Fourier::row_multiple;
    if (s.rows() == leaf) {
        Eigen::Matrix<Complex, leaf, leaf> a = s;
        for (Index k = 0; k < leaf; ++k) {
            const Complex pivot = std::conj(a(k, k)) / std::norm(a(k, k));
            Eigen::Matrix<Complex, leaf, 1> column = a.col(k);
            column[k] = 0;
            a.col(k) = Eigen::Matrix<Complex, leaf, 1>::Unit(k);
            for (Index j = 0; j < leaf; ++j) {
                const Complex ratio = a(k, j) * pivot;
                a.col(j) -= column * ratio;
                a(k, j) = ratio;
            }
        }
        s = a;
        return;
    }
    const Index n = s.rows() / leaf / 2 * leaf, rest = s.rows() - n;
    auto head = s.topLeftCorner(n, n), tail = s.bottomRightCorner(rest, rest);
    auto side = s.bottomLeftCorner(rest, n);
    invert(head);
    const Block ratio = side * head;
    tail.noalias() -= ratio * side.transpose();
    invert(tail);
    side.noalias() = -tail * ratio;
    head.noalias() -= ratio.transpose() * side;
    s.topRightCorner(n, rest) = side.transpose();
}

// x b for a real b, as one real product.
Block times_real(const Block &x, const LowMatrix &b) {
    Block product(x.rows(), b.cols());
    LowMatrix::Map(reinterpret_cast<Low *>(product.data()), 2 * x.rows(), b.cols()).noalias() =
        LowMatrix::Map(reinterpret_cast<const Low *>(x.data()), 2 * x.rows(), x.cols()) * b;
    return product;
}

// A Four holds Re and Im of the cosine part of a mode, then of the sine part.
Eigen::Vector<Complex, Eigen::Dynamic> complex_part(const Four &x, int part) {
    return x.col(2 * part).cast<Complex>() + Complex(0, 1) * x.col(2 * part + 1);
}

template <class Values> void set_part(Four &x, int part, const Values &values) {
    x.col(2 * part) = values.real();
    x.col(2 * part + 1) = values.imag();
}

} // namespace

// What the modes already eliminated pass on to the next one down.
struct Helmholtz::Elimination {
    Block q, g, inverse;
};

// What one mode of a solve passes on to the next.
struct Helmholtz::Sweep {
    Four sum;       // p going down, y going up
    Four neighbour; // the solution for the mode just left
};

Helmholtz::Helmholtz(const Space &space, std::complex<double> lambda)
    : space_(space), lambda_(lambda), omega_(-space.ring.e / 2 * lambda), q_(space.ring.q),
      beta_(space.ring.beta), metric_(space.metric.cast<Low>()), euler_(space.euler.cast<Low>()),
      b_zero_(metric_.asDiagonal() * euler_), b_zero_transposed_(b_zero_.transpose()) {
    // The inverse falls off like e^|m - k|, so threads can sweep bands that overlap by the modes
    // in which it falls to 2%. The nonlinear iteration removes what that leaves.
    const Index modes = space.resolution.angular / 2;
    const auto overlap = Index(std::ceil(std::log(0.02) / std::log(std::max(space.ring.e, 0.1))));
    const Index count = std::clamp<Index>(modes / (3 * overlap), 1, omp_get_max_threads());
    for (Index i = 0; i < count; ++i) {
        const Index first = modes * i / count, end = modes * (i + 1) / count;
        bands_.push_back(
            {std::max<Index>(first - overlap, 0), std::min(end + overlap, modes), first, end, {}});
    }
    in_shares(count, 1, [&](Index first, Index share) {
        for (Index i = first; i < first + share; ++i)
            factorise(bands_[i]);
    });
}

void Helmholtz::factorise(Band &band) {
    const Index n = euler_.rows();
    const LowMatrix radial = euler_.transpose() * b_zero_;
    const Complex coupling = beta_ * omega_;
    Elimination above{Block::Zero(n, n), Block::Zero(n, n), Block::Zero(n, n)};
    Block a(n, n), x(n, n);
    band.factors.resize(band.end);
    for (Index m = band.end - 1; m >= std::max<Index>(band.first, 1); --m) {
        const Low qm = q_ * m;
        LowMatrix b = b_zero_;
        b.diagonal() -= qm * metric_;

        x = times_real(above.q, b) + coupling * above.g;
        a = euler_ - x;
        a.diagonal().array() += qm;
        x = (x + coupling * above.g).transpose().eval();
        x = times_real(x, b);
        Block &s = above.inverse;
        s = radial - Low(0.5) * (x + x.transpose()) - omega_ * omega_ * s;
        s.diagonal().array() += (qm * (2 - q_) * m * metric_).array() + Complex(lambda_);
        invert(s);
        above.g.noalias() = a * s;
        above.q.noalias() += above.g * a.transpose();
        above.q *= beta_ * beta_;

        band.factors[m].resize(4 * n, n);
        band.factors[m] << s.real(), s.imag(), above.g.real(), above.g.imag();
    }
    if (band.first == 0)
        factorise_fold(above);
}

// The negative modes mirror the positive ones, which closes the sweep at m = 0: on y and u_0 for
// the cosines, and on y alone for the sines.
void Helmholtz::factorise_fold(const Elimination &above) {
    const Index n = euler_.rows();
    const Block identity = Block::Identity(n, n), hq = metric_.asDiagonal() * above.q;
    const Block g = beta_ * omega_ * above.g;
    Block even(2 * n, 2 * n);
    even << identity + hq, metric_.asDiagonal() * g - b_zero_,
        Low(-2) * (times_real(above.q, b_zero_) + g).transpose(),
        LowMatrix(euler_.transpose() * b_zero_) + Complex(lambda_) * identity -
            Low(2) *
                (times_real(g.transpose(), b_zero_).transpose() + omega_ * omega_ * above.inverse);
    even_fold_.compute(even);
    odd_fold_.compute(identity - hq);
}

void Helmholtz::solve_fold(Sweep &sweep, const Four &right) const {
    const Index n = euler_.rows();
    const Four hp = metric_.asDiagonal() * sweep.sum;
    Eigen::Vector<Complex, Eigen::Dynamic> even(2 * n), odd = -complex_part(hp, 1);
    even << complex_part(hp, 0), complex_part(right, 0);
    even = even_fold_.solve(even).eval();
    odd = odd_fold_.solve(odd).eval();
    set_part(sweep.sum, 0, beta_ * even.head(n));
    set_part(sweep.sum, 1, beta_ * odd);
    sweep.neighbour.setZero();
    set_part(sweep.neighbour, 0, even.tail(n));
}

void Helmholtz::solve(Field &u, Field &v) const {
    const Index n = euler_.rows();
    const Low omega_re = omega_.real(), omega_im = omega_.imag();
    Field new_u(n, u.cols()), new_v(n, u.cols());
    const auto sweep_band = [&](const Band &band) {
        const Index lowest = std::max<Index>(band.first, 1);
        Sweep sweep{Four::Zero(n, 4), Four::Zero(n, 4)};
        Four &sum = sweep.sum, &neighbour = sweep.neighbour;
        Four right(n, 4), product(n, 4), stacked(4 * n, 4);
        LowMatrix partial(n, 4 * band.end);
        const auto quarter = [&](int i, int column) {
            return stacked.col(column).segment(i * n, n);
        };
        // r_m - times (b_m' p + omega v_{m+1})
        const auto reduce_right_side = [&](Index m, Low times) {
            thin::multiply(b_zero_transposed_, sum, product, b_zero_transposed_);
            product -= (q_ * m * metric_).asDiagonal() * sum;
            for (const int re : {0, 2}) {
                const int im = re + 1;
                const Index column = 2 * m + re / 2;
                for (Index i = 0; i < n; ++i) {
                    right(i, re) = Low(v(i, column) - lambda_.real() * u(i, column));
                    right(i, im) = Low(-lambda_.imag() * u(i, column));
                }
                right.col(re) -= times * (product.col(re) + omega_re * neighbour.col(re) -
                                          omega_im * neighbour.col(im));
                right.col(im) -= times * (product.col(im) + omega_re * neighbour.col(im) +
                                          omega_im * neighbour.col(re));
            }
        };
        const auto keep = [&](Index m) {
            if (m < band.first_kept || m >= band.end_kept)
                return;
            const double to_u = -1 / lambda_.imag();
            for (const int part : {0, 1}) {
                for (Index i = 0, column = 2 * m + part; i < n; ++i) {
                    const double value = to_u * neighbour(i, 2 * part + 1);
                    new_u(i, column) = value;
                    new_v(i, column) = neighbour(i, 2 * part) + lambda_.real() * value;
                }
            }
        };

        for (Index m = band.end - 1; m >= lowest; --m) {
            reduce_right_side(m, 1);
            thin::multiply(band.factors[m], right, stacked, band.factors[std::max(m - 1, lowest)]);
            for (const int re : {0, 2}) {
                const int im = re + 1;
                neighbour.col(re) = quarter(0, re) - quarter(1, im);
                neighbour.col(im) = quarter(0, im) + quarter(1, re);
                sum.col(re) = beta_ * (sum.col(re) + quarter(2, re) - quarter(3, im));
                sum.col(im) = beta_ * (sum.col(im) + quarter(2, im) + quarter(3, re));
            }
            partial.middleCols<4>(4 * m) = neighbour;
        }
        if (band.first == 0) {
            reduce_right_side(0, 2); // modes m and -m both act on mode 0
            solve_fold(sweep, right);
            keep(0);
        } else {
            sum.setZero();
            neighbour.setZero();
        }
        for (Index m = lowest; m < band.end_kept; ++m) {
            // u_m = v_m - (1/S) omega u_{m-1} - G' y
            for (const int re : {0, 2}) {
                const int im = re + 1;
                quarter(0, re) = omega_re * neighbour.col(re) - omega_im * neighbour.col(im);
                quarter(0, im) = omega_re * neighbour.col(im) + omega_im * neighbour.col(re);
                quarter(1, re) = -quarter(0, im);
                quarter(1, im) = quarter(0, re);
                quarter(2, re) = quarter(3, im) = sum.col(re);
                quarter(2, im) = sum.col(im);
                quarter(3, re) = -sum.col(im);
            }
            thin::multiply_transposed(band.factors[m], stacked, product,
                                      band.factors[std::min(m + 1, band.end - 1)]);
            neighbour = partial.middleCols<4>(4 * m) - product;
            keep(m);
            thin::multiply(b_zero_, neighbour, product, b_zero_);
            sum = beta_ * (sum + product - (q_ * m * metric_).asDiagonal() * neighbour);
        }
    };
    in_shares(bands_.size(), 1, [&](Index first, Index count) {
        for (Index i = first; i < first + count; ++i)
            sweep_band(bands_[i]);
    });
    u.swap(new_u);
    v.swap(new_v);
}

} // namespace cahn_hilliard
