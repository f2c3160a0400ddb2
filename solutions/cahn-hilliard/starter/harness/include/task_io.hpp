// All of a solver's input and output: the problem, the oracles and the answer.
#pragma once

#include "oracle_protocol.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace task {

struct Input {
    double outer_radius, hole_x, hole_y, hole_radius, mobility, epsilon, final_time;
    std::vector<double> points; // x0, y0, x1, y1, ...
};

template <class Number> Number parse(std::string_view word, std::string_view name) {
    Number value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size()) {
        throw std::invalid_argument("expected a number for " + std::string(name) + ", but found '" +
                                    std::string(word.substr(0, 40)) + "'");
    }
    return value;
}

// Reads standard input. Throws std::invalid_argument if it is no problem.
inline Input read_input() {
    std::string text;
    char block[1 << 16];
    while (const auto size = std::fread(block, 1, sizeof block, stdin))
        text.append(block, size);
    auto position = text.cbegin();
    const auto word = [&] {
        const auto blank = [](unsigned char c) { return c <= ' '; };
        const auto start = std::find_if_not(position, text.cend(), blank);
        position = std::find_if(start, text.cend(), blank);
        return std::string_view(start, position);
    };
    const auto real = [&](std::string_view name) { return parse<double>(word(), name); };
    Input input{real("the outer radius"), real("the hole's x"),
                real("the hole's y"),     real("the hole's radius"),
                real("the mobility"),     real("epsilon"),
                real("the final time"),   {}};
    for (auto left = parse<unsigned>(word(), "the count of points"); left > 0; --left) {
        input.points.push_back(real("a point's x"));
        input.points.push_back(real("a point's y"));
    }
    return input;
}

inline void write_answer(std::span<const double> values) {
    std::string text;
    for (const double value : values) {
        char digits[32];
        text.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr) += '\n';
    }
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout))
        throw std::runtime_error("the answer could not be written");
}

// Define a set of points once, then ask about it at any time. Not for two threads at once.
class OracleClient {
  public:
    explicit OracleClient(int descriptor) : socket_(descriptor) {}

    // `points` holds x0, y0, x1, y1, ...
    void define(int set, std::span<const double> points) {
        ask(Operation::define, set, points.size() / 2, 0, {});
        require(send_all(socket_, points.data(), points.size_bytes()) == points.size_bytes());
    }
    void initial_state(int set, std::span<double> values) {
        ask(Operation::initial_state, set, values.size(), 0, values);
    }
    void forcing(int set, double time, std::span<double> values) {
        ask(Operation::forcing, set, values.size(), time, values);
    }
    // Two values a point: dc/dn, then dmu/dn.
    void fluxes(int set, double time, std::span<double> values) {
        ask(Operation::fluxes, set, values.size() / 2, time, values);
    }

  private:
    void ask(Operation operation, int set, std::size_t count, double time,
             std::span<double> reply) {
        const Request request{operation, std::uint16_t(set), std::uint32_t(count), time};
        require(send_all(socket_, &request, sizeof request) == sizeof request);
        require(receive_all(socket_, reply.data(), reply.size_bytes()) == reply.size_bytes());
    }
    static void require(bool answered) {
        if (!answered)
            throw std::runtime_error("the oracle has closed the connection");
    }

    int socket_;
};

} // namespace task
