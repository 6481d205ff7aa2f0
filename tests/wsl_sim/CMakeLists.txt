# The simulated /usr/lib/wsl. ci/wsl-sim builds it, apart from the plugin.
cmake_minimum_required(VERSION 3.22)
project(wsl_sim LANGUAGES CXX)

set(VKD3D_ROOT "" CACHE PATH "Folder into which vkd3d's Debian packages are unpacked")
set(DIRECTML_INCLUDE "" CACHE PATH "Folder that holds DirectML.h")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN:$ORIGIN/../drivers/wsl-sim")
add_compile_options(-O1 -Wall -Wextra -Wno-missing-field-initializers)
# vkd3d needs a newer C library than the linker sees, and finds its own libraries by our path.
add_link_options(-Wl,--allow-shlib-undefined,--disable-new-dtags)

find_package(Vulkan REQUIRED)
find_path(DIRECTX_STUBS basetsd.h PATH_SUFFIXES wsl/stubs REQUIRED)
find_library(DIRECTX_GUIDS DirectX-Guids REQUIRED)
set(vkd3d_libraries "${VKD3D_ROOT}/usr/lib/x86_64-linux-gnu")

add_library(wslsim SHARED layer/faults.cc layer/machine.cc layer/report.cc)
target_include_directories(wslsim PUBLIC layer ../../shared/core)
target_include_directories(wslsim SYSTEM PUBLIC "${DIRECTX_STUBS}" "${VKD3D_ROOT}/usr/include/vkd3d")
target_link_libraries(wslsim PUBLIC Vulkan::Vulkan "${vkd3d_libraries}/libvkd3d.so.1")

add_library(dxcore SHARED layer/dxcore.cc)
target_link_libraries(dxcore PRIVATE wslsim "${DIRECTX_GUIDS}")

add_library(d3d12core SHARED
  layer/buffer_states.cc layer/command_list.cc layer/descriptor_heap.cc layer/device.cc
  layer/pipeline.cc layer/queue.cc layer/recording.cc layer/resource.cc layer/timeline.cc)
target_link_libraries(d3d12core PUBLIC wslsim)

add_library(d3d12 SHARED layer/d3d12.cc)
target_link_libraries(d3d12 PRIVATE d3d12core "${DIRECTX_GUIDS}")

file(READ directml/operators.hlsl operators)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS directml/operators.hlsl)
file(CONFIGURE OUTPUT operators.inc CONTENT "R\"hlsl(@operators@)hlsl\"" @ONLY)
add_library(directml-stand-in SHARED
  directml/binding_table.cc directml/device.cc directml/problem.cc directml/shaders.cc)
target_include_directories(directml-stand-in PUBLIC
  ../../linux ../../shared/core "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(directml-stand-in SYSTEM PUBLIC
  "${DIRECTML_INCLUDE}" "${DIRECTX_STUBS}/../../directx")
target_link_libraries(directml-stand-in PRIVATE
  d3d12 d3d12core "${DIRECTX_GUIDS}" "${vkd3d_libraries}/libvkd3d-shader.so.1")

add_executable(scenarios scenarios/rig.cc scenarios/scenarios.cc)
target_link_libraries(scenarios PRIVATE
  d3d12 dxcore wslsim "${DIRECTX_GUIDS}" "${vkd3d_libraries}/libvkd3d-shader.so.1")

add_executable(directml-scenarios scenarios/directml_scenarios.cc scenarios/rig.cc)
target_link_libraries(directml-scenarios PRIVATE directml-stand-in
  d3d12 dxcore wslsim "${DIRECTX_GUIDS}" "${vkd3d_libraries}/libvkd3d-shader.so.1")
set_target_properties(directml-scenarios directml-stand-in scenarios PROPERTIES
  INSTALL_RPATH "$ORIGIN:$ORIGIN/../../lib")

install(TARGETS dxcore d3d12 d3d12core DESTINATION lib)
install(TARGETS directml-scenarios directml-stand-in scenarios wslsim DESTINATION drivers/wsl-sim)
foreach(name libvkd3d.so.1 libvkd3d-shader.so.1)
  file(REAL_PATH "${vkd3d_libraries}/${name}" library)
  install(FILES "${library}" DESTINATION drivers/wsl-sim RENAME ${name})
endforeach()
