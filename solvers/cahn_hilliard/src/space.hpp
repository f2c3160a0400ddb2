// The Galerkin space: polynomials in r by Fourier modes in theta.
#pragma once

#include "fourier.hpp"
#include "legendre.hpp"
#include "ring.hpp"

namespace cahn_hilliard {

struct Resolution {
    Index radial = 0, angular = 0;

    // The least resolution from this one up that the transforms take.
    Resolution supported() const;
    bool operator==(const Resolution &) const = default;
};

// Row i holds the Fourier modes (see Fourier) on the i-th Gauss circle, times sqrt(weight_i r_i).
// That makes the radial mass matrix the identity.
using Field = Matrix;

// Integrals over the ring are divided by 2 pi throughout.
class Space {
  public:
    Space(const Ring &ring, Resolution resolution);

    Points interior_points() const;
    Points boundary_points() const; // the hole's edge, then the outer one
    Field from_values(const Vector &interior, double factor = 1) const;
    Matrix values(const Field &u) const;
    Field zero() const;
    Field resample(const Field &u, const Space &source) const;
    Matrix radial_interpolation(const Space &source) const;
    Vector evaluate(const Field &u, const Points &points) const;

    Field cube(const Field &u) const;
    // (grad u, grad v) + (w, v) for each basis function v:  K u + M w.
    Field weak_form(const Field &u, const Field &w) const;
    // The Fourier modes of g on the two edges, for g given at the boundary points.
    Eigen::Matrix2Xd edge_modes(const Vector &g) const;
    // The integrals of g v over the boundary, from at least as many modes as the space has.
    Field boundary_load(const Eigen::Matrix2Xd &modes) const;
    double integral(const Field &u) const;
    // Adds the constant that has this integral.
    void add_mass(Field &u, double mass) const;
    // The root mean square over the ring, but for the factor 1 - e cos theta.
    double norm(const Field &u) const;

    const Ring ring;
    const Resolution resolution;
    const GaussRule rule;
    const Vector radii;
    const Vector one;    // the row scaling, and so mode 0 of the constant 1
    const Matrix euler;  // r d/dr
    const Vector metric; // H = 1 / (q r^2)

  private:
    Fourier fourier_;
    Matrix euler_transposed_;
    Matrix edges_; // the radial basis at r = a and r = R, times that radius
};

} // namespace cahn_hilliard
