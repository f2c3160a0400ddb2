// The solver for Python, with functions of NumPy arrays as its oracles.
#include "solve.hpp"

#include <pybind11/eigen.h>
#include <pybind11/functional.h>
#include <pybind11/stl.h>

namespace py = pybind11;
using namespace pybind11::literals;
using namespace cahn_hilliard;

namespace {

using Initial = std::function<Vector(const Vector &x, const Vector &y)>;
using Forcing = std::function<Vector(const Vector &x, const Vector &y, double t)>;
using Fluxes = std::function<Eigen::Matrix2Xd(const Vector &x, const Vector &y, double t)>;

// An absent forcing or flux is zero.
class FunctionOracles : public Oracles {
  public:
    FunctionOracles(Initial initial, Forcing forcing, Fluxes fluxes)
        : initial_(initial), forcing_(forcing), fluxes_(fluxes) {}

    void locate(const Points &interior, const Points &boundary) override {
        interior_ = interior;
        boundary_ = boundary;
    }
    Vector initial_state() override {
        return one_per_point(initial_(interior_.row(0), interior_.row(1)));
    }
    Vector forcing(double time) override {
        if (!forcing_)
            return Vector::Zero(interior_.cols());
        return one_per_point(forcing_(interior_.row(0), interior_.row(1), time));
    }
    Eigen::Matrix2Xd fluxes(double time) override {
        if (!fluxes_)
            return Eigen::Matrix2Xd::Zero(2, boundary_.cols());
        auto values = fluxes_(boundary_.row(0), boundary_.row(1), time);
        if (values.cols() != boundary_.cols())
            throw InvalidProblem("fluxes must return two rows, with a column per point");
        return values;
    }

  private:
    Vector one_per_point(Vector values) const {
        if (values.size() != interior_.cols())
            throw InvalidProblem("initial and forcing must return one value per point");
        return values;
    }

    Initial initial_;
    Forcing forcing_;
    Fluxes fluxes_;
    Points interior_, boundary_;
};

Solution solve_with_functions(const Problem &problem, Initial initial, Forcing forcing,
                              Fluxes fluxes, double tolerance, int max_order, int max_steps,
                              std::optional<std::pair<Index, Index>> grid,
                              std::function<void(Snapshot)> observer) {
    Options options{tolerance, max_order, max_steps, std::nullopt, observer};
    if (grid)
        options.resolution = Resolution{grid->first, grid->second};
    FunctionOracles oracles(initial, forcing, fluxes);
    return solve(problem, oracles, options);
}

} // namespace

PYBIND11_MODULE(cahn_hilliard, module) {
    py::register_exception<InvalidProblem>(module, "InvalidProblem", PyExc_ValueError);
    py::register_exception<NotConverged>(module, "NotConverged", PyExc_RuntimeError);

    py::class_<Problem>(module, "Problem")
        .def(py::init<double, double, double, double, double, double, double>(), "outer_radius"_a,
             "hole_x"_a, "hole_y"_a, "hole_radius"_a, "mobility"_a, "epsilon"_a, "final_time"_a);
    py::class_<Snapshot>(module, "Snapshot")
        .def_readonly("time", &Snapshot::time)
        .def("at", &Snapshot::at, "points"_a, "c at points given as two rows, x and y")
        .def("mass", &Snapshot::mass)
        .def("energy", &Snapshot::energy)
        .def_property_readonly("grid", [](const Snapshot &state) {
            return std::pair(state.resolution().radial, state.resolution().angular);
        });
    py::class_<Solution>(module, "Solution")
        .def_readonly("state", &Solution::state)
        .def_readonly("time_error", &Solution::time_error)
        .def_readonly("space_error", &Solution::space_error)
        .def_property_readonly("steps", [](const Solution &found) { return found.effort.steps; });

    const Options defaults;
    module.def("solve", &solve_with_functions, "problem"_a, py::arg("initial").none(false),
               "forcing"_a = py::none(), "fluxes"_a = py::none(), py::kw_only(),
               "tolerance"_a = defaults.tolerance, "max_order"_a = defaults.max_order,
               "max_steps"_a = defaults.max_steps, "grid"_a = py::none(),
               "observer"_a = py::none());
}
