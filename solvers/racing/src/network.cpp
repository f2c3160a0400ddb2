#include "network.h"

#include <algorithm>
#include <fstream>
#include <stdexcept>

namespace {

constexpr int kFirstRow = 56, kRows = 96;
// The network gives the scale of a Laplace distribution, and no less than this.
constexpr float kLeastLogError = -4.5f;

template <typename Item> std::vector<Item> take(std::istream &file, int count) {
    std::vector<Item> items(std::clamp(count, 0, 1 << 24));
    if (!file.read(reinterpret_cast<char *>(items.data()), items.size() * sizeof(Item))) {
        throw std::runtime_error("the file of weights is missing or cut short");
    }
    return items;
}

template <typename Stored> Eigen::MatrixXf take_matrix(std::istream &file, int rows, int columns) {
    using ByRows = Eigen::Matrix<Stored, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    const auto items = take<Stored>(file, rows * columns);
    return Eigen::Map<const ByRows>(items.data(), rows, columns).template cast<float>();
}

} // namespace

Network::Network(const std::string &weights_path) {
    std::ifstream file(weights_path, std::ios::binary);
    if (std::string_view(take<char>(file, 8).data(), 8) != "ROADNET1") {
        throw std::runtime_error("the file of weights has another format");
    }
    layers_.resize(take<std::int32_t>(file, 1)[0]);
    for (Layer &layer : layers_) {
        const auto shape = take<std::int32_t>(file, 5);
        layer = {shape[0], shape[1], shape[2], shape[3], shape[4], {}, {}, {}, {}};
        const int fan_in = layer.kernel * layer.kernel * layer.inputs;
        layer.weights = take_matrix<Eigen::half>(file, layer.outputs, fan_in);
        layer.biases = take_matrix<Eigen::half>(file, layer.outputs, 1);
    }
    usual_ = take_matrix<float>(file, layers_.back().outputs / 2, 1);
    spread_ = take_matrix<float>(file, layers_.back().outputs / 2, 1);
}

std::vector<Reading> Network::read(const Frame &frame) {
    using Bytes = Eigen::Array<std::uint8_t, Eigen::Dynamic, 1>;
    const Eigen::Map<const Bytes> band(&frame[kFirstRow * kFrameWidth * 3],
                                       kRows * kFrameWidth * 3);
    picture_ = band.cast<float>() / 64 - 2;
    Features features{picture_.data(), kRows, kFrameWidth, 3};
    for (Layer &layer : layers_) {
        features = apply(layer, features, &layer != &layers_.back());
    }
    std::vector<Reading> readings;
    for (int label = 0; label < usual_.size(); ++label) {
        const float log_error = std::max(features.values[usual_.size() + label], kLeastLogError);
        readings.push_back({usual_[label] + spread_[label] * features.values[label],
                            spread_[label] * std::exp(log_error)});
    }
    return readings;
}

Network::Features Network::apply(Layer &layer, Features input, bool rectify) {
    // A dense layer takes all pixels as one.
    if (layer.inputs != input.channels) {
        input = {input.values, 1, 1, layer.inputs};
    }
    const int padding = layer.kernel == 3 ? 1 : 0;
    const int rows = (input.rows + 2 * padding - layer.kernel) / layer.stride + 1;
    const int columns = (input.columns + 2 * padding - layer.kernel) / layer.stride + 1;
    if (layer.patches.size() == 0) {
        layer.patches.setZero(layer.weights.cols(), rows * columns);
    }
    for (int pixel = 0; pixel < rows * columns; ++pixel) {
        const int top = pixel / columns * layer.stride - padding;
        const int left = pixel % columns * layer.stride - padding;
        const int first = std::max(left, 0), end = std::min(left + layer.kernel, input.columns);
        for (int row = std::max(top, 0); row < std::min(top + layer.kernel, input.rows); ++row) {
            const int place = ((row - top) * layer.kernel + first - left) * input.channels;
            std::copy_n(input.values + (row * input.columns + first) * input.channels,
                        (end - first) * input.channels, &layer.patches(place, pixel));
        }
    }
    layer.result.noalias() = layer.weights * layer.patches;
    layer.result.colwise() += layer.biases;
    if (layer.residual) {
        layer.result += Eigen::MatrixXf::Map(input.values, layer.outputs, rows * columns);
    }
    if (rectify) {
        layer.result = layer.result.cwiseMax(0);
    }
    return {layer.result.data(), rows, columns, layer.outputs};
}
