#include "ground_flow.h"

#include <Eigen/Geometry>
#include <Eigen/LU>

namespace {

using Eigen::Matrix2d, Eigen::Vector2d, Eigen::Vector2i;

// The road is compared from above, on cells of this size. Rows run ahead, and columns left.
constexpr double kCellM = 0.07, kNearestM = 2.5;
constexpr int kRows = 48, kColumns = 64;

// A grid of the car's present axes, with `border` more cells round it, as `picture` shows it
// from where the car was before it moved by `travel_m` and `turn_rad`.
Picture from_above(const Picture &picture, Eigen::Vector2i border, const Vector2d &travel_m,
                   double turn_rad, const Expectation &expected) {
    const Matrix2d turn = Eigen::Rotation2Dd(turn_rad).toRotationMatrix();
    const Vector2d corner_m(kNearestM - border.x() * kCellM, -(kColumns / 2 + border.y()) * kCellM);
    return Picture::NullaryExpr(
        kRows + 2 * border.x(), kColumns + 2 * border.y(), [&](int row, int column) {
            Vector2d spot_m = travel_m + turn * (corner_m + kCellM * Vector2d(row, column));
            spot_m.x() = std::max(spot_m.x(), 1.0);
            // The car is a chord of the road's vertical curve, from axle to axle.
            const double rise_m = expected.ground.sag_per_m / 2 * (spot_m.x() - car::kFrontM) *
                                  (spot_m.x() + car::kRearM);
            const Vector2d pixel =
                project({spot_m.x(), spot_m.y(), rise_m - expected.posture.lens_height_m});
            return sample(picture, pixel.x(), pixel.y());
        });
}

// Paint is far brighter than the road and blurs with distance, so it would mislead the match.
// Brightness is held to the range of the road's own grain.
struct Grain {
    explicit Grain(Picture picture) {
        const auto quantile = [&](double share) {
            float *at = picture.data() + static_cast<int>(share * picture.size());
            std::nth_element(picture.data(), at, picture.data() + picture.size());
            return *at;
        };
        const float low = quantile(0.25), high = quantile(0.75), reach = 1.5f * (high - low) + 2;
        darkest = low - reach, brightest = high + reach;
    }

    Picture hold(const Picture &picture) const {
        return picture.max(darkest).min(brightest);
    }

    float darkest, brightest;
};

struct Fit {
    Travel travel;
    // The mean squared difference in brightness that is left.
    double mismatch;
};

// Searches whole cells, up to `reach` from the guess, then fits the rest by least squares.
Fit fit_travel(const Picture &before, const Picture &fresh, const Grain &grain,
               const Expectation &expected, double turn_rad, const Vector2d &guess_m,
               const Vector2i &reach) {
    // Neighbouring cells come from the same pixels, so they are far from independent.
    constexpr double kCellsPerSample = 40, kScaleError = 0.008, kLeastErrorM = 0.003;
    const Vector2i border = reach.array() + 1;
    const Picture old = grain.hold(from_above(before, border, guess_m, turn_rad, expected));
    const auto window = [&](int row, int column) {
        return old.block<kRows, kColumns>(row, column);
    };

    Eigen::Vector2i best = border;
    float least = INFINITY;
    for (int row = 1; row < 2 * border.x(); ++row) {
        for (int column = 1; column < 2 * border.y(); ++column) {
            const float spread = (window(row, column) - fresh).square().mean();
            if (spread < least) {
                least = spread, best = {row, column};
            }
        }
    }
    const Picture miss = fresh - window(best.x(), best.y());
    const Picture by_x = (window(best.x() + 1, best.y()) - window(best.x() - 1, best.y())) / 2;
    const Picture by_y = (window(best.x(), best.y() + 1) - window(best.x(), best.y() - 1)) / 2;
    const double mixed = (by_x * by_y).sum();
    const Matrix2d inverse =
        Matrix2d{{by_x.square().sum() + 1, mixed}, {mixed, by_y.square().sum() + 1}}.inverse();
    const Vector2d rest = inverse * Vector2d((by_x * miss).sum(), (by_y * miss).sum());
    const Vector2d shift_m =
        kCellM * ((best - border).cast<double>() + rest.cwiseMax(-1).cwiseMin(1));
    const Vector2d travel_m = guess_m + Eigen::Rotation2Dd(turn_rad) * shift_m;
    const Vector2d error_m =
        kCellM * (kCellsPerSample * (least + 0.1) * inverse.diagonal()).cwiseSqrt();
    return {{{travel_m.x(), error_m.x() + kScaleError * std::abs(travel_m.x()) + kLeastErrorM},
             {travel_m.y(), error_m.y() + kLeastErrorM}},
            least};
}

} // namespace

Travel measure_travel(const Picture &before, const Picture &now, const Expectation &expected,
                      double turn_rad) {
    const Picture seen = from_above(now, {0, 0}, {0, 0}, 0, expected);
    const Grain grain(seen);
    const Picture fresh = grain.hold(seen);
    const Motion &prior = expected.motion;
    const auto cells = [](Reading guess, int least, int most) {
        return std::clamp<int>(4 * guess.error / kCellM, least, most);
    };
    const Fit near = fit_travel(before, fresh, grain, expected, turn_rad,
                                {prior.ahead_m.value, prior.left_m.value},
                                {cells(prior.ahead_m, 4, 20), cells(prior.left_m, 2, 8)});
    // After a collision the guess is worthless, and then the match is hardly better than none.
    const double contrast = (fresh - fresh.mean()).square().mean();
    if (near.mismatch < 0.6 * contrast) {
        return near.travel;
    }
    const Fit wide = fit_travel(before, fresh, grain, expected, turn_rad, {1.2, 0}, {28, 10});
    if (wide.mismatch < 0.5 * near.mismatch) {
        return wide.travel;
    }
    return near.mismatch < contrast ? near.travel : Travel{};
}
