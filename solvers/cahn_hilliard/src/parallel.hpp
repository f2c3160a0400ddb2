#pragma once

#include "problem.hpp"

#include <omp.h>
#include <vector>

namespace cahn_hilliard {

// Calls work(first, count) once per thread, on shares of [0, size) that are multiples of `grain`.
template <class Work> void in_shares(Index size, Index grain, const Work &work) {
    if (omp_get_max_threads() == 1 || omp_in_parallel())
        return work(Index(0), size);
#pragma omp parallel
    {
        const Index grains = size / grain, threads = omp_get_num_threads();
        const Index first = grains * omp_get_thread_num() / threads * grain;
        const Index end = grains * (omp_get_thread_num() + 1) / threads * grain;
        if (end > first)
            work(first, end - first);
    }
}

Matrix product(const Matrix &a, const Eigen::Ref<const Matrix> &b);
// The target has the shape of a field.
void add_product(Matrix &target, const Matrix &a, const Eigen::Ref<const Matrix> &b);

// target = source, for an expression that works element by element. The target has its size.
template <class Source> void assign(Matrix &target, const Source &source) {
    in_shares(target.cols(), 1, [&](Index first, Index count) {
        target.middleCols(first, count) = source.middleCols(first, count);
    });
}

// The sum of weights[j] * term(j), in one pass. The terms have a multiple of 32 elements.
template <class Term> Matrix weighted_sum(const Vector &weights, const Term &term) {
    constexpr Index run = 32;
    using Run = Eigen::Vector<double, run>;
    std::vector<const double *> terms;
    for (Index j = 0; j < weights.size(); ++j)
        terms.push_back(term(j).data());
    Matrix sum(term(0).rows(), term(0).cols());
    in_shares(sum.size(), run, [&](Index first, Index count) {
        for (Index i = first; i < first + count; i += run) {
            Run total = Run::Zero();
            for (Index j = 0; j < weights.size(); ++j)
                total += weights[j] * Run::Map(terms[j] + i);
            Run::Map(sum.data() + i) = total;
        }
    });
    return sum;
}

// The sum over all elements of a * b.
template <class A, class B> double inner(const A &a, const B &b) {
    Vector sums = Vector::Zero(omp_get_max_threads());
    in_shares(a.cols(), 1, [&](Index first, Index count) {
        sums[omp_get_thread_num()] =
            a.middleCols(first, count).cwiseProduct(b.middleCols(first, count)).sum();
    });
    return sums.sum();
}

} // namespace cahn_hilliard
