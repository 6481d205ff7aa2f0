find_path(TFDML_DIRECTX_INCLUDE directx/d3d12.h REQUIRED)
find_library(TFDML_DIRECTX_GUIDS DirectX-Guids REQUIRED)
find_path(TFDML_VULKAN_INCLUDE vulkan/vulkan_core.h REQUIRED)
find_path(TFDML_XXHASH_INCLUDE xxhash.h REQUIRED)

tfdml_stage(device tfdml_base)

set(platform "${PROJECT_SOURCE_DIR}/linux")
file(GLOB platform_sources CONFIGURE_DEPENDS "${platform}/*.cc")
target_sources(tfdml_device PRIVATE ${platform_sources})
target_include_directories(tfdml_device PRIVATE "${platform}")
# A static library of GUID constants. Direct3D 12 itself is opened at run time.
target_link_libraries(tfdml_device PRIVATE "${TFDML_DIRECTX_GUIDS}")
target_include_directories(tfdml_device SYSTEM PRIVATE
  "${TFDML_DIRECTX_INCLUDE}" "${TFDML_DIRECTX_INCLUDE}/wsl/stubs"
  "${TFDML_DIRECTX_INCLUDE}/directx" "${TFDML_DIRECTML_INCLUDE}"
  "${TFDML_VULKAN_INCLUDE}" "${TFDML_XXHASH_INCLUDE}")

# DXC's headers define Windows types in their own way, so only one file may see them.
set_source_files_properties(compiler/dxc.cc PROPERTIES COMPILE_OPTIONS "-isystem${TFDML_DXC_DIR}")
