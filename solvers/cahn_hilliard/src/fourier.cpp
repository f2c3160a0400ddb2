#include "fourier.hpp"

#include "parallel.hpp"

#include <memory>
#include <numbers>

namespace cahn_hilliard {
namespace {

using Roots = std::vector<std::complex<double>>;
using Lanes = double __attribute__((vector_size(32), aligned(8), may_alias));

// Rows 0-3 of a pass travel as the real part of one complex transform, rows 4-7 as the imaginary.
struct Pack {
    Lanes re, im;
};

Pack operator+(const Pack &a, const Pack &b) {
    return {a.re + b.re, a.im + b.im};
}
Pack operator-(const Pack &a, const Pack &b) {
    return {a.re - b.re, a.im - b.im};
}
Pack operator*(double s, const Pack &a) {
    return {s * a.re, s * a.im};
}
Pack operator*(std::complex<double> w, const Pack &a) {
    return {w.real() * a.re - w.imag() * a.im, w.real() * a.im + w.imag() * a.re};
}
Pack times_minus_i(const Pack &a) {
    return {a.im, -a.re};
}
Pack load(const double *rows) {
    const auto *lanes = reinterpret_cast<const Lanes *>(rows);
    return {lanes[0], lanes[1]};
}
void store(double *rows, const Pack &a) {
    auto *lanes = reinterpret_cast<Lanes *>(rows);
    lanes[0] = a.re;
    lanes[1] = a.im;
}

// The discrete Fourier transform of length Radix, in place.
template <int Radix> void butterfly(Pack (&a)[Radix]) {
    const auto sum_and_difference = [&](int k, const Pack &even, const Pack &odd) {
        a[k] = even + times_minus_i(odd);
        a[Radix - k] = even - times_minus_i(odd);
    };
    const Pack first = a[0];
    if constexpr (Radix == 2) {
        a[0] = first + a[1];
        a[1] = first - a[1];
    } else if constexpr (Radix == 3) {
        const Pack sum = a[1] + a[2];
        a[0] = first + sum;
        sum_and_difference(1, first - 0.5 * sum, std::numbers::sqrt3 / 2 * (a[1] - a[2]));
    } else if constexpr (Radix == 4) {
        const Pack even = first + a[2], odd = a[1] + a[3];
        sum_and_difference(1, first - a[2], a[1] - a[3]);
        a[0] = even + odd;
        a[2] = even - odd;
    } else {
        constexpr double fifth = 2 * std::numbers::pi / 5;
        const double c1 = std::cos(fifth), c2 = std::cos(2 * fifth);
        const double s1 = std::sin(fifth), s2 = std::sin(2 * fifth);
        const Pack p1 = a[1] + a[4], p2 = a[2] + a[3], d1 = a[1] - a[4], d2 = a[2] - a[3];
        a[0] = first + p1 + p2;
        sum_and_difference(1, first + c1 * p1 + c2 * p2, s1 * d1 + s2 * d2);
        sum_and_difference(2, first + c2 * p1 + c1 * p2, s2 * d1 - s1 * d2);
    }
}

// Eight rows on their way through Stockham's self-sorting transform.
class Pass {
  public:
    explicit Pass(const Roots &roots)
        : roots_(roots), n_(roots.size()), storage_(new Slot[2 * n_]), data_(&storage_[0]),
          spare_(&storage_[n_]) {}

    Pack &operator[](Index j) {
        return data_[j];
    }

    // With rows u and v, the spectrum of u + i v is u_m + i v_m. It is stored mirrored, so that
    // the forward transform serves as the inverse.
    void synthesise(const Matrix &modes, Index row) {
        (*this)[0] = load(&modes(row, 0));
        (*this)[n_ / 2] = Pack{};
        for (Index m = 1; m < n_ / 2; ++m) {
            const Pack re = load(&modes(row, 2 * m)), im = load(&modes(row, 2 * m + 1));
            (*this)[m] = re + times_minus_i(im);
            (*this)[n_ - m] = re - times_minus_i(im);
        }
        transform();
    }

    void analyse(Matrix &modes, Index row) {
        transform();
        const double half = 0.5 / n_;
        for (Index m = 0; m < n_ / 2; ++m) {
            const Pack &up = data_[m], &down = data_[m ? n_ - m : 0];
            store(&modes(row, 2 * m), half * (up + down));
            store(&modes(row, 2 * m + 1), half * times_minus_i(up - down));
        }
    }

  private:
    struct alignas(64) Slot : Pack {};

    void transform() {
        for (Index done = 1; done < n_;) {
            const Index left = n_ / done;
            done *= left % 4 == 0   ? stage<4>(done)
                    : left % 2 == 0 ? stage<2>(done)
                    : left % 3 == 0 ? stage<3>(done)
                                    : stage<5>(done);
            std::swap(data_, spare_);
        }
    }

    template <int Radix> int stage(Index stride) {
        const Index part = n_ / Radix;
        const Slot *__restrict from = data_;
        Slot *__restrict to = spare_;
        for (Index start = 0; start < part; start += stride) {
            std::complex<double> twiddle[Radix];
            for (int k = 1; k < Radix; ++k)
                twiddle[k] = roots_[k * start];
            for (Index j = 0; j < stride; ++j) {
                Pack a[Radix];
                for (int k = 0; k < Radix; ++k)
                    a[k] = {from[start + j + k * part].re, from[start + j + k * part].im};
                butterfly(a);
                for (int k = 0; k < Radix; ++k) {
                    const Pack turned = k ? twiddle[k] * a[k] : a[k];
                    to[Radix * start + j + k * stride].re = turned.re;
                    to[Radix * start + j + k * stride].im = turned.im;
                }
            }
        }
        return Radix;
    }

    const Roots &roots_;
    Index n_;
    std::unique_ptr<Slot[]> storage_;
    Slot *data_, *spare_;
};

template <class Work> Matrix by_passes(const Roots &roots, Index rows, const Work &work) {
    Matrix result(rows, roots.size());
    in_shares(rows, Fourier::row_multiple, [&](Index first, Index count) {
        Pass pass(roots);
        for (Index row = first; row < first + count; row += Fourier::row_multiple)
            work(pass, row, result);
    });
    return result;
}

} // namespace

Index Fourier::supported_length(Index wanted) {
    for (Index length = (std::max<Index>(wanted, 4) + 3) / 4 * 4;; length += 4) {
        Index rest = length;
        for (const int prime : {2, 3, 5}) {
            while (rest % prime == 0)
                rest /= prime;
        }
        if (rest == 1)
            return length;
    }
}

Fourier::Fourier(Index length) : roots_(length) {
    for (Index j = 0; j < length; ++j)
        roots_[j] = std::polar(1.0, -2 * std::numbers::pi * j / length);
}

Matrix Fourier::analyse(const Matrix &values) const {
    return by_passes(roots_, values.rows(), [&](Pass &pass, Index row, Matrix &modes) {
        for (Index j = 0; j < values.cols(); ++j)
            pass[j] = load(&values(row, j));
        pass.analyse(modes, row);
    });
}

Matrix Fourier::synthesise(const Matrix &modes) const {
    return by_passes(roots_, modes.rows(), [&](Pass &pass, Index row, Matrix &values) {
        pass.synthesise(modes, row);
        for (Index j = 0; j < modes.cols(); ++j)
            store(&values(row, j), pass[j]);
    });
}

Matrix Fourier::cube(const Matrix &modes, const Vector &weight) const {
    return by_passes(roots_, modes.rows(), [&](Pass &pass, Index row, Matrix &cubed) {
        pass.synthesise(modes, row);
        const Pack w = load(&weight[row]);
        for (Index j = 0; j < modes.cols(); ++j) {
            const Pack u = pass[j];
            pass[j] = {w.re * u.re * u.re * u.re, w.im * u.im * u.im * u.im};
        }
        pass.analyse(cubed, row);
    });
}

} // namespace cahn_hilliard
