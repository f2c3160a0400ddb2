#include "helmholtz.hpp"

#include "parallel.hpp"

#include <ranges>

namespace cahn_hilliard {
namespace {

using Complex = Helmholtz::Complex;
using Block = Helmholtz::Block;

using Blocks = Eigen::Ref<const Block>;

// A group holds this share of its mode's number, and less on a narrow ring, where K is more
// sensitive. The wavenumbers in it are then off by half as much.
constexpr double group_share = 0.2;
// A group is eliminated again until no more than this is left of what the one above passed on.
constexpr double settled = 0.15;

// x b for a real b, as one real product.
Block times_real(const Blocks &x, const LowMatrix &b) {
    Block product(x.rows(), b.cols());
    using Reals = Eigen::Map<const LowMatrix, 0, Eigen::OuterStride<>>;
    const Reals reals(reinterpret_cast<const Low *>(x.data()), 2 * x.rows(), x.cols(),
                      Eigen::OuterStride<>(2 * x.outerStride()));
    dense::multiply<Low>(
        reals, b, LowMatrix::Map(reinterpret_cast<Low *>(product.data()), 2 * x.rows(), b.cols()));
    return product;
}

Block times(const Blocks &a, const Blocks &b) {
    Block product = times_real(a, b.real());
    const Block turned = times_real(a, b.imag());
    for (Index i = 0; i < product.size(); ++i)
        product(i) += Complex(-turned(i).imag(), turned(i).real());
    return product;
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
    // in which it falls to a tenth. The nonlinear iteration removes what that leaves.
    const Index modes = space.resolution.angular / 2;
    const auto overlap = Index(std::ceil(std::log(0.1) / std::log(std::max(space.ring.e, 0.1))));
    const Index count = std::clamp<Index>(2 * modes / (3 * overlap), 1, omp_get_max_threads());
    // Low modes share fewer factors and close the sweep, so their bands are shorter.
    const auto edge = [&](Index i) { return Index(modes * std::pow(double(i) / count, 1.2)); };
    for (Index i = 0; i < count; ++i) {
        const Index first = edge(i), end = edge(i + 1);
        bands_.push_back(
            {std::max<Index>(first - overlap, 0), std::min(end + overlap, modes), first, end, {}});
    }
    in_shares(count, 1, [&](Index first, Index share) {
        for (Index i = first; i < first + share; ++i)
            factorise(bands_[i]);
    });
}

void Helmholtz::factorise(Band &band) {
    const Index n = euler_.rows(), lowest = std::max<Index>(band.first, 1);
    LowMatrix radial(n, n);
    dense::multiply<Low>(b_zero_transposed_, euler_, radial);
    Elimination above{Block::Zero(n, n), Block::Zero(n, n), Block::Zero(n, n)};
    for (Index end = band.end; end > lowest;) {
        // The factors change fast at the top, where the elimination starts from nothing.
        const Index size = std::clamp<Index>(
            std::min<Index>(group_share * q_ * end, band.end - end), 1, end - lowest);
        const Low mode = Low(2 * end - size - 1) / 2;
        for (Low left = 1, done = 0; left > settled && done < size; left *= beta_ * beta_, ++done)
            eliminate(mode, radial, above);
        const Block turned = omega_ * above.inverse, g = above.g.transpose();
        LowMatrix down(4 * n, n), up(2 * n, 2 * n);
        down << above.inverse.real(), above.inverse.imag(), above.g.real(), above.g.imag();
        up << turned.real(), g.real(), turned.imag(), g.imag();
        band.groups.push_back({end - size, end, mode, dense::Packed(down), dense::Packed(up)});
        end -= size;
    }
    if (band.first == 0)
        factorise_fold(above, radial);
}

void Helmholtz::eliminate(Low mode, const LowMatrix &radial, Elimination &above) const {
    const Low qm = q_ * mode;
    LowMatrix b = b_zero_;
    b.diagonal() -= qm * metric_;
    const Block coupled = beta_ * omega_ * above.g;
    Block x = times_real(above.q, b) + coupled, a = euler_ - x;
    a.diagonal().array() += qm;
    x = times_real(Block((x + coupled).transpose()), b);
    Block &s = above.inverse;
    s = radial - Low(0.5) * (x + x.transpose()) - omega_ * omega_ * s;
    s.diagonal().array() += (qm * (2 - q_) * mode * metric_).array() + Complex(lambda_);
    invert(s);
    above.g = times(a, s);
    above.q = beta_ * beta_ * (above.q + times(above.g, a.transpose()));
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
        : h_(owner), band_(band), u_(u), v_(v), n_(u.rows()), carried_(LowMatrix::Zero(2 * n_, 4)),
          neighbour_(carried_.topRows(n_)), sum_(carried_.bottomRows(n_)), right_(n_, 4),
          product_(4 * n_, 4), partial_(n_, 4 * band.end) {}

    void run(Field &new_u, Field &new_v) {
        for (const Group &group : band_.groups) {
            for (Index m = group.end - 1; m >= group.first; --m)
                descend(m, group);
        }
        if (band_.first == 0) {
            fold();
            keep(0, new_u, new_v);
        } else {
            carried_.setZero();
        }
        for (const Group &group : band_.groups | std::views::reverse) {
            for (Index m = group.first; m < std::min(group.end, band_.end_kept); ++m) {
                ascend(m, group);
                if (m >= band_.first_kept)
                    keep(m, new_u, new_v);
            }
        }
    }

  private:
    static constexpr Index lanes = Fourier::row_multiple;
    using Lanes = Eigen::Array<Low, lanes, 1>;

    // Calls work(row, re, im) for each run of rows, with the columns of the cosines, then the
    // sines.
    template <class Work> void each(const Work &work) const {
        for (const int re : {0, 2}) {
            for (Index row = 0, end = n_; row < end; row += lanes)
                work(row, re, re + 1);
        }
    }
    template <class Columns> static Eigen::Map<Lanes> at(Columns &x, Index row, Index column) {
        return Lanes::Map(&x(row, column));
    }
    Lanes qm_metric(Low mode, Index row) const {
        return h_.q_ * mode * h_.metric_.segment<lanes>(row);
    }
    void multiply(const LowMatrix &a, const dense::In<Low> &x) {
        dense::multiply<Low>(a, x, product_.topRows(a.rows()));
    }

    // right = r_m - copies (b_m' p + omega v_{m+1})
    void reduce_right_side(Index m, Low mode, Low copies) {
        multiply(h_.b_zero_transposed_, sum_);
        each([&, omega = h_.omega_, lambda = h_.lambda_](Index i, int re, int im) {
            const auto u = u_.col(2 * m + re / 2).segment<lanes>(i).array();
            const auto v = v_.col(2 * m + re / 2).segment<lanes>(i).array();
            Lanes r_re, r_im;
#pragma omp simd
            for (Index k = 0; k < lanes; ++k) {
                r_re[k] = Low(v[k] - lambda.real() * u[k]);
                r_im[k] = Low(-lambda.imag() * u[k]);
            }
            const Lanes x = at(neighbour_, i, re), y = at(neighbour_, i, im);
            const Lanes w = qm_metric(mode, i);
            at(right_, i, re) = r_re - copies * (at(product_, i, re) - w * at(sum_, i, re) +
                                                 omega.real() * x - omega.imag() * y);
            at(right_, i, im) = r_im - copies * (at(product_, i, im) - w * at(sum_, i, im) +
                                                 omega.real() * y + omega.imag() * x);
        });
    }

    // v_m = right / S,  p = beta (p + G right)
    void descend(Index m, const Group &group) {
        reduce_right_side(m, group.mode, 1);
        group.down.multiply(right_, product_);
        each([&, n = n_, beta = h_.beta_](Index i, int re, int im) {
            const auto quarter = [&](int k, int column) { return at(product_, k * n + i, column); };
            const Lanes x = quarter(0, re) - quarter(1, im), y = quarter(0, im) + quarter(1, re);
            at(partial_, i, 4 * m + re) = at(neighbour_, i, re) = x;
            at(partial_, i, 4 * m + im) = at(neighbour_, i, im) = y;
            at(sum_, i, re) = beta * (at(sum_, i, re) + quarter(2, re) - quarter(3, im));
            at(sum_, i, im) = beta * (at(sum_, i, im) + quarter(2, im) + quarter(3, re));
        });
    }

    void fold() {
        reduce_right_side(0, 0, 2); // modes m and -m both act on mode 0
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
    void ascend(Index m, const Group &group) {
        group.up.multiply(carried_, product_);
        each([&, n = n_](Index i, int re, int im) {
            at(neighbour_, i, re) =
                at(partial_, i, 4 * m + re) - at(product_, i, re) + at(product_, n + i, im);
            at(neighbour_, i, im) =
                at(partial_, i, 4 * m + im) - at(product_, i, im) - at(product_, n + i, re);
        });
        multiply(h_.b_zero_, neighbour_);
        each([&, beta = h_.beta_, mode = group.mode](Index i, int re, int im) {
            for (const int k : {re, im}) {
                at(sum_, i, k) = beta * (at(sum_, i, k) + at(product_, i, k) -
                                         qm_metric(mode, i) * at(neighbour_, i, k));
            }
        });
    }

    void keep(Index m, Field &new_u, Field &new_v) const {
        const double to_u = -1 / h_.lambda_.imag(), lambda_re = h_.lambda_.real();
        for (const int part : {0, 1}) {
            double *u = &new_u(0, 2 * m + part), *v = &new_v(0, 2 * m + part);
            const Low *re = &neighbour_.coeffRef(0, 2 * part), *im = re + carried_.rows();
#pragma omp simd
            for (Index i = 0; i < n_; ++i) {
                u[i] = to_u * im[i];
                v[i] = re[i] + lambda_re * to_u * im[i];
            }
        }
    }

    const Helmholtz &h_;
    const Band &band_;
    const Field &u_, &v_;
    const Index n_;
    // The four columns are Re and Im of a mode's cosine part, then of its sine part.
    LowMatrix carried_;
    Eigen::Block<LowMatrix> neighbour_; // the solution for the mode just left
    Eigen::Block<LowMatrix> sum_;       // p going down, y going up
    LowMatrix right_, product_;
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
