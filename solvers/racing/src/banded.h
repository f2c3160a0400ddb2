// A symmetric, positive definite system whose entries lie within `Band` of the diagonal.
#pragma once

#include <algorithm>
#include <array>

template <int Size, int Band> class BandedSystem {
  public:
    // Adds `slope` g to the right side and `bend` g g' to the matrix, where g starts at row
    // `first`. Rows before 0 are left out.
    template <typename Vector> void add(int first, const Vector &g, double slope, double bend) {
        for (int row = std::max(0, -first); row < g.size(); ++row) {
            right_[first + row] += slope * g[row];
            for (int column = row; column < g.size(); ++column) {
                upper_[first + row][column - row] += bend * g[row] * g[column];
            }
        }
    }

    void add_to_diagonal(int row, double amount) {
        upper_[row][0] += amount;
    }

    // Gaussian elimination, in place.
    const std::array<double, Size> &solve() {
        for (int row = 0; row < Size; ++row) {
            for (int below = 1; below < std::min(Band, Size - row); ++below) {
                const double factor = upper_[row][below] / upper_[row][0];
                right_[row + below] -= factor * right_[row];
                for (int column = below; column < Band; ++column) {
                    upper_[row + below][column - below] -= factor * upper_[row][column];
                }
            }
        }
        for (int row = Size - 1; row >= 0; --row) {
            for (int column = 1; column < std::min(Band, Size - row); ++column) {
                right_[row] -= upper_[row][column] * right_[row + column];
            }
            right_[row] /= upper_[row][0];
        }
        return right_;
    }

  private:
    std::array<std::array<double, Band>, Size> upper_{};
    std::array<double, Size> right_{};
};
