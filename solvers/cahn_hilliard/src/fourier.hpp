// Real Fourier transforms of all rows of a matrix, eight rows to a pass.
//
// Eigen's FFT takes one row at a time and uses no vector instructions. Here each lane is a row.
#pragma once

#include "problem.hpp"

#include <complex>
#include <vector>

namespace cahn_hilliard {

// Columns 2m and 2m+1 of `modes` are the real and imaginary parts of u_m, for m < n/2, where
// u(theta) is the sum of u_m exp(i m theta) over all |m| < n/2.
class Fourier {
  public:
    static constexpr Index row_multiple = 8;

    // The least length from `wanted` up that is a multiple of 4 with no prime factor above 5.
    static Index supported_length(Index wanted);

    explicit Fourier(Index length);
    Matrix analyse(const Matrix &values) const;
    Matrix synthesise(const Matrix &modes) const;
    // The modes of weight[row] u^3, without the values of u ever leaving the cache.
    Matrix cube(const Matrix &modes, const Vector &weight) const;

  private:
    std::vector<std::complex<double>> roots_;
};

} // namespace cahn_hilliard
