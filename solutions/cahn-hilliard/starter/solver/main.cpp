// Shows how to read the problem, ask an oracle and answer. It solves nothing.
#include <task_io.hpp>

int main(int count, char **arguments) {
    if (count < 2)
        return 2;
    const task::Input input = task::read_input();
    task::OracleClient oracle(task::parse<int>(arguments[1], "ORACLE_FD"));

    std::vector<double> c(input.points.size() / 2), forcing(c.size());
    oracle.define(0, input.points);
    oracle.initial_state(0, c);
    oracle.forcing(0, input.final_time / 2, forcing);
    for (std::size_t i = 0; i < c.size(); ++i)
        c[i] += input.final_time * forcing[i];
    task::write_answer(c);
}
