// Runs the convolutional network that training/network.py saves.
#pragma once

#include <Eigen/Core>
#include <string>
#include <vector>

#include "game.h"

class Network {
  public:
    // Throws std::runtime_error if the file is not whole.
    explicit Network(const std::string &weights_path);

    // One for each label of training/labels.py.
    std::vector<Reading> read(const Frame &frame);

  private:
    struct Layer {
        int inputs, outputs, kernel, stride, residual;
        Eigen::MatrixXf weights;
        Eigen::VectorXf biases;
        // Kept from frame to frame, to spare the allocator.
        Eigen::MatrixXf patches, result;
    };

    // A column of channels for each pixel, row by row.
    struct Features {
        const float *values;
        int rows, columns, channels;
    };

    static Features apply(Layer &layer, Features input, bool rectify);

    std::vector<Layer> layers_;
    Eigen::VectorXf usual_, spread_, picture_;
};
