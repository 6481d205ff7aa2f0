find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_native NO_EXTRAS native.cc)
target_include_directories(_native PRIVATE "${PROJECT_SOURCE_DIR}/shared/core")
target_link_libraries(_native PRIVATE tfdml)
# The module must share the one copy of the core that TensorFlow loads.
set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN/../tensorflow-plugins")

install(TARGETS _native LIBRARY DESTINATION tfdml)
install(DIRECTORY tfdml DESTINATION . PATTERN __pycache__ EXCLUDE)
