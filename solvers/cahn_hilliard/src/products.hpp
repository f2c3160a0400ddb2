// Products of matrices that fit in the cache. Eigen would repack both for each product, which
// costs as much as the arithmetic when one of them is small or has only four columns.
#pragma once

#include "problem.hpp"

namespace cahn_hilliard::dense {

#ifdef __AVX512F__
constexpr int widest_bytes = 64, most_height = 4;
#else
constexpr int widest_bytes = 32, most_height = 3;
#endif
constexpr Index row_multiple = 8, column_multiple = 4;

template <class Real> using In = Eigen::Ref<const Eigen::MatrixX<Real>>;
template <class Real> using Out = Eigen::Ref<Eigen::MatrixX<Real>>;

enum class Store { replace, add };

// The rows of c from `row` on, `Height` vectors of `Bytes` at a time. Returns the first left over.
template <int Bytes, int Height, Store store, class Real>
Index multiply_rows(const In<Real> &a, const In<Real> &b, Out<Real> &c, Index row) {
    typedef Real Lanes __attribute__((vector_size(Bytes), aligned(sizeof(Real)), may_alias));
    constexpr Index rows = Height * Bytes / sizeof(Real);
    const Index depth = a.cols(), a_stride = a.outerStride(), b_stride = b.outerStride();
    for (; row + rows <= a.rows(); row += rows) {
        for (Index column = 0; column < b.cols(); column += column_multiple) {
            Lanes sums[column_multiple][Height] = {};
            const Real *left = a.data() + row, *right = b.data() + column * b_stride;
            for (Index j = 0; j < depth; ++j, left += a_stride) {
#pragma GCC unroll 4
                for (int k = 0; k < column_multiple; ++k) {
#pragma GCC unroll 4
                    for (int i = 0; i < Height; ++i)
                        sums[k][i] +=
                            reinterpret_cast<const Lanes *>(left)[i] * right[j + k * b_stride];
                }
            }
#pragma GCC unroll 4
            for (int k = 0; k < column_multiple; ++k) {
                auto *target = reinterpret_cast<Lanes *>(&c(row, column + k));
#pragma GCC unroll 4
                for (int i = 0; i < Height; ++i)
                    target[i] = store == Store::add ? target[i] + sums[k][i] : sums[k][i];
            }
        }
    }
    if constexpr (Height > 1)
        return multiply_rows<Bytes, Height - 1, store, Real>(a, b, c, row);
    else
        return row;
}

// c = a b, or c += a b. The rows and columns of c come in the multiples above.
template <class Real, Store store = Store::replace>
[[gnu::noinline]] void multiply(const In<Real> &a, const In<Real> &b, Out<Real> c) {
    const Index row = multiply_rows<widest_bytes, most_height, store, Real>(a, b, c, 0);
    multiply_rows<32, 1, store, Real>(a, b, c, row);
}

// A left factor that is used many times, stored in the order in which `multiply` reads it. The
// processor then fetches it ahead, which matters once the factors outgrow the cache.
template <class Real> class Packed {
  public:
    explicit Packed(const Eigen::MatrixX<Real> &a)
        : rows_(a.rows()), depth_(a.cols()), data_(a.size()) {
        for (Index row = 0; row < rows_; row += panel_rows) {
            const Index height = std::min(panel_rows, rows_ - row);
            Eigen::MatrixX<Real>::Map(&data_[row * depth_], height, depth_) =
                a.middleRows(row, height);
        }
    }

    // Sets the top rows of c.
    void multiply(const In<Real> &b, Eigen::MatrixX<Real> &c) const {
        for (Index row = 0; row < rows_; row += panel_rows) {
            const Index height = std::min(panel_rows, rows_ - row);
            dense::multiply<Real>(Eigen::MatrixX<Real>::Map(&data_[row * depth_], height, depth_),
                                  b, c.middleRows(row, height));
        }
    }

  private:
    static constexpr Index panel_rows = most_height * widest_bytes / sizeof(Real);
    Index rows_, depth_;
    Eigen::VectorX<Real> data_;
};

} // namespace cahn_hilliard::dense
