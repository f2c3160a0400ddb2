#include "helmholtz.hpp"

#include "parallel.hpp"

namespace cahn_hilliard {
namespace {

using Complex = Helmholtz::Complex;
using Block = Helmholtz::Block;

// All complex products pass through here, since each form of one takes seconds to compile.
Block times(const Eigen::Ref<const Block> &a, const Eigen::Ref<const Block> &b) {
    return a * b;
}

// Inverts a complex symmetric matrix by halves, so that nearly all the work is in products. It
// needs no pivoting, since the real part is definite.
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
    const Block ratio = times(side, head);
    tail -= times(ratio, side.transpose());
    invert(tail);
    side = -times(tail, ratio);
    head -= times(ratio.transpose(), side);
    s.topRightCorner(n, rest) = side.transpose();
}

// x b for a real b, as one real product.
Block times_real(const Block &x, const LowMatrix &b) {
    Block product(x.rows(), b.cols());
    LowMatrix::Map(reinterpret_cast<Low *>(product.data()), 2 * x.rows(), b.cols()).noalias() =
        LowMatrix::Map(reinterpret_cast<const Low *>(x.data()), 2 * x.rows(), x.cols()) * b;
    return product;
}

} // namespace

// What the modes already eliminated pass on to the next one down.
struct Helmholtz::Elimination {
    Block q, g, inverse;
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
    const LowMatrix radial = b_zero_transposed_ * euler_;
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
        above.g = times(a, s);
        above.q = beta_ * beta_ * (above.q + times(above.g, a.transpose()));

        band.factors[m].resize(4 * n, n);
        band.factors[m] << s.real(), s.imag(), above.g.real(), above.g.imag();
    }
    if (band.first == 0)
        factorise_fold(above, radial);
}

// The negative modes mirror the positive ones, which closes the sweep at m = 0. With g = beta omega
// G,
//   sines:    (1 - H Q) y = -H p,
//   cosines:  (1 + H Q) y + (H g - b_0) u_0 = H p,    D u_0 - 2 (Q b_0 + g)' y = r,
// where D = K_00 + lambda - 2 (b_0' g + omega^2 / S).
void Helmholtz::factorise_fold(const Elimination &above, const LowMatrix &radial) {
    const Index n = euler_.rows();
    const Block identity = Block::Identity(n, n), hq = metric_.asDiagonal() * above.q;
    const Block g = beta_ * omega_ * above.g;
    Block even(2 * n, 2 * n);
    even << identity + hq, metric_.asDiagonal() * g - b_zero_,
        Low(-2) * (times_real(above.q, b_zero_) + g).transpose(),
        radial + Complex(lambda_) * identity -
            Low(2) *
                (times_real(g.transpose(), b_zero_).transpose() + omega_ * omega_ * above.inverse);
    even_fold_.compute(even);
    odd_fold_.compute(Block(identity - hq));
}

// One band's share of a solve: down through its modes, across m = 0, and up again.
class Helmholtz::Sweep {
  public:
    Sweep(const Helmholtz &owner, const Band &band, const Field &u, const Field &v)
        : h_(owner), band_(band), u_(u), v_(v), n_(u.rows()), sum_(Four::Zero(n_, 4)),
          neighbour_(sum_), right_(n_, 4), product_(n_, 4), stacked_(4 * n_, 4),
          partial_(n_, 4 * band.end) {}

    void run(Field &new_u, Field &new_v) {
        const Index lowest = std::max<Index>(band_.first, 1);
        for (Index m = band_.end - 1; m >= lowest; --m)
            descend(m, band_.factors[std::max(m - 1, lowest)]);
        if (band_.first == 0) {
            fold();
            keep(0, new_u, new_v);
        } else {
            sum_.setZero();
            neighbour_.setZero();
        }
        for (Index m = lowest; m < band_.end_kept; ++m) {
            ascend(m, band_.factors[std::min(m + 1, band_.end - 1)]);
            if (m >= band_.first_kept)
                keep(m, new_u, new_v);
        }
    }

  private:
    using Lanes = thin::Lanes;

    // Calls work(row, re, im) for each run of rows, with the columns of the cosines, then the
    // sines.
    template <class Work> void each(const Work &work) const {
        for (const int re : {0, 2}) {
            for (Index row = 0; row < n_; row += thin::lanes)
                work(row, re, re + 1);
        }
    }
    template <class Columns> static Lanes &at(const Columns &x, Index row, Index column) {
        return thin::lanes_at(x(row, column));
    }
    Lanes qm_metric(Index m, Index row) const {
        return h_.q_ * Low(m) * thin::lanes_at(h_.metric_[row]);
    }

    // right = r_m - copies (b_m' p + omega v_{m+1})
    void reduce_right_side(Index m, Low copies) {
        const double lambda_re = h_.lambda_.real(), lambda_im = h_.lambda_.imag();
        for (const int part : {0, 1}) {
            for (Index i = 0, column = 2 * m + part; i < n_; ++i) {
                right_(i, 2 * part) = Low(v_(i, column) - lambda_re * u_(i, column));
                right_(i, 2 * part + 1) = Low(-lambda_im * u_(i, column));
            }
        }
        thin::multiply(h_.b_zero_transposed_, sum_, product_, h_.b_zero_transposed_);
        each([&, omega = h_.omega_](Index i, int re, int im) {
            const Lanes x = at(neighbour_, i, re), y = at(neighbour_, i, im), w = qm_metric(m, i);
            at(right_, i, re) -= copies * (at(product_, i, re) - w * at(sum_, i, re) +
                                           omega.real() * x - omega.imag() * y);
            at(right_, i, im) -= copies * (at(product_, i, im) - w * at(sum_, i, im) +
                                           omega.real() * y + omega.imag() * x);
        });
    }

    // v_m = right / S,  p = beta (p + G right)
    void descend(Index m, const LowMatrix &upcoming) {
        reduce_right_side(m, 1);
        thin::multiply(band_.factors[m], right_, stacked_, upcoming);
        each([&, n = n_, beta = h_.beta_](Index i, int re, int im) {
            const auto quarter = [&](int k, int column) { return at(stacked_, k * n + i, column); };
            at(partial_, i, 4 * m + re) = at(neighbour_, i, re) = quarter(0, re) - quarter(1, im);
            at(partial_, i, 4 * m + im) = at(neighbour_, i, im) = quarter(0, im) + quarter(1, re);
            at(sum_, i, re) = beta * (at(sum_, i, re) + quarter(2, re) - quarter(3, im));
            at(sum_, i, im) = beta * (at(sum_, i, im) + quarter(2, im) + quarter(3, re));
        });
    }

    void fold() {
        reduce_right_side(0, 2); // modes m and -m both act on mode 0
        Eigen::VectorX<Complex> even(2 * n_), odd(n_);
        for (Index i = 0; i < n_; ++i) {
            even(i) = h_.metric_[i] * Complex(sum_(i, 0), sum_(i, 1));
            even(n_ + i) = {right_(i, 0), right_(i, 1)};
            odd(i) = h_.metric_[i] * Complex(sum_(i, 2), sum_(i, 3));
        }
        even = h_.even_fold_.solve(even).eval();
        odd = h_.odd_fold_.solve(odd).eval();
        for (Index i = 0; i < n_; ++i) {
            const Complex cosine = h_.beta_ * even(i), sine = -h_.beta_ * odd(i);
            sum_.row(i) << cosine.real(), cosine.imag(), sine.real(), sine.imag();
            neighbour_.row(i) << even(n_ + i).real(), even(n_ + i).imag(), 0, 0;
        }
    }

    // u_m = v_m - omega u_{m-1} / S - G' y,  y = beta (y + b_m u_m)
    void ascend(Index m, const LowMatrix &upcoming) {
        each([&, n = n_, omega = h_.omega_](Index i, int re, int im) {
            // Laid out so that real products with the stacked Re and Im give complex ones.
            const auto lay_out = [&](Index row, Lanes real, Lanes imaginary) {
                at(stacked_, row, re) = at(stacked_, row + n, im) = real;
                at(stacked_, row, im) = imaginary;
                at(stacked_, row + n, re) = -imaginary;
            };
            const Lanes x = at(neighbour_, i, re), y = at(neighbour_, i, im);
            lay_out(i, omega.real() * x - omega.imag() * y, omega.real() * y + omega.imag() * x);
            lay_out(2 * n + i, at(sum_, i, re), at(sum_, i, im));
        });
        thin::multiply_transposed(band_.factors[m], stacked_, product_, upcoming);
        each([&](Index i, int re, int im) {
            for (const int k : {re, im})
                at(neighbour_, i, k) = at(partial_, i, 4 * m + k) - at(product_, i, k);
        });
        thin::multiply(h_.b_zero_, neighbour_, product_, h_.b_zero_);
        each([&, beta = h_.beta_](Index i, int re, int im) {
            for (const int k : {re, im}) {
                at(sum_, i, k) = beta * (at(sum_, i, k) + at(product_, i, k) -
                                         qm_metric(m, i) * at(neighbour_, i, k));
            }
        });
    }

    void keep(Index m, Field &new_u, Field &new_v) const {
        const double to_u = -1 / h_.lambda_.imag(), lambda_re = h_.lambda_.real();
        for (const int part : {0, 1}) {
            for (Index i = 0, column = 2 * m + part; i < n_; ++i) {
                const double value = to_u * neighbour_(i, 2 * part + 1);
                new_u(i, column) = value;
                new_v(i, column) = neighbour_(i, 2 * part) + lambda_re * value;
            }
        }
    }

    const Helmholtz &h_;
    const Band &band_;
    const Field &u_, &v_;
    const Index n_;
    // Each holds Re and Im of a mode's cosine part, then of its sine part.
    Four sum_;       // p going down, y going up
    Four neighbour_; // the solution for the mode just left
    Four right_, product_, stacked_;
    LowMatrix partial_; // v_m
};

void Helmholtz::solve(Field &u, Field &v) const {
    Field new_u(u.rows(), u.cols()), new_v(u.rows(), u.cols());
    in_shares(bands_.size(), 1, [&](Index first, Index count) {
        for (Index i = first; i < first + count; ++i)
            Sweep(*this, bands_[i], u, v).run(new_u, new_v);
    });
    u.swap(new_u);
    v.swap(new_v);
}

} // namespace cahn_hilliard
