// The Python module tfdml._native: the core's exports as Python values.
#include <pybind11/pybind11.h>

#include <cstdint>

#include "plugin/exports.h"

namespace {

namespace py = pybind11;

py::list adapters() {
  py::list all;
  TfdmlAdapter adapter{};
  for (int index = 0; tfdml_adapter(index, &adapter); ++index) {
    all.append(adapter);
  }
  return all;
}

py::list disabled_passes() {
  py::list all;
  const char* name = nullptr;
  for (int index = 0; tfdml_disabled_pass(index, &name); ++index) {
    all.append(name);
  }
  return all;
}

// Collects one of the core's lists of named values.
template <typename Value>
py::list named_values(bool (*describe)(int, const char**, Value*)) {
  py::list all;
  const char* name = nullptr;
  Value value{};
  for (int index = 0; describe(index, &name, &value); ++index) {
    all.append(py::make_tuple(name, value));
  }
  return all;
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.attr("__version__") = TFDML_VERSION;

  py::class_<TfdmlAdapter>(module, "Adapter")
      .def_readonly("name", &TfdmlAdapter::name)
      .def_readonly("driver_version", &TfdmlAdapter::driver_version)
      .def_readonly("rejection", &TfdmlAdapter::rejection)
      .def_readonly("driver_model", &TfdmlAdapter::driver_model)
      .def_readonly("feature_level", &TfdmlAdapter::feature_level)
      .def_readonly("memory_bytes", &TfdmlAdapter::memory_bytes)
      .def_readonly("dedicated_memory_bytes", &TfdmlAdapter::dedicated_memory_bytes)
      .def_readonly("vendor_id", &TfdmlAdapter::vendor_id)
      .def_readonly("device_id", &TfdmlAdapter::device_id)
      .def_readonly("gpu_number", &TfdmlAdapter::gpu_number)
      .def_readonly("software", &TfdmlAdapter::software)
      .def_readonly("integrated", &TfdmlAdapter::integrated);

  py::class_<TfdmlDirectmlStatus>(module, "DirectmlStatus")
      .def_readonly("mode", &TfdmlDirectmlStatus::mode)
      .def_readonly("library", &TfdmlDirectmlStatus::library)
      .def_readonly("version", &TfdmlDirectmlStatus::version)
      .def_readonly("problem", &TfdmlDirectmlStatus::problem);

  module.def("directml_status", [] {
    TfdmlDirectmlStatus status{};
    tfdml_directml_status(&status);
    return status;
  });
  module.def("directml_trial", &tfdml_directml_trial, py::call_guard<py::gil_scoped_release>());
  module.def("api", &tfdml_api);
  module.def("api_problem", &tfdml_api_problem);
  module.def("shader_compiler_version", &tfdml_shader_compiler_version);
  module.def("adapters", &adapters);
  module.def("probe", &tfdml_probe, py::call_guard<py::gil_scoped_release>());
  module.def("counters", [] { return named_values(&tfdml_counter); });
  module.def("disabled_passes", &disabled_passes);
  module.def("ops", [] { return named_values(&tfdml_op); });
}
