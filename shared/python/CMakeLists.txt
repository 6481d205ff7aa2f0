file(STRINGS "${PROJECT_SOURCE_DIR}/pyproject.toml" version_line REGEX "^version = ")
string(REGEX MATCH "\".*\"" quoted_version "${version_line}")

execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
if(CMAKE_CROSSCOMPILING)
  include("${PROJECT_SOURCE_DIR}/windows/cross_module.cmake")
else()
  find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_native NO_EXTRAS native.cc)
endif()
target_include_directories(_native PRIVATE "${PROJECT_SOURCE_DIR}/shared/core")
target_compile_definitions(_native PRIVATE "TFDML_VERSION=${quoted_version}")
target_link_libraries(_native PRIVATE tfdml)
# The module must share the one copy of the core that TensorFlow loads.
set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN/../tensorflow-plugins")

install(TARGETS _native LIBRARY DESTINATION tfdml)
install(DIRECTORY tfdml DESTINATION . PATTERN __pycache__ EXCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/docker/Dockerfile" DESTINATION tfdml/docker)
