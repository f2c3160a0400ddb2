#include "parallel.hpp"

namespace cahn_hilliard {

Matrix product(const Matrix &a, const Eigen::Ref<const Matrix> &b) {
    Matrix result(a.rows(), b.cols());
    in_shares(b.cols(), 1, [&](Index first, Index count) {
        result.middleCols(first, count).noalias() = a * b.middleCols(first, count);
    });
    return result;
}

void add_product(Matrix &target, const Matrix &a, const Eigen::Ref<const Matrix> &b) {
    in_shares(b.cols(), 1, [&](Index first, Index count) {
        target.middleCols(first, count).noalias() += a * b.middleCols(first, count);
    });
}

} // namespace cahn_hilliard
