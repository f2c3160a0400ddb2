// Usage: solver ORACLE_FD [--tolerance X] [--threads N] <problem >answer
#include "solve.hpp"

#include <malloc.h>
#include <omp.h>
#include <task_io.hpp>

namespace {

using namespace cahn_hilliard;

class RemoteOracles : public Oracles {
  public:
    explicit RemoteOracles(int descriptor) : client_(descriptor) {}

    void locate(const Points &interior, const Points &boundary) override {
        client_.define(interior_set, {interior.data(), size_t(interior.size())});
        client_.define(boundary_set, {boundary.data(), size_t(boundary.size())});
        interior_count_ = interior.cols();
        boundary_count_ = boundary.cols();
    }
    Vector initial_state() override {
        Vector values(interior_count_);
        client_.initial_state(interior_set, {values.data(), size_t(values.size())});
        return values;
    }
    Vector forcing(double time) override {
        Vector values(interior_count_);
        client_.forcing(interior_set, time, {values.data(), size_t(values.size())});
        return values;
    }
    Eigen::Matrix2Xd fluxes(double time) override {
        Eigen::Matrix2Xd values(2, boundary_count_);
        client_.fluxes(boundary_set, time, {values.data(), size_t(values.size())});
        return values;
    }

  private:
    static constexpr int interior_set = 0, boundary_set = 1;
    task::OracleClient client_;
    Index interior_count_ = 0, boundary_count_ = 0;
};

struct Arguments {
    int descriptor;
    int threads = 1; // a second thread saves waiting, never CPU time
    Options options;
};

Arguments parse_arguments(std::span<char *> words) {
    const InvalidProblem usage("usage: solver ORACLE_FD [--tolerance X] [--threads N] <problem");
    if (words.size() % 2 != 1)
        throw usage;
    Arguments arguments{task::parse<int>(words[0], "ORACLE_FD"), 1, {}};
    for (size_t i = 1; i < words.size(); i += 2) {
        const std::string_view name = words[i];
        if (name == "--tolerance")
            arguments.options.tolerance = task::parse<double>(words[i + 1], name);
        else if (name == "--threads")
            arguments.threads = std::clamp(task::parse<int>(words[i + 1], name), 1, 64);
        else
            throw usage;
    }
    return arguments;
}

void run(const Arguments &arguments) {
    omp_set_num_threads(arguments.threads);
    const task::Input input = task::read_input();
    const Problem problem{input.outer_radius, input.hole_x,  input.hole_y,    input.hole_radius,
                          input.mobility,     input.epsilon, input.final_time};
    RemoteOracles oracles(arguments.descriptor);
    const Solution solution = solve(problem, oracles, arguments.options);
    const Vector c =
        solution.state.at(Points::Map(input.points.data(), 2, input.points.size() / 2));
    task::write_answer({c.data(), size_t(c.size())});
    const Effort &effort = solution.effort;
    std::fprintf(stderr,
                 "grid %td x %td, %d steps and %d rejected, %d solves, %d factorisations; "
                 "estimated error %.1e in time, %.1e in space\n",
                 solution.state.resolution().radial, solution.state.resolution().angular,
                 effort.steps, effort.rejected_steps, effort.solves, effort.factorisations,
                 solution.time_error, solution.space_error);
}

} // namespace

int main(int count, char **words) {
    // Fields are made and dropped at every iteration: keep their pages, rather than fault them in.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    Eigen::setNbThreads(1);
    try {
        run(parse_arguments({words + 1, words + count}));
    } catch (const std::invalid_argument &error) {
        std::fprintf(stderr, "solver: %s\n", error.what());
        return 2;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "solver: no answer: %s\n", error.what());
        return 1;
    }
}
