// Solves (K + lambda M) psi = r for a complex lambda, to a few per cent.
//
// K couples all Fourier modes, but through blocks of the form beta^(m-k) a_m' b_k. Block
// elimination keeps that form, so it needs two dense blocks a mode, and neighbouring modes can
// share theirs (README, "The solve").
#pragma once

#include "products.hpp"
#include "space.hpp"

#include <Eigen/LU>
#include <vector>

namespace cahn_hilliard {

// The precision of the factors. They only precondition, so it does not limit the accuracy.
using Low = float;
using LowMatrix = Eigen::MatrixX<Low>;

class Helmholtz {
  public:
    using Complex = std::complex<Low>;
    using Block = Eigen::Matrix<Complex, Eigen::Dynamic, Eigen::Dynamic>;

    // Re lambda >= 0 and Im lambda > 0.
    Helmholtz(const Space &space, std::complex<double> lambda);

    // Replaces u and v by the real fields with (K + lambda M)(v - lambda u) = old v - lambda old u.
    void solve(Field &u, Field &v) const;

  private:
    // The modes from `first` up to `end`, all eliminated as if they were the one amid them.
    struct Group {
        Index first, end;
        Low mode;
        dense::Packed<Low> down; // Re and Im of 1/S, then of G, stacked
        dense::Packed<Low> up;   // Re above Im, of omega/S beside G'
    };
    // One thread's modes. It sweeps from `first` up to `end` and answers for the kept ones.
    struct Band {
        Index first, end, first_kept, end_kept;
        std::vector<Group> groups; // the highest modes first
    };
    struct Elimination;
    class Sweep;

    void factorise(Band &band);
    void eliminate(Low mode, const LowMatrix &radial, Elimination &above) const;
    void factorise_fold(const Elimination &above, const LowMatrix &radial);

    const Space &space_;
    std::complex<double> lambda_;
    Complex omega_; // the block of lambda M beside the diagonal
    Low q_, beta_;
    Eigen::Matrix<Low, Eigen::Dynamic, 1> metric_;
    LowMatrix euler_, b_zero_, b_zero_transposed_;
    std::vector<Band> bands_;
    // Explicit inverses in single precision lose too many digits here on fine, narrow rings.
    Eigen::PartialPivLU<Block> even_fold_, odd_fold_;
};

} // namespace cahn_hilliard
