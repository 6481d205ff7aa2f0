file(GLOB sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*.cc")
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
add_library(tfdml_test_main OBJECT main.cc)
target_link_libraries(tfdml_test_main PUBLIC tfdml_base)
target_include_directories(tfdml_test_main PUBLIC .)

# The graph reader is the one part of the plugin that works without TensorFlow.
set(plugin "${PROJECT_SOURCE_DIR}/shared/core/plugin")
add_executable(tfdml_core_tests ${sources} "${plugin}/attr_value.cc" "${plugin}/node_def.cc")
target_include_directories(tfdml_core_tests SYSTEM PRIVATE "${TFDML_PROTOZERO_INCLUDE}")
target_link_libraries(tfdml_core_tests PRIVATE tfdml_test_main tfdml_cluster)

add_executable(tfdml_runtime_tests runtime/gpu_test.cc)
target_link_libraries(tfdml_runtime_tests PRIVATE tfdml_test_main tfdml_cluster)

# The core looks for DXC in ../tfdml/lib, as in an installed package.
set(library_folder "${CMAKE_CURRENT_BINARY_DIR}/../tfdml/lib")
file(MAKE_DIRECTORY "${library_folder}")
file(CREATE_LINK "${TFDML_DXC_DIR}/libdxcompiler.so" "${library_folder}/libdxcompiler.so" SYMBOLIC)
