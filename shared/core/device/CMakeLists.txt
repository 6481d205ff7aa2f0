find_path(TFDML_DIRECTX_INCLUDE directx/d3d12.h REQUIRED)
find_path(TFDML_VULKAN_INCLUDE vulkan/vulkan_core.h REQUIRED)
find_path(TFDML_XXHASH_INCLUDE xxhash.h REQUIRED)

tfdml_stage(device tfdml_base)

set(platform "${PROJECT_SOURCE_DIR}/${TFDML_PLATFORM}")
file(GLOB platform_sources CONFIGURE_DEPENDS "${platform}/*.cc")
list(REMOVE_ITEM platform_sources "${platform}/environment.cc")  # It is part of the base.
target_sources(tfdml_device PRIVATE ${platform_sources})
target_include_directories(tfdml_device PRIVATE "${platform}")
target_include_directories(tfdml_device SYSTEM PRIVATE
  "${TFDML_DIRECTX_INCLUDE}"
  "${TFDML_DIRECTX_INCLUDE}/directx" "${TFDML_DIRECTML_INCLUDE}"
  "${TFDML_VULKAN_INCLUDE}" "${TFDML_XXHASH_INCLUDE}")

# DXC's headers define Windows types in their own way, so only one file may see them.
set(system_include $<IF:$<BOOL:${MSVC}>,-external:I,-isystem>)
set_source_files_properties(compiler/dxc.cc PROPERTIES
  COMPILE_OPTIONS "${system_include}${TFDML_DXC_DIR}" SKIP_PRECOMPILE_HEADERS ON)
