// Products of a matrix with four vectors. Eigen would repack the matrix for each, which costs
// more than the arithmetic; these read it once, in order. Rows come in multiples of eight.
#pragma once

#include "problem.hpp"

namespace cahn_hilliard {

// The precision of the factors. They only precondition, so it does not limit the accuracy.
using Low = float;
using LowMatrix = Eigen::Matrix<Low, Eigen::Dynamic, Eigen::Dynamic>;
using Four = Eigen::Matrix<Low, Eigen::Dynamic, 4>;

namespace thin {

using Lanes = Low __attribute__((vector_size(32), aligned(sizeof(Low)), may_alias));
constexpr Index lanes = sizeof(Lanes) / sizeof(Low);

inline const Lanes &lanes_at(const Low *first) {
    return *reinterpret_cast<const Lanes *>(first);
}

template <int Height> void multiply_rows(const LowMatrix &a, const Four &x, Index row, Four &y) {
    Lanes sums[Height][4] = {};
    for (Index j = 0; j < a.cols(); ++j) {
        for (int k = 0; k < 4; ++k) {
            for (int i = 0; i < Height; ++i)
                sums[i][k] += lanes_at(&a(row + i * lanes, j)) * x(j, k);
        }
    }
    for (int k = 0; k < 4; ++k) {
        for (int i = 0; i < Height; ++i)
            *reinterpret_cast<Lanes *>(&y(row + i * lanes, k)) = sums[i][k];
    }
}

// y = a x
inline void multiply(const LowMatrix &a, const Four &x, Four &y) {
    Index row = 0;
    for (; row + 2 * lanes <= a.rows(); row += 2 * lanes)
        multiply_rows<2>(a, x, row, y);
    if (row < a.rows())
        multiply_rows<1>(a, x, row, y);
}

// y = a' x
inline void multiply_transposed(const LowMatrix &a, const Four &x, Four &y) {
    for (Index j = 0; j < a.cols(); j += 2) {
        Lanes sums[2][4] = {};
        for (Index row = 0; row < a.rows(); row += lanes) {
            for (int k = 0; k < 4; ++k) {
                for (int i = 0; i < 2; ++i)
                    sums[i][k] += lanes_at(&a(row, j + i)) * lanes_at(&x(row, k));
            }
        }
        for (int k = 0; k < 4; ++k) {
            for (int i = 0; i < 2; ++i) {
                const Eigen::Matrix<Low, lanes, 1> terms(reinterpret_cast<Low *>(&sums[i][k]));
                y(j + i, k) = terms.sum();
            }
        }
    }
}

} // namespace thin
} // namespace cahn_hilliard
