# The Python module, built against the Windows Python in TFDML_WINDOWS_PYTHON, which cannot be run.
set(PYBIND11_NOPYTHON ON)
find_package(pybind11 CONFIG REQUIRED)

add_library(_native MODULE native.cc)
set_target_properties(_native PROPERTIES PREFIX "" SUFFIX .pyd)
target_compile_definitions(_native PRIVATE MS_WIN64)
target_include_directories(_native SYSTEM PRIVATE "${TFDML_WINDOWS_PYTHON}/include")
target_link_libraries(_native PRIVATE pybind11::headers
  "${TFDML_WINDOWS_PYTHON}/libs/python${Python_VERSION_MAJOR}${Python_VERSION_MINOR}.lib")
