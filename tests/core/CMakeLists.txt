file(GLOB sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*.cc")
add_executable(tfdml_core_tests ${sources})

target_link_libraries(tfdml_core_tests PRIVATE tfdml_cluster)

# The core looks for DXC in ../tfdml/lib, as in an installed package.
set(library_folder "${CMAKE_CURRENT_BINARY_DIR}/../tfdml/lib")
file(MAKE_DIRECTORY "${library_folder}")
file(CREATE_LINK "${TFDML_DXC_DIR}/libdxcompiler.so" "${library_folder}/libdxcompiler.so" SYMBOLIC)
