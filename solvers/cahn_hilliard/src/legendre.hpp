// Polynomials on [-1, 1], held as their values at the Gauss-Legendre nodes.
#pragma once

#include "problem.hpp"

namespace cahn_hilliard {

struct GaussRule {
    explicit GaussRule(Index count);

    Matrix differentiation() const;
    // Row i takes nodal values to the value at x[i].
    Matrix interpolation(const Vector &x) const;
    // Takes nodal values to coefficients of the orthonormal Legendre polynomials.
    Matrix analysis() const;

    Vector nodes, weights;

  private:
    Vector barycentric_;
};

} // namespace cahn_hilliard
