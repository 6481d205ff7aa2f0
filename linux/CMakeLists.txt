find_library(TFDML_DIRECTX_GUIDS DirectX-Guids REQUIRED)
# A static library of GUID constants. Direct3D 12 itself is opened at run time.
target_link_libraries(tfdml_device PRIVATE "${TFDML_DIRECTX_GUIDS}")
target_include_directories(tfdml_device SYSTEM PRIVATE "${TFDML_DIRECTX_INCLUDE}/wsl/stubs")
target_link_options(tfdml PRIVATE "LINKER:--no-undefined"
  "LINKER:--version-script=${PROJECT_SOURCE_DIR}/linux/exports.map")

add_library(tfdml-preload MODULE preload.c ../shared/loader/load_plugin.c)
target_compile_definitions(tfdml-preload PRIVATE _GNU_SOURCE)
target_include_directories(tfdml-preload PRIVATE ../shared/loader)
target_link_libraries(tfdml-preload PRIVATE ${CMAKE_DL_LIBS} pthread)
set_target_properties(tfdml-preload PROPERTIES C_VISIBILITY_PRESET hidden)

install(TARGETS tfdml-preload LIBRARY DESTINATION tfdml/lib)
install(PROGRAMS tfdml-run DESTINATION tfdml)
