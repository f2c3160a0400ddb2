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

using Lanes = Low __attribute__((vector_size(32), aligned(sizeof(Low))));
constexpr Index lanes = sizeof(Lanes) / sizeof(Low);

inline Lanes &lanes_at(const Low &first) {
    return *reinterpret_cast<Lanes *>(const_cast<Low *>(&first));
}

// Each pass of an inner loop reads one cache line, and fetches one of the matrix that comes next.
inline void fetch_line(const Low *&next) {
    __builtin_prefetch(next, 0, 2);
    next += 2 * lanes;
}

template <int Height>
void multiply_rows(const LowMatrix &a, const Four &x, Index row, Four &y, const Low *&next) {
    Lanes sums[Height][4] = {};
    for (Index j = 0; j < a.cols(); ++j) {
        fetch_line(next);
        for (int i = 0; i < Height; ++i) {
            const Lanes column = lanes_at(a(row + i * lanes, j));
            for (int k = 0; k < 4; ++k)
                sums[i][k] += column * x(j, k);
        }
    }
    for (int k = 0; k < 4; ++k) {
        for (int i = 0; i < Height; ++i)
            lanes_at(y(row + i * lanes, k)) = sums[i][k];
    }
}

// y = a x
inline void multiply(const LowMatrix &a, const Four &x, Four &y, const LowMatrix &upcoming) {
    const Low *next = upcoming.data(), *same = a.data();
    Index row = 0;
    for (; row + 2 * lanes <= a.rows(); row += 2 * lanes)
        multiply_rows<2>(a, x, row, y, next);
    if (row < a.rows())
        multiply_rows<1>(a, x, row, y, same);
}

// y = a' x
inline void multiply_transposed(const LowMatrix &a, const Four &x, Four &y,
                                const LowMatrix &upcoming) {
    const Low *next = upcoming.data();
    for (Index j = 0; j < a.cols(); j += 2) {
        Lanes sums[2][4] = {};
        for (Index row = 0; row < a.rows(); row += lanes) {
            fetch_line(next);
            const Lanes left = lanes_at(a(row, j)), right = lanes_at(a(row, j + 1));
            for (int k = 0; k < 4; ++k) {
                const Lanes weights = lanes_at(x(row, k));
                sums[0][k] += left * weights;
                sums[1][k] += right * weights;
            }
        }
        for (int k = 0; k < 4; ++k) {
            for (int i = 0; i < 2; ++i) {
                Eigen::Vector<Low, lanes> terms;
                lanes_at(terms[0]) = sums[i][k];
                y(j + i, k) = terms.sum();
            }
        }
    }
}

} // namespace thin
} // namespace cahn_hilliard
