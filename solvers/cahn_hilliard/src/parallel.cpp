#include "parallel.hpp"

#include "products.hpp"

namespace cahn_hilliard {
namespace {

template <dense::Store store>
void multiply(const Matrix &a, const Eigen::Ref<const Matrix> &b, Matrix &target) {
    // So many columns of b stay in the first cache while the rows of a go by.
    constexpr Index panel = 16;
    in_shares(b.cols(), dense::column_multiple, [&](Index first, Index count) {
        for (Index j = first; j < first + count; j += panel) {
            const Index width = std::min(panel, first + count - j);
            dense::multiply<double, store>(a, b.middleCols(j, width), target.middleCols(j, width));
        }
    });
}

} // namespace

Matrix product(const Matrix &a, const Eigen::Ref<const Matrix> &b) {
    if (a.rows() % dense::row_multiple || b.cols() % dense::column_multiple)
        return a.lazyProduct(b);
    Matrix result(a.rows(), b.cols());
    multiply<dense::Store::replace>(a, b, result);
    return result;
}

void add_product(Matrix &target, const Matrix &a, const Eigen::Ref<const Matrix> &b) {
    multiply<dense::Store::add>(a, b, target);
}

} // namespace cahn_hilliard
