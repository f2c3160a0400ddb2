// Usage: serve SOCKET_FD MAX_POINTS MAX_REQUESTS <instance
//
// Answers a solver until it hangs up. Standard output must be a file: its first bytes always hold
// the seconds spent on answers, as a double. A broken rule ends the service with status 2 and the
// reason on standard error.
#include "instance.hpp"

#include <oracle_protocol.hpp>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <unistd.h>

namespace {

using namespace oracle;
using task::Operation;
using task::Request;

// As a share of the outer radius: room for rounding, but none to continue c beyond the ring.
constexpr double edge_slack = 1e-9;

struct Refusal {
    const char *reason;
};

void require(bool kept, const char *reason) {
    if (!kept)
        throw Refusal{reason};
}

class Server {
  public:
    Server(Instance instance, int socket, double max_points, double max_requests)
        : instance_(std::move(instance)), socket_(socket), points_left_(max_points),
          requests_left_(max_requests) {}

    // False once the solver has gone.
    bool serve_one() {
        Request request{};
        const auto size = task::receive_all(socket_, &request, sizeof request);
        if (size == 0)
            return false;
        require(size == sizeof request, "a request was cut short");
        require(request.operation >= Operation::define && request.operation <= Operation::fluxes,
                "unknown operation");
        require(request.set < task::max_sets, "the number of the set is too high");
        require(request.count >= 1 && request.count <= task::max_set_points,
                "a set has no points, or too many");
        require((points_left_ -= request.count) >= 0, "too many points were asked for");
        require(--requests_left_ >= 0, "too many requests were made");
        if (request.operation == Operation::define)
            define(request);
        else
            answer(request);
        return true;
    }

  private:
    struct Set {
        std::vector<Point> points;
        bool on_boundary = false;
    };

    void define(const Request &request) {
        Set &set = sets_[request.set];
        set.points.resize(request.count);
        const auto size = request.count * sizeof(Point);
        require(task::receive_all(socket_, set.points.data(), size) == size,
                "the points were cut short");
        const auto start = std::chrono::steady_clock::now();
        const double slack = edge_slack * instance_.ring.outer_radius;
        set.on_boundary = true;
        for (const Point point : set.points) {
            const double depth = instance_.ring.depth(point);
            require(depth >= -slack, "a point is outside the ring");
            set.on_boundary &= depth <= slack;
        }
        record_work(start);
    }

    void answer(const Request &request) {
        const Set &set = sets_[request.set];
        require(request.count == set.points.size(), "the count is not that of the defined set");
        // The slack is for a last step whose time is a rounded sum.
        require(request.time >= 0 && request.time <= instance_.final_time * (1 + 1e-9),
                "the time is outside [0, T]");
        const auto start = std::chrono::steady_clock::now();
        std::vector<double> values;
        if (request.operation == Operation::initial_state) {
            require(request.time == 0, "the state is given at t = 0 only");
            values = instance_.state(set.points, 0);
        } else if (request.operation == Operation::forcing) {
            values = instance_.forcing(set.points, request.time);
        } else {
            require(set.on_boundary, "fluxes were asked for off the boundary");
            values = instance_.fluxes(set.points, request.time);
        }
        record_work(start);
        task::send_all(socket_, values.data(), values.size() * sizeof(double));
    }

    void record_work(std::chrono::steady_clock::time_point start) {
        busy_s_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        if (pwrite(STDOUT_FILENO, &busy_s_, sizeof busy_s_, 0) != sizeof busy_s_)
            throw std::runtime_error("standard output must be a file");
    }

    Instance instance_;
    int socket_;
    double points_left_, requests_left_, busy_s_ = 0;
    Set sets_[task::max_sets];
};

} // namespace

int main(int count, char **words) {
    try {
        if (count != 4)
            throw std::invalid_argument("usage: serve SOCKET_FD MAX_POINTS MAX_REQUESTS <instance");
        Server server(Instance::read(std::cin), std::stoi(words[1]), std::stod(words[2]),
                      std::stod(words[3]));
        while (server.serve_one()) {
        }
    } catch (const Refusal &refusal) {
        std::cerr << refusal.reason << '\n';
        return 2;
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 3;
    }
}
