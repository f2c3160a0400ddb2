// Grey pictures, and the pinhole camera that takes them.
#pragma once

#include <Eigen/Core>

#include "game.h"

using Picture = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
// Brightness at full, half, quarter and an eighth of the size.
using Pyramid = std::array<Picture, 4>;

// Pixels are (column, row), with the centre of the first at 0.
inline const Eigen::Vector2d kAxisPx{(kFrameWidth - 1) / 2.0, (kFrameHeight - 1) / 2.0};

inline Eigen::Vector2d project(const Eigen::Vector3d &ray) {
    return kAxisPx - kFocalPx * ray.tail<2>() / ray.x();
}

inline Eigen::Vector3d ray_through(const Eigen::Vector2d &pixel) {
    return {kFocalPx, kAxisPx.x() - pixel.x(), kAxisPx.y() - pixel.y()};
}

inline void fill_pyramid(const Frame &frame, Pyramid &levels) {
    levels[0].resize(kFrameHeight, kFrameWidth);
    for (int pixel = 0; pixel < kFrameWidth * kFrameHeight; ++pixel) {
        levels[0](pixel) = (frame[3 * pixel] + frame[3 * pixel + 1] + frame[3 * pixel + 2]) / 3.0f;
    }
    for (std::size_t level = 1; level < levels.size(); ++level) {
        const Picture &fine = levels[level - 1];
        levels[level] =
            Picture::NullaryExpr(fine.rows() / 2, fine.cols() / 2, [&](int row, int column) {
                return fine.block<2, 2>(2 * row, 2 * column).mean();
            });
    }
}

// Bilinear. Beyond the picture, its edge goes on.
inline float sample(const Picture &picture, float x, float y) {
    x = std::clamp(x, 0.0f, picture.cols() - 1.001f);
    y = std::clamp(y, 0.0f, picture.rows() - 1.001f);
    const int column = x, row = y;
    const float right = x - column, down = y - row;
    const float *top = &picture(row, column), *bottom = top + picture.cols();
    return (1 - down) * (top[0] + right * (top[1] - top[0])) +
           down * (bottom[0] + right * (bottom[1] - bottom[0]));
}
