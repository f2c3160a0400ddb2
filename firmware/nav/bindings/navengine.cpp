// The engine on the host, for unit tests and tuning.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <map>
#include <string>
#include <vector>

extern "C" {
#include "engine.h"
}

namespace py = pybind11;

namespace {

using Settings = std::map<std::string, float>;

const std::map<std::string, float tuning_t::*> TUNING_FIELDS = {
#define NAV_TUNING_MEMBER(name, value) {#name, &tuning_t::name},
    NAV_TUNING(NAV_TUNING_MEMBER)
#undef NAV_TUNING_MEMBER
};

// The values of navharness.records.Kind.
enum Kind : uint8_t { IMU, WHEEL, GNSS };

template <typename Record> class Queue {
  public:
    explicit Queue(const py::object &records) : records_(records) {}

    const Record *next() {
        return records_.data(taken_++); // Raises IndexError past the end.
    }

  private:
    py::array_t<Record, py::array::c_style> records_;
    py::ssize_t taken_ = 0;
};

py::array_t<float> to_array(vec3_t vector) {
    const float values[] = {vector.x, vector.y, vector.z};
    return py::array_t<float>(3, values);
}

class Engine {
  public:
    Engine(float metres_per_tick, const Settings &settings) {
        for (const auto &[name, value] : settings) {
            const auto field = TUNING_FIELDS.find(name);
            if (field == TUNING_FIELDS.end()) {
                throw py::key_error(name + " is not in navengine.default_tuning()");
            }
            tuning_.*field->second = value;
        }
        const nav_config_t config = {metres_per_tick};
        engine_init(&engine_, &config, &tuning_);
    }
    Engine(const Engine &) = delete; // The engine points at tuning_.

    py::array_t<nav_solution_t> replay(const py::object &stream) {
        Queue<nav_imu_t> imu(stream.attr("imu"));
        Queue<nav_wheel_t> wheel(stream.attr("wheel"));
        Queue<nav_gnss_t> gnss(stream.attr("gnss"));
        Queue<bool> report(stream.attr("report"));
        const py::array_t<uint8_t> order(stream.attr("order"));
        std::vector<nav_solution_t> solutions;
        for (py::ssize_t i = 0; i < order.size(); i++) {
            if (order.at(i) == WHEEL) {
                engine_wheel(&engine_, wheel.next());
            } else if (order.at(i) == GNSS) {
                engine_gnss(&engine_, gnss.next());
            } else {
                engine_imu(&engine_, imu.next());
                if (*report.next()) {
                    engine_solution(&engine_, &solutions.emplace_back());
                }
            }
        }
        return py::array_t<nav_solution_t>(py::ssize_t(solutions.size()), solutions.data());
    }

    py::dict calibration() const {
        using namespace py::literals;
        const calibration_t &found = engine_.state.calibration;
        const mat3_t &mount = found.sensor_to_vehicle.matrix;
        return py::dict(
            "gyro_bias_radps"_a = to_array(found.gyro_bias_radps),
            "accel_bias_mps2"_a = to_array(found.accel_bias_mps2),
            "gyro_scale_error"_a = found.gyro_scale_error,
            "sensor_to_vehicle"_a =
                py::array(py::make_tuple(to_array(mount.x), to_array(mount.y), to_array(mount.z))),
            "wheel_scale"_a = found.wheel_scale, "wheel_delay_s"_a = found.wheel_delay_s,
            "lever_arm_m"_a = found.lever_arm_m,
            "sideslip_rad_per_mps2"_a = found.sideslip_rad_per_mps2);
    }

    py::array_t<float> covariance() const {
        return py::array_t<float>({int(ERR_COUNT), int(ERR_COUNT)}, engine_.filter.covariance[0]);
    }

  private:
    tuning_t tuning_ = default_tuning;
    engine_t engine_;
};

Settings defaults() {
    Settings settings;
    for (const auto &[name, field] : TUNING_FIELDS) {
        settings[name] = default_tuning.*field;
    }
    return settings;
}

} // namespace

PYBIND11_MODULE(navengine, module) {
    PYBIND11_NUMPY_DTYPE(nav_imu_t, time_us, accel_mps2, gyro_radps);
    PYBIND11_NUMPY_DTYPE(nav_wheel_t, time_us, ticks, direction);
    PYBIND11_NUMPY_DTYPE(nav_gnss_t, time_us, flags, lat_e7, lon_e7, alt_m, vel_east_mps,
                         vel_north_mps, h_acc_m);
    PYBIND11_NUMPY_DTYPE(nav_solution_t, flags, lat_e7, lon_e7, heading_rad, speed_mps, cov_east_m2,
                         cov_north_m2, cov_east_north_m2, heading_sigma_rad);

    module.doc() = "The gnss-nav engine, compiled for the host.";
    module.def("default_tuning", &defaults, "Every tuning value, by name.");
    py::class_<Engine>(module, "Engine")
        .def(py::init<float, const Settings &>(), py::arg("metres_per_tick"),
             py::arg("tuning") = Settings{})
        .def("replay", &Engine::replay, py::arg("stream"),
             "Feeds a navharness Stream and returns the solutions that it asks for. A second "
             "call goes on where the first ended.")
        .def_property_readonly("calibration", &Engine::calibration)
        .def_property_readonly("covariance", &Engine::covariance);
}
