// A relaxed logarithmic barrier (Feller and Ebenbauer, 2017).
#pragma once

#include <cmath>

// Costs `weight_s` times -log(slack), and continues as a parabola below `knee`.
struct Barrier {
    double weight_s, knee;

    struct Cost {
        double value, slope, bend;
    };

    Cost operator()(double slack) const {
        if (slack > knee) {
            return {-weight_s * std::log(slack), -weight_s / slack, weight_s / (slack * slack)};
        }
        const double depth = slack / knee - 2;
        return {weight_s * ((depth * depth - 1) / 2 - std::log(knee)), weight_s * depth / knee,
                weight_s / (knee * knee)};
    }
};
