#include "sky_gyro.h"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <optional>
#include <vector>

namespace {

using Eigen::Matrix2d, Eigen::Matrix3d, Eigen::Vector2d, Eigen::Vector3d;

template <int Size> Eigen::Array<float, Size, Size> patch(const Picture &picture, Vector2d centre) {
    centre.array() -= (Size - 1) / 2.0;
    return Eigen::Array<float, Size, Size>::NullaryExpr([&](int row, int column) {
        return sample(picture, centre.x() + column, centre.y() + row);
    });
}

struct Match {
    Vector2d before_px, now_px;
    // Near 1 across the patch's edges, and near 0 along them, where it could slide unseen.
    Matrix2d weight;
};

// Lucas and Kanade's tracker, from coarse to fine.
std::optional<Match> track(const Pyramid &before, const Pyramid &now, Match match) {
    constexpr int kSize = 8;
    constexpr double kFaintEdge = 150, kMarginPx = 8;
    for (int level = before.size() - 1; level > 0; --level) {
        const double scale = 1 << level;
        const auto shrink = [&](const Vector2d &px) -> Vector2d {
            return (px.array() + 0.5) / scale - 0.5;
        };
        const auto wide = patch<kSize + 2>(before[level], shrink(match.before_px));
        const Eigen::Array<float, kSize, kSize> by_x = (wide.block<kSize, kSize>(1, 2) -
                                                        wide.block<kSize, kSize>(1, 0)) /
                                                       2,
                                                by_y = (wide.block<kSize, kSize>(2, 1) -
                                                        wide.block<kSize, kSize>(0, 1)) /
                                                       2;
        const double mixed = (by_x * by_y).sum();
        const Matrix2d edges{{by_x.square().sum(), mixed}, {mixed, by_y.square().sum()}};
        match.weight = edges * (edges + kFaintEdge * Matrix2d::Identity()).inverse();
        const Matrix2d inverse = (edges + 5 * Matrix2d::Identity()).inverse();
        for (int pass = 0; pass < 4; ++pass) {
            const Eigen::Array<float, kSize, kSize> miss =
                patch<kSize>(now[level], shrink(match.now_px)) - wide.block<kSize, kSize>(1, 1);
            match.now_px -= scale * inverse * Vector2d((by_x * miss).sum(), (by_y * miss).sum());
        }
    }
    if (((match.now_px - kAxisPx).cwiseAbs() - kAxisPx).maxCoeff() > -kMarginPx) {
        return std::nullopt;
    }
    return match;
}

Matrix3d rotation(const Vector3d &turn_rad) {
    return Eigen::AngleAxisd(turn_rad.norm(), turn_rad.normalized()).toRotationMatrix();
}

// Far things move only as the camera turns. Near ones, such as trees, are outliers, which
// Geman-McClure weights shed as their scale shrinks.
Rotation fit_rotation(const Pyramid &before, const Pyramid &now, double guess_rad) {
    constexpr int kSpacingPx = 22;
    constexpr double kTrackingErrorPx = 0.2;
    Vector3d turn_rad(0, 0, guess_rad);
    const Matrix3d expected = rotation(-turn_rad);
    std::vector<Match> matches;
    for (int row = 16; row < kFrameHeight / 2 - 8; row += kSpacingPx) {
        for (int column = 17; column < kFrameWidth - 8; column += kSpacingPx) {
            const Vector2d pixel(column, row);
            if (const auto match =
                    track(before, now, {pixel, project(expected * ray_through(pixel)), {}})) {
                matches.push_back(*match);
            }
        }
    }
    Matrix3d information;
    for (double scale_px = 8; scale_px > kTrackingErrorPx; scale_px *= 0.7) {
        const Matrix3d back = rotation(-turn_rad);
        information = Matrix3d::Identity();
        Vector3d pull = Vector3d::Zero();
        for (const Match &match : matches) {
            const Vector2d predicted_px = project(back * ray_through(match.before_px));
            const Vector2d miss = match.now_px - predicted_px,
                           at = (predicted_px - kAxisPx) / kFocalPx;
            const Eigen::Matrix<double, 2, 3> flow =
                kFocalPx *
                Eigen::Matrix<double, 2, 3>{{at.y(), -at.x() * at.y(), 1 + at.x() * at.x()},
                                            {-at.x(), -1 - at.y() * at.y(), at.x() * at.y()}};
            const double trust =
                std::pow(1 + miss.dot(match.weight * miss) / (scale_px * scale_px), -2);
            information += trust * flow.transpose() * match.weight * flow;
            pull += trust * flow.transpose() * match.weight * miss;
        }
        turn_rad += information.inverse() * pull;
    }
    return {turn_rad, 2 * kTrackingErrorPx * std::sqrt(information.inverse()(2, 2))};
}

} // namespace

Rotation measure_rotation(const Pyramid &before, const Pyramid &now, double expected_rad) {
    constexpr double kGoodErrorRad = 0.0012, kFairErrorRad = 0.0018;
    Rotation best = fit_rotation(before, now, expected_rad);
    // A knock can turn the car by more than the tracker reaches.
    for (const double surprise_rad : {0.1, -0.1, 0.2, -0.2, 0.3, -0.3}) {
        if (best.yaw_error_rad < kGoodErrorRad) {
            break;
        }
        const Rotation other = fit_rotation(before, now, expected_rad + surprise_rad);
        best =
            other.yaw_error_rad < std::min(0.7 * best.yaw_error_rad, kFairErrorRad) ? other : best;
    }
    // A poor fit, under a bare sky or among trees, rests on near things and so is also biased.
    best.yaw_error_rad *= std::max(std::pow(best.yaw_error_rad / kGoodErrorRad, 3), 1.0);
    return best;
}
